//! Checks the list of constraint lines against the edges of the triangles.

use rasputin_mesh::{Kind, Line, Tin};
use rayon::prelude::*;

use crate::edges::Edges;
use crate::fault::{Fault, Findings};
use crate::subject::{Subject, sides};

const OUTLINE: u32 = Kind::Domain.bit() | Kind::DataEdge.bit();

/// The lines, each from its lower end, sorted.
pub struct Lines(Vec<Line>);

impl Lines {
    pub fn of(tin: &Tin) -> Self {
        let mut lines: Vec<_> = tin.lines.iter().map(|&line| Line { ends: undirected(line.ends), ..line }).collect();
        lines.par_sort_unstable_by_key(|line| (line.ends, line.mask));
        Self(lines)
    }

    /// Zero for an edge that is no line.
    pub fn mask(&self, edge: [u32; 2]) -> u32 {
        self.0.binary_search_by_key(&undirected(edge), |line| line.ends).map_or(0, |index| self.0[index].mask)
    }

    /// Whether an open edge says that the domain ends there, and does not say that the data does.
    pub fn may_end_in_data(&self, edge: [u32; 2]) -> bool {
        self.mask(edge) & OUTLINE == Kind::Domain.bit()
    }

    pub fn bounds_domain(&self, edge: [u32; 2]) -> bool {
        self.mask(edge) & Kind::Domain.bit() != 0
    }

    pub fn check(&self, subject: &Subject, edges: &Edges, outline: &[[u32; 2]], findings: &mut Findings) {
        for repeats in self.0.chunk_by(|a, b| a.ends == b.ends) {
            let Line { ends: [a, b], mask } = repeats[0];
            let faults = [
                (Fault::LineIsNoEdge, edges.apex(a, b).or(edges.apex(b, a)).is_none()),
                (Fault::RepeatedLine, repeats.len() > 1),
                (Fault::LineWithoutKind, mask == 0),
            ];
            for (fault, _) in faults.into_iter().filter(|&(_, is_found)| is_found) {
                findings.note(fault, subject.centre([a, b]));
            }
        }
        if subject.is_constrained() {
            for &edge in outline.iter().filter(|&&edge| self.mask(edge) & OUTLINE == 0) {
                findings.note(Fault::UnmarkedOutline, subject.centre(edge));
            }
        }
        self.check_catchments(subject, findings);
    }

    fn check_catchments(&self, subject: &Subject, findings: &mut Findings) {
        let triangles = subject.tin.triangles.iter().zip(&subject.tin.catchment_ids);
        let mut ids: Vec<_> =
            triangles.flat_map(|(&triangle, &id)| sides(triangle).map(|edge| (undirected(edge), id))).collect();
        ids.par_sort_unstable();
        for pair in ids.windows(2).filter(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
            if self.mask(pair[0].0) & Kind::Catchment.bit() == 0 {
                findings.note(Fault::IdChangesOffDivide, subject.centre(pair[0].0));
            }
        }
    }
}

fn undirected([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

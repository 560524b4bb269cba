//! Pairs each edge with its twin, and so finds the outline and the edges that two triangles use the same way.

use rasputin_mesh::Tin;

use crate::fault::{Fault, Findings};
use crate::subject::{RUN, Subject, sides};
use crate::{Figures, PlacementError};

/// In cells.
pub const MAX_OUTLINE_BEND: f64 = 0.1;

/// A directed edge and the third corner of its triangle.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spoke {
    pub end: u32,
    pub apex: u32,
}

/// The directed edges, grouped by their start and sorted by their end.
pub struct Edges {
    first: Vec<usize>,
    spokes: Vec<Spoke>,
}

impl Edges {
    pub fn of(tin: &Tin) -> Self {
        let mut first = vec![0; tin.points.len() + 1];
        for &vertex in tin.triangles.as_flattened() {
            first[vertex as usize] += 1;
        }
        for vertex in 1..first.len() {
            first[vertex] += first[vertex - 1];
        }
        let mut spokes = vec![Spoke::default(); 3 * tin.triangles.len()];
        for &[a, b, c] in &tin.triangles {
            for [start, end, apex] in [[a, b, c], [b, c, a], [c, a, b]] {
                first[start as usize] -= 1;
                spokes[first[start as usize]] = Spoke { end, apex };
            }
        }
        for range in first.windows(2) {
            spokes[range[0]..range[1]].sort_unstable();
        }
        Self { first, spokes }
    }

    pub fn from(&self, start: u32) -> &[Spoke] {
        &self.spokes[self.first[start as usize]..self.first[start as usize + 1]]
    }

    /// The third corner of the triangle to the left of an edge.
    pub fn apex(&self, start: u32, end: u32) -> Option<u32> {
        let spokes = self.from(start);
        spokes.binary_search_by_key(&end, |spoke| spoke.end).ok().map(|index| spokes[index].apex)
    }

    /// Returns the outline: the edges with a triangle on their left only.
    pub fn check(
        &self,
        subject: &Subject,
        figures: &mut Figures,
        findings: &mut Findings,
    ) -> Result<Vec<[u32; 2]>, PlacementError> {
        let mut outline = Vec::new();
        for start in 0..subject.tin.points.len() as u32 {
            for repeats in self.from(start).chunk_by(|a, b| a.end == b.end) {
                let end = repeats[0].end;
                if repeats.len() > 1 {
                    findings.note(Fault::Overlap, subject.centre([start, end]));
                }
                if self.apex(end, start).is_none() {
                    outline.push([start, end]);
                }
            }
        }
        figures.outline_edges = outline.len();
        figures.straightest_inner_line = straightest_inner_line(subject);

        outline.retain(|edge| edge.iter().all(|&vertex| subject.is_on_dem(vertex)));
        for edges in outline.chunks(RUN) {
            for (&edge, bend) in edges.iter().zip(subject.bends(edges)?) {
                if bend >= MAX_OUTLINE_BEND {
                    findings.note_amount(Fault::BentOutline, subject.centre(edge), bend);
                }
            }
        }
        Ok(outline)
    }
}

fn straightest_inner_line(subject: &Subject) -> f64 {
    let nodes = [subject.shape.cols, subject.shape.rows];
    let mut shares = nodes.map(|count| vec![0.0; count]);
    for edge in subject.tin.triangles.iter().flat_map(|&triangle| sides(triangle)) {
        let [a, b] = edge.map(|vertex| subject.on_lattice(vertex));
        for (across, along) in [(0, 1), (1, 0)] {
            if a[across] == b[across] && a[across].fract() == 0.0 {
                let line = a[across] as usize;
                if (1..nodes[across] - 1).contains(&line) {
                    // An edge and its twin count half each.
                    shares[across][line] += (b[along] - a[along]).abs() / 2.0 / (nodes[along] - 1) as f64;
                }
            }
        }
    }
    shares.into_iter().flatten().fold(0.0, f64::max)
}

//! Finds the points along the constraint lines at which the bound must hold.

use rasputin_mesh::{Kind, Line};
use rayon::prelude::*;

use crate::PlacementError;
use crate::subject::{Point, Subject, between, distance};

const LINES_PER_TASK: usize = 1 << 10;

/// A point of a line, with the mesh's height there.
#[derive(Clone, Copy)]
pub struct Station {
    pub on_lattice: Point,
    pub written: [f64; 3],
}

pub fn stations(subject: &Subject) -> Result<Vec<Vec<Station>>, PlacementError> {
    let is_bound =
        |line: &&Line| line.mask != Kind::DataEdge.bit() && line.ends.iter().all(|&end| subject.is_on_dem(end));
    let along_run = |lines: &[Line]| {
        let mut stations = Vec::new();
        for line in lines.iter().filter(is_bound) {
            let path = path(subject, line.ends)?;
            let [from, to] = line.ends.map(|end| subject.tin.points[end as usize]);
            let pieces = path.len() - 1;
            stations.extend(stops(&path).map(|stop| {
                let piece = (stop as usize).min(pieces - 1);
                Station {
                    on_lattice: between(path[piece], path[piece + 1], stop - piece as f64),
                    written: between(from, to, stop / pieces as f64),
                }
            }));
        }
        Ok(stations)
    };
    subject.tin.lines.par_chunks(LINES_PER_TASK).map(along_run).collect()
}

/// The course on the lattice of an edge that is straight as written, in equal pieces too short to bend.
fn path(subject: &Subject, edge: [u32; 2]) -> Result<Vec<Point>, PlacementError> {
    let ([a, b], [from, to]) = (edge.map(|end| subject.on_lattice(end)), edge.map(|end| subject.written(end)));
    let length = distance(a, b);
    let pieces = if subject.placement.is_affine() { 1 } else { length.ceil() as usize };
    let mut inner: Vec<_> = (1..pieces).map(|step| between(from, to, step as f64 / pieces as f64)).collect();
    if !inner.is_empty() {
        subject.locate(&mut inner)?;
    }
    Ok([&[a], &inner[..], &[b]].concat())
}

/// Where a path crosses grid lines, and midway between those places and its ends, counted in pieces.
fn stops(path: &[Point]) -> impl Iterator<Item = f64> {
    let mut crossings = vec![0.0, (path.len() - 1) as f64];
    for (index, piece) in path.windows(2).enumerate() {
        for (from, to) in
            [0, 1].map(|axis| (piece[0][axis], piece[1][axis])).into_iter().filter(|(from, to)| from != to)
        {
            let grid_lines = from.min(to).ceil() as i64..=from.max(to).floor() as i64;
            crossings.extend(grid_lines.map(|line| index as f64 + (line as f64 - from) / (to - from)));
        }
    }
    crossings.sort_by(f64::total_cmp);
    crossings.dedup();
    // The ends are vertices, whose heights have a check of their own.
    (1..crossings.len())
        .flat_map(move |next| [crossings[next - 1], crossings[next - 1].midpoint(crossings[next])])
        .skip(1)
}

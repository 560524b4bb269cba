//! Finds vertices that are repeated, unused or outside the DEM.

use rayon::prelude::*;

use crate::fault::{Fault, Findings};
use crate::subject::Subject;

pub fn check(subject: &Subject, findings: &mut Findings) {
    let mut is_used = vec![false; subject.tin.points.len()];
    for &vertex in subject.tin.triangles.as_flattened() {
        is_used[vertex as usize] = true;
    }
    for (vertex, is_used) in (0..).zip(is_used) {
        if !is_used {
            findings.note(Fault::UnusedVertex, subject.written(vertex));
        }
        if !subject.is_on_dem(vertex) {
            findings.note(Fault::VertexWithoutHeight, subject.written(vertex));
        }
    }

    let mut sorted: Vec<_> = subject.lattice.iter().map(|point| point.map(f64::to_bits)).zip(0u32..).collect();
    sorted.par_sort_unstable();
    for pair in sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        findings.note(Fault::DuplicateVertex, subject.written(pair[1].1));
    }
}

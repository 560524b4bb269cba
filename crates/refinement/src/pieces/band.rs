//! The triangles along the seams: taken out of a mesh, and put back.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rasputin_mesh::{Line, Tin};
use rasputin_raster::Sparse;
use rayon::prelude::*;

/// Marks a vertex that has no place in the band, or none in the mesh.
const NOWHERE: u32 = u32::MAX;
/// In cells: all that a scan or a slope can reach beyond a triangle.
const MARGIN: f64 = 4.0;

/// Every triangle with a corner less than `depth` edges from a seam.
pub struct Band {
    /// Of its lines, it has those with such an end.
    pub tin: Tin,
    /// For each of its vertices, the edges between it and a seam.
    pub rings: Vec<u8>,
    pub depth: u8,
    /// For each of its vertices, the index in the whole mesh.
    vertices: Vec<u32>,
    /// For each vertex of the whole mesh, at most `u8::MAX`.
    all_rings: Vec<u8>,
}

impl Band {
    /// At a depth of `u8::MAX` it is the whole mesh.
    pub fn new(whole: &Tin, on_seams: &[u32], depth: u8) -> Self {
        let beyond = if depth == u8::MAX { depth - 1 } else { u8::MAX };
        let rings: Vec<_> = whole.points.par_iter().map(|_| AtomicU8::new(beyond)).collect();
        on_seams.iter().for_each(|&vertex| rings[vertex as usize].store(0, Relaxed));
        let ring = |&vertex: &u32| rings[vertex as usize].load(Relaxed);
        for next in 1..=depth.min(beyond - 1) {
            whole.triangles.par_iter().filter(|corners| corners.iter().map(ring).min() == Some(next - 1)).for_each(
                |corners| {
                    corners
                        .iter()
                        .filter(|vertex| ring(vertex) > next)
                        .for_each(|&vertex| rings[vertex as usize].store(next, Relaxed));
                },
            );
        }
        let all_rings: Vec<_> = rings.into_iter().map(AtomicU8::into_inner).collect();
        let vertices: Vec<_> =
            (0..all_rings.len() as u32).into_par_iter().filter(|&at| all_rings[at as usize] <= depth).collect();
        let rings = vertices.iter().map(|&vertex| all_rings[vertex as usize]).collect();
        let mut band = Self { tin: Tin::default(), rings, depth, vertices, all_rings };

        let own = |vertex: u32| band.vertices.partition_point(|&earlier| earlier < vertex) as u32;
        let taken: Vec<_> =
            (0..whole.triangles.len()).into_par_iter().filter(|&at| band.holds(&whole.triangles[at])).collect();
        let lines = whole.lines.iter().filter(|line| band.holds(&line.ends));
        band.tin = Tin {
            points: band.vertices.iter().map(|&vertex| whole.points[vertex as usize]).collect(),
            triangles: taken.par_iter().map(|&triangle| whole.triangles[triangle].map(own)).collect(),
            lines: lines.map(|&Line { ends, mask }| Line { ends: ends.map(own), mask }).collect(),
            catchment_ids: taken.iter().filter_map(|&triangle| whole.catchment_ids.get(triangle).copied()).collect(),
            ..Tin::default()
        };
        band
    }

    fn holds(&self, vertices: &[u32]) -> bool {
        vertices.iter().any(|&vertex| self.all_rings[vertex as usize] < self.depth)
    }

    /// The row and column of each square of heights that it needs.
    pub fn squares(&self) -> HashSet<(usize, usize)> {
        let mut squares = HashSet::new();
        let mut last = [[usize::MAX; 2]; 2];
        for triangle in 0..self.tin.triangles.len() {
            let [a, b, c] = self.tin.corners(triangle);
            let reach @ [cols, rows] = [0, 1].map(|k| {
                [a[k].min(b[k]).min(c[k]) - MARGIN, a[k].max(b[k]).max(c[k]) + MARGIN]
                    .map(|at| at as usize / Sparse::SIDE)
            });
            if std::mem::replace(&mut last, reach) != reach {
                squares.extend((rows[0]..=rows[1]).flat_map(|row| (cols[0]..=cols[1]).map(move |col| (row, col))));
            }
        }
        squares
    }

    /// Puts `healed` in the band's place. Its first vertices are those of the band that `kept` lists.
    pub fn replace(&self, whole: &mut Tin, healed: Tin, kept: &[u32]) {
        let mut numbers = vec![0; whole.points.len()];
        self.vertices.iter().for_each(|&vertex| numbers[vertex as usize] = NOWHERE);
        kept.iter().for_each(|&own| numbers[self.vertices[own as usize] as usize] = 0);
        let mut count = 0;
        for (vertex, number) in numbers.iter_mut().enumerate().filter(|(_, number)| **number != NOWHERE) {
            (*number, whole.points[count]) = (count as u32, whole.points[vertex]);
            count += 1;
        }
        whole.points.truncate(count);
        whole.points.extend(&healed.points[kept.len()..]);
        let of_healed = |vertex: u32| match kept.get(vertex as usize) {
            Some(&own) => numbers[self.vertices[own as usize] as usize],
            None => (count + vertex as usize - kept.len()) as u32,
        };

        let mut stays = whole.triangles.iter().map(|corners| !self.holds(corners));
        whole.catchment_ids.retain(|_| stays.next() == Some(true));
        whole.catchment_ids.extend(healed.catchment_ids);
        whole.triangles.retain(|corners| !self.holds(corners));
        whole.triangles.par_iter_mut().for_each(|corners| *corners = corners.map(|vertex| numbers[vertex as usize]));
        whole.triangles.extend(healed.triangles.iter().map(|corners| corners.map(of_healed)));
        whole.lines.retain(|line| !self.holds(&line.ends));
        whole.lines.iter_mut().for_each(|line| line.ends = line.ends.map(|vertex| numbers[vertex as usize]));
        whole.lines.extend(healed.lines.iter().map(|&Line { ends, mask }| Line { ends: ends.map(of_healed), mask }));
    }
}

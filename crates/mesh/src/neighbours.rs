//! Which triangles share a side.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32};

use rayon::prelude::*;

use crate::Tin;
use crate::export::NO_ID;

const END: u32 = u32::MAX;

impl Tin {
    /// List k holds, for each triangle, the one across the side that faces its corner k; -1 on the border.
    pub fn neighbours(&self) -> [Vec<i64>; 3] {
        let sides = u32::try_from(3 * self.triangles.len()).expect("the meshers number sides in 32 bits");
        let ends = |side: u32| {
            let [from, to] = self.side(side as usize / 3, side as usize % 3);
            (from.min(to), from.max(to))
        };
        // Each vertex gets a linked list of the sides whose lower end it is.
        let first: Vec<_> = self.points.par_iter().map(|_| AtomicU32::new(END)).collect();
        let next: Vec<_> =
            (0..sides).into_par_iter().map(|side| first[ends(side).0 as usize].swap(side, Relaxed)).collect();

        let across: [Vec<_>; 3] = [(); 3].map(|()| self.triangles.par_iter().map(|_| AtomicI64::new(NO_ID)).collect());
        let link = |from: u32, to: u32| across[from as usize % 3][from as usize / 3].store((to / 3).into(), Relaxed);
        first.into_par_iter().for_each_init(Vec::new, |fan, first| {
            fan.clear();
            let mut side = first.into_inner();
            while side != END {
                fan.push((ends(side).1, side));
                side = next[side as usize];
            }
            fan.sort_unstable();
            for pair in fan.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
                link(pair[0].1, pair[1].1);
                link(pair[1].1, pair[0].1);
            }
        });
        across.map(|list| list.into_iter().map(AtomicI64::into_inner).collect())
    }

    /// The ends of the side that faces a corner, with the triangle on its left.
    pub(crate) fn side(&self, triangle: usize, corner: usize) -> [u32; 2] {
        [1, 2].map(|step| self.triangles[triangle][(corner + step) % 3])
    }

    pub fn corners(&self, triangle: usize) -> [[f64; 3]; 3] {
        self.triangles[triangle].map(|vertex| self.points[vertex as usize])
    }

    pub fn centroid(&self, triangle: usize) -> [f64; 3] {
        let [a, b, c] = self.corners(triangle);
        [0, 1, 2].map(|axis| a[axis] + ((b[axis] - a[axis]) + (c[axis] - a[axis])) / 3.0)
    }
}

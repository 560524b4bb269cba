//! Finds the node of a triangle that is farthest from it, if any is beyond the tolerance.

mod exact;
mod facet;
mod sweep;

use pulp::{Arch, Simd, WithSimd};

pub use exact::for_each_node;
pub use facet::{Facet, ON_EDGE};
use facet::{Patch, by_tile};
pub use sweep::Worst;
use sweep::sweep;

use crate::geometry::{Node, Point, greater};
use crate::ground::Ground;
use crate::terrain::{Nearby, STRIP, TILE, Terrain, VOID};
use crate::worker::Job;

pub struct Scanner<'a> {
    pub nearby: Nearby<'a>,
    ground: &'a Ground,
    tolerance: f64,
    arch: Arch,
    /// Looks only at the sample rows, so that finding nothing proves nothing.
    sketching: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(job: &Job<'a>, sketching: bool) -> Self {
        let (tolerance, arch) = (job.goal.tolerance, job.goal.instructions.0);
        Self { nearby: Nearby::new(job.terrain), ground: job.ground, tolerance, arch, sketching }
    }

    /// The node may lie just outside the triangle.
    #[inline]
    pub fn worst_beyond_tolerance(&mut self, corners: &[Point; 3]) -> Option<Worst> {
        struct Scan<'s, 'a>(&'s mut Scanner<'a>, &'s [Point; 3]);
        impl WithSimd for Scan<'_, '_> {
            type Output = Option<Worst>;

            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) -> Option<Worst> {
                self.0.scan(simd, self.1)
            }
        }
        self.arch.dispatch(Scan(self, corners))
    }

    /// NaN for NoData. A sketch reads a tile only for a node that its samples lack.
    #[inline]
    pub fn height(&mut self, node: Node) -> f64 {
        let (terrain, col, row) = (self.nearby.terrain, node.col as usize, node.row as usize);
        if self.sketching && row.is_multiple_of(terrain.sample_step) {
            return terrain.sample((col / TILE, row / TILE)).height(col % TILE, row % TILE / terrain.sample_step);
        }
        self.nearby.height(node)
    }

    /// Slower, but names only a node of the triangle itself.
    pub fn worst_inside(&mut self, corners: &[Point; 3]) -> Option<Worst> {
        self.settle(&Facet { fringe: ON_EDGE, ..Facet::new(corners, self.ground) })
    }

    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, corners: &[Point; 3]) -> Option<Worst> {
        let facet = Facet::new(corners, self.ground);
        let patch = facet.patch();
        if patch.is_empty() {
            return None;
        }
        let worst = if patch.cols.len() <= STRIP && patch.is_in_one_tile() && !self.sketching {
            sweep(simd, &facet, self.nearby.tile(patch.tile()), &patch, 1)
        } else {
            self.sweep_strips(simd, &facet, &patch)
        };
        let (error, doubt) =
            (f64::from(worst.error), sweep::uncertainty(&facet, worst.error) + self.nearby.terrain.rounding);
        if error + doubt + facet.allowance <= self.tolerance {
            None
        } else if error - doubt > self.tolerance && worst.error < VOID / 2.0 {
            Some(worst)
        } else if self.sketching {
            None
        } else {
            self.settle(&Facet::new(corners, self.ground))
        }
    }

    #[inline(always)]
    fn sweep_strips<S: Simd>(&mut self, simd: S, facet: &Facet, whole: &Patch) -> Worst {
        let terrain = self.nearby.terrain;
        let step = if self.sketching { terrain.sample_step } else { 1 };
        let mut worst = Worst::default();
        for cols in by_tile(whole.cols.clone()) {
            for rows in by_tile(facet.trim_rows(&Patch { cols: cols.clone(), rows: whole.rows.clone() })) {
                let patch = Patch { cols: cols.clone(), rows };
                if !may_exceed(terrain, facet, &patch, self.tolerance) {
                    continue;
                }
                let tile = if self.sketching { terrain.sample(patch.tile()) } else { self.nearby.tile(patch.tile()) };
                for first in patch.cols.clone().step_by(STRIP) {
                    let mut strip = Patch { cols: first..patch.cols.end.min(first + STRIP), rows: patch.rows.clone() };
                    strip.rows = facet.trim_rows(&strip);
                    strip.rows.start = (strip.rows.start + step - 1) & !(step - 1);
                    if !strip.is_empty() {
                        let found = if self.sketching {
                            sweep(simd, facet, tile, &strip, step)
                        } else {
                            sweep(simd, facet, tile, &strip, 1)
                        };
                        if found.error > worst.error {
                            worst = found;
                        }
                    }
                }
            }
        }
        worst
    }

    #[inline(never)]
    fn settle(&mut self, facet: &Facet) -> Option<Worst> {
        let (terrain, tolerance) = (self.nearby.terrain, self.tolerance);
        let (mut largest, mut node) = ((tolerance - facet.allowance) * facet.double_area, None);
        for_each_node(
            facet,
            &mut self.nearby,
            |patch| may_exceed(terrain, facet, patch, tolerance),
            |covered| {
                if covered.scaled_error.abs() > largest {
                    (largest, node) = (covered.scaled_error.abs(), Some(covered.node));
                }
            },
        );
        node.map(|node| Worst { error: (largest / facet.double_area) as f32, node })
    }
}

/// False where a tile's range of heights clears its part of a triangle, unread: flat ground costs nothing.
#[inline(always)]
fn may_exceed(terrain: &Terrain, facet: &Facet, patch: &Patch, tolerance: f64) -> bool {
    let (summary, (lowest, highest)) = (terrain.summary(patch.tile()), facet.heights_over(patch));
    greater(summary.highest - lowest, highest - summary.lowest) + facet.allowance > tolerance
}

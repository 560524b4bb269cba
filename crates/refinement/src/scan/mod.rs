//! Finds the node of a triangle that is farthest from it, if any is beyond the tolerance.

mod exact;
mod facet;
mod group;
mod local;
mod sweep;

use pulp::{Arch, Simd, WithSimd};

pub use exact::for_each_node;
pub use facet::{Facet, Patch};
use group::{Corners, Group, LANES};
pub use sweep::Worst;
use sweep::sweep;

use crate::geometry::{Node, Point, greater};
use crate::ground::Ground;
use crate::pieces::Seams;
use crate::sizing::Cursor;
use crate::terrain::{Nearby, STRIP, TILE, Terrain, VOID, by_tile};
use crate::worker::Job;

/// The triangles scanned in one call: one for each bit of its answer.
pub const BATCH: usize = u64::BITS as usize;

/// Triangles to scan, and what was found in them.
pub struct Batch {
    corners: [Corners; BATCH / LANES],
    groups: [Group; BATCH / LANES],
    /// The node may lie just outside its triangle.
    pub worst: [Worst; BATCH],
}

impl Batch {
    pub fn new() -> Box<Self> {
        Box::new(Self { corners: Default::default(), groups: Default::default(), worst: [Worst::default(); BATCH] })
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, corners: &[Point; 3]) {
        self.corners[index / LANES].set(index % LANES, corners);
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> [Point; 3] {
        self.corners[index / LANES].get(index % LANES)
    }
}

/// The indices of the bits that are set.
#[inline(always)]
pub fn each_of(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then_some(bits.trailing_zeros() as usize % BATCH);
        bits &= bits.wrapping_sub(1);
        index
    })
}

pub struct Scanner<'a> {
    pub nearby: Nearby<'a>,
    ground: &'a Ground,
    tolerance: f64,
    /// Present if some nodes have a tighter one.
    local: Option<Cursor<'a>>,
    /// Their nodes were settled when they were divided.
    seams: Seams,
    arch: Arch,
    /// Looks only at the sample rows, so that finding nothing proves nothing.
    sketching: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(job: &Job<'a>, sketching: bool) -> Self {
        let (tolerance, arch) = (job.goal.tolerance, job.goal.instructions.0);
        let local = job.goal.local_tolerance.as_ref().filter(|_| !sketching).map(|local| Cursor::new(&local.0));
        Self {
            nearby: Nearby::new(job.terrain),
            local,
            ground: job.ground,
            tolerance,
            seams: job.seams,
            arch,
            sketching,
        }
    }

    /// Scans the first `count` triangles of a batch, and sets a bit for each that is beyond the tolerance.
    #[inline]
    pub fn beyond_tolerance(&mut self, batch: &mut Batch, count: usize) -> u64 {
        struct Scan<'s, 'a>(&'s mut Scanner<'a>, &'s mut Batch, usize);
        impl WithSimd for Scan<'_, '_> {
            type Output = u64;

            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) -> u64 {
                self.0.scan(simd, self.1, self.2)
            }
        }
        let beyond = self.arch.dispatch(Scan(self, batch, count));
        match &self.local {
            Some(cursor) => self.beyond_local(cursor.field, batch, count, beyond),
            None => beyond,
        }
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
        let facet = Facet::new(corners, self.ground).bare();
        self.settle(&facet).or_else(|| self.settle_local(&facet))
    }

    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, batch: &mut Batch, count: usize) -> u64 {
        for (group, corners) in batch.groups.iter_mut().zip(&batch.corners).take(count.div_ceil(LANES)) {
            group.prepare(corners, self.ground, self.tolerance, self.nearby.terrain.rounding);
        }
        let (mut beyond, mut unsure) = (0, 0);
        for index in 0..count.min(BATCH) {
            let (group, lane) = (&batch.groups[index / LANES], index % LANES);
            let patch = group.patch(lane);
            let worst = if patch.is_one_strip() & !self.sketching {
                sweep::<S, true>(simd, group, lane, self.nearby.tile(patch.tile()), &patch, 0)
            } else {
                self.sweep_strips(simd, batch, index, &patch)
            };
            let is_beyond = (worst.error > group.surely_beyond[lane]) & (worst.error < VOID / 2.0);
            beyond |= u64::from(is_beyond) << index;
            unsure |= u64::from(!is_beyond & (worst.error > group.surely_within[lane])) << index;
            batch.worst[index] = worst;
        }
        for index in each_of(if self.sketching { 0 } else { unsure }) {
            if let Some(worst) = self.settle(&Facet::new(&batch.get(index), self.ground)) {
                batch.worst[index] = worst;
                beyond |= 1 << index;
            }
        }
        beyond
    }

    #[inline(always)]
    fn sweep_strips<S: Simd>(&mut self, simd: S, batch: &Batch, index: usize, whole: &Patch) -> Worst {
        let (terrain, group, lane) = (self.nearby.terrain, &batch.groups[index / LANES], index % LANES);
        let skip = if self.sketching { terrain.sample_step.ilog2() } else { 0 };

        let limits = group.row_limits(lane);

        let mut worst = Worst::default();
        for cols in by_tile(whole.cols.clone()) {
            for rows in by_tile(whole.rows.clone()) {
                let patch = Patch { cols: cols.clone(), rows };
                if whole.is_vast() {
                    let facet = Facet::new(&batch.get(index), self.ground);
                    if !facet.touches(&patch) || !may_exceed(terrain, &facet, &patch, self.tolerance) {
                        continue;
                    }
                }
                let tile = if self.sketching { terrain.sample(patch.tile()) } else { self.nearby.tile(patch.tile()) };
                let mut first = patch.cols.start;
                while first < patch.cols.end {
                    let needed = limits.at(first - whole.cols.start);
                    let top = patch.rows.start.max(whole.rows.start + needed.start);
                    let rows =
                        (top + (1 << skip) - 1) >> skip << skip..patch.rows.end.min(whole.rows.start + needed.end);
                    if !rows.is_empty() {
                        let strip = Patch { cols: first..patch.cols.end.min(first + STRIP), rows };
                        let found = sweep::<S, false>(simd, group, lane, tile, &strip, skip);
                        worst = std::hint::select_unpredictable(found.error > worst.error, found, worst);
                    }
                    first += STRIP;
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
                if covered.scaled_error.abs() > largest && !self.seams.hold([covered.node.at(0.0); 2]) {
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

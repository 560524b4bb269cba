//! The second look at a triangle that is within the goal's tolerance, where some nodes have a tighter one.

use super::facet::{Facet, Patch};
use super::group::LANES;
use super::{BATCH, Batch, Scanner, Worst, for_each_node, may_exceed};
use crate::geometry::lesser;
use crate::sizing::Field;
use crate::terrain::by_tile;

impl Scanner<'_> {
    /// Adds to the bits of the triangles that are `beyond` the goal's tolerance.
    #[inline(never)]
    pub(super) fn beyond_local(&mut self, field: &Field, batch: &mut Batch, count: usize, mut beyond: u64) -> u64 {
        for index in 0..count.min(BATCH) {
            if beyond >> index & 1 == 1 {
                continue;
            }
            let (group, lane) = (&batch.groups[index / LANES], index % LANES);
            let whole = group.patch(lane);
            // The sweep of a vast triangle skips tiles, so its error is no upper bound.
            if !whole.is_vast() {
                let parts = by_tile(whole.cols.clone())
                    .flat_map(|cols| by_tile(whole.rows.clone()).map(move |rows| Patch { cols: cols.clone(), rows }));
                let least = parts.map(|part| field.least_in(&part)).fold(f64::INFINITY, lesser);
                let surely_within = f64::from(group.surely_within[lane]) - (self.tolerance - least);
                if least >= self.tolerance || f64::from(batch.worst[index].error) <= surely_within {
                    continue;
                }
            }
            if let Some(worst) = self.settle_local(&Facet::new(&batch.get(index), self.ground)) {
                batch.worst[index] = worst;
                beyond |= 1 << index;
            }
        }
        beyond
    }

    /// The node that is farthest beyond its own tolerance.
    pub(super) fn settle_local(&mut self, facet: &Facet) -> Option<Worst> {
        let cursor = self.local.as_mut()?;
        let (terrain, field, far) = (self.nearby.terrain, cursor.field, self.tolerance);
        let (mut largest, mut worst) = (0.0, None);
        for_each_node(
            facet,
            &mut self.nearby,
            |patch| {
                let least = field.least_in(patch);
                least < far && may_exceed(terrain, facet, patch, least)
            },
            |covered| {
                let error = covered.scaled_error.abs();
                let excess = error - (cursor.at(covered.node) - facet.allowance) * facet.double_area;
                if excess > largest && !self.seams.hold([covered.node.at(0.0); 2]) {
                    (largest, worst) = (excess, Some((error, covered.node)));
                }
            },
        );
        worst.map(|(error, node)| Worst { error: (error / facet.double_area) as f32, node })
    }
}

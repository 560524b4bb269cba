//! Errors in double precision, node by node: the authority where the vector scan cannot tell.

use super::facet::{Facet, Patch};
use crate::geometry::Node;
use crate::terrain::{Nearby, TILE, by_tile};

/// A valid node under a triangle that is not one of its corners.
pub struct Covered {
    pub node: Node,
    pub weights: [f64; 3],
    /// Mesh less DEM, times the double area: with no division, an error of exactly the tolerance stays exact.
    pub scaled_error: f64,
}

/// Visits the facet's nodes tile by tile. Of a vast one, it skips each tile's part that is not `wanted`.
#[inline(always)]
pub fn for_each_node(
    facet: &Facet,
    nearby: &mut Nearby,
    wanted: impl Fn(&Patch) -> bool,
    mut visit: impl FnMut(Covered),
) {
    let [a, b, c] = facet.corners;
    let (whole, spans) = (facet.patch(), facet.row_spans());
    for cols in by_tile(whole.cols.clone()) {
        for rows in by_tile(whole.rows.clone()) {
            let patch = Patch { cols: cols.clone(), rows };
            if whole.is_vast() && !(facet.touches(&patch) && wanted(&patch)) {
                continue;
            }
            let tile = nearby.tile(patch.tile());
            for row in patch.rows.start as u32..patch.rows.end as u32 {
                let y = f64::from(row);
                let [at_a, at_b, at_c] = [a, b, c].map(|corner| if corner.y == y { corner.x } else { -1.0 });
                for col in spans.at(y, &patch.cols) {
                    let (x, z) = (f64::from(col), tile.height(col as usize % TILE, row as usize % TILE));
                    let weights = facet.weights(x, y);
                    let scaled_error = weights[0] * (a.z - z) + weights[1] * (b.z - z) + weights[2] * (c.z - z);
                    if !z.is_nan() & ((x - at_a) * (x - at_b) * (x - at_c) != 0.0) {
                        visit(Covered { node: Node { col, row }, weights, scaled_error });
                    }
                }
            }
        }
    }
}

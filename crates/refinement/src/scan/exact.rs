//! Errors in double precision, node by node: the authority where the vector scan cannot tell.

use super::facet::{Facet, Patch, by_tile};
use crate::geometry::{Node, lesser};
use crate::terrain::{Nearby, STRIP, TILE};

/// A valid node under a triangle that is not one of its corners.
pub struct Covered {
    pub node: Node,
    pub weights: [f64; 3],
    /// Mesh less DEM, times the double area: with no division, an error of exactly the tolerance stays exact.
    pub scaled_error: f64,
}

/// Visits the nodes of each tile's part of the facet for which `wanted` holds.
#[inline(always)]
pub fn for_each_node(
    facet: &Facet,
    nearby: &mut Nearby,
    wanted: impl Fn(&Patch) -> bool,
    mut visit: impl FnMut(Covered),
) {
    let [a, b, c] = facet.corners;
    let slack = facet.sides.map(|side| facet.fringe * side.reach());
    let whole = facet.patch();
    for cols in by_tile(whole.cols.clone()) {
        let is_small = whole.cols.len() <= STRIP;
        let column = Patch { cols: cols.clone(), rows: whole.rows.clone() };
        for rows in by_tile(if is_small { column.rows } else { facet.trim_rows(&column) }) {
            let patch = Patch { cols: cols.clone(), rows };
            if !is_small && !wanted(&patch) {
                continue;
            }
            let tile = nearby.tile(patch.tile());
            for first in patch.cols.clone().step_by(STRIP) {
                let strip = Patch { cols: first..patch.cols.end.min(first + STRIP), rows: patch.rows.clone() };
                for row in if is_small { strip.rows.clone() } else { facet.trim_rows(&strip) } {
                    for col in strip.cols.clone() {
                        let node = Node { col: col as u32, row: row as u32 };
                        let (x, y) = (node.col.into(), node.row.into());
                        let weights = facet.weights(x, y);
                        if lesser(lesser(weights[0] + slack[0], weights[1] + slack[1]), weights[2] + slack[2]) < 0.0 {
                            continue;
                        }
                        let z = tile.height(col % TILE, row % TILE);
                        let scaled_error = weights[0] * (a.z - z) + weights[1] * (b.z - z) + weights[2] * (c.z - z);
                        if !(z.is_nan()
                            | [a, b, c].iter().fold(false, |is, corner| is | (corner.x == x) & (corner.y == y)))
                        {
                            visit(Covered { node, weights, scaled_error });
                        }
                    }
                }
            }
        }
    }
}

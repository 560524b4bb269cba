//! A triangle as linear functions over the lattice: three that bound it, and its height.

use std::ops::Range;

use crate::geometry::{Point, Step, bounds, double_area, greater, lesser};
use crate::ground::Ground;
use crate::terrain::{STRIP, TILE, TILE_SHIFT, TileIndex};

/// In cells: a node this near an edge counts as on it.
pub const ON_EDGE: f64 = 1e-7;

/// A rectangle of nodes.
#[derive(Clone, Debug)]
pub struct Patch {
    pub cols: Range<usize>,
    pub rows: Range<usize>,
}

pub struct Facet {
    pub corners: [Point; 3],
    /// The side that faces each corner.
    pub sides: [Step; 3],
    pub double_area: f64,
    /// The rise for each column and for each row.
    pub slope: Step,
    pub low: Point,
    pub high: Point,
    /// How far outside, in cells, a node may lie and still be under the triangle on the map.
    pub fringe: f64,
    /// What the bend can add to a node's error.
    pub allowance: f64,
}

impl Facet {
    #[inline(always)]
    pub fn new(corners: &[Point; 3], ground: &Ground) -> Self {
        let [a, b, c] = *corners;
        let (low, high) = bounds(corners);
        let (sides, double_area) = ([c - b, a - c, b - a], double_area(a, b, c));
        let (to_b, to_c, scale) = (b.z - a.z, c.z - a.z, 1.0 / double_area);
        let slope = Step {
            x: -(sides[1].y * to_b + sides[2].y * to_c) * scale,
            y: (sides[1].x * to_b + sides[2].x * to_c) * scale,
        };
        let size = high - low;
        let bend = ground.bend(size.x * size.x + size.y * size.y);
        Self {
            corners: *corners,
            sides,
            double_area,
            slope,
            low,
            high,
            fringe: bend + ON_EDGE,
            allowance: bend * slope.reach(),
        }
    }

    /// The nodes of the bounding box.
    #[inline(always)]
    pub fn patch(&self) -> Patch {
        let span =
            |low: f64, high: f64| (low - ON_EDGE).ceil() as u32 as usize..(high + (1.0 + ON_EDGE)) as u32 as usize;
        Patch { cols: span(self.low.x, self.high.x), rows: span(self.low.y, self.high.y) }
    }

    /// Each corner's share of a position, times the double area. All are positive inside.
    #[inline(always)]
    pub fn weights(&self, x: f64, y: f64) -> [f64; 3] {
        let ([a, b, c], at) = (self.corners, Point { x, y, z: 0.0 });
        [self.sides[0].cross(at - b), self.sides[1].cross(at - c), self.sides[2].cross(at - a)]
    }

    /// The height above the first corner.
    #[inline(always)]
    pub fn rise_at(&self, x: f64, y: f64) -> f64 {
        self.slope.x * (x - self.corners[0].x) + self.slope.y * (y - self.corners[0].y)
    }

    /// The lowest and highest that the triangle can be over a patch.
    #[inline(always)]
    pub fn heights_over(&self, patch: &Patch) -> (f64, f64) {
        let first = self.corners[0].z + self.rise_at(patch.cols.start as f64, patch.rows.start as f64);
        let (east, south) =
            (self.slope.x * (patch.cols.len() - 1) as f64, self.slope.y * (patch.rows.len() - 1) as f64);
        let spill = self.allowance;
        (
            greater(first + lesser(east, 0.0) + lesser(south, 0.0), self.low.z - spill),
            lesser(first + greater(east, 0.0) + greater(south, 0.0), self.high.z + spill),
        )
    }

    /// Drops the rows of a patch that cannot hold a node of the triangle.
    #[inline(always)]
    pub fn trim_rows(&self, patch: &Patch) -> Range<usize> {
        let weights = self.weights(patch.cols.start as f64, patch.rows.start as f64);
        let (mut first, mut last) = (0.0, patch.rows.len() as f64);
        for (weight, side) in weights.into_iter().zip(self.sides) {
            let best_in_row =
                weight + greater(-side.y * (patch.cols.len() - 1) as f64, 0.0) + self.fringe * side.reach();
            let crossing = -best_in_row / side.x;
            if side.x > 0.0 {
                first = greater(first, crossing);
            } else if side.x < 0.0 {
                last = lesser(last, crossing + 1.0);
            }
        }
        patch.rows.start + first as u32 as usize..patch.rows.start + last as u32 as usize
    }
}

impl Patch {
    /// The tile of the first node.
    #[inline(always)]
    pub fn tile(&self) -> TileIndex {
        (self.cols.start >> TILE_SHIFT, self.rows.start >> TILE_SHIFT)
    }

    /// Whether it has nodes, all in one tile and within the width of a strip.
    #[inline(always)]
    pub fn is_one_strip(&self) -> bool {
        let (last_col, last_row) = (self.cols.end.wrapping_sub(1), self.rows.end.wrapping_sub(1));
        (last_col.wrapping_sub(self.cols.start) < STRIP)
            & (self.rows.start < self.rows.end)
            & ((self.cols.start ^ last_col) | (self.rows.start ^ last_row) < TILE)
    }
}

/// Cuts a range at the borders of tiles.
#[inline(always)]
pub fn by_tile(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let tiles = if range.is_empty() { 0..0 } else { range.start / TILE..range.end.div_ceil(TILE) };
    tiles.map(move |tile| range.start.max(tile * TILE)..range.end.min((tile + 1) * TILE))
}

//! A triangle as linear functions over the lattice: three that bound it, and its height.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::geometry::{ON_EDGE, Point, Step, bounds, double_area, greater, lesser};
use crate::ground::Ground;
use crate::terrain::{STRIP, TILE, TILE_SHIFT, TileIndex};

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
    /// The first column and row that may have a node under the triangle, and those after the last.
    pub first: [f64; 2],
    pub end: [f64; 2],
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
        let fringe = bend + ON_EDGE;
        let first = |low: f64| greater((low - fringe).ceil(), 0.0);
        let end = |high: f64, last: f64| lesser((high + fringe).floor(), last) + 1.0;
        Self {
            corners: *corners,
            first: [first(low.x), first(low.y)],
            end: [end(high.x, ground.last[0]), end(high.y, ground.last[1])],
            sides,
            double_area,
            slope,
            low,
            high,
            fringe,
            allowance: bend * slope.reach(),
        }
    }

    /// The same triangle without the fringe that the bend gives it.
    #[inline(always)]
    pub fn bare(self) -> Self {
        let (first, end) = ([self.low.x, self.low.y], [self.high.x, self.high.y]);
        let (first, end) = (first.map(|low| (low - ON_EDGE).ceil()), end.map(|high| (high + ON_EDGE).floor() + 1.0));
        Self { fringe: ON_EDGE, first, end, ..self }
    }

    /// The nodes of the bounding box.
    #[inline(always)]
    pub fn patch(&self) -> Patch {
        let span = |axis: usize| self.first[axis] as u32 as usize..self.end[axis] as u32 as usize;
        Patch { cols: span(0), rows: span(1) }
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

    /// False if a patch lies wholly beyond one side.
    #[inline(always)]
    pub fn touches(&self, patch: &Patch) -> bool {
        let weights = self.weights(patch.cols.start as f64, patch.rows.start as f64);
        weights.into_iter().zip(self.sides).all(|(weight, side)| {
            let east = greater(-side.y * (patch.cols.len() - 1) as f64, 0.0);
            let south = greater(side.x * (patch.rows.len() - 1) as f64, 0.0);
            weight + east + south + self.fringe * side.reach() >= 0.0
        })
    }

    #[inline(always)]
    pub fn row_spans(&self) -> RowSpans {
        let [a, b, c] = self.corners;
        let mut spans = RowSpans { west: [(f64::MIN, 0.0, 0.0); 3], east: [(f64::MAX, 0.0, 0.0); 3] };
        for (index, (side, start)) in self.sides.into_iter().zip([b, c, a]).enumerate() {
            // A level side, which bounds no row, is left to the box.
            let line = (start.x + self.fringe * side.reach() / side.y, side.x / side.y, start.y);
            spans.west[index] = select_unpredictable(side.y < 0.0, line, spans.west[index]);
            spans.east[index] = select_unpredictable(side.y > 0.0, line, spans.east[index]);
        }
        spans
    }
}

/// The sides that bound a triangle's rows, each as a column, its change for each row, and the row that it is at.
pub struct RowSpans {
    west: [(f64, f64, f64); 3],
    east: [(f64, f64, f64); 3],
}

impl RowSpans {
    /// The columns among `cols` that the triangle has in a row of its bounding box.
    #[inline(always)]
    pub fn at(&self, y: f64, cols: &Range<usize>) -> Range<u32> {
        let column = |&(x, per_row, row): &(f64, f64, f64)| x + per_row * (y - row);
        let west = self.west.iter().map(column).fold(f64::from(cols.start as u32), greater);
        let east = self.east.iter().map(column).fold(f64::from(cols.end as u32 - 1), lesser);
        west.ceil() as u32..(east.floor() + 1.0) as u32
    }
}

impl Patch {
    /// Whether it pays to look for tiles that can be skipped.
    #[inline(always)]
    pub fn is_vast(&self) -> bool {
        self.cols.len() * self.rows.len() > TILE * TILE / 4
    }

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

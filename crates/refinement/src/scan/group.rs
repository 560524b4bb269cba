//! Eight triangles side by side, made ready for the sweep by vector code.
//!
//! Most triangles hold a few nodes, so setting up their scan costs more than running it. Each loop over lanes here
//! is free of branches, and the compiler turns it into vector instructions.

use super::facet::{Facet, Patch};
use super::sweep::KEY_PRECISION;
use crate::geometry::{Point, greater, lesser};
use crate::ground::Ground;
use crate::terrain::{STRIP, TILE};

pub const LANES: usize = 8;
type Lanes<T> = [T; LANES];

/// Corner, then coordinate, then lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Corners([[Lanes<f64>; 3]; 3]);

impl Corners {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, corners: &[Point; 3]) {
        for (corner, point) in self.0.iter_mut().zip(corners) {
            (corner[0][lane], corner[1][lane], corner[2][lane]) = (point.x, point.y, point.z);
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> [Point; 3] {
        let point = |corner: usize| Point {
            x: self.0[corner][0][lane],
            y: self.0[corner][1][lane],
            z: self.0[corner][2][lane],
        };
        [point(0), point(1), point(2)]
    }
}

/// `first + per_col · col + per_row · row`, counted from the first node of the bounding box.
#[derive(Clone, Copy, Default)]
pub struct Linear {
    pub first: Lanes<f32>,
    pub per_col: Lanes<f32>,
    pub per_row: Lanes<f32>,
}

impl Linear {
    #[inline(always)]
    fn set(&mut self, lane: usize, first: f64, per_col: f64, per_row: f64) {
        (self.first[lane], self.per_col[lane], self.per_row[lane]) = (first as f32, per_col as f32, per_row as f32);
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Group {
    /// The bounding box.
    pub col: Lanes<u32>,
    pub row: Lanes<u32>,
    pub cols: Lanes<u32>,
    pub rows: Lanes<u32>,
    /// None is negative at a node that may be under the triangle.
    pub weights: [Linear; 3],
    /// The triangle's height is `origin + rise`; apart, they round less.
    pub origin: Lanes<f32>,
    pub rise: Linear,
    /// A swept error up to the first is surely within the tolerance, and one over the second surely beyond it.
    pub surely_within: Lanes<f32>,
    pub surely_beyond: Lanes<f32>,
}

impl Group {
    /// `rounding` is how far the single heights are from the exact ones.
    #[inline(always)]
    pub fn prepare(&mut self, corners: &Corners, ground: &Ground, tolerance: f64, rounding: f64) {
        // Adding it leaves a whole number in the last bits; a cast would not compile to vector code.
        const WHOLE: f64 = (1u64 << 52) as f64;
        for lane in 0..LANES {
            let facet = Facet::new(&corners.get(lane), ground);
            let [x, y] = facet.first;
            let whole = |value: f64| (value + WHOLE).to_bits() as u32;
            (self.col[lane], self.row[lane]) = (whole(x), whole(y));
            self.cols[lane] = whole(facet.end[0] - x);
            self.rows[lane] = whole(facet.end[1] - y);

            // A value that is stepped down a strip is rounded once a row.
            let size = facet.high - facet.low;
            let drift = (lesser(size.y, TILE as f64) + 8.0) * f64::from(f32::EPSILON);
            let slack = facet.fringe * size.reach() + 2.0 * drift * size.x * size.y;
            let weights = facet.weights(x, y);
            self.weights[0].set(lane, weights[0] + slack, -facet.sides[0].y, facet.sides[0].x);
            self.weights[1].set(lane, weights[1] + slack, -facet.sides[1].y, facet.sides[1].x);
            self.weights[2].set(lane, weights[2] + slack, -facet.sides[2].y, facet.sides[2].x);

            self.origin[lane] = facet.corners[0].z as f32;
            let remainder = facet.corners[0].z - f64::from(self.origin[lane]);
            self.rise.set(lane, facet.rise_at(x, y) + remainder, facet.slope.x, facet.slope.y);
            let doubt =
                rounding + drift * (facet.slope.x.abs() * size.x + facet.slope.y.abs() * size.y + remainder.abs());
            self.surely_within[lane] = ((tolerance - doubt - facet.allowance) * (1.0 - 1.1 * KEY_PRECISION)) as f32;
            self.surely_beyond[lane] = ((tolerance + doubt) * (1.0 + 0.1 * KEY_PRECISION)) as f32;
        }
    }

    /// The nodes of a bounding box.
    #[inline(always)]
    pub fn patch(&self, lane: usize) -> Patch {
        let span = |first: u32, count: u32| first as usize..first as usize + count as usize;
        Patch { cols: span(self.col[lane], self.cols[lane]), rows: span(self.row[lane], self.rows[lane]) }
    }

    /// For each side, the rows at which it enters and leaves a strip, as lines over the strip's first column.
    #[inline(always)]
    pub fn row_limits(&self, lane: usize) -> RowLimits {
        let mut limits = RowLimits::default();
        for (side, weight) in self.weights.iter().enumerate() {
            let (per_col, per_row) = (f64::from(weight.per_col[lane]), f64::from(weight.per_row[lane]));
            let best_in_strip = f64::from(weight.first[lane]) + greater(per_col * (STRIP - 1) as f64, 0.0);
            let line = (-best_in_strip / per_row, -per_col / per_row);
            limits.first[side] = std::hint::select_unpredictable(per_row > 0.0, line, (0.0, 0.0));
            limits.last[side] = std::hint::select_unpredictable(per_row < 0.0, line, (f64::from(self.rows[lane]), 0.0));
        }
        limits
    }
}

#[derive(Default)]
pub struct RowLimits {
    first: [(f64, f64); 3],
    last: [(f64, f64); 3],
}

impl RowLimits {
    /// The rows of the bounding box that the strip at this column of it needs.
    #[inline(always)]
    pub fn at(&self, col: usize) -> std::ops::Range<usize> {
        let row = |(at_zero, per_col): (f64, f64)| at_zero + per_col * col as i32 as f64;
        let first = greater(greater(row(self.first[0]), row(self.first[1])), row(self.first[2]));
        let last = lesser(lesser(row(self.last[0]), row(self.last[1])), row(self.last[2]));
        (first + 0.99) as u32 as usize..(last + 1.0) as u32 as usize
    }
}

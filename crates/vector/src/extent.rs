//! Rectangles along the axes.

use std::fmt;

use crate::Point;

/// Closed, and empty if it is around no point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub min: Point,
    pub max: Point,
}

impl Extent {
    /// Leaves out points that are not finite.
    pub fn around<'a>(points: impl IntoIterator<Item = &'a Point>) -> Self {
        let empty = Self { min: [f64::INFINITY; 2], max: [f64::NEG_INFINITY; 2] };
        points.into_iter().filter(|[x, y]| x.is_finite() && y.is_finite()).fold(empty, |Self { min, max }, &[x, y]| {
            Self { min: [min[0].min(x), min[1].min(y)], max: [max[0].max(x), max[1].max(y)] }
        })
    }

    pub fn size(self) -> [f64; 2] {
        [0, 1].map(|axis| self.max[axis] - self.min[axis])
    }

    pub fn grown(self, by: [f64; 2]) -> Self {
        Self { min: [0, 1].map(|axis| self.min[axis] - by[axis]), max: [0, 1].map(|axis| self.max[axis] + by[axis]) }
    }

    pub fn moved_east(self, by: f64) -> Self {
        Self { min: [self.min[0] + by, self.min[1]], max: [self.max[0] + by, self.max[1]] }
    }

    pub fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    pub fn contains(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] <= other.min[axis] && other.max[axis] <= self.max[axis])
    }

    pub fn holds(self, point: Point) -> bool {
        self.contains(Self { min: point, max: point })
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let bounds = [self.min[0], self.max[0], self.min[1], self.max[1]];
        // Small numbers may be degrees, which need more decimals.
        let scale = if bounds.iter().all(|bound| bound.abs() < 1000.0) { 1e6 } else { 1e2 };
        let [west, east, south, north] = bounds.map(|bound| (bound * scale).round() / scale);
        write!(formatter, "x {west} to {east}, y {south} to {north}")
    }
}

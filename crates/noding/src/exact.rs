//! Exact predicates on the grid. The largest product, in `crossing`, stays under 2^126.

use std::cmp::Ordering;

use crate::Pixel;

/// The largest magnitude that a coordinate may have.
pub const MAX_COORDINATE: i64 = 1 << 40;

pub(crate) type Segment = [Pixel; 2];

fn product(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}

/// Twice the area of the triangle, positive if `point` is on the left.
pub(crate) fn side([a, b]: Segment, point: Pixel) -> i128 {
    product(b[0] - a[0], point[1] - a[1]) - product(b[1] - a[1], point[0] - a[0])
}

/// Orders the directions from `centre` counter-clockwise.
pub(crate) fn by_angle(centre: Pixel, a: Pixel, b: Pixel) -> Ordering {
    (a < centre).cmp(&(b < centre)).then_with(|| 0.cmp(&side([centre, a], b)))
}

/// The pixel where two segments cross, if they do so away from their ends.
pub(crate) fn crossing(first: Segment, second: Segment) -> Option<Pixel> {
    let opposite = |[a, b]: [i128; 2]| (a < 0 && b > 0) || (a > 0 && b < 0);
    let offsets = first.map(|end| side(second, end));
    if !opposite(offsets) || !opposite(second.map(|end| side(first, end))) {
        return None;
    }
    let (part, whole) = (offsets[0].abs(), (offsets[0] - offsets[1]).abs());
    let [a, b] = first;
    Some([0, 1].map(|axis| a[axis] + (2 * part * i128::from(b[axis] - a[axis]) + whole).div_euclid(2 * whole) as i64))
}

/// A pixel holds its two lower sides and the corner between them, so every point is in exactly one.
pub(crate) fn enters(segment: Segment, pixel: Pixel) -> bool {
    Bounds::of(segment).holds(pixel) && {
        let [a, b] = segment;
        let (dx, dy) = (b[0] - a[0], b[1] - a[1]);
        let offset = 2 * side(segment, pixel);
        offset.abs() < i128::from(dx.abs() + dy.abs()) || offset == i128::from(dx - dy)
    }
}

/// A rectangle of whole pixels, `low` and `high` included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub low: Pixel,
    pub high: Pixel,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: [i64::MAX; 2], high: [i64::MIN; 2] };
    pub const GRID: Self = Self { low: [-MAX_COORDINATE; 2], high: [MAX_COORDINATE; 2] };

    pub fn of([a, b]: Segment) -> Self {
        Self { low: [a[0].min(b[0]), a[1].min(b[1])], high: [a[0].max(b[0]), a[1].max(b[1])] }
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: Self::of([self.low, other.low]).low, high: Self::of([self.high, other.high]).high }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { low: Self::of([self.low, other.low]).high, high: Self::of([self.high, other.high]).low }
    }

    pub fn longer_axis(&self) -> usize {
        usize::from(self.high[1] - self.low[1] > self.high[0] - self.low[0])
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (self.low[0] <= other.high[0])
            & (other.low[0] <= self.high[0])
            & (self.low[1] <= other.high[1])
            & (other.low[1] <= self.high[1])
    }

    pub fn holds(&self, pixel: Pixel) -> bool {
        self.overlaps(&Self { low: pixel, high: pixel })
    }

    /// Whether the endless line through a segment touches the rectangle.
    pub fn meets_line(&self, [a, b]: Segment) -> bool {
        let (dx, dy) = (b[0] - a[0], b[1] - a[1]);
        let [x, y] = [0, 1].map(|axis| self.low[axis] + self.high[axis] - 2 * a[axis]);
        let [width, height] = [0, 1].map(|axis| self.high[axis] - self.low[axis] + 1);
        (product(dx, y) - product(dy, x)).abs() <= product(dx.abs(), height) + product(dy.abs(), width)
    }
}

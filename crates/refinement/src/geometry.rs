//! Points of the lattice plane, and their lengths and circles in a metric.
//!
//! Between nodes less than 2²⁶ apart an area is a whole number that a double holds, so orientation is exact.

use std::ops::Sub;

/// In cells: a point this near an edge counts as on it.
pub const ON_EDGE: f64 = 1e-7;

/// A column, a row and a height.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A step across the lattice.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Node {
    pub col: u32,
    pub row: u32,
}

impl Node {
    pub fn at(self, z: f64) -> Point {
        Point { x: self.col.into(), y: self.row.into(), z }
    }
}

impl Point {
    /// The node at the point, or to its north-west.
    #[inline(always)]
    pub fn node(self) -> Node {
        Node { col: self.x as u32, row: self.y as u32 }
    }

    pub fn is_node(self) -> bool {
        self.x == self.x.floor() && self.y == self.y.floor()
    }

    pub fn towards(self, other: Self, share: f64) -> Self {
        let between = |from: f64, to: f64| from + share * (to - from);
        Self { x: between(self.x, other.x), y: between(self.y, other.y), z: between(self.z, other.z) }
    }
}

impl Sub for Point {
    type Output = Step;

    #[inline(always)]
    fn sub(self, other: Self) -> Step {
        Step { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Step {
    #[inline(always)]
    pub fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    /// In cells.
    pub fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// An upper bound on the length in cells that needs no root.
    #[inline(always)]
    pub fn reach(self) -> f64 {
        self.x.abs() + self.y.abs()
    }
}

/// Twice the signed area; positive for every triangle of the mesh.
#[inline(always)]
pub fn double_area(a: Point, b: Point, c: Point) -> f64 {
    (b - a).cross(c - a)
}

/// One instruction, where `f64::min` spends several on NaN.
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The corners of a triangle's bounding box, heights included.
#[inline(always)]
pub fn bounds([a, b, c]: &[Point; 3]) -> (Point, Point) {
    let pick = |of: fn(f64, f64) -> f64| Point {
        x: of(of(a.x, b.x), c.x),
        y: of(of(a.y, b.y), c.y),
        z: of(of(a.z, b.z), c.z),
    };
    (pick(lesser), pick(greater))
}

/// The longer side of a triangle's bounding box.
#[inline(always)]
pub fn width_of(corners: &[Point; 3]) -> f64 {
    let (low, high) = bounds(corners);
    greater(high.x - low.x, high.y - low.y)
}

/// The shape of the ground at one place: a step's squared length is `x² + 2·xy·x·y + yy·y²`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metric {
    pub xy: f64,
    pub yy: f64,
}

impl Metric {
    /// Rounded, so that square cells give exact ties and the last digits of a projection change no mesh.
    pub fn new(xy: f64, yy: f64, significant_bits: u32) -> Self {
        let round = |value: f64, unit: f64| (value / unit).round() * unit;
        let unit_for = |value: f64| f64::from_bits(value.to_bits() >> 52 << 52) / (1u64 << significant_bits) as f64;
        Self { xy: round(xy, unit_for(yy.sqrt())), yy: round(yy, unit_for(yy)) }
    }

    #[inline(always)]
    pub fn dot(self, a: Step, b: Step) -> f64 {
        a.x * (b.x + self.xy * b.y) + a.y * (self.xy * b.x + self.yy * b.y)
    }

    #[inline(always)]
    pub fn square(self, step: Step) -> f64 {
        self.dot(step, step)
    }

    #[inline(always)]
    pub fn determinant(self) -> f64 {
        self.yy - self.xy * self.xy
    }

    /// Positive if the origin is inside the circle through the ends of three steps in positive order.
    #[inline(always)]
    pub fn in_circle(self, a: Step, b: Step, c: Step) -> f64 {
        self.square(a) * b.cross(c) + self.square(b) * c.cross(a) + self.square(c) * a.cross(b)
    }

    /// The step from the first corner to the centre of the triangle's circle.
    pub fn to_circumcentre(self, &[a, b, c]: &[Point; 3]) -> Step {
        let (u, v) = (b - a, c - a);
        let (uu, vv, scale) = (self.square(u), self.square(v), 2.0 * u.cross(v) * self.determinant());
        let (p, q) = (uu * v.y - vv * u.y, vv * u.x - uu * v.x);
        Step { x: (self.yy * p - self.xy * q) / scale, y: (q - self.xy * p) / scale }
    }
}

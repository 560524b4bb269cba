//! Measures in floating point, and the exact tests that decide topology.

use crate::Pixel;
use crate::exact::side;

pub type Point = [f64; 2];

pub fn point(pixel: Pixel) -> Point {
    pixel.map(|value| value as f64)
}

pub fn pixel(point: Point) -> Pixel {
    point.map(|value| value.round() as i64)
}

pub fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

pub fn between(a: Point, b: Point, share: f64) -> Point {
    [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])]
}

pub fn distance(a: Point, b: Point) -> f64 {
    dot(minus(a, b), minus(a, b)).sqrt()
}

pub fn length(a: Pixel, b: Pixel) -> f64 {
    distance(point(a), point(b))
}

/// How far from `a` to `b` the point nearest `p` lies, from 0 to 1.
pub fn share(p: Point, a: Point, b: Point) -> f64 {
    let along = minus(b, a);
    (dot(minus(p, a), along) / dot(along, along).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

pub fn foot(p: Point, a: Point, b: Point) -> Point {
    between(a, b, share(p, a, b))
}

#[inline]
fn square_to_edge(p: Point, a: Point, b: Point) -> f64 {
    let gap = minus(p, foot(p, a, b));
    dot(gap, gap)
}

#[inline]
pub fn distance_to_edge(p: Pixel, a: Pixel, b: Pixel) -> f64 {
    square_to_edge(point(p), point(a), point(b)).sqrt()
}

#[inline]
pub fn distance_to_chain(p: Pixel, chain: &[Pixel]) -> f64 {
    let squares = chain.windows(2).map(|edge| square_to_edge(point(p), point(edge[0]), point(edge[1])));
    squares.fold(f64::INFINITY, |least, square| if square < least { square } else { least }).sqrt()
}

/// The cosine of the angle at `corner`.
pub fn cosine(corner: Pixel, a: Pixel, b: Pixel) -> f64 {
    let [a, b] = [a, b].map(|end| minus(point(end), point(corner)));
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

/// Twice the signed area that a ray from `pole` sweeps along the chain.
pub fn swept(pole: Pixel, chain: &[Pixel]) -> i128 {
    chain.windows(2).map(|edge| side([pole, edge[0]], edge[1])).sum()
}

/// How the edge crosses a ray to the right from just above the middle of `p` and `q`: 1 upwards, -1 downwards, or 0.
pub fn winding([p, q]: [Pixel; 2], a: Pixel, b: Pixel) -> i32 {
    let [a_below, b_below] = [a, b].map(|end| 2 * end[1] <= p[1] + q[1]);
    if a_below == b_below {
        return 0;
    }
    let direction = if a_below { 1 } else { -1 };
    if (side([a, b], p) + side([a, b], q)).signum() == i128::from(direction) { direction } else { 0 }
}

/// Whether the middle of `probe` changes sides when `old` becomes `new`, which has the same ends.
pub fn jumps(probe: [Pixel; 2], old: &[Pixel], new: &[Pixel]) -> bool {
    let total = |chain: &[Pixel]| chain.windows(2).map(|edge| winding(probe, edge[0], edge[1])).sum::<i32>();
    total(old) != total(new)
}

//! Which part of the lattice lies under an edge or a triangle.

use std::ops::Range;

use crate::subject::{Point, turn};

/// The least and greatest coordinate along an axis.
pub fn extent(corners: &[Point], axis: usize) -> [f64; 2] {
    corners
        .iter()
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], corner| [low.min(corner[axis]), high.max(corner[axis])])
}

/// The least and greatest column that an edge or a triangle reaches between two rows; exact where it meets a node.
pub fn span(corners: &[Point], [top, bottom]: [f64; 2]) -> [f64; 2] {
    let [mut west, mut east] = [f64::INFINITY, f64::NEG_INFINITY];
    let mut reach = |col: f64| [west, east] = [west.min(col), east.max(col)];
    for (index, a) in corners.iter().enumerate() {
        let b = corners[(index + 1) % corners.len()];
        if (top..=bottom).contains(&a[1]) {
            reach(a[0]);
        }
        for row in [top, bottom] {
            if a[1].min(b[1]) < row && row < a[1].max(b[1]) {
                reach(a[0] + (row - a[1]) * (b[0] - a[0]) / (b[1] - a[1]));
            }
        }
    }
    [west, east]
}

/// The whole numbers of `within` that lie in an interval widened by `margin`.
pub fn indices([low, high]: [f64; 2], margin: f64, within: &Range<usize>) -> Range<usize> {
    ((low - margin).ceil() as usize).max(within.start)..((high + margin + 1.0) as usize).min(within.end)
}

/// The cells of `within` whose inside meets an interval.
pub fn cells([low, high]: [f64; 2], within: &Range<usize>) -> Range<usize> {
    (low as usize).max(within.start)..(high.ceil() as usize).min(within.end)
}

/// The weight of each corner at a point, times twice the area; none is negative inside a triangle of positive turn.
pub fn weights([a, b, c]: [Point; 3], point: Point) -> Option<[f64; 3]> {
    let weight = |from, to| Some(turn([from, to, point])).filter(|&weight| weight >= 0.0);
    Some([weight(b, c)?, weight(c, a)?, weight(a, b)?])
}

/// Whether a triangle of positive turn holds a point, where a point on an edge belongs to one side only.
pub fn owns([a, b, c]: [Point; 3], point: Point) -> bool {
    [[a, b], [b, c], [c, a]].into_iter().all(|[from, to]| {
        let side = turn([from, to, point]);
        side > 0.0 || (side == 0.0 && from < to)
    })
}

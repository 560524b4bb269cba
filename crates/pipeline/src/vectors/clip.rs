//! Cuts shapes to a rectangle. A segment gives the same points in either direction, so shared borders stay shared.

use rasputin_vector::{Extent, Point, Shape};

/// What lies inside, if anything does. A ring runs along the window's sides where it was outside.
pub(super) fn clip(shape: &Shape, window: Extent) -> Option<Shape> {
    let mut paths = shape.paths.clone();
    for axis in 0..2 {
        for (bound, inward) in [(window.min[axis], 1.0), (window.max[axis], -1.0)] {
            paths = paths.iter().flat_map(|path| cut(path, shape.is_polygon, axis, bound, inward)).collect();
        }
    }
    (!paths.is_empty()).then_some(Shape { paths, ..*shape })
}

fn cut(path: &[Point], is_ring: bool, axis: usize, bound: f64, inward: f64) -> Vec<Vec<Point>> {
    let is_inside = |point: Point| (point[axis] - bound) * inward >= 0.0;
    let (mut runs, mut run) = (Vec::new(), Vec::new());
    run.extend(path.first().filter(|&&first| is_inside(first)));
    for pair in path.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        if is_inside(from) != is_inside(to) {
            let (inner, outer) = if is_inside(from) { (from, to) } else { (to, from) };
            let mut crossing = between(inner, outer, (bound - inner[axis]) / (outer[axis] - inner[axis]));
            crossing[axis] = bound;
            run.push(crossing);
        }
        if is_inside(to) {
            run.push(to);
        } else if !is_ring && !run.is_empty() {
            runs.push(std::mem::take(&mut run));
        }
    }
    if is_ring && run.first() != run.last() {
        run.push(run[0]);
    }
    runs.push(run);
    runs.retain(|run| run.len() > 1);
    runs
}

/// Cuts each segment into as many equal pieces as `pieces` says.
pub(super) fn subdivide(path: &[Point], pieces: impl Fn(Point, Point) -> usize) -> Vec<Point> {
    let mut finer = Vec::from_iter(path.first().copied());
    for pair in path.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        let count = pieces(from, to);
        finer.extend((1..count).map(|step| match from < to {
            true => between(from, to, step as f64 / count as f64),
            false => between(to, from, (count - step) as f64 / count as f64),
        }));
        finer.push(to);
    }
    finer
}

fn between(from: Point, to: Point, share: f64) -> Point {
    [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}

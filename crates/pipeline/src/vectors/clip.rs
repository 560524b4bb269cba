//! Cuts shapes to a rectangle. A segment gives the same points in either direction, so shared borders stay shared.

use rasputin_vector::{Extent, Point, Shape, between};

/// What lies inside, if anything does. A polygon is closed along the window's sides.
pub(super) fn clip(shape: &Shape, window: Extent) -> Option<Shape> {
    let mut paths = shape.paths.clone();
    for axis in 0..2 {
        for (bound, inward) in [(window.min[axis], 1.0), (window.max[axis], -1.0)] {
            // Of a ring, a stretch along the side comes back when it is closed, and must not be there twice.
            let is_inside =
                |point: Point| (point[axis] - bound) * inward > 0.0 || (point[axis] == bound && !shape.is_polygon);
            let (whole, cut): (Vec<_>, Vec<_>) =
                paths.into_iter().partition(|path| path.iter().copied().all(is_inside));
            let runs = cut.into_iter().flat_map(|mut path| {
                if shape.is_polygon {
                    start_outside(&mut path, is_inside);
                }
                runs_inside(&path, is_inside, axis, bound)
            });
            paths = if shape.is_polygon { join(runs.collect(), 1 - axis) } else { runs.collect() };
            paths.extend(whole);
        }
    }
    (!paths.is_empty()).then_some(Shape { paths, ..*shape })
}

fn start_outside(ring: &mut Vec<Point>, is_inside: impl Fn(Point) -> bool) {
    ring.pop();
    let first_outside = ring.iter().position(|&point| !is_inside(point));
    ring.rotate_left(first_outside.unwrap_or(0));
    ring.push(ring[0]);
}

fn runs_inside(path: &[Point], is_inside: impl Fn(Point) -> bool, axis: usize, bound: f64) -> Vec<Vec<Point>> {
    let (mut runs, mut run) = (Vec::new(), Vec::new());
    run.extend(path.first().filter(|&&first| is_inside(first)));
    for pair in path.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        if is_inside(from) != is_inside(to) {
            // From the nearer end, since the other may be too far away for any precision.
            let is_nearer = ((from[axis] - bound).abs(), from) < ((to[axis] - bound).abs(), to);
            let (near, far) = if is_nearer { (from, to) } else { (to, from) };
            let mut crossing = between(near, far, (bound - near[axis]) / (far[axis] - near[axis]));
            crossing[axis] = bound;
            run.push(crossing);
        }
        if is_inside(to) {
            run.push(to);
        } else if !run.is_empty() {
            runs.push(std::mem::take(&mut run));
        }
    }
    runs.push(run);
    runs.retain(|run| run.len() > 1);
    runs
}

/// Makes rings of runs that start and end on one line. Along it, the polygon lies between every other pair of ends.
fn join(mut runs: Vec<Vec<Point>>, along: usize) -> Vec<Vec<Point>> {
    // End `2 * i` is the start of run `i`, and the next is its finish.
    let place = |end: usize| runs[end / 2][end % 2 * (runs[end / 2].len() - 1)][along];
    let mut ends: Vec<_> = (0..2 * runs.len()).collect();
    ends.sort_by(|&one, &other| place(one).total_cmp(&place(other)));
    let mut partners = vec![0; ends.len()];
    for &[one, other] in ends.as_chunks().0 {
        (partners[one], partners[other]) = (other, one);
    }
    let mut rings = Vec::new();
    for first in 0..runs.len() {
        let (mut ring, mut end) = (Vec::new(), 2 * first);
        while !runs[end / 2].is_empty() {
            if end % 2 == 1 {
                runs[end / 2].reverse();
            }
            ring.append(&mut runs[end / 2]);
            end = partners[end ^ 1];
        }
        if let Some(&start) = ring.first() {
            ring.push(start);
            rings.push(ring);
        }
    }
    rings
}

//! Readies paths for another CRS, and mends them after it.

use rasputin_raster::turned_towards;

use crate::Point;

/// Cuts each segment into as many equal pieces as `pieces` says.
pub fn subdivide(path: &[Point], pieces: impl Fn(Point, Point) -> usize) -> Vec<Point> {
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

pub fn between(from: Point, to: Point, share: f64) -> Point {
    [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}

/// Takes the jumps out of a ring's longitudes, and closes it over the pole if it goes round one.
pub fn unroll(ring: &mut Vec<Point>, start: f64, turn: f64) {
    let mut longitude = start;
    for point in ring.iter_mut() {
        longitude = turned_towards(point[0], longitude, turn);
        point[0] = longitude;
    }
    let first = ring[0];
    if (longitude - first[0]).abs() > turn / 2.0 {
        let pole = (turn / 4.0).copysign(first[1]);
        ring.extend([[longitude, pole], [first[0], pole], first]);
    }
}

//! The plane of a triangle in the written coordinates.

use crate::footprint::weights;
use crate::subject::{Point, between, turn};

/// A written triangle of positive turn.
pub struct Facet(pub [[f64; 3]; 3]);

impl Facet {
    pub fn holds(&self, point: Point) -> bool {
        weights(self.0.map(|[x, y, _]| [x, y]), point).is_some()
    }

    fn slope(&self) -> [f64; 2] {
        let [a, b, c] = self.0;
        let [u, v] = [b, c].map(|corner| [0, 1, 2].map(|axis| corner[axis] - a[axis]));
        let area = u[0] * v[1] - u[1] * v[0];
        [(u[2] * v[1] - u[1] * v[2]) / area, (u[0] * v[2] - u[2] * v[0]) / area]
    }

    pub fn height_at(&self, [x, y]: Point) -> f64 {
        let ([origin, ..], slope) = (self.0, self.slope());
        origin[2] + slope[0] * (x - origin[0]) + slope[1] * (y - origin[1])
    }

    /// Takes a point that is a hair outside to the side that it is beyond, as a sliver's plane soars there.
    pub fn height_near(&self, point: Point) -> f64 {
        let [a, b, c] = self.0;
        let is_beyond = |[from, to]: &[[f64; 3]; 2]| turn([[from[0], from[1]], [to[0], to[1]], point]) < 0.0;
        let Some([from, to]) = [[a, b], [b, c], [c, a]].into_iter().find(is_beyond) else {
            return self.height_at(point);
        };
        let along = |end: Point| (end[0] - from[0]) * (to[0] - from[0]) + (end[1] - from[1]) * (to[1] - from[1]);
        between(from, to, along(point) / along([to[0], to[1]]))[2]
    }

    /// How far the height can move when each coordinate is off by `play` and a few ulps.
    pub fn rounding(&self, play: f64) -> f64 {
        let slope = self.slope();
        let size = |[x, y, z]: [f64; 3]| (slope[0] * x).abs() + (slope[1] * y).abs() + z.abs();
        1e-9 + play * slope[0].hypot(slope[1]) + 4.0 * f64::EPSILON * self.0.map(size).iter().sum::<f64>()
    }
}

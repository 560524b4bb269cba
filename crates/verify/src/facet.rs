//! The plane of a triangle in the written coordinates.

use crate::footprint::weights;
use crate::subject::Point;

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

    /// How far the height can move when each coordinate is off by a few ulps.
    pub fn rounding(&self) -> f64 {
        let slope = self.slope();
        let size = |[x, y, z]: [f64; 3]| (slope[0] * x).abs() + (slope[1] * y).abs() + z.abs();
        1e-9 + 4.0 * f64::EPSILON * self.0.map(size).iter().sum::<f64>()
    }
}

//! Whether a triangle's shape is acceptable on the map.

use crate::AreaLimit;
use crate::geometry::{Metric, Point, greater, lesser};
use crate::ground::Ground;
use crate::worker::Job;

/// Off the lattice a triangle can be so flat that rounding turns it over, whatever angle the user allows.
const LEAST_SINE_OFF_LATTICE: f64 = 1e-6;

pub struct ShapeRule<'a> {
    ground: &'a Ground,
    least_sine: f64,
    longest_edge: f64,
    max_area: Option<&'a AreaLimit>,
}

impl<'a> ShapeRule<'a> {
    pub fn new(job: &Job<'a>) -> Self {
        // `libm` gives the same last bit on every platform.
        let least_sine = libm::sin(job.goal.min_angle_deg.to_radians());
        let least_sine = if job.has_lines { least_sine.max(LEAST_SINE_OFF_LATTICE) } else { least_sine };
        // Below a few cells the lattice cannot do better.
        Self {
            ground: job.ground,
            least_sine,
            longest_edge: job.ground.longest_edge().max(4.0),
            max_area: job.goal.max_area.as_ref(),
        }
    }

    /// The height, in lengths of its base, of an isosceles triangle that is acceptable with a margin.
    pub fn tallest(&self) -> f64 {
        (0.8 / self.least_sine).max(1.0)
    }

    #[inline(always)]
    pub fn accepts(&self, metric: Metric, corners: &[Point; 3]) -> bool {
        self.is_well_shaped(metric, corners) && !self.is_too_large(corners)
    }

    #[inline(always)]
    pub fn is_too_large(&self, corners: &[Point; 3]) -> bool {
        self.max_area.is_some_and(|limit| !limit.admits(corners))
    }

    #[inline(always)]
    fn is_well_shaped(&self, metric: Metric, &[a, b, c]: &[Point; 3]) -> bool {
        let (ab, bc, ca) = (b - a, c - b, a - c);
        let diameter = greater(greater(ab.reach(), bc.reach()), ca.reach());
        let sine = if self.least_sine > 0.0 { self.least_sine + self.ground.angle_loss(diameter) } else { 0.0 };
        let [p, q, r] = [metric.square(ab), metric.square(bc), metric.square(ca)];
        let double_area = ab.cross(bc);
        // The smallest angle faces the shortest side, and its sine is the double area over the other two.
        (double_area * double_area * metric.determinant() * lesser(lesser(p, q), r) >= sine * sine * p * q * r)
            & (diameter <= self.longest_edge)
    }
}

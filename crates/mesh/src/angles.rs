//! How thin a mesh's triangles are, and where the thinnest lie.

use rayon::prelude::*;

use crate::Tin;

const LOCATED: usize = 20;
const TRIANGLES_PER_TASK: usize = 1 << 14;
/// Keeps a triangle that meets the limit exactly from being counted on rounding alone.
const SLACK_DEG: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sliver {
    pub triangle: usize,
    pub angle_deg: f64,
    pub centroid: [f64; 2],
}

/// Angles in the plane of x and y.
#[derive(Clone, Debug, PartialEq)]
pub struct Angles {
    pub smallest_deg: f64,
    /// Triangles with an angle under the limit.
    pub thin: usize,
    /// The worst few of those, thinnest first.
    pub thinnest: Vec<Sliver>,
    /// Triangles that are clockwise or have no area.
    pub turned_over: usize,
}

/// A smallest angle is 60° at most, so the square of its sine ranks it, with no root or arc per triangle.
struct Tally {
    smallest: f64,
    thin: usize,
    thinnest: Vec<(f64, usize)>,
    turned_over: usize,
}

impl Tally {
    const EMPTY: Self = Self { smallest: 1.0, thin: 0, thinnest: Vec::new(), turned_over: 0 };

    fn merge(mut self, other: Self) -> Self {
        self.smallest = self.smallest.min(other.smallest);
        self.thin += other.thin;
        self.turned_over += other.turned_over;
        self.thinnest.extend(other.thinnest);
        self.thinnest.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.thinnest.truncate(LOCATED);
        self
    }
}

impl Angles {
    pub fn measure(tin: &Tin, limit_deg: f64) -> Self {
        let limit = (limit_deg - SLACK_DEG).max(0.0).to_radians().sin().powi(2);
        let corners = |[a, b, c]: [u32; 3]| [&tin.points[a as usize], &tin.points[b as usize], &tin.points[c as usize]];
        let tallies = tin.triangles.par_chunks(TRIANGLES_PER_TASK).enumerate().map(|(task, triangles)| {
            let mut tally = Tally::EMPTY;
            for (index, &triangle) in (task * TRIANGLES_PER_TASK..).zip(triangles) {
                let (double_area, sine_squared) = area_and_sine(corners(triangle));
                tally.turned_over += usize::from(double_area <= 0.0);
                if sine_squared < tally.smallest {
                    tally.smallest = sine_squared;
                }
                if sine_squared < limit {
                    tally.thin += 1;
                    tally.thinnest.push((sine_squared, index));
                }
            }
            tally
        });
        let Tally { smallest, thin, thinnest, turned_over } = tallies.reduce(|| Tally::EMPTY, Tally::merge);
        let degrees = |sine_squared: f64| sine_squared.sqrt().asin().to_degrees();
        let locate = |(sine_squared, triangle): (f64, usize)| {
            let [a, b, c] = corners(tin.triangles[triangle]);
            let centroid = [0, 1].map(|axis| (a[axis] + b[axis] + c[axis]) / 3.0);
            Sliver { triangle, angle_deg: degrees(sine_squared), centroid }
        };
        let thinnest = thinnest.into_iter().map(locate).collect();
        Self { smallest_deg: degrees(smallest), thin, thinnest, turned_over }
    }
}

/// Twice the signed area, and the squared sine of the angle between the two longest edges.
#[inline]
fn area_and_sine([a, b, c]: [&[f64; 3]; 3]) -> (f64, f64) {
    let edge = |from: &[f64; 3], to: &[f64; 3]| [to[0] - from[0], to[1] - from[1]];
    let squared = |[x, y]: [f64; 2]| x * x + y * y;
    let (ab, bc, ca) = (edge(a, b), edge(b, c), edge(c, a));
    let double_area = ab[0] * bc[1] - ab[1] * bc[0];
    let (ab, bc, ca) = (squared(ab), squared(bc), squared(ca));
    (double_area, double_area * double_area / (ab * bc).max(bc * ca).max(ca * ab))
}

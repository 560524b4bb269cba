//! Shades triangles, and inks their edges where the triangles are large enough to tell apart.

use std::ops::Range;

use rasputin_mesh::Tin;

use crate::tints::{NO_MESH, Tints};
use crate::view::{View, round_step};

/// Samples along each side of a pixel.
pub const SAMPLES: usize = 2;
/// Towards the light, in the north-west and 45° up. y runs down the page.
const LIGHT: [f64; 3] = [-0.5, -0.5, std::f64::consts::FRAC_1_SQRT_2];
/// The brightness of ground that faces away from the light. Ground that faces it has 1.
const SHADOW: f64 = 0.42;
/// Gentler land is shaded as if it had about this slope, as a root mean square.
const TELLING_SLOPE: f64 = 0.5;
const MOST_EXAGGERATION: f64 = 100.0;
const SLOPES_SAMPLED: usize = 4096;
/// In pixels: edges fade in between these widths of a triangle.
const FADE: [f64; 2] = [2.5, 10.0];
/// How much an edge darkens the ground, and how many samples in from the edge that ends.
const EDGE_INK: f64 = 0.42;
const EDGE_REACH: f32 = 1.3;

#[derive(Clone, Copy)]
pub struct Sample {
    pub level: u8,
    pub brightness: u8,
}

pub const BLANK: Sample = Sample { level: NO_MESH, brightness: 0 };

pub struct Relief<'a> {
    tin: &'a Tin,
    view: &'a View,
    tints: &'a Tints,
    pub exaggeration: f64,
}

impl<'a> Relief<'a> {
    pub fn new(tin: &'a Tin, view: &'a View, tints: &'a Tints) -> Self {
        let mut relief = Self { tin, view, tints, exaggeration: 1.0 };
        let (mut squares, mut area) = (0.0, 0.0);
        for triangle in (0..tin.triangles.len()).step_by(tin.triangles.len() / SLOPES_SAMPLED + 1) {
            let corners = relief.corners(triangle);
            // The sea says nothing of how steep the land is.
            if !tints.has_sea || corners.iter().all(|corner| corner[2] > 0.0) {
                let [x, y, z] = normal(corners);
                (squares, area) = (squares + (x * x + y * y) / z.abs().max(f64::EPSILON), area + z.abs());
            }
        }
        if squares > 0.0 {
            let slope = (squares / area).sqrt() / relief.metres_per_sample();
            relief.exaggeration = round_step((TELLING_SLOPE / slope).clamp(1.0, MOST_EXAGGERATION));
        }
        relief
    }

    /// The rows of samples that a triangle may cover.
    pub fn rows(&self, triangle: usize) -> Range<usize> {
        let [a, b, c] = self.corners(triangle);
        let across = between(a[0].min(b[0]).min(c[0]), a[0].max(b[0]).max(c[0]));
        if across.is_empty() { 0..0 } else { between(a[1].min(b[1]).min(c[1]), a[1].max(b[1]).max(c[1])) }
    }

    /// Paints a triangle into `samples`, which hold `rows`. Returns whether its edges can be seen.
    pub fn paint(&self, triangle: usize, rows: Range<usize>, samples: &mut [Sample]) -> bool {
        let mut corners = self.corners(triangle);
        corners.sort_unstable_by(|a, b| a[1].total_cmp(&b[1]));
        let ([top, middle, bottom], [x, y, double_area]) = (corners, normal(corners));
        let slope = [-x / double_area, -y / double_area];
        let brightness = self.brightness(slope);
        let edges = [[top, middle], [middle, bottom], [bottom, top]];
        let lengths = edges.map(|[a, b]| ((b[0] - a[0]).powi(2) + (b[1] - a[1]).powi(2)).sqrt());
        let width = 4.0 * double_area.abs() / lengths.iter().sum::<f64>() / SAMPLES as f64;
        let visibility = ((width - FADE[0]) / (FADE[1] - FADE[0])).clamp(0.0, 1.0);
        let ink = (EDGE_INK * visibility) as f32 * brightness;

        let stride = self.view.size[0] * SAMPLES;
        let own = between(top[1], bottom[1]);
        for row in own.start.max(rows.start)..own.end.min(rows.end) {
            let y = row as f64 + 0.5;
            // Both triangles at an edge work this out alike, so no sample falls between them.
            let crossing = |a: [f64; 3], b: [f64; 3]| a[0] + (y - a[1]) * (b[0] - a[0]) / (b[1] - a[1]);
            let long = crossing(top, bottom);
            let short = if y <= middle[1] { crossing(top, middle) } else { crossing(middle, bottom) };
            let cols = between(long.min(short), long.max(short));
            let x = cols.start as f64 + 0.5;
            let Some(span) = samples[(row - rows.start) * stride..].get_mut(cols) else { continue };
            let height = [top[2] + slope[0] * (x - top[0]) + slope[1] * (y - top[1]), slope[0]].map(|part| part as f32);
            // The distance from each edge at the span's start, and its step.
            let distances: [[f32; 2]; 3] = std::array::from_fn(|edge| {
                let ([a, b], inwards) = (edges[edge], double_area.signum() / lengths[edge]);
                [(b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]), a[1] - b[1]]
                    .map(|part| (part * inwards) as f32)
            });
            for (step, sample) in (0..).zip(span) {
                let at = |[start, slope]: [f32; 2]| start + slope * step as f32;
                let [a, b, c] = distances.map(at);
                let inked = (EDGE_REACH - a.min(b).min(c)).clamp(0.0, 1.0);
                *sample = Sample { level: self.tints.level(at(height)), brightness: (brightness - ink * inked) as u8 };
            }
        }
        visibility > 0.5
    }

    /// From 0 to 255, for a rise in metres per sample across and down.
    fn brightness(&self, slope: [f64; 2]) -> f32 {
        let [x, y] = slope.map(|rise| rise * self.exaggeration / self.metres_per_sample());
        let facing = (LIGHT[2] - x * LIGHT[0] - y * LIGHT[1]) / (1.0 + x * x + y * y).sqrt();
        // Level ground is nearly as bright as the legend shows it.
        let lit = facing.max(0.0) * (1.7 - 0.7 * facing);
        (255.0 * (SHADOW + (1.0 - SHADOW) * lit)) as f32
    }

    fn metres_per_sample(&self) -> f64 {
        self.view.metres_per_pixel / SAMPLES as f64
    }

    /// In samples across and down, and metres up.
    fn corners(&self, triangle: usize) -> [[f64; 3]; 3] {
        self.tin.triangles[triangle].map(|vertex| {
            let [x, y, z] = self.view.place(self.tin.points[vertex as usize]);
            [x * SAMPLES as f64, y * SAMPLES as f64, z]
        })
    }
}

/// The samples whose centres lie after `from` and not after `to`.
fn between(from: f64, to: f64) -> Range<usize> {
    (from + 0.5) as usize..(to + 0.5) as usize
}

fn normal([a, b, c]: [[f64; 3]; 3]) -> [f64; 3] {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]))
}

//! Where the mesh lies on the page.

use rasputin_mesh::Tin;
use rayon::prelude::*;

use crate::Scene;

/// In pixels: the frame's longer side, the least of its shorter one, and the room left between it and the mesh.
const LONG_SIDE: f64 = 1400.0;
const SHORT_SIDE: f64 = 640.0;
const PADDING: f64 = 24.0;

/// Pixels count from the frame's top left corner, and are square on the ground.
pub struct View {
    pub size: [usize; 2],
    pub metres_per_pixel: f64,
    pub heights_m: [f64; 2],
    centre: [f64; 2],
    /// Pixels in a unit of x and y, and metres in a unit of z.
    scale: [f64; 3],
}

impl View {
    pub fn of(scene: &Scene) -> Self {
        let ranges = ranges(scene.tin);
        let [per_x, per_y, per_z] = scene.metres_per_unit;
        let extent_m = [(ranges[0][1] - ranges[0][0]) * per_x, (ranges[1][1] - ranges[1][0]) * per_y];
        let metres_per_pixel = extent_m[0].max(extent_m[1]) / (LONG_SIDE - 2.0 * PADDING);
        Self {
            size: extent_m.map(|extent| (extent / metres_per_pixel + 2.0 * PADDING).round().max(SHORT_SIDE) as usize),
            metres_per_pixel,
            heights_m: ranges[2].map(|height| height * per_z),
            centre: [0, 1].map(|k| ranges[k][0].midpoint(ranges[k][1])),
            scale: [per_x / metres_per_pixel, -per_y / metres_per_pixel, per_z],
        }
    }

    pub fn pixel_along(&self, axis: usize, coordinate: f64) -> f64 {
        (coordinate - self.centre[axis]) * self.scale[axis] + self.size[axis] as f64 / 2.0
    }

    /// Pixels across and down, and the height in metres.
    #[inline]
    pub fn place(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        [self.pixel_along(0, x), self.pixel_along(1, y), z * self.scale[2]]
    }

    /// The least and the greatest coordinate in the frame.
    pub fn range(&self, axis: usize) -> [f64; 2] {
        let reach = (self.size[axis] as f64 / 2.0 / self.scale[axis]).abs();
        [self.centre[axis] - reach, self.centre[axis] + reach]
    }
}

/// The least and the greatest x, y and z.
pub fn ranges(tin: &Tin) -> [[f64; 2]; 3] {
    let join = |a: [[f64; 2]; 3], b: [[f64; 2]; 3]| [0, 1, 2].map(|k| [a[k][0].min(b[k][0]), a[k][1].max(b[k][1])]);
    tin.points
        .par_iter()
        .map(|point| point.map(|part| [part; 2]))
        .reduce(|| [[f64::INFINITY, f64::NEG_INFINITY]; 3], join)
}

/// The largest of 1, 2 and 5 times a power of ten that is at most `limit`.
pub fn round_step(limit: f64) -> f64 {
    let power = 10f64.powi(limit.log10().floor() as i32);
    [5.0, 2.0].into_iter().find(|factor| factor * power <= limit).unwrap_or(1.0) * power
}

/// Round numbers in a range, at least `count` of them, each with its text.
pub fn ticks([low, high]: [f64; 2], count: usize) -> Vec<(f64, String)> {
    let step =
        if high > low { round_step((high - low) / count as f64) } else { return vec![(low, format!("{low:.1}"))] };
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    multiples.map(|multiple| multiple as f64 * step).map(|tick| (tick, format!("{tick:.decimals$}"))).collect()
}

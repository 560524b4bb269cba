//! The size, lie and neighbours of each triangle.

use rayon::prelude::*;

use crate::export::NO_ID;
use crate::{Column, Tin, Values};

/// Each name with its units, as CF spells them.
const MEASURES: [(&str, &str); 4] =
    [("area_m2", "m2"), ("mean_height_m", "m"), ("slope_deg", "degree"), ("aspect_deg", "degree")];
const NEIGHBOURS: [&str; 3] = ["neighbour_0", "neighbour_1", "neighbour_2"];

/// How a mesh's coordinates become metres.
#[derive(Clone, Debug)]
pub struct Ground {
    /// Of heights, and of x and y unless `in_space` is given.
    pub metres_per_unit: f64,
    /// For a map that is not true to the ground: each point on the ellipsoid, in metres from its centre.
    pub in_space: Option<Vec<[f64; 3]>>,
}

impl Ground {
    /// Metres east, north and up from a triangle's first corner to the other two.
    fn sides(&self, tin: &Tin, triangle: usize) -> [[f64; 3]; 2] {
        let [a, b, c] = tin.corners(triangle);
        let on_map = [b, c].map(|to| [0, 1, 2].map(|axis| (to[axis] - a[axis]) * self.metres_per_unit));
        let Some(places) = &self.in_space else { return on_map };
        let corners = tin.triangles[triangle].map(|vertex| places[vertex as usize]);
        let [x, y, z] = [0, 1, 2].map(|axis| corners.iter().map(|corner| corner[axis]).sum::<f64>());
        let (sin_lon, cos_lon) = libm::sincos(libm::atan2(y, x));
        let (sin_lat, cos_lat) = libm::sincos(libm::atan2(z, libm::hypot(x, y)));
        [0, 1].map(|side| {
            let [x, y, z] = [0, 1, 2].map(|axis| corners[side + 1][axis] - corners[0][axis]);
            [y * cos_lon - x * sin_lon, z * cos_lat - (x * cos_lon + y * sin_lon) * sin_lat, on_map[side][2]]
        })
    }
}

/// `area_m2` in plan, `mean_height_m`, `slope_deg`, `aspect_deg` and `neighbour_0` to `neighbour_2`.
///
/// Aspect is the way downhill, clockwise from north; a level triangle has none. See [`Tin::neighbours`].
pub fn cell_geometry(tin: &Tin, ground: &Ground) -> Vec<Column> {
    let measure = |triangle| {
        let [u, v] = ground.sides(tin, triangle);
        let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        // A mirrored map's triangles are clockwise on the ground.
        let [east, north, up] = normal.map(|part| part * normal[2].signum());
        let tilt = (east * east + north * north).sqrt();
        // libm gives the same last bit on every machine.
        let (slope, bearing) = (libm::atan2(tilt, up).to_degrees(), libm::atan2(east, north).to_degrees());
        let bearing = if bearing <= 0.0 { bearing + 360.0 } else { bearing };
        let aspect = if bearing == 360.0 { 0.0 } else { bearing };
        let height = tin.centroid(triangle)[2] * ground.metres_per_unit;
        ((up / 2.0, height), (slope, if tilt > 0.0 { aspect } else { f64::NAN }))
    };
    let ((area, height), (slope, aspect)) = (0..tin.triangles.len()).into_par_iter().map(measure).collect();
    let reals = MEASURES.into_iter().zip([area, height, slope, aspect]);
    let reals = reals.map(|((name, _), values)| Column { name: name.into(), values: Values::Real(values) });
    let neighbours = NEIGHBOURS
        .into_iter()
        .zip(tin.neighbours())
        .map(|(name, numbers)| Column { name: name.into(), values: Values::Whole { numbers, none: NO_ID } });
    reals.chain(neighbours).collect()
}

pub(crate) fn units_of(column: &str) -> Option<&'static str> {
    MEASURES.into_iter().find(|(name, _)| *name == column).map(|(_, units)| units)
}

pub(crate) fn is_neighbour(column: &str) -> bool {
    NEIGHBOURS.contains(&column)
}

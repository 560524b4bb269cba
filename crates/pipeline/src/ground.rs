//! How the triangles of a finished mesh are measured.

use rasputin_mesh::Ground;
use rasputin_raster::{Crs, CrsError, CrsKind, Geometry, Shape};

use crate::Mesh;
use crate::map_crs::{LARGEST_SCALE_ERROR, distance, in_space};
use crate::meshing::metres_per_height_unit;

/// How many points are asked whether the map is true.
const PROBES: usize = 64;

/// On the map if that is true to scale with north up, as a GIS would; else on the ellipsoid.
pub(crate) fn ground(Mesh { tin, crs, .. }: &Mesh) -> Result<Ground, CrsError> {
    let flat = Ground { metres_per_unit: metres_per_height_unit(crs.as_ref()), in_space: None };
    let Some(crs) = crs.as_ref().filter(|crs| crs.kind != CrsKind::Local) else { return Ok(flat) };
    if crs.kind == CrsKind::Projected {
        let sample = tin.points.iter().step_by(tin.points.len() / PROBES + 1);
        let probes = sample.flat_map(|&[x, y, _]| [[x, y], [x + 1.0, y], [x, y + 1.0]]);
        if on_ellipsoid(probes, crs)?.as_chunks().0.iter().all(|probe| is_true(probe, crs.unit)) {
            return Ok(flat);
        }
    }
    Ok(Ground { in_space: Some(on_ellipsoid(tin.points.iter().map(|&[x, y, _]| [x, y]), crs)?), ..flat })
}

pub(crate) fn on_ellipsoid(points: impl Iterator<Item = [f64; 2]>, crs: &Crs) -> Result<Vec<[f64; 3]>, CrsError> {
    // A grid whose columns are x and whose rows are -y.
    let grid = Geometry::new(Shape { rows: 1, cols: 1 }, [0.0; 2], [1.0; 2]);
    in_space(points.map(|[x, y]| [x, -y]).collect(), &grid, crs)
}

/// Whether a unit along each axis has its stated length, x leads mostly east, and y north.
fn is_true(&[from, along_x, along_y]: &[[f64; 3]; 3], unit: f64) -> bool {
    let has_length = |to| (unit / distance(from, to) - 1.0).abs() <= LARGEST_SCALE_ERROR;
    let east = (from[0] * (along_x[1] - from[1]) - from[1] * (along_x[0] - from[0])) / from[0].hypot(from[1]);
    has_length(along_x) && has_length(along_y) && east > unit * std::f64::consts::FRAC_1_SQRT_2 && along_y[2] > from[2]
}

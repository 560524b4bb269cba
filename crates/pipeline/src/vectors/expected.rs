//! The domain and features as the verifier takes them: read as for meshing, but neither simplified nor noded.

use rasputin_mesh::Kind;
use rasputin_noding::{Pixel, Role};
use rasputin_pog::Dem;
use rasputin_raster::Crs;
use rasputin_vector::Point;
use rasputin_verify::{Feature, Paths, Placement, PlacementError};

use super::Sources;
use super::grid::Grid;
use crate::verification::Cause;
use crate::{Distance, Vectors};

/// How many pixels snap rounding may move a line, which it can do more than once.
const SNAPPING: f64 = 4.0;

/// `map` is the mesh's CRS, if it is not the DEM's.
pub(crate) fn expected(
    vectors: &Vectors,
    dem: &Dem,
    map: Option<&Crs>,
    placement: &dyn Placement,
) -> Result<rasputin_verify::Sources, Cause> {
    if vectors.sources().next().is_none() {
        return Ok(rasputin_verify::Sources::default());
    }
    let unsimplified = Vectors { simplify: Distance::new(0.0)?, ..vectors.clone() };
    let (Sources { grid, unit_ids, .. }, constraints) = Sources::read(&unsimplified, None, dem, map, &mut Vec::new())?;

    let position = |pixel: &Pixel| [0, 1].map(|axis| pixel[axis] as f64 / f64::from(grid.pixels_per_cell[axis]));
    let mut points: Vec<_> =
        constraints.features.iter().flat_map(|feature| &feature.paths).flatten().map(position).collect();
    placement.to_written(&mut points)?;
    let mut points = points.into_iter();

    let (mut domain, mut features) = (Vec::new(), Vec::new());
    for feature in &constraints.features {
        let paths: Paths = feature.paths.iter().map(|path| points.by_ref().take(path.len()).collect()).collect();
        match vectors.sources().map(|(_, kind)| kind).find(|kind| kind.bit() == feature.mask) {
            Some(Kind::Domain) => domain.push(paths),
            kind => {
                let catchment_id =
                    if let Role::Unit(unit) = feature.role { Some(unit_ids[unit as usize]) } else { None };
                features.extend(kind.map(|kind| Feature { kind, paths, catchment_id }));
            }
        }
    }
    let reach = reach(&grid, vectors.simplify, placement)?;
    Ok(rasputin_verify::Sources {
        domain: vectors.domain.is_some().then_some(domain),
        features,
        reach,
        ..Default::default()
    })
}

/// How far a line may have moved, in the mesh's units, where the map's scale is largest.
fn reach(grid: &Grid, simplify: Distance, placement: &dyn Placement) -> Result<f64, PlacementError> {
    let [last_col, last_row] = grid.geometry.last();
    let mut largest = 0.0;
    for [col, row] in [[0.0, 0.0], [last_col - 1.0, 0.0], [0.0, last_row - 1.0], [last_col - 1.0, last_row - 1.0]] {
        let mut cell: [Point; 3] = [[col + 1.0, row], [col, row + 1.0], [col, row]];
        placement.to_written(&mut cell)?;
        for axis in 0..2 {
            let side = (cell[axis][0] - cell[2][0]).hypot(cell[axis][1] - cell[2][1]);
            let pixels = SNAPPING + simplify.metres() / grid.pixel_m()[axis];
            largest = (pixels * side / f64::from(grid.pixels_per_cell[axis])).max(largest);
        }
    }
    Ok(largest)
}

//! Nodes of a grid in degrees that a projection would put on one another, and maps that a pole tears.

use std::sync::Arc;

use rasputin_pog::Dem;
use rasputin_raster::{Cropped, Crs, CrsKind, Geometry, Shape, Window, reproject_where_possible};

use crate::Unmeshable;

/// In cells.
const SAME_PLACE: f64 = 0.01;

/// Fits `dem` to `map`, and returns how many rows were left out because they lie on a pole.
pub(crate) fn fit(dem: &mut Dem, map: Option<&Crs>) -> Result<usize, Unmeshable> {
    let Some((own, map)) = dem.crs().zip(map) else { return Ok(0) };
    let geometry = dem.geometry;
    match (own.full_turn(), map.full_turn()) {
        (None, Some(turn)) if own.kind == CrsKind::Projected => {
            let mut poles = [[0.0, turn / 4.0], [0.0, -turn / 4.0]];
            reproject_where_possible(&mut poles, map, own)?;
            let holds_one = poles.into_iter().any(|pole| geometry.position_inside(pole).is_some());
            if holds_one { Err(Unmeshable::PoleInDegrees) } else { Ok(0) }
        }
        (Some(turn), None) if geometry.axes.is_none() => {
            let is_on_pole = |row| geometry.node(row, 0)[1].abs() > turn / 4.0 - SAME_PLACE * geometry.spacing[1];
            let [north, south] = [0, geometry.shape.rows - 1].map(|row| usize::from(is_on_pole(row)));
            let cols = geometry.shape.cols - usize::from(repeats_first_column(&geometry, own, map)?);
            let shape = Shape { rows: geometry.shape.rows - north - south, cols };
            if shape != geometry.shape {
                if shape.rows < 2 || shape.cols < 2 {
                    return Err(Unmeshable::TooSmall { rows: shape.rows, cols: shape.cols });
                }
                let window = Window { row: north, ..Window::whole(shape) };
                dem.heights = Arc::new(Cropped { source: dem.heights.clone(), window });
                dem.geometry.shape = shape;
                dem.geometry.first[1] += north as f64;
            }
            Ok(north + south)
        }
        _ => Ok(0),
    }
}

/// On a map of the whole globe, the same meridian can be both the west and the east edge. On a polar map it cannot.
fn repeats_first_column(geometry: &Geometry, own: &Crs, map: &Crs) -> Result<bool, Unmeshable> {
    if own.full_turn().is_none_or(|turn| (geometry.last()[0] + SAME_PLACE) * geometry.spacing[0] < turn) {
        return Ok(false);
    }
    let mut nodes = [0, 1, geometry.shape.cols - 1].map(|col| geometry.node(geometry.shape.rows / 2, col));
    reproject_where_possible(&mut nodes, own, map)?;
    let [_, to_next, to_last] = nodes.map(|[x, y]| (x - nodes[0][0]).hypot(y - nodes[0][1]));
    Ok(to_last < to_next / 2.0)
}

/// Whether the first and the last column are neighbours on the globe, or the same. The mesh does not join them.
pub(crate) fn goes_round(dem: &Dem) -> bool {
    let width = (dem.geometry.shape.cols as f64 + SAME_PLACE) * dem.geometry.spacing[0];
    dem.crs().and_then(Crs::full_turn).is_some_and(|turn| width >= turn)
}

//! Stops a DEM whose header leaves its surface, or the meaning of its numbers, in doubt.

use rasputin_pog::Dem;
use rasputin_raster::{Crs, Geometry, Shape};

use crate::Unmeshable;
use crate::meshing::metres_per_height_unit;

pub(crate) fn check(dem: &Dem) -> Result<(), Unmeshable> {
    let (Shape { rows, cols }, header) = (dem.geometry.shape, &dem.header);
    if rows < 2 || cols < 2 {
        Err(Unmeshable::TooSmall { rows, cols })
    } else if let Some(class) = dem.class().filter(|&class| class != "covariate") {
        Err(Unmeshable::NotHeights(class.into()))
    } else if let (Some(unit), None) = (&header.unit, header.metres_per_unit) {
        Err(Unmeshable::UnknownHeightUnit(unit.clone()))
    } else if header.unit.is_none() && metres_per_height_unit(header.crs.as_ref()) != 1.0 {
        Err(Unmeshable::NoHeightUnit)
    } else if dem.crs().is_none() && looks_like_degrees(&dem.geometry) {
        Err(Unmeshable::LooksLikeDegrees)
    } else if dem.crs().and_then(Crs::full_turn).is_some_and(|turn| !fits_the_globe(&dem.geometry, turn)) {
        Err(Unmeshable::NotDegrees)
    } else {
        Ok(())
    }
}

/// Cells of a whole unit or more are metres, unless they go right round the globe.
fn looks_like_degrees(geometry: &Geometry) -> bool {
    let [width, height] = geometry.spacing;
    let goes_round = (geometry.shape.cols as f64 * width - 360.0).abs() <= width;
    fits_the_globe(geometry, 360.0) && (width.min(height) < 1.0 || goes_round)
}

fn fits_the_globe(geometry: &Geometry, turn: f64) -> bool {
    let [[west, south], [east, north]] = geometry.bounds();
    west.abs().max(east.abs()) <= 1.5 * turn && south.abs().max(north.abs()) <= turn / 4.0 + geometry.spacing[1] / 2.0
}

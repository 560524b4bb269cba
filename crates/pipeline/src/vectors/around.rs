//! The points, lines and polygons that lie on a DEM or within some distance of it.

use std::path::PathBuf;

use rasputin_mesh::Kind;
use rasputin_pog::Dem;
use rasputin_raster::{Crs, Placement};
use rasputin_vector::{Shape, Source};

use super::clip::clip;
use super::densify::densify;
use super::grid::Grid;
use super::input::Input;
use crate::{Error, LayerRead, Unmeshable, Unusable};

/// In metres: how closely a segment that bends on the lattice is followed.
const COURSE: f64 = 0.001;
/// Shapes are cut well beyond their distance, so that no cut can matter.
const SPARE: f64 = 1.5;

/// The shapes in columns and rows, with a point as a line from itself to itself; then their layer and its files.
pub(crate) fn around(
    source: &Source,
    metres: f64,
    dem: &Dem,
    mesh_crs: Option<&Crs>,
) -> Result<(Vec<Shape>, LayerRead, Vec<PathBuf>), Error> {
    let map = mesh_crs.filter(|_| Placement::new(dem.geometry, dem.crs(), mesh_crs).reprojects());
    let grid = Grid::new(dem, map, COURSE).map_err(|error| Unmeshable::from(error).of(&dem.name))?;
    // At a pole cells have no width, and all longitudes are near.
    let narrowest = |axis: usize| grid.cells.iter().map(|cell| cell[axis]).fold(f64::MAX, f64::min);
    let margin = [0, 1].map(|axis| SPARE * metres / narrowest(axis).max(grid.cell_m()[axis] / 100.0) + 2.0);
    let window = grid.nodes().grown(margin);
    let mut input = Input::read_around(source, Kind::Breakline, &grid, Some(window))?;
    if let Some(map) = map {
        densify(&mut input.shapes, &grid, map).map_err(|error| Unusable::from(error).of(source))?;
    }
    let shapes = input.shapes.iter().filter_map(|shape| clip(shape, window)).collect();
    Ok((shapes, LayerRead::of(&input), input.files))
}

//! The raster that a POG is made from: one file, or the parts that a VRT lists.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rasputin_raster::{Declared, RasterFile, ReadError, Shape, Vrt, Window, archive_of, rasters_at};
use rayon::prelude::*;

use super::unreadable;
use crate::{Band, Dem, DemSource, Entry, Extent, Grid, Legend, Metadata, Rung};

pub(super) struct Input {
    /// For a tile set, the grid of its index with the header of a tile.
    pub file: Dem,
    pub metadata: Option<Metadata>,
    pub legend: Legend,
    /// Whether it is a VRT.
    pub is_index: bool,
    pub is_tile_set: bool,
    /// By first row.
    pub parts: Vec<Part>,
}

/// A window of the input that has cells.
pub(super) struct Part {
    pub place: Window,
    pub band: Arc<Band>,
    /// Where all of the band lies.
    pub frame: Window,
    pub block: Shape,
}

impl Input {
    pub fn open(path: &Path, declared: &Declared) -> Result<Self, ReadError> {
        let found = rasters_at(path)?;
        let [name] = &found[..] else {
            return Err(unreadable(
                path,
                format!(
                    "it holds {} rasters; name them for a POG of each, or join them with gdalbuildvrt",
                    found.len()
                ),
            ));
        };
        let source = DemSource { declared: declared.clone(), ..DemSource::default() };
        let raster = RasterFile::open(name, declared)?;
        let mut described = raster.subdataset.clone().unwrap_or(name.clone());
        let mut file = Dem::of_file(raster, &source);
        file.files.extend(archive_of(name));
        let (frame, band) = (Window::whole(file.geometry.shape), Arc::new(Band::new(&described, &file.header)));
        let vrt = Vrt::open(name)?;
        let places = vrt.as_ref().map_or(vec![frame], |vrt| vrt.places.clone());
        let part = |place| Part { place, band: band.clone(), frame, block: file.header.block };
        let mut parts: Vec<_> = places.into_iter().map(part).collect();

        let tiles = vrt.as_ref().map(|vrt| tiles_of(vrt, &file, &source)).transpose()?.unwrap_or_default();
        if let Some(first) = tiles.first() {
            (file.header, file.shift, described) = (first.header.clone(), first.shift, first.name.clone());
            parts = tiles.iter().map(Part::of_tile).collect();
        }
        parts.sort_by_key(|part| part.place.row);
        let metadata = read_metadata(&file, &described)?;
        let legend = Legend::of(&described, file.header.band)?;
        Ok(Self { file, metadata, legend, is_index: vrt.is_some(), is_tile_set: !tiles.is_empty(), parts })
    }

    pub fn is_whole(&self) -> bool {
        self.file.header.data_type.is_integer()
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.file.files
    }

    pub fn grid(&self, no_shift: bool) -> Grid<'_> {
        let grid = self.file.grid();
        match no_shift && grid.point_registered && grid.shift.is_some() {
            true => Grid { geometry: self.file.header.geometry, aligned: None, shift: None, ..grid },
            false => grid,
        }
    }

    /// The cells of the entry's rung that it lies in. A tile set lies where its tiles do.
    pub fn footprint(&self, entry: &Entry) -> Extent {
        let tiles = self.parts.iter().map(|part| part.place).reduce(Window::joined).filter(|_| self.is_tile_set);
        let Some(Window { row, col, rows, cols }) = tiles else { return entry.extent };
        let [own, other] = [self.file.geometry.shape.rows, entry.extent.rows];
        let start = [col, row].map(|at| (at * other / own) as i64);
        Extent::between(start, [col + cols, row + rows].map(|at| (at * other).div_ceil(own) as i64))
    }
}

impl Part {
    fn of_tile(tile: &Dem) -> Self {
        let [col, row] = tile.geometry.first.map(|index| index as usize);
        let place = Window { row, col, ..Window::whole(tile.geometry.shape) };
        Self { place, band: Arc::new(Band::new(&tile.name, &tile.header)), frame: place, block: tile.header.block }
    }
}

fn read_metadata(file: &Dem, path: &Path) -> Result<Option<Metadata>, ReadError> {
    let rung = file.rung.unwrap_or_else(|| Rung::all()[0]);
    Metadata::read(&file.header.metadata, path, rung).map_err(|cause| unreadable(path, cause))
}

/// None unless the VRT is the index of a tile set. GDAL's own view of one would pass integers through doubles.
fn tiles_of(vrt: &Vrt, index: &Dem, source: &DemSource) -> Result<Vec<Dem>, ReadError> {
    let open = |path: &PathBuf| Dem::open_file(path, source).inspect(|tile| tile.heights.close());
    let aligned = index.grid().aligned;
    let is_global =
        aligned.is_some_and(|rung| index.geometry.shape == rung.shape()) && index.geometry.first == [0.0; 2];
    let first = vrt.files.first().filter(|_| is_global && index.class().is_none()).and_then(|path| open(path).ok());
    let Some(first) = first.filter(|tile| tile.class().is_some() && tile.rung == index.rung) else {
        return Ok(Vec::new());
    };
    if vrt.files.len() < vrt.places.len() {
        let cause = format!("only {} of the {} tiles that it lists exist", vrt.files.len(), vrt.places.len());
        return Err(unreadable(&index.name, cause));
    }
    let traits =
        |tile: &Dem| read_metadata(tile, &tile.name).map(|own| (own, tile.header.data_type, tile.grid().aligned));
    let wanted = traits(&first)?;
    let alike = |tile: Dem| match traits(&tile)? == wanted && wanted.2 == aligned {
        true => Ok(tile),
        false => Err(unreadable(&tile.name, "it differs from the other tiles of its set in grid, type or metadata")),
    };
    vrt.files.par_iter().map(|path| open(path).and_then(alike)).collect()
}

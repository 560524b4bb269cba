//! The one writer of POGs and subpogs. A file's bytes depend on its cells and its metadata alone.
//!
//! Tiles are compressed into a scratch file in any order, and then copied in the order that a COG demands.

mod cells;
mod encode;
mod legend;
mod patch;
mod pyramid;
mod reduce;
mod scratch;
mod statistics;
mod tags;
mod tiff;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use gdal::raster::GdalDataType;
use gdal::{Dataset, Metadata as _};
use rasputin_raster::{ReadError, Shape};
use rasputin_staging::Staged;

pub use self::cells::{ByRow, Cells, Placed};
pub(crate) use self::encode::deflate;
pub use self::legend::Legend;
pub(crate) use self::patch::paste;
pub(crate) use self::scratch::{Blob, Scratch};
use crate::{EntryError, Extent, Metadata, Rung, Value};

/// The side of a TIFF tile.
const SIDE: usize = 512;
const INDEX_BYTES_PER_TILE: usize = 12;
const LARGEST_INDEX: usize = 1_000_000_000;
const SOFTWARE: &str = "rasputin";

/// Of these, only a failed read names its file.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("its index of tiles alone would take {0:.1} GB; write a part of the globe with --subpog, or `pog tile`")]
    IndexTooLarge(f64),
    #[error("a cell holds {0}, which is the NoData value of {1}; widen it with --type, or give --nodata {0}")]
    HoldsNoData(i128, GdalDataType),
    #[error("{0:?} does not fit in {1}; give a wider --type")]
    OutOfRange(f64, GdalDataType),
    #[error(transparent)]
    Entry(#[from] EntryError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<ReadError> for WriteError {
    fn from(error: ReadError) -> Self {
        Self::Entry(error.into())
    }
}

/// All of a POG or a subpog but its cells.
#[derive(Clone, Debug)]
pub struct Pog {
    pub rung: Rung,
    /// Inside the globe.
    pub extent: Extent,
    pub data_type: GdalDataType,
    pub metadata: Metadata,
    pub legend: Legend,
}

#[derive(Clone, Copy, Debug)]
struct Level {
    shape: Shape,
    /// The cells of the level below along one of this; 1 for the base.
    step: usize,
}

impl Level {
    fn tiles(self) -> Shape {
        Shape { rows: self.shape.rows.div_ceil(SIDE), cols: self.shape.cols.div_ceil(SIDE) }
    }

    fn tile_count(self) -> usize {
        self.tiles().rows * self.tiles().cols
    }
}

impl Pog {
    pub fn global(rung: Rung, data_type: GdalDataType, metadata: Metadata) -> Self {
        Self { rung, extent: rung.globe(), data_type, metadata, legend: Legend::default() }
    }

    /// Replaces what is at `path`. `V` is `i64` for a type of integers, and `f64` otherwise.
    pub fn write<V: Value>(&self, path: &Path, cells: &dyn Cells<V>) -> Result<(), WriteError> {
        Ok(commit_pogs([self.stage(path, cells)?])?)
    }

    /// Writes under a temporary name, for [`commit_pogs`]. An intensive is weighted by the denominator that it names.
    pub fn stage<V: Value>(&self, path: &Path, cells: &dyn Cells<V>) -> Result<Staged, WriteError> {
        let weights = self.metadata.denominator.as_ref().map(|path| Placed::open(path, self.rung, 0.0)).transpose()?;
        self.stage_weighted(path, cells, weights.as_ref().map(|weights| weights as _))
    }

    pub(crate) fn stage_weighted<V: Value>(
        &self,
        path: &Path,
        cells: &dyn Cells<V>,
        weights: Option<&dyn Cells<f64>>,
    ) -> Result<Staged, WriteError> {
        assert_eq!(V::IS_INTEGER, self.data_type.is_integer(), "the cells are of the file's kind");
        self.check_size()?;
        let levels = self.levels();
        let mut file = Staged::create(path, false)?;
        let scratch = Scratch::beside(file.path())?;
        let runs = pyramid::build(self, &levels, cells, weights, &scratch)?;
        let mut out = BufWriter::with_capacity(1 << 20, &mut file);
        tiff::assemble(&mut out, self, path, &levels, runs, &scratch)?;
        out.flush()?;
        drop(out);
        Ok(file)
    }

    pub(crate) fn check_size(&self) -> Result<(), WriteError> {
        let index = self.levels().iter().map(|level| level.tile_count()).sum::<usize>() * INDEX_BYTES_PER_TILE;
        if index > LARGEST_INDEX { Err(WriteError::IndexTooLarge(index as f64 / 1e9)) } else { Ok(()) }
    }

    /// The base, and the overviews whose cells divide its extent.
    fn levels(&self) -> Vec<Level> {
        let (Shape { rows, cols }, mut below) = (self.extent.shape(), 1);
        let factors = [1].into_iter().chain(self.rung.levels_within(self.extent.shape())).map(|factor| factor as usize);
        let level = |factor| {
            let step = factor / std::mem::replace(&mut below, factor);
            Level { shape: Shape { rows: rows / factor, cols: cols / factor }, step }
        };
        factors.map(level).collect()
    }
}

/// Gives staged POGs their names, and removes the sidecars of earlier files, which GDAL would prefer to their contents.
pub fn commit_pogs(files: impl IntoIterator<Item = Staged>) -> io::Result<()> {
    let files: Vec<_> = files.into_iter().collect();
    let sidecars: Vec<_> = files.iter().flat_map(|file| sidecars_of(file.destination())).collect();
    rasputin_staging::commit(files).map_err(|(_, cause)| cause)?;
    sidecars.iter().filter(|sidecar| sidecar.exists()).try_for_each(std::fs::remove_file)
}

fn sidecars_of(pog: &Path) -> [PathBuf; 3] {
    [".aux.xml", ".ovr", ".msk"].map(|suffix| {
        let mut name = pog.as_os_str().to_owned();
        name.push(suffix);
        name.into()
    })
}

/// Whether there is a file that this writer did not write.
pub fn is_foreign(path: &Path) -> bool {
    let software = || Dataset::open(path).ok()?.metadata_item("TIFFTAG_SOFTWARE", "");
    path.exists() && software().is_none_or(|name| name != SOFTWARE)
}

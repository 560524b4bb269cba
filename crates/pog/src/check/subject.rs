//! A file under check, as GDAL and as its own bytes describe it.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};

use gdal::{GdalOpenFlags, Metadata};
use rasputin_raster::{Declared, Header, RasterFile, Window, open_dataset};

use super::frame::{self, Frame};
use super::report::Finding;
use super::tiff::{Image, Tiff};
use crate::Band;

pub(super) struct Subject {
    pub path: PathBuf,
    pub tiff: Tiff,
    pub header: Header,
    pub transform: [f64; 6],
    pub crs: Finding,
    pub band_items: BTreeMap<String, String>,
}

impl Subject {
    pub fn open(path: &Path) -> Result<Self, String> {
        Self::new(path, Tiff::read(File::open(path).map_err(|error| error.to_string())?)?)
    }

    pub fn new(path: &Path, tiff: Tiff) -> Result<Self, String> {
        let declared = Declared { band: Some(std::num::NonZero::<usize>::MIN), ..Declared::default() };
        let header = RasterFile::open(path, &declared).map_err(|error| error.cause)?.header;
        let dataset = open_dataset(path, GdalOpenFlags::GDAL_OF_RASTER).map_err(|error| error.cause)?;
        let items = dataset.rasterband(1).ok().and_then(|band| band.metadata_domain("")).unwrap_or_default();
        let pairs = items.iter().filter_map(|item| item.split_once('='));
        Ok(Self {
            path: path.into(),
            tiff,
            header,
            transform: dataset.geo_transform().map_err(|error| error.to_string())?,
            crs: frame::crs(dataset.spatial_ref().ok()),
            band_items: pairs.map(|(key, value)| (key.into(), value.into())).collect(),
        })
    }

    pub fn frame(&self) -> Result<Frame, String> {
        Frame::of(frame::rung(self.transform)?, self.transform, self.tiff.images[0].shape)
    }

    /// Level 0 is the base.
    pub fn band(&self, level: usize) -> Band {
        let base = Band::new(&self.path, &self.header);
        if level == 0 { base } else { base.overview(level - 1) }
    }
}

impl Image {
    /// One window for all tiles that share their bytes and size, and how many they are. North comes first.
    pub(crate) fn distinct_tiles(&self) -> Vec<(Window, u64)> {
        let (mut distinct, mut places) = (Vec::<(Window, u64)>::new(), HashMap::new());
        let across = self.tiles_across();
        for (row, offsets) in self.offsets.chunks(across).enumerate() {
            let mut index = row * across;
            // The last of a row may be narrower.
            let (whole, last) = offsets.split_at(across - 1);
            for run in whole.chunk_by(u64::eq).chain([last]) {
                let window = self.window(index);
                let place = *places.entry((run[0], window.rows, window.cols)).or_insert(distinct.len());
                if place == distinct.len() {
                    distinct.push((window, 0));
                }
                distinct[place].1 += run.len() as u64;
                index += run.len();
            }
        }
        distinct
    }
}

/// At most `count` items, evenly spaced from the first to the last.
pub(super) fn spread<T: Copy>(items: &[T], count: usize) -> Vec<T> {
    let count = count.min(items.len());
    (0..count).map(|step| items[step * (items.len() - 1) / (count - 1).max(1)]).collect()
}

//! What a VRT says about its sources, which GDAL's view of it as one raster hides.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gdal::{GdalOpenFlags, Metadata};

use crate::ffi::virtual_stat;
use crate::locate::{has_suffix, is_remote};
use crate::{Cropped, Mosaic, ReadError, Shape, SharedHeights, Tile, Window, files_of, open_dataset};

pub struct Vrt {
    /// The sources that exist.
    pub files: Vec<PathBuf>,
    /// Where each source lies.
    pub places: Vec<Window>,
    has_nodata: bool,
}

impl Vrt {
    /// None unless the file is a north-up VRT that says where each source lies.
    pub fn open(path: &Path) -> Result<Option<Self>, ReadError> {
        if !has_suffix(path, "vrt") {
            return Ok(None);
        }
        let dataset = open_dataset(path, GdalOpenFlags::GDAL_OF_RASTER)?;
        let (cols, rows) = dataset.raster_size();
        let describe = || {
            dataset.geo_transform().ok().filter(|t| t[1] > 0.0 && t[5] < 0.0 && t[2] == 0.0 && t[4] == 0.0)?;
            let band = dataset.rasterband(1).ok()?;
            let sources = band.metadata_domain("vrt_sources").filter(|sources| !sources.is_empty())?;
            let corners = sources.iter().map(|xml| corners_in(xml)).collect::<Option<Vec<_>>>()?.into_iter();
            let places = corners.filter_map(|[first, last]| Window::between(first, last, Shape { rows, cols }));
            // Only older versions of GDAL leave out what is missing. None asks a server about each file.
            let exists = |file: &Path| is_remote(file) || virtual_stat(file).is_ok();
            let files = files_of(&dataset).into_iter().filter(|file| file != path && exists(file)).collect();
            Some(Self { files, places: places.collect(), has_nodata: band.no_data_value().is_some() })
        };
        Ok(describe())
    }

    /// The VRT's heights, with NoData where it has no source. GDAL gives 0 there if no NoData value is declared.
    pub fn without_gaps(&self, name: &Path, heights: SharedHeights) -> SharedHeights {
        if self.has_nodata {
            return heights;
        }
        let tile = |&place: &Window| {
            let heights = Arc::new(Cropped { source: heights.clone(), window: place });
            Tile { name: name.into(), place, heights, rank: 0 }
        };
        Arc::new(Mosaic::new(heights.shape(), self.places.iter().map(tile).collect(), &Arc::default()))
    }
}

/// The first and the last column and row whose centres a source covers, from XML as GDAL writes it.
fn corners_in(xml: &str) -> Option<[[f64; 2]; 2]> {
    let (_, rectangle) = xml.split_once("<DstRect")?;
    let number = |key: &str| rectangle.split_once(key)?.1.split('"').nth(1)?.parse::<f64>().ok();
    let (col, row) = (number("xOff")?, number("yOff")?);
    let ends = [col + number("xSize")?, row + number("ySize")?];
    Some([[col, row].map(f64::round), ends.map(|end| end.round() - 1.0)])
}

//! What a band says its stored values stand for.

use std::path::Path;

use gdal::GdalOpenFlags;
use rasputin_raster::{ReadError, open_dataset};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Legend {
    /// Scale and offset, unless they are 1 and 0.
    pub scaling: Option<[f64; 2]>,
    /// Empty for none.
    pub unit: String,
    /// Red, green and blue of each value from 0. Only a file of bytes keeps them.
    pub colours: Vec<[u8; 3]>,
}

impl Legend {
    /// `band` is counted from 1.
    pub fn of(path: &Path, band: usize) -> Result<Self, ReadError> {
        let dataset = open_dataset(path, GdalOpenFlags::GDAL_OF_RASTER)?;
        let band = dataset.rasterband(band);
        let band = band.map_err(|error| ReadError { name: path.display().to_string(), cause: error.to_string() })?;
        let scaling = [band.scale().unwrap_or(1.0), band.offset().unwrap_or(0.0)];
        let colours = band.color_table().map(|table| {
            let entries = (0..table.entry_count()).map_while(|index| table.entry_as_rgb(index));
            entries.map(|colour| [colour.r, colour.g, colour.b].map(|part| part as u8)).collect()
        });
        let colours = colours.unwrap_or_default();
        Ok(Self { scaling: (scaling != [1.0, 0.0]).then_some(scaling), unit: band.unit(), colours })
    }
}

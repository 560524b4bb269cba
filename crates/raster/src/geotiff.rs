//! Writes heights as a GeoTIFF that reads back as the same nodes.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use gdal::errors::GdalError;
use gdal::raster::{Buffer, GdalType, RasterCreationOptions};
use gdal::spatial_ref::SpatialRef;
use gdal::{DriverManager, Metadata, vsi};

use crate::{Block, Crs, Geometry, Heights, ffi};

const TILE: usize = 256;
const OPTIONS: [&str; 5] = ["TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "PREDICTOR=3", "BIGTIFF=IF_SAFER"];

/// Heights in metres, and where they lie.
#[derive(Clone, Copy)]
pub struct GeoTiff<'a> {
    pub block: &'a Block,
    pub geometry: Geometry,
    pub crs: Option<&'a Crs>,
    pub is_point_registered: bool,
}

impl GeoTiff<'_> {
    pub fn write(self, out: &mut impl Write) -> io::Result<()> {
        static FILES: AtomicUsize = AtomicUsize::new(0);
        let name = format!("/vsimem/rasputin-heights-{}.tif", FILES.fetch_add(1, Ordering::Relaxed));
        let written = match &self.block.heights {
            Heights::Single(values) => self.create(&name, values),
            Heights::Double(values) => self.create(&name, values),
        };
        let copied = written.and_then(|()| vsi::call_on_mem_file_bytes(&name, |bytes| out.write_all(bytes)));
        let removed = vsi::unlink_mem_file(&name);
        copied.and_then(|copied| removed.map(|()| copied)).map_err(|error| io::Error::other(ffi::cause(error)))?
    }

    fn create<T: GdalType + Copy>(self, name: &str, values: &[T]) -> Result<(), GdalError> {
        let (cols, rows, options) =
            (self.block.shape.cols, self.block.shape.rows, RasterCreationOptions::from_iter(OPTIONS));
        let driver = DriverManager::get_driver_by_name("GTiff")?;
        let mut file = driver.create_with_band_type_with_options::<T, _>(name, cols, rows, 1, &options)?;
        let ([x, y], [across, down]) = (self.geometry.point([-0.5; 2]), self.geometry.steps());
        file.set_geo_transform(&[x, across[0], down[0], y, across[1], down[1]])?;
        if let Some(crs) = self.crs {
            file.set_spatial_ref(&SpatialRef::from_wkt(&crs.wkt)?)?;
        }
        file.set_metadata_item("AREA_OR_POINT", if self.is_point_registered { "Point" } else { "Area" }, "")?;
        let mut band = file.rasterband(1)?;
        band.set_no_data_value(Some(f64::NAN))?;
        ffi::set_unit_to_metres(&mut band);
        for (index, strip) in values.chunks(TILE * cols).enumerate() {
            let size = (cols, strip.len() / cols);
            file.rasterband(1)?.write((0, (index * TILE) as isize), size, &mut Buffer::new(size, strip.to_vec()))?;
            file.flush_cache()?;
        }
        file.close()
    }
}

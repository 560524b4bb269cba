//! The stored values of one band of any type, with no scale, offset or unit applied.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use gdal::errors::GdalError;
use gdal::raster::{GdalDataType, GdalType, RasterBand};
use gdal::{Dataset, GdalOpenFlags};
use rasputin_raster::{ReadError, Window, open_dataset};

use crate::{CellSource, Value};

/// A source of `f64` for any band, and of `i64` for a band of integers.
#[derive(Debug)]
pub struct Band {
    path: PathBuf,
    /// From 1.
    number: usize,
    /// From 0, finest first.
    overview: Option<usize>,
    /// A dataset serves one thread at a time.
    idle: Mutex<Vec<Dataset>>,
}

impl Band {
    /// The first read opens the file.
    pub fn new(path: &Path, number: usize, overview: Option<usize>) -> Self {
        Self { path: path.into(), number, overview, idle: Mutex::default() }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Dataset>> {
        self.idle.lock().expect("no panic under this lock")
    }

    fn read<V: Value>(
        &self,
        window: Window,
        decode: impl Fn(&RasterBand, &RasterBand) -> Result<Vec<V>, GdalError>,
    ) -> Result<Vec<V>, ReadError> {
        let idle = self.idle().pop();
        let mut dataset = idle.map_or_else(|| open_dataset(&self.path, GdalOpenFlags::GDAL_OF_RASTER), Ok)?;
        let mut read = || {
            let base = dataset.rasterband(self.number)?;
            let overview = self.overview.map(|level| base.overview(level)).transpose()?;
            let band = overview.as_ref().unwrap_or(&base);
            let (mut values, flags) = (decode(&base, band)?, band.mask_flags()?);
            if !flags.is_all_valid() && !flags.is_nodata() {
                let cells = values.iter_mut().zip(stored::<u8>(&band.open_mask_band()?, window)?);
                cells.filter(|&(_, opacity)| opacity == 0).for_each(|(value, _)| *value = V::MISSING);
            }
            dataset.flush_cache().map(|()| values)
        };
        let values =
            read().map_err(|error| ReadError { name: self.path.display().to_string(), cause: cause(error) })?;
        self.idle().push(dataset);
        Ok(values)
    }
}

impl CellSource<f64> for Band {
    /// What is not finite is missing too.
    fn cells(&self, window: Window) -> Result<Vec<f64>, ReadError> {
        self.read(window, |base, band| {
            let nodata = base.no_data_value().unwrap_or(f64::NAN);
            let nodata = if base.band_type() == GdalDataType::Float32 { (nodata as f32).into() } else { nodata };
            let values = stored::<f64>(band, window)?.into_iter();
            Ok(values.map(|value| if value != nodata && value.is_finite() { value } else { f64::MISSING }).collect())
        })
    }
}

impl CellSource<i64> for Band {
    fn cells(&self, window: Window) -> Result<Vec<i64>, ReadError> {
        self.read(window, |base, band| match base.band_type() {
            GdalDataType::UInt64 => exact(stored::<u64>(band, window)?, base.no_data_value_u64()),
            GdalDataType::Int64 => exact(stored::<i64>(band, window)?, base.no_data_value_i64()),
            narrow if narrow.is_integer() => {
                let nodata = base.no_data_value().filter(|value| value.fract() == 0.0).map(|value| value as i64);
                exact(stored::<i64>(band, window)?, nodata)
            }
            _ => Err(GdalError::BadArgument("its values are not integers".into())),
        })
    }
}

fn cause(error: GdalError) -> String {
    match error {
        GdalError::BadArgument(cause) => cause,
        GdalError::CplError { msg, .. } => format!("the file is truncated or damaged ({msg})"),
        other => other.to_string(),
    }
}

fn exact<T: Copy + PartialEq + TryInto<i64>>(stored: Vec<T>, nodata: Option<T>) -> Result<Vec<i64>, GdalError> {
    let mut fits = true;
    let convert = |value: T| {
        let whole = value.try_into().unwrap_or(i64::MISSING);
        fits &= !whole.is_missing() || Some(value) == nodata;
        if Some(value) == nodata { i64::MISSING } else { whole }
    };
    let values = stored.into_iter().map(convert).collect();
    if fits { Ok(values) } else { Err(GdalError::BadArgument("it holds an integer of 2^63 or more in size".into())) }
}

fn stored<T: Copy + GdalType>(band: &RasterBand, window: Window) -> Result<Vec<T>, GdalError> {
    let size = (window.cols, window.rows);
    Ok(band.read_as((window.col as isize, window.row as isize), size, size, None)?.into_shape_and_vec().1)
}

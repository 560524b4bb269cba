//! The stored values of one band of any type, with no scale, offset or unit applied.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use gdal::errors::GdalError;
use gdal::raster::{GdalDataType, RasterBand};
use gdal::{Dataset, GdalOpenFlags};
use rasputin_raster::{Header, ReadError, Window, open_dataset, read_window};

use crate::{CellSource, Value};

/// A source of `f64` for any band, and of `i64` for a band of integers.
#[derive(Debug)]
pub struct Band {
    path: PathBuf,
    header: Header,
    overview: Option<usize>,
    /// A dataset serves one thread at a time.
    idle: Mutex<Vec<Dataset>>,
}

impl Band {
    /// The band that `header` describes. The first read opens the file.
    pub fn new(path: &Path, header: &Header) -> Self {
        Self { path: path.into(), header: header.clone(), overview: None, idle: Mutex::default() }
    }

    /// A level of a POG, counted from 0, finest first.
    pub fn overview(self, level: usize) -> Self {
        Self { overview: Some(level), ..self }
    }

    /// Lets go of the file until the next read.
    pub fn close(&self) {
        self.idle().clear();
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Dataset>> {
        self.idle.lock().expect("no panic under this lock")
    }

    fn read<V: Value>(
        &self,
        window: Window,
        decode: impl Fn(&RasterBand, Window) -> Result<Vec<V>, GdalError>,
    ) -> Result<Vec<V>, ReadError> {
        let (idle, header, window) = (self.idle().pop(), &self.header, self.header.in_file(window));
        let mut dataset = idle.map_or_else(|| open_dataset(&self.path, GdalOpenFlags::GDAL_OF_RASTER), Ok)?;
        let mut read = || {
            let level = |number| {
                let base = dataset.rasterband(number)?;
                if let Some(level) = self.overview { base.overview(level) } else { Ok(base) }
            };
            let band = level(header.band)?;
            let mut values = decode(&band, window)?;
            for mask in [header.masked.then(|| band.open_mask_band()), header.alpha.map(level)].into_iter().flatten() {
                let cells = values.iter_mut().zip(read_window::<u8>(&mask?, window)?);
                cells.filter(|&(_, opacity)| opacity == 0).for_each(|(value, _)| *value = V::MISSING);
            }
            dataset.flush_cache().map(|()| values)
        };
        let mut values =
            read().map_err(|error| ReadError { name: self.path.display().to_string(), cause: cause(error) })?;
        self.idle().push(dataset);
        header.unmirror(&mut values, window.cols);
        Ok(values)
    }

    /// For every type that doubles hold exactly.
    fn through_doubles<V: Value>(&self, band: &RasterBand, window: Window) -> Result<Vec<V>, GdalError> {
        let Header { signed_bytes, nodata, ref more_nodata, .. } = self.header;
        let cell = |value: f64| {
            let value = if signed_bytes && value > 127.0 { value - 256.0 } else { value };
            let is_valid = value.is_finite() && Some(value) != nodata && !more_nodata.contains(&value);
            if is_valid { V::exact(value) } else { V::MISSING }
        };
        Ok(read_window::<f64>(band, window)?.into_iter().map(cell).collect())
    }

    fn wide<T: Copy + PartialEq + TryInto<i64>>(
        &self,
        stored: Vec<T>,
        nodata: Option<T>,
    ) -> Result<Vec<i64>, GdalError> {
        let cell = |value: T| match value.try_into() {
            _ if Some(value) == nodata => Ok(i64::MISSING),
            Ok(whole) if self.header.more_nodata.contains(&(whole as f64)) => Ok(i64::MISSING),
            Ok(whole) if whole != i64::MISSING => Ok(whole),
            _ => Err(GdalError::BadArgument("it holds an integer of 2^63 or more in size".into())),
        };
        stored.into_iter().map(cell).collect()
    }
}

impl CellSource<f64> for Band {
    /// What is not finite is missing too.
    fn cells(&self, window: Window) -> Result<Vec<f64>, ReadError> {
        self.read(window, |band, window| self.through_doubles(band, window))
    }
}

impl CellSource<i64> for Band {
    fn cells(&self, window: Window) -> Result<Vec<i64>, ReadError> {
        self.read(window, |band, window| match self.header.data_type {
            GdalDataType::UInt64 => self.wide(read_window::<u64>(band, window)?, band.no_data_value_u64()),
            GdalDataType::Int64 => self.wide(read_window::<i64>(band, window)?, band.no_data_value_i64()),
            narrow if narrow.is_integer() => self.through_doubles(band, window),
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

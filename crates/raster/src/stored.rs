//! Values as a file holds them, and the steps that make them heights.

use gdal::Dataset;
use gdal::errors::GdalError;
use gdal::raster::{GdalDataType, GdalType, RasterBand};

use crate::{Header, Heights, Window};

/// Values beyond this stand for NoData in files that declare none, or declare it with too few digits.
const LARGEST_HEIGHT: f64 = 1e30;

/// Evaluates the same code for singles and for doubles.
macro_rules! with_values {
    ($heights:expr, $values:ident => $body:expr) => {
        match $heights {
            Heights::Single($values) => $body,
            Heights::Double($values) => $body,
        }
    };
}
pub(crate) use with_values;

impl Header {
    /// Whether singles hold every stored value.
    pub(crate) fn fits_singles(&self) -> bool {
        self.data_type == GdalDataType::Float32 || self.data_type.bytes() <= 2
    }

    /// The values in a window of the file's own rows and columns, with NaN for NoData.
    pub(crate) fn decode(&self, dataset: &Dataset, window: Window) -> Result<Heights, GdalError> {
        let band = dataset.rasterband(self.band)?;
        let mut stored = match self.fits_singles() {
            true => Heights::Single(read_window(&band, window)?),
            false => Heights::Double(read_window(&band, window)?),
        };
        if let (Heights::Single(values), true) = (&mut stored, self.signed_bytes) {
            values.iter_mut().for_each(|value| *value = (*value as u8 as i8).into());
        }
        self.blank_nodata(&mut stored);
        let masks = [self.masked.then(|| band.open_mask_band()), self.alpha.map(|alpha| dataset.rasterband(alpha))];
        for mask in masks.into_iter().flatten() {
            let opacities = read_window::<u8>(&mask?, window)?;
            let hidden = opacities.iter().enumerate().filter(|&(_, &opacity)| opacity == 0);
            with_values!(&mut stored, values => hidden.for_each(|(index, _)| values[index] = f32::NAN as _));
        }
        Ok(stored)
    }

    pub(crate) fn blank_nodata(&self, stored: &mut Heights) {
        for &nodata in [self.nodata.unwrap_or(f64::NAN)].iter().chain(&self.more_nodata) {
            match stored {
                Heights::Single(values) => {
                    blank(values, |value| value != nodata as f32 && value.abs() <= LARGEST_HEIGHT as f32)
                }
                Heights::Double(values) => blank(values, |value| value != nodata && value.abs() <= LARGEST_HEIGHT),
            }
        }
    }

    /// The same nodes, in the file's own rows and columns.
    pub fn in_file(&self, window: Window) -> Window {
        let shape = self.geometry.shape;
        let col = if self.reversed[0] { shape.cols - window.col - window.cols } else { window.col };
        let row = if self.reversed[1] { shape.rows - window.row - window.rows } else { window.row };
        Window { row, col, ..window }
    }

    /// Puts the file's rows of `cols` values in the grid's order.
    pub fn unmirror<T>(&self, values: &mut [T], cols: usize) {
        if self.reversed[1] {
            values.reverse();
        }
        if self.reversed[0] != self.reversed[1] {
            values.chunks_mut(cols).for_each(<[_]>::reverse);
        }
    }

    /// Puts decoded rows of `cols` values in the grid's order, and in metres.
    pub(crate) fn to_heights(&self, mut stored: Heights, cols: usize) -> Heights {
        with_values!(&mut stored, values => self.unmirror(values, cols));
        if (self.scale, self.offset) == (1.0, 0.0) {
            return stored;
        }
        let metres = |value: f64| value * self.scale + self.offset;
        Heights::Double(match stored {
            Heights::Single(values) => values.into_iter().map(|value| metres(value.into())).collect(),
            Heights::Double(values) => values.into_iter().map(metres).collect(),
        })
    }
}

pub fn read_window<T: Copy + GdalType>(band: &RasterBand, window: Window) -> Result<Vec<T>, GdalError> {
    let size = (window.cols, window.rows);
    Ok(band.read_as((window.col as isize, window.row as isize), size, size, None)?.into_shape_and_vec().1)
}

fn blank<T: Copy + From<f32>>(values: &mut [T], is_valid: impl Fn(T) -> bool) {
    for value in values {
        *value = if is_valid(*value) { *value } else { f32::NAN.into() };
    }
}

//! A source's cells on the rung, as the writer reads them.

use gdal::raster::GdalDataType;
use rasputin_raster::{Shape, Window};
use rayon::prelude::*;

use crate::write::paste;
use crate::{CellSource, Cells, Entered, Entry, Extent, Placed, Value, WriteError};

/// The source cells along a side of what one thread aggregates at a time.
const SHARE: f64 = 2048.0;

pub(super) struct Entering<'a, V> {
    pub entry: &'a Entry,
    pub source: &'a dyn CellSource<V>,
    /// The value of all the source's cells in a window, where that is known without reading.
    pub bare: &'a (dyn Fn(Window) -> Option<V> + Sync),
}

impl<V: Value> Entering<'_, V> {
    /// In parallel, since one tile of a coarse rung can lie over all of the source.
    fn in_pieces<T: Value>(&self, window: Extent, pick: fn(Entered<V>) -> Vec<T>) -> Result<Vec<T>, WriteError> {
        let side = (SHARE / self.entry.coarsening).max(1.0) as usize;
        if side >= window.rows.max(window.cols) {
            return Ok(pick(self.entry.read(self.source, window)?));
        }
        let pieces: Vec<_> = window.pieces(Shape { rows: side, cols: side }).collect();
        let read = pieces.par_iter().map(|&piece| self.entry.read(self.source, piece).map(pick));
        let mut values = vec![T::MISSING; window.rows * window.cols];
        for (cells, &piece) in read.collect::<Result<Vec<_>, _>>()?.iter().zip(&pieces) {
            paste(&mut values, window, cells, piece);
        }
        Ok(values)
    }

    /// The value of all cells in the window, if the source has nothing to read there.
    fn flat(&self, window: Extent) -> Option<V> {
        if !self.entry.reaches(window) {
            return Some(V::MISSING);
        }
        // Every class makes 0 of zeros, and only a source that spans the globe has zeros that are not read.
        let value = (self.bare)(self.entry.nested_under(window)?)?;
        (value.is_missing() || value == V::from_i64(0)).then_some(value)
    }
}

impl<V: Value> Cells<V> for Entering<'_, V> {
    fn read(&self, window: Extent) -> Result<Vec<V>, WriteError> {
        let source = |window| self.source.cells(window);
        match self.entry.copied_to() {
            Some(extent) => Placed { source, extent, outside: V::MISSING }.read(window),
            None => self.in_pieces(window, |entered| entered.values),
        }
    }

    fn column(&self, window: Extent) -> Option<Vec<V>> {
        self.flat(window).map(|value| vec![value; window.rows])
    }
}

/// The hectares of each cell that the source has a value for.
pub(super) struct Covered<'a, V>(pub &'a Entering<'a, V>);

impl<V: Value> Cells<f64> for Covered<'_, V> {
    fn read(&self, window: Extent) -> Result<Vec<f64>, WriteError> {
        let mut cover = self.0.in_pieces(window, |entered| entered.cover)?;
        for (row, shares) in (window.row..).zip(cover.chunks_mut(window.cols)) {
            let hectares = self.0.entry.rung.hectares(row);
            shares.iter_mut().for_each(|share| *share *= hectares);
        }
        Ok(cover)
    }

    fn column(&self, window: Extent) -> Option<Vec<f64>> {
        self.0.flat(window).filter(|value| value.is_missing()).map(|_| vec![0.0; window.rows])
    }
}

/// Doubles, for a file of this integer type.
pub(super) struct Rounded<'a>(pub &'a dyn Cells<f64>, pub GdalDataType);

impl Rounded<'_> {
    fn round(&self, values: Vec<f64>) -> Result<Vec<i64>, WriteError> {
        let round = |value: f64| match value {
            _ if value.is_missing() => Ok(i64::MISSING),
            _ if value.abs() < i64::MAX as f64 => Ok(i64::nearest(value)),
            _ => Err(WriteError::OutOfRange(value, self.1)),
        };
        values.into_iter().map(round).collect()
    }
}

impl Cells<i64> for Rounded<'_> {
    fn read(&self, window: Extent) -> Result<Vec<i64>, WriteError> {
        self.round(self.0.read(window)?)
    }

    fn column(&self, window: Extent) -> Option<Vec<i64>> {
        self.round(self.0.column(window)?).ok()
    }
}

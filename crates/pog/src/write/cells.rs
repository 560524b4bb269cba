//! What the writer reads: cells by their place on the globe.

use std::path::Path;

use rasputin_raster::{ReadError, Window};

use super::WriteError;
use super::patch::paste;
use crate::{Band, CellSource, Dem, DemSource, Extent, Value};

/// A missing value is written as the class's empty one. Any closure of the form of `read` is such a source.
pub trait Cells<V: Value>: Sync {
    /// Row by row.
    fn read(&self, window: Extent) -> Result<Vec<V>, WriteError>;

    /// One value for each row, if it is known without reading that no row varies in the window. Such a window costs
    /// next to nothing, however wide.
    fn column(&self, _window: Extent) -> Option<Vec<V>> {
        None
    }
}

impl<V: Value, F: Fn(Extent) -> Result<Vec<V>, WriteError> + Sync> Cells<V> for F {
    fn read(&self, window: Extent) -> Result<Vec<V>, WriteError> {
        self(window)
    }
}

/// Cells whose value follows from their global row: a constant, or an area.
pub struct ByRow<F>(pub F);

impl<V: Value, F: Fn(i64) -> V + Sync> Cells<V> for ByRow<F> {
    fn read(&self, window: Extent) -> Result<Vec<V>, WriteError> {
        Ok((window.row..window.end()[1]).flat_map(|row| std::iter::repeat_n(self.0(row), window.cols)).collect())
    }

    fn column(&self, window: Extent) -> Option<Vec<V>> {
        Some((window.row..window.end()[1]).map(&self.0).collect())
    }
}

/// A raster that lies on the rung, at `extent`, with `outside` around it.
pub struct Placed<S, V> {
    pub source: S,
    pub extent: Extent,
    pub outside: V,
}

impl<V> Placed<Band, V> {
    /// A file that must lie on the global grid of `rung`.
    pub fn open(path: &Path, rung: crate::Rung, outside: V) -> Result<Self, ReadError> {
        let file = Dem::open_file(path, &DemSource::new(path))?;
        if file.grid().aligned != Some(rung) {
            let cause = format!("it does not lie on the global grid at {rung}; put it there with `pog make`");
            return Err(ReadError { name: path.display().to_string(), cause });
        }
        let [col, row] = file.geometry.first.map(|index| index as i64);
        let extent = Extent { row, col, ..Extent::of_shape(file.geometry.shape) };
        Ok(Self { source: Band::new(path, &file.header), extent, outside })
    }
}

impl<V: Value, S: CellSource<V>> Cells<V> for Placed<S, V> {
    fn read(&self, window: Extent) -> Result<Vec<V>, WriteError> {
        let around = || vec![self.outside; window.rows * window.cols];
        let Some(part) = window.shared_with(self.extent) else { return Ok(around()) };
        let [row, col] = [part.row - self.extent.row, part.col - self.extent.col].map(|index| index as usize);
        let inside = self.source.cells(Window { row, col, rows: part.rows, cols: part.cols })?;
        if part == window {
            return Ok(inside);
        }
        let mut values = around();
        paste(&mut values, window, &inside, part);
        Ok(values)
    }

    fn column(&self, window: Extent) -> Option<Vec<V>> {
        window.shared_with(self.extent).is_none().then(|| vec![self.outside; window.rows])
    }
}

//! A DEM's grid and its tiles, as a plan stores them.

use std::path::PathBuf;

use rasputin_raster::{Geometry, Shape, Window};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Grid {
    origin: [f64; 2],
    spacing: [f64; 2],
    first: [f64; 2],
    axes: Option<[[f64; 2]; 2]>,
    rows: usize,
    cols: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Mosaic {
    pub grid: Grid,
    /// Each with its first row and column in the grid, and its rows and columns.
    pub tiles: Vec<(PathBuf, [usize; 4])>,
}

impl Grid {
    pub fn of(Geometry { shape: Shape { rows, cols }, origin, spacing, first, axes }: Geometry) -> Self {
        Self { origin, spacing, first, axes, rows, cols }
    }

    pub fn geometry(self) -> Geometry {
        let Self { origin, spacing, first, axes, rows, cols } = self;
        Geometry { shape: Shape { rows, cols }, origin, spacing, first, axes }
    }

    /// Its nodes in a larger grid on the same lattice.
    pub fn within(self, outer: Geometry) -> Option<Window> {
        let [col, row] = [0, 1].map(|axis| (self.first[axis] - outer.first[axis]) as usize);
        let fits = |first: usize, count: usize, all: usize| first.checked_add(count).is_some_and(|end| end <= all);
        let first = [outer.first[0] + col as f64, outer.first[1] + row as f64];
        let is_same = Self { first, rows: self.rows, cols: self.cols, ..Self::of(outer) } == self;
        (is_same && fits(row, self.rows, outer.shape.rows) && fits(col, self.cols, outer.shape.cols))
            .then_some(Window { row, col, rows: self.rows, cols: self.cols })
    }
}

impl Mosaic {
    /// Those that have a node in a window of the mosaic's grid.
    pub fn tiles_in(&self, window: Window) -> Vec<(PathBuf, Window)> {
        let tiles =
            self.tiles.iter().map(|&(ref path, [row, col, rows, cols])| (path, Window { row, col, rows, cols }));
        tiles
            .filter(|(_, place)| place.shared_with(window).is_some())
            .map(|(path, place)| (path.clone(), place))
            .collect()
    }
}

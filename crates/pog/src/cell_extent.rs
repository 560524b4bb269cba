//! Rectangles of cells on a rung's global grid.

use rasputin_raster::{Shape, Window};

/// Row 0 touches the north pole and column 0 starts at 180° W. Columns go on around the globe in both directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub row: i64,
    pub col: i64,
    pub rows: usize,
    pub cols: usize,
}

impl Extent {
    /// From the first column and row up to, but without, the second.
    pub fn between([col, row]: [i64; 2], [east, south]: [i64; 2]) -> Self {
        Self { row, col, rows: (south - row).max(0) as usize, cols: (east - col).max(0) as usize }
    }

    pub fn of_shape(Shape { rows, cols }: Shape) -> Self {
        Self { row: 0, col: 0, rows, cols }
    }

    /// Column and row of the north-west cell.
    pub fn start(self) -> [i64; 2] {
        [self.col, self.row]
    }

    /// The column and the row just beyond the south-east cell.
    pub fn end(self) -> [i64; 2] {
        [self.col + self.cols as i64, self.row + self.rows as i64]
    }

    pub fn shape(self) -> Shape {
        Shape { rows: self.rows, cols: self.cols }
    }

    /// The cells that both hold, if any.
    pub fn shared_with(self, other: Self) -> Option<Self> {
        let start = [0, 1].map(|axis| self.start()[axis].max(other.start()[axis]));
        let shared = Self::between(start, [0, 1].map(|axis| self.end()[axis].min(other.end()[axis])));
        (shared.rows > 0 && shared.cols > 0).then_some(shared)
    }

    /// A window that is counted from this extent's north-west cell.
    pub fn part(self, Window { row, col, rows, cols }: Window) -> Self {
        Self { row: self.row + row as i64, col: self.col + col as i64, rows, cols }
    }

    /// The pieces that a grid of `size`, anchored at row and column 0, cuts this into, row by row.
    pub fn pieces(self, size: Shape) -> impl Iterator<Item = Self> {
        let ([east, south], Shape { rows, cols }) = (self.end(), size);
        let starts = |from: i64, to: i64, step: usize| (from - from.rem_euclid(step as i64)..to).step_by(step);
        let in_row = move |row| starts(self.col, east, cols).map(move |col| Self { row, col, rows, cols });
        starts(self.row, south, rows).flat_map(in_row).filter_map(move |piece| piece.shared_with(self))
    }

    /// The place of a cell among this extent's, row by row.
    #[inline]
    pub fn index(self, col: i64, row: i64) -> usize {
        (row - self.row) as usize * self.cols + (col - self.col) as usize
    }

    pub(crate) fn joined_with(self, other: Self) -> Self {
        let start = [0, 1].map(|axis| self.start()[axis].min(other.start()[axis]));
        Self::between(start, [0, 1].map(|axis| self.end()[axis].max(other.end()[axis])))
    }

    /// For an extent that is counted on a raster's own grid, and lies inside it.
    pub(crate) fn window(self) -> Window {
        Window { row: self.row as usize, col: self.col as usize, rows: self.rows, cols: self.cols }
    }
}

//! Rectangles of nodes, and sources that show only part of another.

use std::sync::Arc;

use crate::{HeightSource, Heights, ReadError, Shape, Window};

/// A source that many owners and threads can share.
pub type SharedHeights = Arc<dyn HeightSource + Send>;

/// Blocks smaller than this are not worth a read of their own.
const SMALLEST_SIDE: usize = 256;
const LARGEST_READ: usize = 1 << 22;

impl Window {
    pub fn whole(Shape { rows, cols }: Shape) -> Self {
        Self { row: 0, col: 0, rows, cols }
    }

    /// The nodes of a grid from one column and row to another, both included. None if it has no such node.
    pub fn between(first: [f64; 2], last: [f64; 2], grid: Shape) -> Option<Self> {
        let ([col, row], [end_col, end_row]) = (first.map(|at| at as usize), last.map(|at| (at + 1.0) as usize));
        let (rows, cols) = (end_row.min(grid.rows).saturating_sub(row), end_col.min(grid.cols).saturating_sub(col));
        (rows > 0 && cols > 0).then_some(Self { row, col, rows, cols })
    }

    pub fn shape(self) -> Shape {
        Shape { rows: self.rows, cols: self.cols }
    }

    pub fn nodes(self) -> usize {
        self.rows * self.cols
    }

    pub fn shared_with(self, other: Self) -> Option<Self> {
        let (row, col) = (self.row.max(other.row), self.col.max(other.col));
        let rows = (self.row + self.rows).min(other.row + other.rows).saturating_sub(row);
        let cols = (self.col + self.cols).min(other.col + other.cols).saturating_sub(col);
        (rows > 0 && cols > 0).then_some(Self { row, col, rows, cols })
    }

    /// The smallest window that holds both.
    pub fn joined(self, other: Self) -> Self {
        let (row, col) = (self.row.min(other.row), self.col.min(other.col));
        let rows = (self.row + self.rows).max(other.row + other.rows) - row;
        Self { row, col, rows, cols: (self.col + self.cols).max(other.col + other.cols) - col }
    }

    /// Counted from the corner of a window that holds it.
    pub fn within(self, outer: Self) -> Self {
        Self { row: self.row - outer.row, col: self.col - outer.col, ..self }
    }

    /// Row and column of each square of `side` nodes that it touches.
    pub(crate) fn squares(self, side: usize) -> impl Iterator<Item = (usize, usize)> {
        let cols = self.col / side..(self.col + self.cols).div_ceil(side);
        (self.row / side..(self.row + self.rows).div_ceil(side))
            .flat_map(move |row| cols.clone().map(move |col| (row, col)))
    }
}

/// A piece to read at a time from blocks that it is not aligned to. Those on its rim are decoded again for its
/// neighbours, so it spans several; but few rows of them, since a cache holds whole rows of pieces.
pub(crate) fn spanning(block: Shape, grid: Shape) -> Shape {
    let times = |count: usize| Shape {
        rows: (count.min(2) * block.rows).max(SMALLEST_SIDE).min(grid.rows),
        cols: (count * block.cols).max(SMALLEST_SIDE).min(grid.cols),
    };
    [8, 4, 2].map(times).into_iter().find(|unit| unit.rows * unit.cols <= LARGEST_READ).unwrap_or(times(1))
}

impl Heights {
    pub(crate) fn void(window: Window) -> Self {
        Self::Single(vec![f32::NAN; window.nodes()])
    }

    pub fn set(&mut self, index: usize, height: f64) {
        match self {
            Self::Single(values) => values[index] = height as f32,
            Self::Double(values) => values[index] = height,
        }
    }

    /// Makes room for the values of `other`.
    fn widen_for(&mut self, other: &Self) {
        if let (Self::Single(values), Self::Double(_)) = (&*self, other) {
            *self = Self::Double(values.iter().map(|&value| value.into()).collect());
        }
    }

    /// Copies the nodes of `part` from `other`. All three windows are on one grid.
    pub(crate) fn paste(&mut self, own: Window, other: &Self, others: Window, part: Window) {
        fn copy<T: From<S>, S: Copy>(to: &mut [T], own: Window, from: &[S], others: Window, part: Window) {
            let (here, there) = (part.within(own), part.within(others));
            let rows = to.chunks_mut(own.cols).skip(here.row).zip(from.chunks(others.cols).skip(there.row));
            for (to, from) in rows.take(part.rows) {
                let pairs = to[here.col..][..part.cols].iter_mut().zip(&from[there.col..]);
                pairs.for_each(|(to, &from)| *to = from.into());
            }
        }
        self.widen_for(other);
        match (self, other) {
            (Self::Single(to), Self::Single(from)) => copy(to, own, from, others, part),
            (Self::Double(to), Self::Single(from)) => copy(to, own, from, others, part),
            (Self::Double(to), Self::Double(from)) => copy(to, own, from, others, part),
            (Self::Single(_), Self::Double(_)) => unreachable!("widened above"),
        }
    }
}

/// A window of a source, as a grid of its own.
pub struct Cropped {
    pub source: SharedHeights,
    pub window: Window,
}

impl HeightSource for Cropped {
    fn shape(&self) -> Shape {
        self.window.shape()
    }

    fn read_unit(&self) -> Shape {
        let block = self.source.read_unit();
        let is_aligned = self.window.row.is_multiple_of(block.rows) && self.window.col.is_multiple_of(block.cols);
        if is_aligned { block } else { spanning(block, self.shape()) }
    }

    fn read(&self, window: Window) -> Result<Heights, ReadError> {
        self.source.read(Window { row: window.row + self.window.row, col: window.col + self.window.col, ..window })
    }
}

/// A source with NoData in all squares but the wanted ones, so that the rest need not be read.
pub struct Sparse {
    pub source: SharedHeights,
    /// Row and column of each square of [`Self::SIDE`] nodes.
    pub wanted: std::collections::HashSet<(usize, usize)>,
}

impl Sparse {
    pub const SIDE: usize = 256;
}

impl HeightSource for Sparse {
    fn shape(&self) -> Shape {
        self.source.shape()
    }

    fn read_unit(&self) -> Shape {
        self.source.read_unit()
    }

    fn read(&self, window: Window) -> Result<Heights, ReadError> {
        const SIDE: usize = Sparse::SIDE;
        let part = |(row, col)| window.shared_with(Window { row: row * SIDE, col: col * SIDE, rows: SIDE, cols: SIDE });
        let parts: Vec<_> = window.squares(SIDE).filter(|at| self.wanted.contains(at)).filter_map(part).collect();
        if parts.len() == window.squares(SIDE).count() {
            return self.source.read(window);
        }
        let mut heights = Heights::void(window);
        if let Some(around) = parts.iter().copied().reduce(Window::joined) {
            let read = self.source.read(around)?;
            parts.into_iter().for_each(|part| heights.paste(window, &read, around, part));
        }
        Ok(heights)
    }
}

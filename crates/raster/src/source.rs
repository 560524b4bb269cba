//! Heights by window, with no word of the file or CRS that they come from.

/// Columns and rows to the neighbour in each flow direction: east, then clockwise.
pub const FLOW_STEPS: [[isize; 2]; 8] = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

/// A count of nodes in each direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub rows: usize,
    pub cols: usize,
}

/// A rectangle of nodes. Row 0 is the northernmost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub row: usize,
    pub col: usize,
    pub rows: usize,
    pub cols: usize,
}

/// Row-major heights in metres, with NaN for NoData. `Single` is used only where it loses nothing.
#[derive(Clone, Debug)]
pub enum Heights {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

impl Heights {
    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        match self {
            Self::Single(values) => values[index].into(),
            Self::Double(values) => values[index],
        }
    }
}

/// A read that failed. It is never turned into NoData.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot read {name}: {cause}")]
pub struct ReadError {
    pub name: String,
    pub cause: String,
}

/// A grid of heights that many threads can read at once.
pub trait HeightSource: Sync {
    fn shape(&self) -> Shape;

    /// The piece that is decoded as a whole; windows aligned to it waste no work.
    fn read_unit(&self) -> Shape;

    /// The heights of a window that lies inside the grid.
    fn read(&self, window: Window) -> Result<Heights, ReadError>;

    /// Lets go of open files and decoded data, until the next read.
    fn close(&self) {}
}

/// A grid held in memory.
#[derive(Clone, Debug)]
pub struct Block {
    pub shape: Shape,
    pub heights: Heights,
}

impl HeightSource for Block {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn read_unit(&self) -> Shape {
        Shape { rows: 1, cols: 1 }
    }

    fn read(&self, window: Window) -> Result<Heights, ReadError> {
        fn crop<T: Copy>(values: &[T], cols: usize, window: Window) -> Vec<T> {
            let rows = values.chunks(cols).skip(window.row).take(window.rows);
            let rows: Vec<_> = rows.map(|row| &row[window.col..][..window.cols]).collect();
            rows.concat()
        }
        Ok(match &self.heights {
            Heights::Single(values) => Heights::Single(crop(values, self.shape.cols, window)),
            Heights::Double(values) => Heights::Double(crop(values, self.shape.cols, window)),
        })
    }
}

//! A square of heights, laid out for the vector scan.

use std::ops::Range;

use rasputin_raster::{Heights, Shape};

pub const TILE_SHIFT: u32 = 8;
pub const TILE: usize = 1 << TILE_SHIFT;
/// The columns that the scan reads at once.
pub const STRIP: usize = 16;
/// Rows are padded so that a strip may start at any column, and so that they fall in different cache sets.
const STRIDE: usize = TILE + STRIP;
/// Stands for NoData. Instruction sets disagree on the maximum of a NaN; on this they cannot.
pub const VOID: f32 = 1e36;

#[derive(Debug)]
pub struct Tile {
    pub heights: Vec<f32>,
    /// 0 where one row serves for all.
    pub stride: usize,
    /// Only where singles would lose digits.
    exact: Option<Vec<f64>>,
}

/// What is known of a tile without reading it again.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub lowest: f64,
    pub highest: f64,
    pub nodes: usize,
    pub valid_nodes: usize,
    /// The most that a single is off its exact height.
    pub rounding: f64,
}

impl Tile {
    pub fn uniform(height: f32) -> Self {
        Self { heights: vec![height; STRIDE], stride: 0, exact: None }
    }

    /// The tile of `shape` that starts at index `first` of a row-major grid with `cols` columns.
    pub fn cut(grid: &Heights, cols: usize, first: usize, shape: Shape) -> (Self, Summary) {
        let rows = (0..shape.rows).map(|row| first + row * cols..first + row * cols + shape.cols);
        let mut heights = Vec::with_capacity(shape.rows * STRIDE);
        let mut exact = Vec::new();
        let mut rounding = 0f64;
        let or_void = |height: f32| if height.is_nan() { VOID } else { height };
        for row in rows {
            match grid {
                Heights::Single(values) => heights.extend(values[row].iter().map(|&height| or_void(height))),
                Heights::Double(values) => {
                    let values = &values[row];
                    heights.extend(values.iter().map(|&height| or_void(height as f32)));
                    rounding = values.iter().fold(rounding, |most, &z| most.max((z - f64::from(z as f32)).abs()));
                    exact.extend(values);
                    exact.resize(exact.len().next_multiple_of(STRIDE), f64::NAN);
                }
            }
            heights.resize(heights.len().next_multiple_of(STRIDE), VOID);
        }
        let (lowest, highest, valid_nodes) = range_of(&heights);
        let summary = Summary {
            lowest: f64::from(lowest) - rounding,
            highest: f64::from(highest) + rounding,
            nodes: shape.rows * shape.cols,
            valid_nodes,
            rounding,
        };
        let tile = if summary.is_uniform() {
            Self::uniform(heights[0])
        } else {
            Self { heights, stride: STRIDE, exact: (rounding > 0.0).then_some(exact) }
        };
        (tile, summary)
    }

    /// Every `step`th row.
    pub fn sample(&self, step: usize) -> Self {
        fn rows<T: Copy>(heights: &[T], step: usize) -> Vec<T> {
            heights.chunks(STRIDE).step_by(step).collect::<Vec<_>>().concat()
        }
        Self {
            heights: rows(&self.heights, step),
            stride: self.stride,
            exact: self.exact.as_ref().map(|exact| rows(exact, step)),
        }
    }

    /// NaN for NoData.
    #[inline(always)]
    pub fn height(&self, col: usize, row: usize) -> f64 {
        let index = row * self.stride + col;
        match &self.exact {
            Some(exact) => exact[index],
            None if self.heights[index] == VOID => f64::NAN,
            None => self.heights[index].into(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.heights.len() * if self.exact.is_some() { 12 } else { 4 }
    }
}

impl Summary {
    pub fn is_uniform(&self) -> bool {
        self.valid_nodes == 0 || (self.valid_nodes == self.nodes && self.lowest == self.highest)
    }
}

/// The lowest and highest valid height, and their count. Lane by lane, so that it compiles to vector code.
fn range_of(heights: &[f32]) -> (f32, f32, usize) {
    let (mut lowest, mut highest, mut valid) = ([VOID; STRIP], [-VOID; STRIP], [0u32; STRIP]);
    for strip in heights.as_chunks::<STRIP>().0 {
        for (lane, &height) in strip.iter().enumerate() {
            let raised = if height == VOID { -VOID } else { height };
            lowest[lane] = if lowest[lane] < height { lowest[lane] } else { height };
            highest[lane] = if highest[lane] > raised { highest[lane] } else { raised };
            valid[lane] += u32::from(height != VOID);
        }
    }
    (
        lowest.into_iter().fold(VOID, f32::min),
        highest.into_iter().fold(-VOID, f32::max),
        valid.iter().sum::<u32>() as usize,
    )
}

/// Cuts a range at the borders of tiles.
#[inline(always)]
pub fn by_tile(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let tiles = if range.is_empty() { 0..0 } else { range.start / TILE..range.end.div_ceil(TILE) };
    tiles.map(move |tile| range.start.max(tile * TILE)..range.end.min((tile + 1) * TILE))
}

//! The height of a grid at any point.

use crate::{Block, Geometry};

/// The height at `point` of `block`, whose nodes lie as `geometry` says.
///
/// A node needs only its own value. Every other point needs all four corners of its cell, whatever their weights.
pub fn bilinear(geometry: &Geometry, block: &Block, point: [f64; 2]) -> Option<f64> {
    let (rows, cols) = (block.shape.rows, block.shape.cols);
    if rows < 2 || cols < 2 {
        return None;
    }
    let at = |row: usize, col: usize| block.heights.get(row * cols + col);
    let height = if let Some((row, col)) = geometry.node_at(point) {
        at(row, col)
    } else {
        let [x, y] = geometry.position_inside(point)?;
        let (row, col) = ((y as usize).min(rows - 2), (x as usize).min(cols - 2));
        blend([at(row, col), at(row, col + 1), at(row + 1, col), at(row + 1, col + 1)], x - col as f64, y - row as f64)
    };
    (!height.is_nan()).then_some(height)
}

/// The height in a cell whose corners are given row by row, at shares of its width and height from the north-west.
#[inline]
pub fn blend([nw, ne, sw, se]: [f64; 4], tx: f64, ty: f64) -> f64 {
    (1.0 - ty) * ((1.0 - tx) * nw + tx * ne) + ty * ((1.0 - tx) * sw + tx * se)
}

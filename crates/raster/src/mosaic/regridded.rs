//! Heights of one lattice at the nodes of another that is at least as fine.

use crate::{Geometry, HeightSource, Heights, ReadError, Shape, SharedHeights, Window, blend};

/// The share of a cell that rounding may add to a position.
const SLACK: f64 = 1e-6;

/// Bilinear. Beside NoData or the rim, a valid node still speaks for its own cell, so that abutting tiles leave no gap.
pub struct Regridded {
    pub source: SharedHeights,
    pub from: Geometry,
    pub to: Geometry,
}

impl Regridded {
    /// The first and the last column and row of `to` that lie in the cells of `from`.
    pub fn reach(from: &Geometry, to: &Geometry) -> [[f64; 2]; 2] {
        [
            to.position(from.point([-0.5; 2])).map(|index| (index - SLACK / 2.0).ceil()),
            to.position(from.point(from.last().map(|last| last + 0.5))).map(|index| (index + SLACK / 2.0).floor()),
        ]
    }

    /// For each node along an axis, the source's nodes before and after it, and the share of the way between them.
    fn steps(&self, axis: usize, first: usize, count: usize) -> Vec<([usize; 2], f64)> {
        let step = |index: usize| {
            let at = self.from.position(self.to.point([index as f64; 2]))[axis].clamp(0.0, self.from.last()[axis]);
            let at = if (at - at.round()).abs() <= SLACK { at.round() } else { at };
            ([at as usize, at.ceil() as usize], at.fract())
        };
        (first..first + count).map(step).collect()
    }
}

fn height(corners: [f64; 4], tx: f64, ty: f64) -> f64 {
    let whole = blend(corners, tx, ty);
    if !whole.is_nan() {
        return whole;
    }
    let is_near = |share: f64, side: usize| (share - side as f64).abs() <= 0.5 + SLACK;
    if !(0..4).any(|corner| !corners[corner].is_nan() && is_near(tx, corner % 2) && is_near(ty, corner / 2)) {
        return f64::NAN;
    }
    let weight = blend(corners.map(|z| f64::from(!z.is_nan())), tx, ty);
    blend(corners.map(|z| if z.is_nan() { 0.0 } else { z }), tx, ty) / weight
}

impl HeightSource for Regridded {
    fn shape(&self) -> Shape {
        self.to.shape
    }

    fn read_unit(&self) -> Shape {
        self.source.read_unit()
    }

    fn read(&self, window: Window) -> Result<Heights, ReadError> {
        let (cols, rows) = (self.steps(0, window.col, window.cols), self.steps(1, window.row, window.rows));
        let (row, col) = (rows[0].0[0], cols[0].0[0]);
        let (end_row, end_col) = (rows[window.rows - 1].0[1] + 1, cols[window.cols - 1].0[1] + 1);
        let source = self.source.read(Window { row, col, rows: end_row - row, cols: end_col - col })?;
        let at = |r: usize, c: usize| source.get((r - row) * (end_col - col) + c - col);
        let mut heights = Vec::with_capacity(window.nodes());
        for ([north, south], ty) in rows {
            heights.extend(cols.iter().map(|&([west, east], tx)| {
                height([at(north, west), at(north, east), at(south, west), at(south, east)], tx, ty)
            }));
        }
        Ok(Heights::Double(heights))
    }
}

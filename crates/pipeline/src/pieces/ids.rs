//! Numbers for vertices that are the same in every piece that has them.

use super::Plan;

/// In cells: on the edge of NoData, a vertex lies this much beside its grid line at most.
const PLAY: f64 = 1.0 / (1u64 << 27) as f64;
/// In pixels.
const ROUNDING: f64 = 0.01;

impl Plan {
    /// The axis across a seam at a column and row, and the seam's number.
    pub(super) fn seam_at(&self, at: [f64; 2]) -> Option<(usize, usize)> {
        (0..2).find_map(|axis| {
            let (line, cuts) = (at[axis].round(), &self.cuts[axis]);
            let index =
                ((at[axis] - line).abs() <= PLAY).then(|| cuts[1..cuts.len() - 1].binary_search(&(line as usize)));
            Some((axis, index?.ok()?))
        })
    }

    /// A node has its index in the extent. The top bits of the rest say what else tells them apart: a seam and a pixel
    /// along it, or a piece and an index in that.
    pub(super) fn global_id(&self, at @ [col, row]: [f64; 2], piece: usize, index: usize) -> i64 {
        if col.fract() == 0.0 && row.fract() == 0.0 {
            return row as i64 * self.extent.geometry().shape.cols as i64 + col as i64;
        }
        let pixel = |axis: usize| at[1 - axis] * f64::from(self.pixels_per_cell()[1 - axis]);
        match self.seam_at(at).filter(|&(axis, _)| (pixel(axis) - pixel(axis).round()).abs() < ROUNDING) {
            Some((axis, seam)) => (axis as i64 + 1) << 60 | (seam as i64) << 40 | pixel(axis).round() as i64,
            None => 3 << 60 | (piece as i64) << 32 | index as i64,
        }
    }
}

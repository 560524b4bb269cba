//! How much one command takes on, whatever a header claims.

use crate::Shape;

/// A number of cells beyond which the work would take days.
#[derive(Clone, Copy, Debug)]
pub struct CellLimit {
    most: usize,
    in_words: &'static str,
}

impl CellLimit {
    /// For a mesh that is made or checked in one run.
    pub const RUN: Self = Self { most: 100_000_000_000, in_words: "100 billion" };
    /// For work that passes over a raster in bounded memory. All land at 10 m fits.
    pub const PASS: Self = Self { most: 5_000_000_000_000, in_words: "5 trillion" };

    pub fn allows(self, cells: usize) -> bool {
        cells <= self.most
    }

    /// Adds up the cells of the parts that are to be read.
    pub fn check(self, parts: impl IntoIterator<Item = Shape>, advice: &str) -> Result<(), String> {
        let cells = parts.into_iter().map(|part| part.rows.saturating_mul(part.cols)).fold(0, usize::saturating_add);
        let (billions, limit) = (cells.div_ceil(1_000_000_000), self.in_words);
        let refusal = || format!("{billions} billion cells would be read, and the limit is {limit}; {advice}");
        self.allows(cells).then_some(()).ok_or_else(refusal)
    }
}

/// A block is decoded as a whole, and then copied.
pub(crate) fn check_block(Shape { rows, cols }: Shape, bytes_per_cell: usize) -> Result<(), String> {
    let mut room = Vec::<u8>::new();
    let outcome = room.try_reserve_exact((rows * cols).saturating_mul(2 * bytes_per_cell));
    // The compiler may otherwise leave out an allocation that nothing uses.
    std::hint::black_box(room);
    outcome.map_err(|_| {
        format!("memory has no room for its blocks of {rows} x {cols} cells; copy it with gdal_translate -co TILED=YES")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_must_fit_in_memory() {
        assert_eq!(check_block(Shape { rows: 512, cols: 512 }, 8), Ok(()));
        let refusal = check_block(Shape { rows: 1 << 28, cols: 1 << 28 }, 4).unwrap_err();
        assert!(refusal.contains("TILED=YES"), "{refusal}");
    }
}

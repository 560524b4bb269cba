//! How a conditioned DEM differs from its source.

use rasputin_raster::Block;
use rayon::prelude::*;

use super::Position;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Departure {
    pub metres: f64,
    /// Column and row.
    pub at: Position,
}

/// The changes of one sign.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Departures {
    pub nodes: usize,
    pub volume_m3: f64,
    pub largest: Option<Departure>,
}

impl Departures {
    /// Of the nodes that `counts` takes and where `upper` is above `lower`. `cell_area` gives the square metres of a
    /// cell in a row.
    pub fn between(
        [upper, lower]: [&Block; 2],
        counts: impl Fn(usize) -> bool + Sync,
        cell_area: &(dyn Fn(usize) -> f64 + Sync),
    ) -> Self {
        let cols = upper.shape.cols;
        let in_row = |row: usize| {
            let area = cell_area(row);
            let gap = |col: usize| upper.heights.get(row * cols + col) - lower.heights.get(row * cols + col);
            let gaps = (0..cols).map(|col| Departure { metres: gap(col), at: [col as f64, row as f64] });
            gaps.filter(|gap| gap.metres > 0.0 && counts(row * cols + gap.at[0] as usize))
                .map(|gap| Self { nodes: 1, volume_m3: gap.metres * area, largest: Some(gap) })
                .fold(Self::default(), Self::joined)
        };
        // Summed in a fixed order, for the same bytes at any thread count.
        let rows: Vec<_> = (0..upper.shape.rows).into_par_iter().map(in_row).collect();
        rows.into_iter().fold(Self::default(), Self::joined)
    }

    fn joined(self, other: Self) -> Self {
        let largest = self.largest.into_iter().chain(other.largest).max_by(|a, b| a.metres.total_cmp(&b.metres));
        Self { nodes: self.nodes + other.nodes, volume_m3: self.volume_m3 + other.volume_m3, largest }
    }
}

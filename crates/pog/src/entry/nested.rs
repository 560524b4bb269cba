//! Exact aggregation from a rung that divides the target, of which a copy is the simplest case.

use rasputin_raster::ReadError;

use super::CHUNK;
use super::tally::{Tallies, Tally};
use crate::{CellSource, Extent, Rung, Value};

#[derive(Clone, Copy, Debug)]
pub(super) struct Nested {
    pub from: Rung,
    pub to: Rung,
    pub factor: i64,
    /// The source's cells on its own rung.
    pub source: Extent,
    pub by_area: bool,
}

impl Nested {
    pub fn extent(&self) -> Extent {
        let outward = |index: i64| (index + self.factor - 1).div_euclid(self.factor);
        Extent::between(self.source.start().map(|index| index.div_euclid(self.factor)), self.source.end().map(outward))
    }

    /// The children of a window that the source has, counted on its own grid.
    pub fn under(&self, window: Extent) -> Option<Extent> {
        let children =
            |[col, row]: [i64; 2]| [col * self.factor - self.source.col, row * self.factor - self.source.row];
        let wanted = Extent::between(children(window.start()), children(window.end()));
        wanted.shared_with(Extent::of_shape(self.source.shape()))
    }

    pub fn gather<V: Value, T: Tally<V>>(
        &self,
        source: &dyn CellSource<V>,
        window: Extent,
        tallies: &mut Tallies<T>,
    ) -> Result<(), ReadError> {
        let Self { factor, source: Extent { row: top, col: left, .. }, .. } = *self;
        for piece in self.under(window).into_iter().flat_map(|wanted| wanted.pieces(CHUNK)) {
            let values = source.cells(piece.window())?;
            let west = left + piece.col;
            for (row, values) in (top + piece.row..).zip(values.chunks(piece.cols)) {
                let parent = row.div_euclid(factor);
                let share = self.from.hectares(row) / self.to.hectares(parent);
                let weight = if self.by_area { share } else { 1.0 };
                let (first, rest) = values.split_at(values.len().min((factor - west.rem_euclid(factor)) as usize));
                let runs = std::iter::once(first).chain(rest.chunks(factor as usize));
                for (index, run) in (window.index(west.div_euclid(factor), parent)..).zip(runs) {
                    let (tally, mut count) = (&mut tallies.cells[index], 0);
                    for &value in run.iter().filter(|value| !value.is_missing()) {
                        tally.add_whole(value, weight);
                        count += 1;
                    }
                    tallies.cover[index] += f64::from(count) * share;
                }
            }
        }
        Ok(())
    }
}

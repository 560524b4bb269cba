//! Finds the tiles that a tile set leaves out.

use std::collections::HashSet;
use std::fs::File;

use rasputin_raster::{ReadError, Shape, Window};
use rayon::prelude::*;

use super::original::Original;
use crate::check::Tiff;
use crate::{Band, CellSource, Cells, Extent, Placed, Value, WriteError};

const PIECE: Shape = Shape { rows: 512, cols: 512 };

/// Where a POG holds what a VRT gives for a tile that is left out.
pub(super) struct Gaps<'a, V> {
    cells: &'a Placed<Band, V>,
    /// What the class puts for a missing value.
    empty: Option<i64>,
    /// The size of the file's own tiles, how many are in a row, and which are known to be gaps.
    stored: Option<(Shape, usize, Vec<bool>)>,
}

impl<'a, V: Value> Gaps<'a, V>
where
    Band: CellSource<V>,
{
    /// Reads each of the file's tiles that others share bytes with, so that an empty globe is not read cell by cell.
    pub fn of(original: &Original, cells: &'a Placed<Band, V>) -> Result<Self, ReadError> {
        let gaps = Self { cells, empty: original.pog.metadata.class.empty_value(), stored: None };
        let tiff = File::open(&original.path).ok().and_then(|file| Tiff::read(file).ok());
        let Some(base) = tiff.as_ref().map(|tiff| &tiff.images[0]) else { return Ok(gaps) };
        let across = base.tiles_across();
        let key = |Window { row, col, rows, cols }| {
            (base.offsets[row / base.tile.rows * across + col / base.tile.cols], rows, cols)
        };
        let shared = base.distinct_tiles().into_par_iter().filter(|&(_, copies)| copies > 1);
        let blank = shared.map(|(tile, _)| Ok(gaps.are_all(&cells.source.cells(tile)?).then(|| key(tile))));
        let blank: HashSet<_> = blank.collect::<Result<Vec<_>, ReadError>>()?.into_iter().flatten().collect();
        let known = (0..base.offsets.len()).into_par_iter().map(|index| blank.contains(&key(base.window(index))));
        Ok(Self { stored: Some((base.tile, across, known.collect())), ..gaps })
    }

    fn are_all(&self, values: &[V]) -> bool {
        let is_zero = |value: V| value.to_f64().to_bits() == 0;
        let is_gap = |&value: &V| match self.empty {
            None => value.is_missing(),
            Some(empty) => is_zero(if value.is_missing() { V::from_i64(empty) } else { value }),
        };
        values.iter().all(is_gap)
    }

    pub fn cover(&self, tile: Extent) -> Result<bool, WriteError> {
        let (whole, is_blank_outside) = (self.cells.extent, self.are_all(&[V::MISSING]));
        let part = tile.shared_with(whole).filter(|&part| part == tile || is_blank_outside);
        let Some(part) = part else { return Ok(is_blank_outside) };
        let own = Extent { row: part.row - whole.row, col: part.col - whole.col, ..part };
        for piece in own.pieces(self.stored.as_ref().map_or(PIECE, |stored| stored.0)).map(Extent::window) {
            let is_known = self
                .stored
                .as_ref()
                .is_some_and(|(size, across, known)| known[piece.row / size.rows * across + piece.col / size.cols]);
            if !is_known && !self.are_all(&self.cells.read(whole.part(piece))?) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

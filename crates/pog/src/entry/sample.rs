//! Resampling by point: each cell takes what the source has at its centre.

use std::collections::BTreeMap;

use super::mapping::{BLOCK, Mapping, Point};
use super::tally::{Tallies, Tally};
use super::{CHUNK, EntryError};
use crate::{CellSource, Extent, Value};

/// Fills `cells`, a part of `window`. A cell has a value if the source cell under its centre has one.
pub(super) fn sample<V: Value, T: Tally<V>>(
    mapping: &Mapping,
    blended: bool,
    source: &dyn CellSource<V>,
    [cells, window]: [Extent; 2],
    tallies: &mut Tallies<T>,
) -> Result<(), EntryError> {
    let (mover, whole) = (mapping.onto_source()?, Extent::of_shape(mapping.source.shape));
    let is_inside = |[x, y]: Point| (0.0..whole.cols as f64).contains(&x) && (0.0..whole.rows as f64).contains(&y);
    // By chunk of the source, so that no read is large, however far apart the centres fall.
    let mut chunks = BTreeMap::<_, Vec<(usize, Point)>>::new();
    for piece in cells.pieces(BLOCK) {
        let [col, row] = piece.start().map(|index| index - index.rem_euclid(BLOCK.cols as i64));
        let centres = mover.grid(Extent { row, col, ..Extent::of_shape(BLOCK) }, piece, 0.5);
        for (row, centres) in (piece.row..).zip(centres.chunks(piece.cols)) {
            for (index, &[x, y]) in (window.index(piece.col, row)..).zip(centres) {
                if is_inside([x, y]) && tallies.cover[index] == 0.0 {
                    chunks.entry([y as usize / CHUNK.rows, x as usize / CHUNK.cols]).or_default().push((index, [x, y]));
                }
            }
        }
    }
    for centres in chunks.into_values() {
        let under = |point: Point| point.map(|position| position as i64);
        let around = |[col, row]: [i64; 2]| Extent::between([col - 1, row - 1], [col + 2, row + 2]);
        let needed = centres.iter().map(|&(_, centre)| around(under(centre))).reduce(Extent::joined_with);
        let Some(read) = needed.and_then(|needed| needed.shared_with(whole)) else { continue };
        let values = source.cells(read.window())?;
        let [east, south] = read.end();
        let at =
            |[col, row]: [i64; 2]| values[read.index(col.clamp(read.col, east - 1), row.clamp(read.row, south - 1))];
        for (index, centre) in centres {
            let nearest = at(under(centre));
            if !nearest.is_missing() {
                tallies.cells[index].add_whole(if blended { bilinear(centre, at) } else { nearest }, 1.0);
                tallies.cover[index] = 1.0;
            }
        }
    }
    Ok(())
}

/// Missing neighbours give up their weight.
#[inline]
fn bilinear<V: Value>(point: Point, at: impl Fn([i64; 2]) -> V) -> V {
    let [col, row] = point.map(|position| (position + 0.5) as i64);
    let (east, south) = (point[0] + 0.5 - col as f64, point[1] + 0.5 - row as f64);
    let (mut sum, mut weights) = (0.0, 0.0);
    for (row, of_row) in [(row - 1, 1.0 - south), (row, south)] {
        for (col, of_col) in [(col - 1, 1.0 - east), (col, east)] {
            let value = at([col, row]);
            if !value.is_missing() {
                sum += value.to_f64() * of_row * of_col;
                weights += of_row * of_col;
            }
        }
    }
    V::nearest(sum / weights)
}

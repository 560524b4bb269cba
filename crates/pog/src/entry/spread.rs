//! Resampling by area: each source cell is shared among the cells that it overlaps, so no amount is lost.

use rasputin_raster::CrsError;
use rayon::prelude::*;

use super::mapping::{BLOCK, Mapping, Mover, Point};
use super::overlap::{cells_under, share_out};
use super::tally::{Tallies, Tally};
use super::{CHUNK, EntryError};
use crate::{CellSource, Extent, Value};

/// Where a source lies on a rung.
#[derive(Clone, Debug)]
pub(super) struct Footprint {
    /// For each chunk of the source, its blocks and the rung's cells under each. Blocks off the globe are left out.
    chunks: Vec<Vec<(Extent, Extent)>>,
    pub extent: Extent,
}

impl Footprint {
    pub fn of(mapping: &Mapping) -> Result<Self, EntryError> {
        let chunks: Vec<_> = Extent::of_shape(mapping.source.shape).pieces(CHUNK).collect();
        let survey = |chunk: &Extent| {
            let mover = mapping.onto_rung()?;
            Ok(chunk.pieces(BLOCK).filter_map(|block| Some((block, reach(mapping, &mover, block)?))).collect())
        };
        let chunks: Vec<Vec<_>> = chunks.par_iter().map(survey).collect::<Result<_, CrsError>>()?;
        let extent = chunks.iter().flatten().map(|&(_, reach)| reach).reduce(Extent::joined_with);
        Ok(Self { extent: extent.ok_or(EntryError::OffTheGlobe)?, chunks })
    }

    pub fn spread<V: Value, T: Tally<V>>(
        &self,
        mapping: &Mapping,
        source: &dyn CellSource<V>,
        window: Extent,
        tallies: &mut Tallies<T>,
    ) -> Result<(), EntryError> {
        let (mover, turn) = (mapping.onto_rung()?, mapping.turn());
        for chunk in &self.chunks {
            let blocks = chunk.iter().filter(|(_, reach)| reach.shared_with(window).is_some());
            let Some(read) = blocks.clone().map(|&(block, _)| block).reduce(Extent::joined_with) else { continue };
            let values = source.cells(read.window())?;
            for &(block, reach) in blocks {
                let corners = corners_of(&mover, block);
                let [low, high] = [reach.start(), reach.end()].map(|corner| corner.map(|index| index as f64));
                for row in 0..block.rows {
                    let values = &values[read.index(block.col, block.row + row as i64)..][..block.cols];
                    for (col, &value) in values.iter().enumerate().filter(|(_, value)| !value.is_missing()) {
                        let Some(outline) = outline(mapping, &corners, block, [col, row], turn) else { continue };
                        // Against rounding in the interpolation.
                        let outline = outline.map(|[x, y]| [x.clamp(low[0], high[0]), y.clamp(low[1], high[1])]);
                        share_out(outline, window, |[col, row], shares, area| {
                            let index = window.index(col, row);
                            tallies.cells[index].add(value, shares, area);
                            tallies.cover[index] += area;
                        });
                    }
                }
            }
        }
        Ok(())
    }
}

fn corners_of(mover: &Mover, block: Extent) -> Vec<Point> {
    mover.grid(block, Extent { rows: block.rows + 1, cols: block.cols + 1, ..block }, 0.0)
}

/// A cell of a block, in one piece even across the antimeridian. On the rim of a world map, a corner with no place
/// is drawn onto one that has.
#[inline]
fn outline(
    mapping: &Mapping,
    corners: &[Point],
    block: Extent,
    [col, row]: [usize; 2],
    turn: f64,
) -> Option<[Point; 4]> {
    let width = block.cols + 1;
    let outline = [0, 1, width + 1, width].map(|step| corners[row * width + col + step]);
    if mapping.projection.is_none() {
        return Some(outline);
    }
    let placed = *outline.iter().find(|corner| !corner[0].is_nan())?;
    Some(outline.map(|[x, y]| if x.is_nan() { placed } else { [Mapping::beside(x, placed[0], turn), y] }))
}

fn reach(mapping: &Mapping, mover: &Mover, block: Extent) -> Option<Extent> {
    if mapping.projection.is_none() {
        let ([west, north], [east, south]) = (block.start(), block.end());
        let ends =
            [[west, north], [east, north], [east, south], [west, south]].map(|corner| corner.map(|index| index as f64));
        return Some(cells_under(&mover.exactly(ends.into())));
    }
    if let Some(lattice) = mover.lattice(block) {
        return Some(cells_under(&lattice));
    }
    let (corners, turn) = (corners_of(mover, block), mapping.turn());
    let cells = (0..block.rows * block.cols).map(|index| [index % block.cols, index / block.cols]);
    let outlines = cells.filter_map(|cell| outline(mapping, &corners, block, cell, turn));
    outlines.map(|outline| cells_under(&outline)).reduce(Extent::joined_with)
}

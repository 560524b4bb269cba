//! Heights for the hot loops.

use std::ops::Range;
use std::sync::Arc;

use rasputin_raster::Shape;

use super::{STRIP, TILE, Terrain, Tile, TileIndex, by_tile};
use crate::geometry::Node;

/// One thread's handles on the tiles that it used last, so that the hot loops take no lock.
pub struct Nearby<'a> {
    pub terrain: &'a Terrain<'a>,
    slots: [Option<(TileIndex, Arc<Tile>)>; 16],
}

impl<'a> Nearby<'a> {
    pub fn new(terrain: &'a Terrain<'a>) -> Self {
        Self { terrain, slots: Default::default() }
    }

    #[inline(always)]
    pub fn tile(&mut self, index @ (col, row): TileIndex) -> &Tile {
        let slot = &mut self.slots[row % 4 * 4 + col % 4];
        if slot.as_ref().is_some_and(|(held, _)| *held != index) {
            *slot = None;
        }
        &slot.get_or_insert_with(|| (index, self.terrain.tile(index))).1
    }

    /// Reads a rectangle in memory order, which fills the processor's cache far faster than scans down its columns.
    pub fn warm(&mut self, cols: Range<usize>, rows: Range<usize>) {
        let Shape { rows: all_rows, cols: all_cols } = self.terrain.shape;
        for rows in by_tile(rows.start..rows.end.min(all_rows)) {
            for cols in by_tile(cols.start..cols.end.min(all_cols)) {
                let tile = self.tile((cols.start / TILE, rows.start / TILE));
                let lines =
                    rows.clone().map(|row| &tile.heights[row % TILE * tile.stride + cols.start % TILE..][..cols.len()]);
                std::hint::black_box(
                    lines.flat_map(|line| line.iter().step_by(STRIP)).fold(0, |all, z| all | z.to_bits()),
                );
            }
        }
    }

    /// NaN for NoData.
    #[inline]
    pub fn height(&mut self, node: Node) -> f64 {
        let (col, row) = (node.col as usize, node.row as usize);
        self.tile((col / TILE, row / TILE)).height(col % TILE, row % TILE)
    }
}

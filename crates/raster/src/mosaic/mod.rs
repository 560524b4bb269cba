//! Many grids on one lattice, read as one.

mod pool;
mod regridded;
mod seams;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::window::spanning;
use crate::{HeightSource, Heights, ReadError, Shape, SharedHeights, Window};
pub use pool::Pool;
pub use regridded::Regridded;
use seams::Found;
pub use seams::{Disagreement, Seams};

/// Heights this close, in metres, are the same height in two encodings.
const AGREEMENT: f64 = 1e-3;
/// Two tiles that share this much of the larger are two views of one place, not neighbours.
const SAME_FOOTPRINT: f64 = 0.75;

/// One grid and its place in a mosaic.
pub struct Tile {
    pub name: PathBuf,
    pub place: Window,
    pub heights: SharedHeights,
    /// Tiles that were resampled from larger cells have a higher rank, and yield to those with a lower one.
    pub rank: u32,
}

/// A node takes the valid height of the tile whose edge is farthest away, and of the earlier tile in a tie.
pub struct Mosaic {
    shape: Shape,
    tiles: Vec<Tile>,
    /// The tiles that touch each square of `side` nodes.
    index: HashMap<(usize, usize), Vec<usize>>,
    side: usize,
    unit: Shape,
    seams: Arc<Seams>,
    /// Tells its nodes from those of other mosaics that report to the same seams.
    id: usize,
}

/// What was read from a tile, and where that lies in the mosaic.
struct Piece<'a> {
    tile: &'a Tile,
    window: Window,
    heights: Heights,
}

impl Piece<'_> {
    fn height(&self, row: usize, col: usize) -> f64 {
        let (row, col) = (row.wrapping_sub(self.window.row), col.wrapping_sub(self.window.col));
        let is_inside = row < self.window.rows && col < self.window.cols;
        if is_inside { self.heights.get(row * self.window.cols + col) } else { f64::NAN }
    }

    /// The least has the say.
    fn precedence(&self, row: usize, col: usize) -> impl Ord + use<> {
        let place = self.tile.place;
        let (row, col) = (row - place.row, col - place.col);
        (self.tile.rank, Reverse(row.min(col).min(place.rows - 1 - row).min(place.cols - 1 - col)))
    }
}

impl Mosaic {
    pub fn new(shape: Shape, tiles: Vec<Tile>, seams: &Arc<Seams>) -> Self {
        let side = (tiles.iter().map(|tile| tile.place.nodes()).sum::<usize>() / tiles.len().max(1)).isqrt().max(256);
        let mut index = HashMap::<_, Vec<_>>::new();
        for (number, tile) in tiles.iter().enumerate() {
            tile.place.squares(side).for_each(|square| index.entry(square).or_default().push(number));
        }
        // A small tile costs more to open than to decode, so it counts as one block.
        let block = |tile: &Tile| match tile.place.nodes() <= 1 << 18 {
            true => tile.place.shape(),
            false => tile.heights.read_unit(),
        };
        let largest = tiles.iter().map(block).max_by_key(|block| block.rows * block.cols);
        let unit = spanning(largest.unwrap_or(shape), shape);
        Self { shape, tiles, index, side, unit, seams: seams.clone(), id: seams.enrol() }
    }

    fn pieces(&self, window: Window) -> Result<Vec<Piece<'_>>, ReadError> {
        let mut near: Vec<_> = window.squares(self.side).filter_map(|at| self.index.get(&at)).flatten().collect();
        near.sort_unstable();
        near.dedup();
        let tiles = near.into_iter().map(|&number| &self.tiles[number]);
        let parts = tiles.filter_map(|tile| Some((tile, tile.place.shared_with(window)?)));
        parts
            .map(|(tile, window)| Ok(Piece { tile, window, heights: tile.heights.read(window.within(tile.place))? }))
            .collect()
    }

    /// Settles the nodes that the last of `pieces` shares with earlier ones.
    fn settle(&self, pieces: &[Piece], window: Window, heights: &mut Heights) -> Result<(), ReadError> {
        let Some((last, earlier)) = pieces.split_last() else { return Ok(()) };
        for other in earlier {
            let Some(shared) = other.window.shared_with(last.window) else { continue };
            let rivals: Vec<_> = pieces.iter().filter(|piece| piece.window.shared_with(shared).is_some()).collect();
            let mut found = Found::default();
            for (row, col) in shared.squares(1) {
                let valid = rivals.iter().filter(|piece| !piece.height(row, col).is_nan());
                if let Some(best) = valid.min_by_key(|piece| piece.precedence(row, col)) {
                    heights.set((row - window.row) * window.cols + col - window.col, best.height(row, col));
                }
                let difference = (last.height(row, col) - other.height(row, col)).abs();
                if difference > AGREEMENT {
                    found.add(row, col, difference);
                }
            }
            if !found.is_empty() {
                check_neighbours(other.tile, last.tile)?;
                self.seams.note(self.id, found, [&other.tile.name, &last.tile.name]);
            }
        }
        Ok(())
    }
}

fn check_neighbours(one: &Tile, other: &Tile) -> Result<(), ReadError> {
    let shared = one.place.shared_with(other.place).map_or(0, Window::nodes);
    if (shared as f64) < SAME_FOOTPRINT * one.place.nodes().max(other.place.nodes()) as f64 {
        return Ok(());
    }
    Err(ReadError {
        name: format!("{} and {} as one DEM", one.name.display(), other.name.display()),
        cause: "they cover the same ground with different values; give --dem only the files with heights".into(),
    })
}

impl HeightSource for Mosaic {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn read_unit(&self) -> Shape {
        self.unit
    }

    fn read(&self, window: Window) -> Result<Heights, ReadError> {
        let mut pieces = self.pieces(window)?;
        if pieces.len() == 1 && pieces[0].window == window {
            return Ok(pieces.remove(0).heights);
        }
        let mut heights = Heights::void(window);
        for (number, piece) in pieces.iter().enumerate() {
            heights.paste(window, &piece.heights, piece.window, piece.window);
            self.settle(&pieces[..=number], window, &mut heights)?;
        }
        Ok(heights)
    }
}

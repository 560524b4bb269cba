//! The outline of the cells that have four valid corners.

use rayon::prelude::*;

use crate::RefineError;
use crate::geometry::{Node, Point};
use crate::terrain::{Nearby, TILE, Terrain, TileIndex};

/// The edges that the mesh must have. They meet only at their ends.
#[derive(Debug)]
pub struct Outline {
    pub points: Vec<Point>,
    /// Crossing one enters or leaves the mesh.
    pub segments: Vec<[usize; 2]>,
    /// These have the mesh on both sides.
    pub lines: Vec<[usize; 2]>,
    /// The grid that the points lie on.
    pub pixels_per_cell: [u32; 2],
}

impl Outline {
    /// Far more vertices than its edges can need off the nodes, even on spikes at a tolerance of zero.
    pub fn room_off_nodes(&self) -> usize {
        let lengths = self.segments.iter().chain(&self.lines).map(|&[a, b]| (self.points[b] - self.points[a]).reach());
        1000 * (lengths.sum::<f64>() as usize + self.points.len())
    }
}

/// A node where the outline turns.
#[derive(Clone, Copy)]
struct Turn {
    node: Node,
    height: f64,
    leads_east: bool,
    leads_south: bool,
}

/// Traces the outline in straight runs, cut so that none is longer than `longest` cells.
pub fn trace(terrain: &Terrain, longest: f64) -> Result<Outline, RefineError> {
    let tiles = (0..terrain.tiles.rows * terrain.tiles.cols).into_par_iter();
    let turns: Vec<Turn> =
        tiles.flat_map_iter(|i| turns_in(terrain, (i % terrain.tiles.cols, i / terrain.tiles.cols))).collect();

    // Along a row or a column, a run ends at the next turn.
    let runs = |key: fn(Node) -> (u32, u32), leads_on: fn(&Turn) -> bool| -> Vec<[usize; 2]> {
        let mut order: Vec<usize> = (0..turns.len()).collect();
        order.par_sort_unstable_by_key(|&turn| key(turns[turn].node));
        order.windows(2).filter(|pair| leads_on(&turns[pair[0]])).map(|pair| [pair[0], pair[1]]).collect()
    };
    let eastward = runs(|node| (node.row, node.col), |turn| turn.leads_east);
    let southward = runs(|node| (node.col, node.row), |turn| turn.leads_south);

    let mut outline = Outline {
        points: turns.iter().map(|turn| turn.node.at(turn.height)).collect(),
        segments: Vec::new(),
        lines: Vec::new(),
        pixels_per_cell: [1; 2],
    };
    let mut nearby = Nearby::new(terrain);
    for [first, last] in eastward.into_iter().chain(southward) {
        let (from, to) = (turns[first].node, turns[last].node);
        let length = u64::from(to.col - from.col + to.row - from.row);
        let pieces = length.div_ceil((longest as u64).max(1));
        let mut start = first;
        for piece in 1..pieces {
            let along = |from: u32, to: u32| from + (u64::from(to - from) * piece / pieces) as u32;
            let node = Node { col: along(from.col, to.col), row: along(from.row, to.row) };
            outline.segments.push([start, outline.points.len()]);
            start = outline.points.len();
            outline.points.push(node.at(nearby.height(node)));
        }
        outline.segments.push([start, last]);
    }
    terrain.check()?;
    if outline.points.is_empty() { Err(RefineError::NoValidCell) } else { Ok(outline) }
}

fn turns_in(terrain: &Terrain, index @ (tile_col, tile_row): TileIndex) -> Vec<Turn> {
    if terrain.summary(index).valid_nodes == 0 {
        return Vec::new();
    }
    let Some(valid) = validity_around(terrain, index) else { return Vec::new() };
    let cells: Vec<[u8; TILE + 1]> = (valid.windows(2))
        .map(|rows| std::array::from_fn(|i| rows[0][i] & rows[0][i + 1] & rows[1][i] & rows[1][i + 1]))
        .collect();
    let mut nearby = Nearby::new(terrain);
    let mut turns = Vec::new();
    for (row, pair) in cells.windows(2).enumerate() {
        let (north, south) = (&pair[0], &pair[1]);
        if north == south {
            continue;
        }
        for col in 0..TILE {
            let (nw, ne, sw, se) = (north[col], north[col + 1], south[col], south[col + 1]);
            if (nw != sw || ne != se) && (nw != ne || sw != se) {
                let node = Node { col: (tile_col * TILE + col) as u32, row: (tile_row * TILE + row) as u32 };
                turns.push(Turn { node, height: nearby.height(node), leads_east: ne != se, leads_south: sw != se });
            }
        }
    }
    turns
}

/// 1 for each valid node of a tile and of a rim one node wide; none if the outline cannot turn there.
fn validity_around(terrain: &Terrain, (tile_col, tile_row): TileIndex) -> Option<Vec<[u8; TILE + 2]>> {
    let around = |tile: usize, count: usize| tile.saturating_sub(1)..count.min(tile + 2);
    let at_end = |tile: usize, count: usize| tile == 0 || tile + 1 == count;
    let tiles = around(tile_row, terrain.tiles.rows)
        .flat_map(|row| around(tile_col, terrain.tiles.cols).map(move |col| (col, row)));
    let is_full = |index| terrain.summary(index).valid_nodes == terrain.summary(index).nodes;
    if tiles.clone().all(is_full) && !(at_end(tile_col, terrain.tiles.cols) && at_end(tile_row, terrain.tiles.rows)) {
        return None;
    }
    let mut valid = vec![[0; TILE + 2]; TILE + 2];
    let shared = |own: usize, other: usize, length: usize| {
        (own * TILE).saturating_sub(1).max(other * TILE)..((own + 1) * TILE + 1).min((other + 1) * TILE).min(length)
    };
    for index @ (other_col, other_row) in tiles {
        let cols = shared(tile_col, other_col, terrain.shape.cols);
        let tile = (!is_full(index)).then(|| terrain.tile(index));
        for row in shared(tile_row, other_row, terrain.shape.rows) {
            let flags = &mut valid[row + 1 - tile_row * TILE][cols.start + 1 - tile_col * TILE..][..cols.len()];
            match &tile {
                None => flags.fill(1),
                Some(tile) => {
                    let heights = &tile.heights[row % TILE * tile.stride + cols.start % TILE..];
                    flags
                        .iter_mut()
                        .zip(heights)
                        .for_each(|(flag, &height)| *flag = u8::from(height != crate::terrain::VOID));
                }
            }
        }
    }
    Some(valid)
}

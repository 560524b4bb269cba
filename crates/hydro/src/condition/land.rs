//! The grid under conditioning: which cells are meshed, and which steps water may take.

use rasputin_raster::{Block, Heights};
use rayon::prelude::*;

use super::lines::{self, Line};
use super::{Position, Setting};

/// Flags of a cell, kept at its north-west node. The last row and column have no cell, which keeps steps on the grid.
pub const MESHED: u16 = 1;
pub const LEVEL: u16 = 1 << 1;
const NEAR_LINE: u16 = 1 << 2;
/// A cell with no heights, beside which the mesh ends.
const OPEN: u16 = 1 << 3;
const ON_OUTLINE: u16 = 1 << 4;
/// Flags of a node: strictly inside the domain, and whether the outline meets its step east and its step south.
pub const INSIDE: u16 = 1 << 5;
const CUT_EAST: u16 = 1 << 6;
const CUT_SOUTH: u16 = 1 << 7;

pub const NO_DIRECTION: u8 = 8;
pub const STRAIGHT: [u8; 4] = [0, 2, 4, 6];
/// In cells. A straight step is linear in height where it crosses a line, and a diagonal one is not. The vertices
/// that mend thin triangles lie off the lattice for some way from a line, and bar a diagonal step too.
const NO_DIAGONAL_WITHIN: usize = 10;

pub struct Land {
    pub dem: Block,
    pub flags: Vec<u16>,
    pub directions: Vec<u8>,
}

impl Land {
    pub fn new(dem: Block, lines: &[Line], setting: &Setting) -> Self {
        let (shape, nodes) = (dem.shape, dem.shape.rows * dem.shape.cols);
        let outline = || lines.iter().filter(|line| line.is_outline).map(|line| line.ends);
        let flags = vec![if outline().next().is_none() { INSIDE } else { 0 }; nodes];
        let mut land = Self { dem, flags, directions: vec![NO_DIRECTION; nodes] };
        lines::nodes_within(outline(), shape).for_each(|node| land.flags[node] |= INSIDE);
        outline().for_each(|segment| land.mark_outline(segment));
        for cell in lines.iter().flat_map(|line| lines::cells_along(line.ends, shape)) {
            let around =
                |at: usize, count| at.saturating_sub(NO_DIAGONAL_WITHIN)..(at + NO_DIAGONAL_WITHIN + 1).min(count);
            for row in around(cell / shape.cols, shape.rows) {
                around(cell % shape.cols, shape.cols).for_each(|col| land.flags[row * shape.cols + col] |= NEAR_LINE);
            }
        }
        land.mark_cells(setting.bridge_voids);
        land.mark_lakes(setting);
        land
    }

    fn mark_outline(&mut self, segment: lines::Segment) {
        let shape = self.dem.shape;
        for piece in lines::pieces(segment, shape) {
            lines::cells_at(lines::along(piece, 0.5), shape).for_each(|cell| self.flags[cell] |= ON_OUTLINE);
            let is_on_grid = |&[col, row]: &Position| {
                (0.0..=(shape.cols - 1) as f64).contains(&col) && (0.0..=(shape.rows - 1) as f64).contains(&row)
            };
            for [col, row] in piece.into_iter().filter(is_on_grid) {
                let flags = &mut self.flags[row as usize * shape.cols + col as usize];
                match (col.fract() == 0.0, row.fract() == 0.0) {
                    (true, true) => *flags &= !INSIDE,
                    (true, false) => *flags |= CUT_SOUTH,
                    (false, true) => *flags |= CUT_EAST,
                    (false, false) => {}
                }
            }
        }
    }

    fn mark_cells(&mut self, bridge_voids: bool) {
        let Block { shape, heights } = &self.dem;
        let (cols, rows) = (shape.cols, shape.rows);
        let is_cell = |row: usize, col: usize| row + 1 < rows && col + 1 < cols;
        let is_valid = |cell: usize| [0, 1, cols, cols + 1].iter().all(|corner| !heights.get(cell + corner).is_nan());
        self.flags.par_chunks_mut(cols).enumerate().for_each(|(row, flags)| {
            for (col, flags) in flags.iter_mut().enumerate() {
                if !is_cell(row, col) || !is_valid(row * cols + col) {
                    *flags |= if bridge_voids && is_cell(row, col) { 0 } else { OPEN };
                } else if *flags & (INSIDE | ON_OUTLINE) != 0 {
                    *flags |= MESHED;
                }
            }
        });
        if bridge_voids {
            let mut reached: Vec<_> = (0..self.flags.len()).filter(|&cell| self.has(cell, OPEN)).collect();
            while let Some(cell) = reached.pop() {
                // The row and column with no cell stand for all that is beyond the grid, so the steps go right round.
                let count = self.flags.len();
                for next in [1, cols, count - 1, count - cols].map(|step| (cell + step) % count) {
                    if self.flags[next] & OPEN == 0 && !is_valid(next) {
                        self.flags[next] |= OPEN;
                        reached.push(next);
                    }
                }
            }
        }
    }

    fn mark_lakes(&mut self, setting: &Setting) {
        let shape = self.dem.shape;
        for lake in setting.features.iter().filter(|feature| feature.mask & setting.lake_mask != 0) {
            let pairs = lake.paths.iter().flat_map(|path| path.windows(2));
            let shore = pairs.map(|pair| [pair[0], pair[1]].map(|pixel| lines::position(pixel, setting)));
            let is_polygon = lake.role != rasputin_noding::Role::Line;
            let within = lines::nodes_within(shore.clone().filter(|_| is_polygon), shape);
            let touched = shore.flat_map(|segment| lines::cells_along(segment, shape));
            // A cell that the shore does not enter is on the same side of it as its first corner.
            within.chain(touched).for_each(|cell| self.make_level(cell));
        }
    }

    pub fn make_level(&mut self, cell: usize) {
        if self.has(cell, MESHED) {
            self.flags[cell] |= LEVEL;
        }
    }

    /// False off the grid.
    #[inline]
    pub fn has(&self, index: usize, flag: u16) -> bool {
        self.flags.get(index).is_some_and(|flags| flags & flag != 0)
    }

    #[inline]
    pub fn height(&self, node: usize) -> f64 {
        self.dem.heights.get(node)
    }

    /// Rounds down, so that a node that is lowered to a height is never above it.
    pub fn set_height(&mut self, node: usize, height: f64) {
        match &mut self.dem.heights {
            Heights::Single(values) => {
                let nearest = height as f32;
                values[node] = if f64::from(nearest) > height { nearest.next_down() } else { nearest };
            }
            Heights::Double(values) => values[node] = height,
        }
    }

    pub fn position(&self, node: usize) -> Position {
        [node % self.dem.shape.cols, node / self.dem.shape.cols].map(|index| index as f64)
    }

    #[inline]
    pub fn step(&self, node: usize, direction: u8) -> usize {
        let cols = self.dem.shape.cols as isize;
        node.wrapping_add_signed([1, cols + 1, cols, cols - 1, -1, -cols - 1, -cols, 1 - cols][direction as usize])
    }

    #[inline]
    pub fn downstream(&self, node: usize) -> Option<usize> {
        (self.directions[node] != NO_DIRECTION).then(|| self.step(node, self.directions[node]))
    }

    /// South-east, south-west, north-west and north-east of a node.
    #[inline]
    pub fn cells_around(&self, node: usize) -> [usize; 4] {
        let cols = self.dem.shape.cols;
        [0, 1, cols + 1, cols].map(|back| node.wrapping_sub(back))
    }

    /// The two cells along a straight step.
    #[inline]
    pub fn cells_beside(&self, node: usize, direction: u8) -> [usize; 2] {
        let quarter = usize::from(direction / 2);
        [quarter, (quarter + 3) % 4].map(|quarter| self.cells_around(node)[quarter])
    }

    #[inline]
    pub fn touches(&self, node: usize, flag: u16) -> bool {
        self.cells_around(node).into_iter().any(|cell| self.has(cell, flag))
    }

    pub fn runs_along(&self, node: usize, direction: u8, flag: u16) -> bool {
        self.cells_beside(node, direction).into_iter().any(|cell| self.has(cell, flag))
    }

    /// Whether the data ends at a node.
    pub fn is_on_edge(&self, node: usize) -> bool {
        self.cells_around(node).into_iter().any(|cell| self.flags.get(cell).is_none_or(|flags| flags & OPEN != 0))
    }

    /// Whether a straight step from a node inside the domain meets its outline.
    pub fn leaves(&self, node: usize, direction: u8) -> bool {
        let next = self.step(node, direction);
        !self.has(next, INSIDE)
            || self.has(node.min(next), if direction.is_multiple_of(4) { CUT_EAST } else { CUT_SOUTH })
    }

    /// A bit for each direction in which a step is allowed.
    pub fn steps(&self, node: usize, stays_inside: bool) -> u8 {
        let cells = self.cells_around(node).map(|cell| self.flags.get(cell).copied().unwrap_or(0));
        let mut steps = 0;
        for (quarter, direction) in STRAIGHT.into_iter().enumerate() {
            let is_open = (cells[quarter] | cells[(quarter + 3) % 4]) & MESHED != 0;
            let is_barred = || stays_inside && (!self.has(node, INSIDE) || self.leaves(node, direction));
            steps |= u8::from(is_open && !is_barred()) << direction;
            steps |= u8::from(cells[quarter] & (MESHED | NEAR_LINE) == MESHED) << (direction + 1);
        }
        steps
    }
}

pub fn opposite(direction: u8) -> u8 {
    (direction + 4) % 8
}

//! Heights in memory, in a frame of NoData, so that every node has eight neighbours.

use rasputin_raster::{HeightSource, ReadError, Shape, Window};
use rayon::prelude::*;

/// The frame's width. Outlines need room beyond the data.
pub(crate) const FRAME: usize = 4;
/// Ties go to the sides, so that no two flow paths cross.
pub(crate) const SIDES_FIRST: [u8; 8] = [0, 2, 4, 6, 1, 3, 5, 7];
const LEAST_ROWS_PER_READ: usize = 64;

/// The size of a grid's cells on the ground.
#[derive(Clone, Debug)]
pub struct CellSizes {
    /// Width and height in metres, at even steps from the first row to the last; just one if all are alike.
    pub sides: Vec<[f64; 2]>,
    /// A cell's area over the product of its sides.
    pub squareness: f64,
}

impl CellSizes {
    pub fn uniform(width: f64, height: f64) -> Self {
        Self { sides: vec![[width, height]], squareness: 1.0 }
    }

    /// `share` runs from 0 at the first row to 1 at the last.
    fn at(&self, share: f64) -> [f64; 2] {
        let last = self.sides.len() - 1;
        let place = share.clamp(0.0, 1.0) * last as f64;
        let (north, south) = (self.sides[place as usize], self.sides[last.min(place as usize + 1)]);
        [0, 1].map(|axis| north[axis] + (south[axis] - north[axis]) * place.fract())
    }
}

/// A window of a DEM. A node is an index into it.
pub struct Surface {
    pub(crate) window: Window,
    pub(crate) stride: usize,
    pub(crate) heights: Vec<f32>,
    /// For each row, the frame's too.
    sides: Vec<[f64; 2]>,
    squareness: f64,
    offsets: [isize; 8],
}

impl Surface {
    /// `cells` are those of the window.
    pub fn read(source: &dyn HeightSource, window: Window, cells: &CellSizes) -> Result<Self, ReadError> {
        let Shape { rows, cols } = Self::framed(window);
        let mut heights = vec![f32::NAN; rows * cols];
        let unit = source.read_unit();
        let (band_rows, piece_cols) =
            (LEAST_ROWS_PER_READ.next_multiple_of(unit.rows), 1024usize.next_multiple_of(unit.cols));
        let mut rest = &mut heights[FRAME * cols..];
        let bands: Vec<_> = aligned(window.row, window.rows, band_rows)
            .map(|(row, count)| (row, count, rest.split_off_mut(..count * cols).expect("the rows fit the frame")))
            .collect();
        bands.into_par_iter().try_for_each(|(row, rows, band)| {
            for (col, count) in aligned(window.col, window.cols, piece_cols) {
                let piece = source.read(Window { row, col, rows, cols: count })?;
                for (index, line) in band.chunks_mut(cols).enumerate() {
                    let line = &mut line[FRAME + col - window.col..][..count];
                    line.iter_mut().zip(index * count..).for_each(|(height, at)| *height = piece.get(at) as f32);
                }
            }
            Ok(())
        })?;
        source.close();
        let share = |row: usize| (row as f64 - FRAME as f64) / (window.rows - 1).max(1) as f64;
        let sides = (0..rows).map(|row| cells.at(share(row))).collect();
        let offsets = rasputin_raster::FLOW_STEPS.map(|[col, row]| row * cols as isize + col);
        Ok(Self { window, stride: cols, heights, sides, squareness: cells.squareness, offsets })
    }

    pub(crate) fn framed(window: Window) -> Shape {
        Shape { rows: window.rows + 2 * FRAME, cols: window.cols + 2 * FRAME }
    }

    /// The node at a column and row of the DEM, which must be in the window.
    pub fn node(&self, [col, row]: [usize; 2]) -> usize {
        (row + FRAME - self.window.row) * self.stride + col + FRAME - self.window.col
    }

    /// The DEM's column and row.
    pub fn position(&self, node: usize) -> [f64; 2] {
        [node % self.stride + self.window.col, node / self.stride + self.window.row].map(|at| at as f64 - FRAME as f64)
    }

    #[inline]
    pub fn is_void(&self, node: usize) -> bool {
        self.heights[node].is_nan()
    }

    #[inline]
    pub(crate) fn step(&self, node: usize, direction: u8) -> usize {
        node.wrapping_add_signed(self.offsets[usize::from(direction & 7)])
    }

    #[inline]
    pub(crate) fn around(&self, node: usize) -> [usize; 8] {
        SIDES_FIRST.map(|direction| self.step(node, direction))
    }

    /// Width and height in metres.
    pub(crate) fn cell(&self, node: usize) -> [f64; 2] {
        self.sides[node / self.stride]
    }

    pub(crate) fn cell_area(&self, node: usize) -> f64 {
        let [width, height] = self.cell(node);
        width * height * self.squareness
    }

    /// Metres between two positions that are near each other.
    pub(crate) fn distance(&self, from: [f64; 2], to: [f64; 2]) -> f64 {
        let row = ((from[1] + to[1]) / 2.0 + FRAME as f64 - self.window.row as f64).round() as usize;
        let [width, height] = self.sides[row.min(self.sides.len() - 1)];
        ((to[0] - from[0]) * width).hypot((to[1] - from[1]) * height)
    }

    /// The nodes that have a height and pass the test, in order.
    pub(crate) fn nodes_where(&self, test: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
        let rows = (0..self.sides.len()).into_par_iter();
        let nodes = rows.flat_map_iter(|row| {
            (row * self.stride..(row + 1) * self.stride).filter(|&node| !self.is_void(node) && test(node))
        });
        nodes.map(|node| node as u32).collect()
    }

    /// The nodes that `start` is connected to through nodes that `claim` accepts. It must accept none twice.
    pub(crate) fn region(&self, start: usize, mut claim: impl FnMut(usize) -> bool) -> Vec<u32> {
        let mut nodes = Vec::from_iter(claim(start).then_some(start as u32));
        let mut done = 0;
        while let Some(&node) = nodes.get(done) {
            nodes.extend(self.around(node as usize).into_iter().filter(|&next| claim(next)).map(|next| next as u32));
            done += 1;
        }
        nodes
    }
}

/// Cuts a range at the multiples of `unit`, into starts and lengths.
fn aligned(start: usize, length: usize, unit: usize) -> impl Iterator<Item = (usize, usize)> {
    (start / unit..(start + length).div_ceil(unit)).map(move |piece| {
        let from = start.max(piece * unit);
        (from, (start + length).min((piece + 1) * unit) - from)
    })
}

//! How much of each cell of a grid a polygon covers, exactly, at a cost that follows its border.

use std::ops::Range;

use crate::Shape;

/// A run of cells this near to whole or to empty is so; the rest is the rounding of a sum.
const ROUNDING: f64 = 1e-10;

/// Cells of one row, with the same share of each covered.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub row: usize,
    pub cols: Range<usize>,
    pub share: f64,
}

/// A piece of border within one cell: what it adds to that cell, and to each cell east of it.
struct Mark {
    cell: (u32, u32),
    own: f64,
    onward: f64,
}

/// Keeps its memory from one polygon to the next.
#[derive(Default)]
pub struct Overlap {
    marks: Vec<Mark>,
    /// For a narrow grid: the sums of each cell's marks, and a bit for each cell that has any. All zero between calls.
    sums: Vec<[f64; 2]>,
    marked: Vec<u64>,
}

impl Overlap {
    /// Tells `take` what is covered, row by row and from the west. Cell (0, 0) reaches from 0 to 1 in x and y.
    ///
    /// The edges come in any order, and all have the polygon on the same side. They may leave the grid.
    pub fn spans(&mut self, edges: impl IntoIterator<Item = [[f64; 2]; 2]>, grid: Shape, mut take: impl FnMut(Span)) {
        self.marks.clear();
        edges.into_iter().for_each(|edge| self.mark(edge, grid));
        self.sort(grid);
        for marks in self.marks.chunk_by(|a, b| a.cell.0 == b.cell.0) {
            let (row, mut covered) = (marks[0].cell.0 as usize, 0.0);
            let mut cells = marks.chunk_by(|a, b| a.cell == b.cell).peekable();
            while let Some(marks) = cells.next() {
                let col = marks[0].cell.1 as usize;
                let own: f64 = covered + marks.iter().map(|mark| mark.own).sum::<f64>();
                if own != 0.0 {
                    let share = if own.abs() > 1.0 - ROUNDING { 1.0 } else { own.abs() };
                    take(Span { row, cols: col..col + 1, share });
                }
                covered += marks.iter().map(|mark| mark.onward).sum::<f64>();
                let cols = col + 1..cells.peek().map_or(grid.cols, |next| next[0].cell.1 as usize);
                if covered.abs() < ROUNDING && !cols.is_empty() {
                    covered = 0.0;
                } else if !cols.is_empty() {
                    take(Span { row, cols, share: if covered.abs() > 1.0 - ROUNDING { 1.0 } else { covered.abs() } });
                }
            }
        }
    }

    /// Most triangles are a few cells wide, and are sorted much sooner by dropping their marks in place.
    fn sort(&mut self, Shape { rows, cols }: Shape) {
        if cols > u64::BITS as usize || rows > self.marks.len() {
            return self.marks.sort_unstable_by_key(|mark| u64::from(mark.cell.0) << 32 | u64::from(mark.cell.1));
        }
        self.sums.resize(self.sums.len().max(rows * cols), [0.0; 2]);
        self.marked.resize(self.marked.len().max(rows), 0);
        for Mark { cell: (row, col), own, onward } in self.marks.drain(..) {
            let sums = &mut self.sums[row as usize * cols + col as usize];
            *sums = [sums[0] + own, sums[1] + onward];
            self.marked[row as usize] |= 1 << col;
        }
        for (row, marked) in (0..).zip(&mut self.marked[..rows]) {
            while *marked != 0 {
                let col = marked.trailing_zeros();
                let [own, onward] = std::mem::take(&mut self.sums[row as usize * cols + col as usize]);
                self.marks.push(Mark { cell: (row, col), own, onward });
                *marked &= *marked - 1;
            }
        }
    }

    fn mark(&mut self, [from, to]: [[f64; 2]; 2], grid: Shape) {
        let (sign, [x0, y0], [x1, y1]) = if from[1] < to[1] { (1.0, from, to) } else { (-1.0, to, from) };
        let (width, slope) = (grid.cols as f64, (x1 - x0) / (y1 - y0));
        let (mut top, last) = (y0.max(0.0), y1.min(grid.rows as f64));
        let x_at = |y: f64| if y == y1 { x1 } else { x0 + (y - y0) * slope };
        while top < last {
            let row = top as u32;
            let bottom = last.min(f64::from(row + 1));
            let (a, b, height) = (x_at(top), x_at(bottom), sign * (bottom - top));
            let (mut west, east) = (a.min(b), a.max(b));
            let length = east - west;
            while west < width {
                // All that lies west of the grid counts as on its edge.
                let col = west as u32;
                let end = east.min(if west < 0.0 { 0.0 } else { f64::from(col + 1) });
                let onward = if length > 0.0 { height * (end - west) / length } else { height };
                let own = onward * (f64::from(col + 1) - (west + end) / 2.0).min(1.0);
                self.marks.push(Mark { cell: (row, col), own, onward });
                west = if end < east { end } else { width };
            }
            top = bottom;
        }
    }
}

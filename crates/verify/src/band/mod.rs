//! Compares the mesh with one band of DEM rows, node by node and cell by cell.

mod heights;

use std::ops::Range;

use rasputin_raster::{Block, HeightSource, Shape, Window};

use crate::Error;
use crate::domain::Domain;
use crate::facet::Facet;
use crate::fault::{Fault, Findings};
use crate::footprint::{cells, extent, indices, owns, span, weights};
use crate::sizing::Tolerances;
use crate::subject::{Point, Subject, between, onto_grid_lines, turn};

/// In cells: how far a line may swerve to take in a vertex beside it.
const SWERVE: f64 = 1e-6;

/// In cells: keeps rounding in a span from hiding a node from the exact test.
const SPAN_ROUNDING: f64 = 1e-6;

#[derive(Default)]
pub struct Tally {
    pub nodes: usize,
    pub max_error: f64,
    pub max_error_along_lines: Option<f64>,
    pub sum: f64,
    pub sum_of_squares: f64,
    pub valid_cells: usize,
    pub partly_valid_cells: usize,
    pub findings: Findings,
}

/// What is known of a node, and of the cell to its south-east.
#[derive(Clone, Copy, Default)]
struct Marks {
    is_vertex: bool,
    is_covered: bool,
    is_over_tolerance: bool,
    /// Less those that the way back to the lattice turned over.
    triangles_over_cell_centre: i8,
}

/// Its place, its error, its marks and its height.
pub const BYTES_PER_NODE: usize = size_of::<Point>() + size_of::<f64>() + size_of::<Marks>() + size_of::<f32>();

pub struct Band<'a> {
    subject: &'a Subject<'a>,
    tolerances: &'a Tolerances<'a>,
    least_tolerance: f64,
    /// The rows of nodes that this band answers for. The arrays also hold a row on either side.
    rows: Range<usize>,
    window: Window,
    block: Block,
    written: Vec<Point>,
    /// Mesh minus DEM, or NaN where that was not measured.
    errors: Vec<f64>,
    marks: Vec<Marks>,
    max_error_along_lines: Option<f64>,
    findings: Findings,
}

impl<'a> Band<'a> {
    pub fn read(
        subject: &'a Subject,
        dem: &dyn HeightSource,
        tolerances: &'a Tolerances,
        rows: Range<usize>,
    ) -> Result<Self, Error> {
        let (cols, held) = (subject.shape.cols, rows.start.saturating_sub(1)..subject.shape.rows.min(rows.end + 1));
        let window = Window { row: held.start, col: 0, rows: held.len(), cols };
        let mut written: Vec<_> = held.flat_map(|row| (0..cols).map(move |col| [col as f64, row as f64])).collect();
        subject.placement.to_written(&mut written)?;
        let (errors, marks) = (vec![f64::NAN; written.len()], vec![Marks::default(); written.len()]);
        let block = Block { shape: Shape { rows: window.rows, cols }, heights: dem.read(window)? };
        Ok(Self {
            subject,
            tolerances,
            least_tolerance: tolerances.least(),
            rows,
            window,
            block,
            written,
            errors,
            marks,
            max_error_along_lines: None,
            findings: Findings::default(),
        })
    }

    /// The outline may neither cross a valid cell nor have one on its outer side.
    pub fn add_outline_edge(&mut self, edge: [u32; 2]) {
        let [a, b] = edge.map(|vertex| onto_grid_lines(self.subject.on_lattice(vertex), SWERVE));
        if a == b {
            return;
        }
        // A step outwards, too short to pass a node, brings an edge on a grid line into the cells beside it.
        let step = |run: f64| self.subject.handedness * run.signum() / 4.0;
        let is_on_line = |axis: usize| a[axis] == b[axis] && a[axis].fract() == 0.0;
        let outwards =
            [if is_on_line(0) { step(b[1] - a[1]) } else { 0.0 }, if is_on_line(1) { step(a[0] - b[0]) } else { 0.0 }];
        let ends = [a, b].map(|end| [end[0] + outwards[0], end[1] + outwards[1]]);

        let meets_valid_cell = cells(extent(&ends, 1), &self.cell_rows()).any(|row| {
            let mut cols = cells(span(&ends, [row as f64, row as f64 + 1.0]), &(0..self.window.cols - 1));
            cols.any(|col| self.valid_corners(row, col) == 4)
        });
        if meets_valid_cell {
            self.findings.note(Fault::Gap, self.subject.centre(edge));
        }
    }

    /// `margin` is how many cells the written triangle can reach beyond its footprint on the lattice.
    pub fn add_triangle(&mut self, triangle: [u32; 3], margin: f64) {
        let subject = self.subject;
        let footprint = turned_positive(triangle, |vertex| subject.on_lattice(vertex));
        let facet = turned_positive(triangle, |vertex| subject.written(vertex));
        let (Some(footprint), Some(facet)) = (footprint, facet) else { return };
        let layers = if (footprint == facet) == (subject.handedness > 0.0) { 1 } else { -1 };
        let corners = footprint.map(|vertex| subject.on_lattice(vertex));
        let facet = Facet(facet.map(|vertex| subject.tin.points[vertex as usize]));
        let is_affine = subject.placement.is_affine();
        let all_cols = 0..self.window.cols;

        for row in indices(extent(&corners, 1), margin, &self.rows) {
            let reach = span(&corners, [row as f64 - margin, row as f64 + margin]);
            for col in indices(reach, margin + SPAN_ROUNDING, &all_cols) {
                let (node, position) = (self.index(row, col), [col as f64, row as f64]);
                let on_lattice = weights(corners, position);
                if let Some(weights) = on_lattice {
                    self.cover(node, weights);
                }
                // Without a projection the lattice decides, as rounding could push a node off the outline.
                let is_under = if is_affine { on_lattice.is_some() } else { facet.holds(self.written[node]) };
                if is_under {
                    self.measure(node, position, &facet);
                }
            }
        }

        let shifted = corners.map(|[col, row]| [col - 0.5, row - 0.5]);
        for row in indices(extent(&shifted, 1), 0.0, &self.cell_rows()) {
            for col in indices(span(&shifted, [row as f64; 2]), SPAN_ROUNDING, &(0..self.window.cols - 1)) {
                if owns(corners, [col as f64 + 0.5, row as f64 + 0.5]) {
                    let cell = self.index(row, col);
                    let count = &mut self.marks[cell].triangles_over_cell_centre;
                    *count = count.saturating_add(layers);
                }
            }
        }
    }

    /// Finds data in the domain that the mesh lacks. It belongs after the last triangle.
    pub fn check_domain(&mut self, domain: &Domain, left_out: &[[Point; 2]]) {
        for &[position, written] in left_out {
            if self.height_off_dem(position, 0.0, 0.0).is_some() {
                self.findings.note(Fault::DomainUncovered, written);
            }
        }
        // An island of data can lie wholly between the rings, where nothing probed.
        for row in self.cell_rows() {
            let is_open = |&col: &usize| {
                self.marks[self.index(row, col)].triangles_over_cell_centre == 0 && self.valid_corners(row, col) == 4
            };
            let open: Vec<_> = (0..self.window.cols - 1).filter(is_open).collect();
            for run in open.chunk_by(|col, next| col + 1 == *next) {
                let centre = self.cell_centre(row, run[run.len() / 2]);
                if domain.fault_at(centre) == Some(Fault::DomainUncovered) {
                    self.findings.note(Fault::DomainUncovered, centre);
                }
            }
        }
    }

    fn cover(&mut self, node: usize, weights: [f64; 3]) {
        self.marks[node].is_covered = true;
        if self.marks[node].is_vertex {
            match weights.iter().filter(|&&weight| weight == 0.0).count() {
                0 => self.findings.note(Fault::Overlap, self.written[node]),
                1 => self.findings.note(Fault::TJunction, self.written[node]),
                _ => {}
            }
        }
    }

    fn measure(&mut self, node: usize, position: Point, facet: &Facet) {
        let at = self.written[node];
        let height = if self.subject.is_constrained() { facet.height_near(at) } else { facet.height_at(at) };
        let error = height - self.block.heights.get(node);
        if self.errors[node].is_nan() || error.abs() > self.errors[node].abs() {
            self.errors[node] = error;
        }
        if error.abs() > self.least_tolerance
            && self.tolerances.are_exceeded(position, error.abs() - facet.rounding(self.subject.written_play()))
        {
            self.marks[node].is_over_tolerance = true;
        }
    }

    pub fn finish(mut self) -> Tally {
        let mut tally = Tally {
            findings: std::mem::take(&mut self.findings),
            max_error_along_lines: self.max_error_along_lines,
            ..Tally::default()
        };
        for node in self.index(self.rows.start, 0)..self.index(self.rows.end, 0) {
            let (error, marks) = (self.errors[node], self.marks[node]);
            if !error.is_nan() {
                tally.nodes += 1;
                tally.max_error = tally.max_error.max(error.abs());
                tally.sum += error;
                tally.sum_of_squares += error * error;
            }
            if marks.is_over_tolerance {
                tally.findings.note_amount(Fault::OverTolerance, self.written[node], error.abs());
            }
            if marks.is_covered && !self.subject.claims.bridged && self.block.heights.get(node).is_nan() {
                tally.findings.note(Fault::NoDataCovered, self.written[node]);
            }
        }
        for (row, col) in self.cell_rows().flat_map(|row| (0..self.window.cols - 1).map(move |col| (row, col))) {
            let (cell, valid_corners) = (self.index(row, col), self.valid_corners(row, col));
            tally.valid_cells += usize::from(valid_corners == 4);
            tally.partly_valid_cells += usize::from((1..4).contains(&valid_corners));
            let fault = match self.marks[cell].triangles_over_cell_centre {
                0 if valid_corners == 4 && !self.subject.is_constrained() => Fault::CellUncovered,
                2.. => Fault::Overlap,
                _ => continue,
            };
            tally.findings.note(fault, self.cell_centre(row, col));
        }
        tally
    }

    fn index(&self, row: usize, col: usize) -> usize {
        (row - self.window.row) * self.window.cols + col
    }

    fn cell_centre(&self, row: usize, col: usize) -> Point {
        between(self.written[self.index(row, col)], self.written[self.index(row + 1, col + 1)], 0.5)
    }

    fn cell_rows(&self) -> Range<usize> {
        self.rows.start..self.rows.end.min(self.subject.shape.rows - 1)
    }

    fn valid_corners(&self, row: usize, col: usize) -> usize {
        let corners = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(down, right)| self.index(row + down, col + right));
        corners.into_iter().filter(|&node| !self.block.heights.get(node).is_nan()).count()
    }
}

/// The corners in the order that makes their turn positive; none for a flat triangle.
fn turned_positive([a, b, c]: [u32; 3], position: impl Fn(u32) -> Point) -> Option<[u32; 3]> {
    let turn = turn([a, b, c].map(position));
    (turn != 0.0).then_some(if turn > 0.0 { [a, b, c] } else { [a, c, b] })
}

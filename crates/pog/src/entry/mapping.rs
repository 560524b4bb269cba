//! The way between a source's cells and a rung's. On both sides, whole coordinates are the edges of cells.

use rasputin_raster::{Crs, CrsError, Geometry, Reprojection, Shape, blend};

use crate::{Extent, Rung};

/// Projected points are interpolated within blocks of this size. Blocks are anchored to the grid, not to a window.
pub(super) const BLOCK: Shape = Shape { rows: 256, cols: 256 };
/// The intervals along a block's side between points that are projected exactly.
const INTERVALS: usize = 16;
/// The share of a cell by which interpolation may miss. A block that bends more is projected point by point.
const INTERPOLATION_ERROR: f64 = 1e-3;
/// A coordinate this near to an edge lies on it, so that rounding spills nothing into the next cell.
const ON_EDGE: f64 = 1e-6;

pub(super) type Point = [f64; 2];

#[derive(Clone, Debug)]
pub(super) struct Mapping {
    pub source: Geometry,
    pub rung: Rung,
    /// The source's CRS and the globe's, unless the source is in the globe's degrees.
    pub projection: Option<(Crs, Crs)>,
    /// The global column from which projected points lie at most half a turn away.
    pub middle: f64,
}

/// One direction of a mapping, for one thread.
pub(super) struct Mover<'a> {
    mapping: &'a Mapping,
    onto_rung: bool,
    reprojection: Option<Reprojection>,
}

impl Mapping {
    pub fn onto_rung(&self) -> Result<Mover<'_>, CrsError> {
        let reprojection = self.projection.as_ref().map(|(own, globe)| Reprojection::new(own, globe)).transpose()?;
        Ok(Mover { mapping: self, onto_rung: true, reprojection })
    }

    pub fn onto_source(&self) -> Result<Mover<'_>, CrsError> {
        let reprojection = self.projection.as_ref().map(|(own, globe)| Reprojection::new(globe, own)).transpose()?;
        Ok(Mover { mapping: self, onto_rung: false, reprojection })
    }

    /// The rung's columns around the globe.
    pub fn turn(&self) -> f64 {
        self.rung.shape().cols as f64
    }

    /// The same meridian as `col`, counted within half a turn of `other`.
    #[inline]
    pub fn beside(col: f64, other: f64, turn: f64) -> f64 {
        if (col - other).abs() <= turn / 2.0 { col } else { col - turn * ((col - other) / turn).round() }
    }
}

impl Mover<'_> {
    /// Points with no place become NaN.
    pub fn exactly(&self, mut points: Vec<Point>) -> Vec<Point> {
        let Mapping { source, rung, middle, .. } = *self.mapping;
        let (cell, turn) = (rung.degrees(), self.mapping.turn());
        for point in &mut points {
            let [x, y] = *point;
            *point = if self.onto_rung {
                source.point([x - 0.5, y - 0.5])
            } else {
                [x * cell - 180.0, (90.0 - y * cell).clamp(-90.0, 90.0)]
            };
        }
        if let Some(reprojection) = &self.reprojection {
            reprojection.apply(&mut points);
        }
        for point in &mut points {
            let [x, y] = *point;
            let moved = match (self.onto_rung, self.reprojection.is_some()) {
                (true, true) => [Mapping::beside((x + 180.0) / cell, middle, turn), (90.0 - y) / cell],
                (true, false) => [(x + 180.0) / cell, ((90.0 - y) / cell).clamp(0.0, turn / 2.0)],
                (false, _) => source.position([x, y]).map(|position| position + 0.5),
            };
            *point = moved.map(|value| if (value - value.round()).abs() < ON_EDGE { value.round() } else { value });
        }
        points
    }

    /// Moves the points at `inset` from the corners of `cells`, which lie in `block` or on its far edges.
    pub fn grid(&self, block: Extent, cells: Extent, inset: f64) -> Vec<Point> {
        let in_row = |row: i64| (cells.col..cells.end()[0]).map(move |col| [col as f64 + inset, row as f64 + inset]);
        let mut points = Vec::with_capacity(cells.rows * cells.cols);
        (cells.row..cells.end()[1]).for_each(|row| points.extend(in_row(row)));
        let Some(lattice) = self.reprojection.as_ref().and_then(|_| self.lattice(block)) else {
            return self.exactly(points);
        };
        let per_cell = [block.cols, block.rows].map(|cells| INTERVALS as f64 / cells as f64);
        for point in &mut points {
            let [x, y] = [0, 1].map(|axis| (point[axis] - block.start()[axis] as f64) * per_cell[axis]);
            let [col, row] = [x, y].map(|position| (position as usize).min(INTERVALS - 1));
            let around = [0, 1, INTERVALS + 1, INTERVALS + 2].map(|step| lattice[row * (INTERVALS + 1) + col + step]);
            *point = [0, 1].map(|axis| blend(around.map(|node| node[axis]), x - col as f64, y - row as f64));
        }
        points
    }

    /// Points spread evenly over a block, moved exactly, if the rest can be interpolated between them.
    pub fn lattice(&self, block: Extent) -> Option<Vec<Point>> {
        const SIDE: usize = INTERVALS + 1;
        let along = |start: i64, cells: usize, node: usize| start as f64 + (cells * node) as f64 / INTERVALS as f64;
        let node = |index| [along(block.col, block.cols, index % SIDE), along(block.row, block.rows, index / SIDE)];
        let nodes = self.exactly((0..SIDE * SIDE).map(node).collect());
        let distance = |a: Point, b: Point| (a[0] - b[0]).hypot(a[1] - b[1]);
        let cell = f64::min(
            distance(nodes[0], nodes[1]) * INTERVALS as f64 / block.cols as f64,
            distance(nodes[0], nodes[SIDE]) * INTERVALS as f64 / block.rows as f64,
        );
        // Over one interval, a curve leaves its chord by a quarter of what it does over two.
        let is_straight = |at: usize, step: usize| {
            let chord = [0, 1].map(|axis| (nodes[at - step][axis] + nodes[at + step][axis]) / 2.0);
            distance(nodes[at], chord) / 4.0 <= INTERPOLATION_ERROR * cell
        };
        let mut inner = (0..SIDE).flat_map(|line| (1..INTERVALS).map(move |node| (line, node)));
        let smooth =
            inner.all(|(line, node)| is_straight(line * SIDE + node, 1) && is_straight(node * SIDE + line, SIDE));
        smooth.then_some(nodes)
    }
}

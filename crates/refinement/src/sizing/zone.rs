//! One set of shapes, and the tolerance that it gives the ground around it.

use std::ops::Range;

use rstar::RTree;
use rstar::primitives::Line;

use super::{Position, Ruler, distance, dot, minus};
use crate::geometry::{greater, lesser};

/// In cells. Longer segments are cut, so that they follow curved ground and have tight boxes.
const LONGEST_PIECE: f64 = 16.0;
/// In metres: what is this near a shape is on it, whatever the rounding.
const TOUCHING: f64 = 1e-6;
/// The rows that share one list of polygon edges.
const BAND_ROWS: usize = 8;
/// Up to this many nodes, a rectangle is measured node by node.
const FEW_NODES: usize = 16;

type Path = Vec<[f64; 2]>;

/// Shapes in columns and rows, and the tolerance on them.
#[derive(Clone, Debug)]
pub struct Near {
    /// A point is a line from itself to itself.
    pub lines: Vec<Path>,
    /// Each holds what an odd number of its closed rings go round.
    pub polygons: Vec<Vec<Path>>,
    pub tolerance: f64,
    /// In metres.
    pub distance: f64,
}

pub struct Zone {
    pub tolerance: f64,
    far: f64,
    reach: f64,
    ruler: Ruler,
    /// In metres: taken off every distance.
    slack: f64,
    pieces: RTree<Line<Position>>,
    /// For each band of rows, the edges that reach it, each with the number of its polygon.
    bands: Vec<Vec<(usize, [[f64; 2]; 2])>>,
}

impl Zone {
    pub fn new(near: &Near, far: f64, ruler: Ruler, rows: usize) -> Self {
        let mut pieces = Vec::new();
        for pair in near.lines.iter().chain(near.polygons.iter().flatten()).flat_map(|path| path.windows(2)) {
            let step = [0, 1].map(|axis| pair[1][axis] - pair[0][axis]);
            let count = (step[0].abs().max(step[1].abs()) / LONGEST_PIECE) as usize + 1;
            let at = |end: usize| (ruler.place)([0, 1].map(|k| pair[0][k] + step[k] * end as f64 / count as f64));
            pieces.extend((0..count).map(|piece| Line::new(at(piece), at(piece + 1))));
        }
        let mut bands = vec![Vec::new(); rows / BAND_ROWS + 1];
        for (polygon, rings) in near.polygons.iter().enumerate() {
            for pair in rings.iter().flat_map(|ring| ring.windows(2)) {
                let [first, last] = [f64::min, f64::max].map(|of| of(pair[0][1], pair[1][1]) as usize / BAND_ROWS);
                bands.iter_mut().take(last + 1).skip(first).for_each(|band| band.push((polygon, [pair[0], pair[1]])));
            }
        }
        let slack = TOUCHING + ruler.doubt * distance((ruler.place)([0.0; 2]), (ruler.place)([LONGEST_PIECE; 2]));
        Self {
            tolerance: near.tolerance,
            far,
            reach: near.distance,
            ruler,
            slack,
            pieces: RTree::bulk_load(pieces),
            bands,
        }
    }

    /// Infinite where the zone has no say.
    fn tolerance_at(&self, metres: f64) -> f64 {
        match metres * (1.0 - self.ruler.doubt) - self.slack {
            metres if metres <= 0.0 => self.tolerance,
            metres if metres < self.reach => self.tolerance + (self.far - self.tolerance) * (metres / self.reach),
            _ => f64::INFINITY,
        }
    }

    fn nearest(&self, at: Position) -> f64 {
        self.pieces.nearest_neighbor(at).map_or(f64::INFINITY, |piece| square_gap(piece, at).sqrt())
    }

    /// The least tolerance on a segment that lies within one cell.
    pub fn least_along(&self, [from, to]: [[f64; 2]; 2]) -> f64 {
        let middle @ [x, y] = [0, 1].map(|axis| from[axis].midpoint(to[axis]));
        if self.spans(y).iter().any(|&[west, east]| west <= x && x <= east) {
            return self.tolerance;
        }
        let [from, middle, to] = [from, middle, to].map(&*self.ruler.place);
        self.tolerance_at(self.nearest(middle) - distance(from, middle).max(distance(middle, to)))
    }

    /// The stretches of a row that are inside a polygon.
    fn spans(&self, y: f64) -> Vec<[f64; 2]> {
        let crossed = self.bands[y as usize / BAND_ROWS].iter().filter(|(_, [a, b])| (a[1] <= y) != (b[1] <= y));
        let mut crossings: Vec<_> =
            crossed.map(|&(polygon, [a, b])| (polygon, a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1]))).collect();
        crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        crossings.as_chunks().0.iter().map(|[west, east]| [west.1, east.1]).collect()
    }

    /// Tells `lower` the column, row and tolerance of each node of a rectangle that the zone reaches.
    pub fn paint(&self, cols: Range<usize>, rows: Range<usize>, lower: &mut impl FnMut(usize, usize, f64)) {
        for row in rows.clone() {
            for [west, east] in self.spans(row as f64) {
                let inside = cols.start.max(west.ceil() as usize)..cols.end.min((east + 1.0) as usize);
                inside.for_each(|col| lower(col, row, self.tolerance));
            }
        }
        let (centre, radius) = self.ball(&cols, &rows);
        let nearest = self.nearest(centre);
        if self.tolerance_at(nearest - radius).is_finite() {
            let within = self.pieces.locate_within_distance(centre, (nearest + 2.0 * radius + TOUCHING).powi(2));
            self.paint_from(&within.copied().collect::<Vec<_>>(), cols, rows, lower);
        }
    }

    /// Quarters the rectangle, and keeps for each part only the pieces that can be nearest to one of its nodes.
    fn paint_from(
        &self,
        pieces: &[Line<Position>],
        cols: Range<usize>,
        rows: Range<usize>,
        lower: &mut impl FnMut(usize, usize, f64),
    ) {
        let nearest = |at| pieces.iter().map(|piece| square_gap(piece, at)).fold(f64::INFINITY, lesser).sqrt();
        if cols.len() * rows.len() <= FEW_NODES {
            for (col, row) in rows.flat_map(|row| cols.clone().map(move |col| (col, row))) {
                lower(col, row, self.tolerance_at(nearest((self.ruler.place)([col as f64, row as f64]))));
            }
            return;
        }
        let halves = |Range { start, end }: Range<usize>| [start..start.midpoint(end), start.midpoint(end)..end];
        for rows in halves(rows).into_iter().filter(|half| !half.is_empty()) {
            for cols in halves(cols.clone()).into_iter().filter(|half| !half.is_empty()) {
                let (centre, radius) = self.ball(&cols, &rows);
                let gap = nearest(centre);
                if self.tolerance_at(gap - radius).is_finite() {
                    let limit = (gap + 2.0 * radius + TOUCHING).powi(2);
                    let kept = pieces.iter().filter(|piece| square_gap(piece, centre) <= limit);
                    self.paint_from(&kept.copied().collect::<Vec<_>>(), cols, rows.clone(), lower);
                }
            }
        }
    }

    /// A centre and a radius that hold a rectangle of nodes.
    fn ball(&self, cols: &Range<usize>, rows: &Range<usize>) -> (Position, f64) {
        let [xs, ys] = [cols, rows].map(|range| [range.start as f64, (range.end - 1) as f64]);
        let centre = (self.ruler.place)([xs, ys].map(|[first, last]| first.midpoint(last)));
        let corners = [0, 1, 2, 3].map(|corner| (self.ruler.place)([xs[corner % 2], ys[corner / 2]]));
        (centre, corners.map(|corner| distance(centre, corner)).into_iter().fold(0.0, greater))
    }
}

fn square_gap(piece: &Line<Position>, at: Position) -> f64 {
    let (along, to_point) = (minus(piece.to, piece.from), minus(at, piece.from));
    // A piece of no length gives NaN, and so its start.
    let share = lesser(greater(dot(along, to_point) / dot(along, along), 0.0), 1.0);
    let gap = minus(to_point, along.map(|part| part * share));
    dot(gap, gap)
}

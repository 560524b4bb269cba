//! How the area of one source cell is shared among the cells of a rung.

use super::mapping::Point;
use crate::Extent;

/// Tells `take` the column and row of each cell of `window` that the quadrilateral overlaps, the shares of its area
/// between which that part lies, and the part's area in cells.
///
/// Shares run from exactly 0 to exactly 1 without a gap, row by row, and none depends on the window.
#[inline]
pub(super) fn share_out(corners: [Point; 4], window: Extent, mut take: impl FnMut([i64; 2], [f64; 2], f64)) {
    let reach = cells_under(&corners);
    let Some(wanted) = reach.shared_with(window) else { return };
    let outline = corners.map(|[x, y]| [x - reach.col as f64, y - reach.row as f64]);
    let [a, b, c, d] = outline;
    let area = ((c[0] - a[0]) * (d[1] - b[1]) - (c[1] - a[1]) * (d[0] - b[0])) / 2.0;
    if area == 0.0 || (reach.rows, reach.cols) == (1, 1) {
        if wanted.start() == reach.start() {
            take(reach.start(), [0.0, 1.0], area.abs().max(f64::MIN_POSITIVE));
        }
        return;
    }
    let above = |row: i64| match row - reach.row {
        0 => 0.0,
        rows if rows == reach.rows as i64 => 1.0,
        rows => Strip::of(outline, 0.0, rows as f64).area_west_of(reach.cols as f64) / area,
    };
    let mut start = above(wanted.row);
    for row in wanted.row..wanted.end()[1] {
        let (top, end) = ((row - reach.row) as f64, above(row + 1));
        let strip = Strip::of(outline, top, top + 1.0);
        let before = |col: i64| match (col - reach.col) as f64 {
            x if x <= strip.west => start,
            x if x >= strip.east => end,
            x => start + strip.area_west_of(x) / area,
        };
        let mut from = before(wanted.col);
        for col in wanted.col..wanted.end()[0] {
            let to = before(col + 1);
            if to != from {
                take([col, row], [from, to], ((to - from) * area).abs());
            }
            from = to;
        }
        start = end;
    }
}

/// The smallest extent, of one cell at least, that holds some points. NaN counts for nothing.
#[inline]
pub(super) fn cells_under(points: &[Point]) -> Extent {
    let (mut low, mut high) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
    for point in points {
        (low, high) = ([0, 1].map(|axis| low[axis].min(point[axis])), [0, 1].map(|axis| high[axis].max(point[axis])));
    }
    // Casts, since `floor` and `ceil` are calls on the baseline instruction set.
    let start = low.map(|low| low as i64 - i64::from((low as i64 as f64) > low));
    let end = high.map(|high| high as i64 + i64::from((high as i64 as f64) < high));
    Extent::between(start, [0, 1].map(|axis| end[axis].max(start[axis] + 1)))
}

/// The parts of a quadrilateral's sides that lie between two rows.
struct Strip {
    /// The x of both ends, and the step in y.
    sides: [[f64; 3]; 4],
    west: f64,
    east: f64,
}

impl Strip {
    #[inline]
    fn of(outline: [Point; 4], top: f64, bottom: f64) -> Self {
        let mut strip = Self { sides: [[0.0; 3]; 4], west: f64::INFINITY, east: f64::NEG_INFINITY };
        for (index, side) in strip.sides.iter_mut().enumerate() {
            let ([x0, y0], [x1, y1]) = (outline[index], outline[(index + 1) % 4]);
            let (from, to) = (y0.clamp(top, bottom), y1.clamp(top, bottom));
            if from != to {
                let slope = (x1 - x0) / (y1 - y0);
                let [a, b] = [from, to].map(|y| (x0 + (y - y0) * slope).clamp(x0.min(x1), x0.max(x1)));
                *side = [a, b, to - from];
                (strip.west, strip.east) = (strip.west.min(a).min(b), strip.east.max(a).max(b));
            }
        }
        strip
    }

    /// Signed, by Green's theorem: the integral of min(x, limit) dy around the outline.
    #[inline]
    fn area_west_of(&self, limit: f64) -> f64 {
        let integral = |&[a, b, dy]: &[f64; 3]| {
            let (low, high) = (a.min(b) - limit, a.max(b) - limit);
            dy * match () {
                () if high <= 0.0 => (low + high) / 2.0,
                () if low >= 0.0 => 0.0,
                () => -low * low / (2.0 * (high - low)),
            }
        };
        self.sides.iter().map(integral).sum()
    }
}

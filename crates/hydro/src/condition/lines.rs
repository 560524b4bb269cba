//! Lines on the lattice: the cells that they pass through, and those that they enclose.

use rasputin_noding::{Arrangement, Cover, Pixel};
use rasputin_raster::Shape;

use super::{Position, Setting};

/// In cells: nearer than this is on a grid line. No pixel is so small.
const TOUCH: f64 = 1e-7;

pub type Segment = [Position; 2];

pub struct Line {
    pub ends: Segment,
    /// The numbers of its ends in the noded graph.
    pub vertices: [u32; 2],
    pub is_outline: bool,
    pub is_river: bool,
}

pub fn of(arrangement: &Arrangement, setting: &Setting) -> Vec<Line> {
    let lines = arrangement.borders.iter().map(|border| Line {
        ends: border.ends.map(|end| position(arrangement.vertices[end as usize], setting)),
        vertices: border.ends,
        is_outline: border.sides.contains(&Cover::Outside),
        is_river: border.mask & setting.river_mask != 0,
    });
    lines.collect()
}

pub fn position(pixel: Pixel, setting: &Setting) -> Position {
    [0, 1].map(|axis| pixel[axis] as f64 / f64::from(setting.pixels_per_cell[axis]))
}

pub fn along([from, to]: Segment, share: f64) -> Position {
    [0, 1].map(|axis| if share == 1.0 { to[axis] } else { from[axis] + share * (to[axis] - from[axis]) })
}

/// A segment cut at each line of the grid, in order.
pub fn pieces(segment @ [from, to]: Segment, shape: Shape) -> Vec<Segment> {
    let mut shares = vec![0.0, 1.0];
    for (axis, count) in [shape.cols, shape.rows].into_iter().enumerate() {
        let (low, high) = (from[axis].min(to[axis]), from[axis].max(to[axis]));
        let grid_lines = (low.floor() + 1.0) as usize..(high.ceil() as usize).min(count);
        shares.extend(grid_lines.map(|line| (line as f64 - from[axis]) / (to[axis] - from[axis])));
    }
    shares.sort_by(f64::total_cmp);
    let snap = |value: f64| if (value - value.round()).abs() < TOUCH { value.round() } else { value };
    let mut points: Vec<_> = shares.into_iter().map(|share| along(segment, share).map(snap)).collect();
    points.dedup();
    points.windows(2).map(|pair| [pair[0], pair[1]]).collect()
}

/// The cells that hold a point, each by its north-west node. There are several on a grid line, and one may repeat.
pub fn cells_at([col, row]: Position, shape: Shape) -> impl Iterator<Item = usize> {
    let sides = |at: f64, count: usize| {
        let cells = [at - TOUCH, at + TOUCH].into_iter();
        cells.filter(move |&at| at >= 0.0 && at < (count - 1) as f64).map(|at| at as usize)
    };
    sides(row, shape.rows).flat_map(move |row| sides(col, shape.cols).map(move |col| row * shape.cols + col))
}

pub fn cells_along(segment: Segment, shape: Shape) -> impl Iterator<Item = usize> {
    pieces(segment, shape).into_iter().flat_map(move |piece| cells_at(along(piece, 0.5), shape))
}

/// The nodes that an odd number of rings go round.
pub fn nodes_within(rings: impl Iterator<Item = Segment>, shape: Shape) -> impl Iterator<Item = usize> {
    let mut crossings = Vec::new();
    for [a, b] in rings {
        let rows = a[1].min(b[1]).ceil() as usize..(a[1].max(b[1]).ceil() as usize).min(shape.rows);
        let col = |row: usize| a[0] + (b[0] - a[0]) * (row as f64 - a[1]) / (b[1] - a[1]);
        crossings.extend(rows.map(|row| row * shape.cols + (col(row).ceil() as usize).min(shape.cols)));
    }
    crossings.sort_unstable();
    (0..crossings.len() / 2).flat_map(move |pair| crossings[2 * pair]..crossings[2 * pair + 1])
}

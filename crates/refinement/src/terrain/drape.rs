//! The bilinear surface between nodes: a point laid on it, and how far a straight edge strays from it.

use rasputin_raster::blend;

use super::Nearby;
use crate::geometry::{Node, Point, greater, lesser};
use crate::ground::Ground;

/// In cells. The sampler has no height between two nodes of a NoData outline, so a point there moves this far inward.
const INSET: f64 = 1.0 / (1u64 << 29) as f64;

impl Nearby<'_> {
    /// The point of the surface at a position, or the node that is as good as there. Its height is NaN on NoData.
    pub fn drape(&mut self, x: f64, y: f64) -> Point {
        let (col, row) = (x.round(), y.round());
        if greater((x - col).abs(), (y - row).abs()) < INSET {
            let node = Node { col: col as u32, row: row as u32 };
            return node.at(self.height(node));
        }
        // A hair beside a grid line, a point would stand a hair above a level valley floor, and dam it.
        let onto = |at: f64, line: f64| if self.terrain.keeps_level && (at - line).abs() < INSET { line } else { at };
        let (x, y) = (onto(x, col), onto(y, row));
        let either_side = if (x - col).abs() < INSET {
            Some([(col - INSET, y), (col + INSET, y)])
        } else {
            ((y - row).abs() < INSET).then_some([(x, row - INSET), (x, row + INSET)])
        };
        match either_side.map(|sides| sides.map(|(x, y)| self.sample(x, y))) {
            Some([void, valid] | [valid, void]) if void.z.is_nan() => valid,
            _ => self.sample(x, y),
        }
    }

    /// The same for a point of a line, which needs a height even in a void that is spanned.
    pub fn drape_line(&mut self, x: f64, y: f64) -> Point {
        let point = self.drape(x, y);
        if !(point.z.is_nan() && self.terrain.bridges) {
            return point;
        }
        let (col, row, corners) = self.cell(point.x, point.y, Self::bridged_height);
        Point { z: blend(corners, point.x - col, point.y - row), ..point }
    }

    /// For a void, the mean of the nearest heights along its row and column, weighted by inverse distance.
    fn bridged_height(&mut self, node: Node) -> f64 {
        let (own, shape) = (self.height(node), self.terrain.shape);
        if !own.is_nan() {
            return own;
        }
        let (mut sum, mut weight) = (0.0, 0.0);
        for (east, south) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
            let mut ray = (1..).map_while(|steps| {
                let (col, row) =
                    (node.col.checked_add_signed(east * steps)?, node.row.checked_add_signed(south * steps)?);
                ((col as usize) < shape.cols && (row as usize) < shape.rows)
                    .then(|| (steps, self.height(Node { col, row })))
            });
            if let Some((steps, height)) = ray.find(|(_, height)| !height.is_nan()) {
                (sum, weight) = (sum + height / f64::from(steps), weight + 1.0 / f64::from(steps));
            }
        }
        // Only a node beyond the outline can see no data, and it has no weight in a point of the mesh.
        sum / greater(weight, f64::MIN_POSITIVE)
    }

    /// The rise for each cell on the steepest side of a node.
    pub fn slope_at(&mut self, node: Node) -> f64 {
        let (Node { col, row }, shape, here) = (node, self.terrain.shape, self.height(node));
        let (east, south) = ((col + 1).min(shape.cols as u32 - 1), (row + 1).min(shape.rows as u32 - 1));
        let mut rise = |col, row| (self.height(Node { col, row }) - here).abs();
        let x = rise(col.saturating_sub(1), row).max(rise(east, row));
        let y = rise(col, row.saturating_sub(1)).max(rise(col, south));
        (x * x + y * y).sqrt()
    }

    /// The share of an edge's length at which its error is largest, among those errors that are beyond what their
    /// piece of the edge allows. A piece lies within one cell.
    pub fn worst_along(
        &mut self,
        start: Point,
        end: Point,
        ground: &Ground,
        is_beyond: impl Fn([Point; 2], f64) -> bool,
    ) -> Option<f64> {
        let step = end - start;
        let bend = ground.bend(step.x * step.x + step.y * step.y);
        let first_crossing = |from: f64, by: f64| {
            let ahead = if by > 0.0 { from.floor() + 1.0 - from } else { from + 1.0 - from.ceil() };
            ahead / by.abs()
        };
        let (mut next_col, mut next_row) = (first_crossing(start.x, step.x), first_crossing(start.y, step.y));
        let (mut entry, mut worst) = (0.0, (0.0, None));
        while entry < 1.0 {
            let exit = lesser(lesser(next_col, next_row), 1.0);
            let (middle, half) = ((entry + exit) / 2.0, (exit - entry) / 2.0);
            let (col, row, corners @ [nw, ne, sw, se]) =
                self.cell(start.x + middle * step.x, start.y + middle * step.y, Self::height);
            let error = |share: f64| {
                let surface = blend(corners, start.x + share * step.x - col, start.y + share * step.y - row);
                start.z + share * (end.z - start.z) - surface
            };
            let slope = greater((ne - nw).abs(), (se - sw).abs()) + greater((sw - nw).abs(), (se - ne).abs());
            // Within a cell the error is a parabola.
            let [first, second, third] = [entry, middle, exit].map(error);
            let turn = (first - third) / (2.0 * (first - 2.0 * second + third));
            let mut here = worst;
            for share in [entry, exit, middle + half * if turn.abs() < 1.0 { turn } else { 0.0 }] {
                let size = error(share).abs() + 4.0 * share * (1.0 - share) * bend * slope;
                if size > here.0 {
                    here = (size, Some(share));
                }
            }
            if here.0 > worst.0 && is_beyond([entry, exit].map(|share| start.towards(end, share)), here.0) {
                worst = here;
            }
            if next_col < next_row {
                next_col += 1.0 / step.x.abs();
            } else {
                next_row += 1.0 / step.y.abs();
            }
            entry = exit;
        }
        worst.1
    }

    fn sample(&mut self, x: f64, y: f64) -> Point {
        let (col, row, corners) = self.cell(x, y, Self::height);
        let (height, [nw, ne, sw, se]) = (blend(corners, x - col, y - row), corners);
        if !self.terrain.keeps_level || height.is_nan() {
            return Point { x, y, z: height };
        }
        let between = |from: f64, to: f64, share: f64| {
            if share == 1.0 { to } else { (from + share * (to - from)).clamp(from.min(to), from.max(to)) }
        };
        Point { x, y, z: between(between(nw, ne, x - col), between(sw, se, x - col), y - row) }
    }

    /// The first column and row of the cell at a position, and its corners row by row.
    fn cell(&mut self, x: f64, y: f64, height: impl Fn(&mut Self, Node) -> f64) -> (f64, f64, [f64; 4]) {
        let shape = self.terrain.shape;
        let (col, row) = ((x as u32).min(shape.cols as u32 - 2), (y as u32).min(shape.rows as u32 - 2));
        let corners = [0, 1, 2, 3].map(|corner| height(self, Node { col: col + corner % 2, row: row + corner / 2 }));
        (col.into(), row.into(), corners)
    }
}

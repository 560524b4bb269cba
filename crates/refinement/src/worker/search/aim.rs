//! Picks where to try a vertex next, from the few nodes that have been seen to be worst.
//!
//! It judges sixteen places at once as the apex of one fan, in single precision. A scan then has the last word.

use super::journal::Flaw;
use crate::geometry::{Metric, Node, Point};
use crate::terrain::{Nearby, TILE, Tile, VOID};
use crate::worker::RimEdge;

const LANES: usize = 16;
const MOST_WITNESSES: usize = 32;
type Lanes = [f32; LANES];

/// Columns and rows of the eight neighbours and the knight's moves, and of the like a step farther out.
const STEPS: [[[i32; LANES]; 2]; 2] = [
    [[1, 1, 0, -1, -1, -1, 0, 1, 2, 1, -1, -2, -2, -1, 1, 2], [0, 1, 1, 1, 0, -1, -1, -1, 1, 2, 2, 1, -1, -2, -2, -1]],
    [[2, 2, 0, -2, -2, -2, 0, 2, 3, 1, -1, -3, -3, -1, 1, 3], [0, 2, 2, 2, 0, -2, -2, -2, 1, 3, 3, 1, -1, -3, -3, -1]],
];

/// Places around a centre, and the error that each is expected to leave.
pub struct Places {
    centre: Point,
    x: Lanes,
    y: Lanes,
    z: Lanes,
    error: Lanes,
}

impl Places {
    /// `reach` is a multiple of the shortest steps.
    #[inline(always)]
    pub fn around(centre: Point, reach: u32, nearby: &mut Nearby) -> Self {
        let (shape, [east, south]) = (nearby.terrain.shape, &STEPS[usize::from(reach.is_multiple_of(2))]);
        let (scale, node) =
            (reach.div_ceil(2) as i32, Node { col: (centre.x + 0.5) as u32, row: (centre.y + 0.5) as u32 });
        let centre = node.at(centre.z);
        let mut places = Self { centre, x: [0.0; LANES], y: [0.0; LANES], z: [0.0; LANES], error: [0.0; LANES] };
        let (mut cols, mut rows, mut tiles) = ([0; LANES], [0; LANES], 0);
        for lane in 0..LANES {
            let col = (node.col as i32 + scale * east[lane]).max(0).min(shape.cols as i32 - 1);
            let row = (node.row as i32 + scale * south[lane]).max(0).min(shape.rows as i32 - 1);
            (places.x[lane], places.y[lane]) = ((col - node.col as i32) as f32, (row - node.row as i32) as f32);
            (cols[lane], rows[lane]) = (col as u32, row as u32);
            tiles |= (col as u32 ^ node.col) | (row as u32 ^ node.row);
        }
        let single = |tile: &Tile, lane: usize| {
            tile.heights[rows[lane] as usize % TILE * tile.stride + cols[lane] as usize % TILE]
        };
        if tiles < TILE as u32 {
            let tile = nearby.tile((node.col as usize / TILE, node.row as usize / TILE));
            (0..LANES).for_each(|lane| places.z[lane] = single(tile, lane));
        } else {
            for lane in 0..LANES {
                places.z[lane] = single(nearby.tile((cols[lane] as usize / TILE, rows[lane] as usize / TILE)), lane);
            }
        }
        for lane in 0..LANES {
            places.error[lane] = if places.z[lane] == VOID { f32::MAX } else { 0.0 };
            places.z[lane] -= centre.z as f32;
        }
        places
    }

    #[inline(always)]
    fn relative(&self, point: Point) -> [f32; 3] {
        [(point.x - self.centre.x) as f32, (point.y - self.centre.y) as f32, (point.z - self.centre.z) as f32]
    }

    /// Rules out the places that would leave a flawed triangle standing.
    #[inline(always)]
    pub fn within_circles(&mut self, flaws: &[Flaw], metric: Metric) {
        let (xy, yy) = (metric.xy as f32, metric.yy as f32);
        for flaw in flaws {
            let to_centre = metric.to_circumcentre(&flaw.corners);
            let ([x, y, _], radius) = (self.relative(flaw.corners[0]), metric.square(to_centre) as f32);
            let (x, y) = (x + to_centre.x as f32, y + to_centre.y as f32);
            for lane in 0..LANES {
                let (dx, dy) = (self.x[lane] - x, self.y[lane] - y);
                let is_inside = dx * (dx + 2.0 * xy * dy) + yy * dy * dy < radius * 0.9999;
                self.error[lane] = if is_inside { self.error[lane] } else { f32::MAX };
            }
        }
    }

    /// Raises each error to the worst that the witnesses would have under a fan from that place to the closed rim.
    #[inline(always)]
    pub fn judge(&mut self, rim: &[RimEdge], witnesses: &[Point]) {
        // The latest say most about the places in hand.
        let witnesses = &witnesses[witnesses.len().saturating_sub(MOST_WITNESSES)..];
        let mut relative = [[0f32; 3]; MOST_WITNESSES];
        relative.iter_mut().zip(witnesses).for_each(|(relative, &witness)| *relative = self.relative(witness));
        let (relative, mut worst) = (&relative[..witnesses.len()], self.error);
        for edge in rim.windows(2) {
            let ([ax, ay, az], [bx, by, bz]) = (self.relative(edge[0].start.at), self.relative(edge[1].start.at));
            let (mut per_x, mut per_y) = ([0f32; LANES], [0f32; LANES]);
            for lane in 0..LANES {
                let (x, y, z) = (self.x[lane], self.y[lane], self.z[lane]);
                let (ax, ay, az, bx, by, bz) = (ax - x, ay - y, az - z, bx - x, by - y, bz - z);
                let area = ax * by - ay * bx;
                let scale = 1.0 / area;
                (per_x[lane], per_y[lane]) = ((az * by - bz * ay) * scale, (bz * ax - az * bx) * scale);
                worst[lane] = if area > 0.0 { worst[lane] } else { f32::MAX };
            }
            for &[wx, wy, wz] in relative {
                let (ax, ay, bx, by) = (ax - wx, ay - wy, bx - wx, by - wy);
                let is_within_rim = ax * by >= ay * bx;
                for lane in 0..LANES {
                    let (x, y) = (wx - self.x[lane], wy - self.y[lane]);
                    let is_under = (ax * y >= ay * x) & (bx * y <= by * x) & is_within_rim;
                    let error = (self.z[lane] + per_x[lane] * x + per_y[lane] * y - wz).abs();
                    worst[lane] = if is_under & (error > worst[lane]) { error } else { worst[lane] };
                }
            }
        }
        self.error = worst;
    }

    /// Takes the place with the least error, if that is at most `limit`.
    #[inline(always)]
    pub fn take_best(&mut self, limit: f32) -> Option<Node> {
        let key = (0..LANES)
            .map(|lane| self.error[lane].to_bits() & !(LANES as u32 - 1) | lane as u32)
            .fold(u32::MAX, u32::min);
        let (lane, at) = (key as usize % LANES, |centre: f64, step: f32| (centre + f64::from(step)) as u32);
        let node = Node { col: at(self.centre.x, self.x[lane]), row: at(self.centre.y, self.y[lane]) };
        (std::mem::replace(&mut self.error[lane], f32::MAX) <= limit).then_some(node)
    }
}

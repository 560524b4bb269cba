//! A point of the bilinear surface, and how its cell's corners move it.

use rasputin_raster::{Block, blend};

use crate::condition::Position;
use crate::condition::lines::along;

#[derive(Clone, Copy)]
pub struct Spot {
    pub cell: usize,
    pub at: Position,
}

impl Spot {
    fn shares(self, dem: &Block) -> [f64; 2] {
        [self.at[0] - (self.cell % dem.shape.cols) as f64, self.at[1] - (self.cell / dem.shape.cols) as f64]
    }

    fn nodes(self, dem: &Block) -> [usize; 4] {
        [0, 1, dem.shape.cols, dem.shape.cols + 1].map(|corner| self.cell + corner)
    }

    pub fn corner_heights(self, dem: &Block) -> [f64; 4] {
        self.nodes(dem).map(|node| dem.heights.get(node))
    }

    /// The corners that have any weight, with it.
    pub fn corners(self, dem: &Block) -> impl Iterator<Item = (usize, f64)> + Clone + use<> {
        let [east, south] = self.shares(dem);
        let weights = [(1.0 - east) * (1.0 - south), east * (1.0 - south), (1.0 - east) * south, east * south];
        self.nodes(dem).into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0)
    }

    pub fn lowest_corner(self, dem: &Block) -> f64 {
        self.corners(dem).map(|(node, _)| dem.heights.get(node)).fold(f64::INFINITY, f64::min)
    }

    /// Exact where the corners are level.
    pub fn height(self, dem: &Block) -> f64 {
        let ([east, south], base) = (self.shares(dem), self.lowest_corner(dem));
        base + blend(self.corner_heights(dem).map(|height| height - base), east, south)
    }

    /// Where the surface turns, on the way to another point of the same cell. Its height there is a parabola.
    pub fn turn_towards(self, to: Position, dem: &Block) -> Option<Self> {
        let spot = |share: f64| Self { at: along([self.at, to], share), ..self };
        let [first, middle, last] = [0.0, 0.5, 1.0].map(|share| spot(share).height(dem));
        let turn = (first - last) / (2.0 * (first - 2.0 * middle + last));
        (turn.abs() < 1.0).then(|| spot((1.0 + turn) / 2.0))
    }

    /// New heights for those of the movable corners that are beyond `target`, to bring the spot to it. Each moves by its
    /// weight, which is the least change, but none passes the target, which would dig a pit or raise a dam beside it.
    pub fn moves(self, dem: &Block, target: f64, is_movable: impl Fn(usize) -> bool) -> Vec<(usize, f64)> {
        let gap = target - self.height(dem);
        let room = |node: usize| (target - dem.heights.get(node)) * gap.signum();
        let mut corners: Vec<_> = self.corners(dem).filter(|&(node, _)| is_movable(node) && room(node) > 0.0).collect();
        corners.sort_by(|a, b| (room(a.0) / a.1).total_cmp(&(room(b.0) / b.1)));
        let mut left = gap.abs();
        let mut move_one = |index: usize| {
            let (node, weight) = corners[index];
            let squares: f64 = corners[index..].iter().map(|(_, weight)| weight * weight).sum();
            let distance = (left.max(0.0) * weight / squares).min(room(node));
            left -= distance * weight;
            (node, if distance == room(node) { target } else { dem.heights.get(node) + distance * gap.signum() })
        };
        (0..corners.len()).map(&mut move_one).collect()
    }
}

//! Borders sorted into boxes, so that a triangle meets only those near it, however large the polygons are.
//!
//! A point is in a unit if the signs of that unit's pieces south of it add up to 1. Each box holds all that this sum
//! needs: what lies south of the box is laid on its south side, where nearly all of it cancels.

use rasputin_vector::{Extent, Point, between};

const PIECES_PER_LEAF: usize = 12;
const DEEPEST: usize = 64;
/// Halving cuts long borders without parting them, so it ends when the pieces have grown this many times.
const GROWTH: f64 = 16.0;
const SPARE_PIECES: f64 = 1e5;

#[derive(Clone, Copy)]
pub struct Piece {
    /// The western comes first.
    pub ends: [Point; 2],
    pub unit: u32,
    /// 1 if the unit lies to its north, and -1 if to its south.
    pub sign: i32,
}

pub struct Tree {
    pub extent: Extent,
    node: Node,
}

enum Node {
    Leaf(Vec<Piece>),
    Halves(Box<[Tree; 2]>),
}

impl Tree {
    pub fn new(pieces: Vec<Piece>) -> Self {
        let extent = Extent::around(pieces.iter().flat_map(|piece| &piece.ends));
        let allowance = GROWTH * pieces.len() as f64 + SPARE_PIECES;
        Self::grow(pieces, extent, allowance, 0)
    }

    fn grow(pieces: Vec<Piece>, extent: Extent, allowance: f64, depth: usize) -> Self {
        if pieces.len() <= PIECES_PER_LEAF || depth == DEEPEST {
            return Self { extent, node: Node::Leaf(pieces) };
        }
        let axis = usize::from(extent.size()[1] > extent.size()[0]);
        let middle = between(extent.min, extent.max, 0.5)[axis];
        let [low, mut high] = cut(&pieces, axis, middle);
        if axis == 1 {
            high.extend(laid_flat(&low, middle));
        }
        let each = allowance / (low.len() + high.len()) as f64;
        if each < 1.0 {
            return Self { extent, node: Node::Leaf(pieces) };
        }
        drop(pieces);
        let (mut lower, mut higher) = (extent, extent);
        (lower.max[axis], higher.min[axis]) = (middle, middle);
        let half = |pieces: Vec<Piece>, extent| {
            let allowance = each * pieces.len() as f64;
            Self::grow(pieces, extent, allowance, depth + 1)
        };
        let halves = rayon::join(|| half(low, lower), || half(high, higher));
        Self { extent, node: Node::Halves(Box::new(halves.into())) }
    }

    /// Tells `take` the north side and the pieces of each box that meets the window.
    pub fn visit(&self, window: Extent, take: &mut impl FnMut(f64, &[Piece])) {
        match &self.node {
            _ if !self.extent.overlaps(window) => {}
            Node::Leaf(pieces) => take(self.extent.max[1], pieces),
            Node::Halves(halves) => halves.iter().for_each(|half| half.visit(window, take)),
        }
    }
}

fn cut(pieces: &[Piece], axis: usize, at: f64) -> [Vec<Piece>; 2] {
    let mut halves = [Vec::new(), Vec::new()];
    for &piece in pieces {
        let [west, east] = piece.ends;
        let sides = piece.ends.map(|end| usize::from(end[axis] > at));
        if sides[0] == sides[1] {
            halves[sides[0]].push(piece);
            continue;
        }
        let mut crossing = between(west, east, (at - west[axis]) / (east[axis] - west[axis]));
        crossing[0] = crossing[0].clamp(west[0], east[0]);
        crossing[axis] = at;
        for (side, ends) in sides.into_iter().zip([[west, crossing], [crossing, east]]) {
            halves[side].extend((ends[0][0] < ends[1][0]).then_some(Piece { ends, ..piece }));
        }
    }
    halves
}

/// The same sums for all that lies north of `y`, in as few pieces as can be.
fn laid_flat(pieces: &[Piece], y: f64) -> Vec<Piece> {
    let steps = |&Piece { ends, unit, sign }: &Piece| [(unit, ends[0][0], sign), (unit, ends[1][0], -sign)];
    let mut steps: Vec<_> = pieces.iter().flat_map(steps).collect();
    steps.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (mut flat, mut west, mut sign) = (Vec::new(), 0.0, 0);
    for here in steps.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let ((unit, x, _), change) = (here[0], here.iter().map(|step| step.2).sum::<i32>());
        if change != 0 {
            flat.extend((sign != 0).then_some(Piece { ends: [[west, y], [x, y]], unit, sign }));
            (west, sign) = (x, sign + change);
        }
    }
    flat
}

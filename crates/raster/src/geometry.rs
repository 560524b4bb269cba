//! Where the nodes of a north-up grid lie in its own CRS.

use crate::Shape;

/// A rectangle of nodes, cut from a lattice that may be larger.
///
/// Grids cut from one lattice compute a shared node from the same numbers, so they agree on it to the bit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    pub shape: Shape,
    /// x and y of the lattice's north-west node.
    pub origin: [f64; 2],
    /// Distance between columns and between rows, both positive.
    pub spacing: [f64; 2],
    /// The lattice's column and row at this grid's north-west node; whole numbers.
    pub first: [f64; 2],
}

impl Geometry {
    /// A grid that starts at the origin of its lattice.
    pub fn new(shape: Shape, origin: [f64; 2], spacing: [f64; 2]) -> Self {
        Self { shape, origin, spacing, first: [0.0; 2] }
    }

    /// x and y at a column and row, which need not be whole.
    #[inline]
    pub fn point(&self, [col, row]: [f64; 2]) -> [f64; 2] {
        [
            self.origin[0] + (self.first[0] + col) * self.spacing[0],
            self.origin[1] - (self.first[1] + row) * self.spacing[1],
        ]
    }

    /// Column and row at a point. Rounding can leave a node slightly off its whole numbers: see [`Self::node_at`].
    #[inline]
    pub fn position(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [(x - self.origin[0]) / self.spacing[0] - self.first[0], (self.origin[1] - y) / self.spacing[1] - self.first[1]]
    }

    #[inline]
    pub fn node(&self, row: usize, col: usize) -> [f64; 2] {
        self.point([col as f64, row as f64])
    }

    /// Column and row of the south-east node.
    pub fn last(&self) -> [f64; 2] {
        [self.shape.cols as f64 - 1.0, self.shape.rows as f64 - 1.0]
    }

    /// Column and row of a point in the closed rectangle of nodes, kept inside it against rounding.
    pub fn position_inside(&self, point: [f64; 2]) -> Option<[f64; 2]> {
        let last = self.last();
        let ([west, north], [east, south]) = (self.node(0, 0), self.point(last));
        let inside = (west..=east).contains(&point[0]) && (south..=north).contains(&point[1]);
        let [col, row] = self.position(point);
        inside.then(|| [col.min(last[0]).max(0.0), row.min(last[1]).max(0.0)])
    }

    /// Row and column of the node whose coordinates are exactly those of `point`.
    pub fn node_at(&self, point: [f64; 2]) -> Option<(usize, usize)> {
        let [col, row] = self.position_inside(point)?.map(|index| index.round() as usize);
        (self.node(row, col) == point).then_some((row, col))
    }
}

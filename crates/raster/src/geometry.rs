//! Where the nodes of a grid lie in its own CRS.

use crate::Shape;

/// In cells: how far rounding may put a point of a slanted side outside it.
const PLAY: f64 = 1e-7;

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
    /// On a rotated or sheared grid, the unit vectors along a row and up a column. They never mirror the map.
    pub axes: Option<[[f64; 2]; 2]>,
}

impl Geometry {
    /// A north-up grid that starts at the origin of its lattice.
    pub fn new(shape: Shape, origin: [f64; 2], spacing: [f64; 2]) -> Self {
        Self { shape, origin, spacing, first: [0.0; 2], axes: None }
    }

    /// x and y at a column and row, which need not be whole.
    #[inline]
    pub fn point(&self, [col, row]: [f64; 2]) -> [f64; 2] {
        let (along, down) = ((self.first[0] + col) * self.spacing[0], (self.first[1] + row) * self.spacing[1]);
        match self.axes {
            None => [self.origin[0] + along, self.origin[1] - down],
            Some([right, up]) => [0, 1].map(|k| self.origin[k] + (along * right[k] - down * up[k])),
        }
    }

    /// Column and row at a point. Rounding can leave a node slightly off its whole numbers: see [`Self::node_at`].
    #[inline]
    pub fn position(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (east, south) = (x - self.origin[0], self.origin[1] - y);
        let [along, down] = match self.axes {
            None => [east, south],
            Some([right, up]) => {
                [east * up[1] + south * up[0], east * right[1] + south * right[0]].map(|part| part / self.squareness())
            }
        };
        [along / self.spacing[0] - self.first[0], down / self.spacing[1] - self.first[1]]
    }

    /// Where one column and one row lead.
    pub fn steps(&self) -> [[f64; 2]; 2] {
        let [right, up] = self.axes.unwrap_or([[1.0, 0.0], [0.0, 1.0]]);
        [right.map(|part| part * self.spacing[0]), up.map(|part| 0.0 - part * self.spacing[1])]
    }

    /// A cell's area over the product of its sides: 1 unless the grid is sheared.
    #[inline]
    pub fn squareness(&self) -> f64 {
        self.axes.map_or(1.0, |[right, up]| right[0] * up[1] - right[1] * up[0])
    }

    /// x and y of the four outermost nodes.
    pub fn corners(&self) -> [[f64; 2]; 4] {
        let [col, row] = self.last();
        [[0.0, 0.0], [col, 0.0], [col, row], [0.0, row]].map(|position| self.point(position))
    }

    /// The least and the greatest x and y of any node.
    pub fn bounds(&self) -> [[f64; 2]; 2] {
        let corners = self.corners();
        [f64::min, f64::max].map(|pick| [0, 1].map(|k| corners.iter().fold(f64::NAN, |best, at| pick(best, at[k]))))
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
        let [col, row] = self.position(point);
        let inside = match self.axes {
            None => (west..=east).contains(&point[0]) && (south..=north).contains(&point[1]),
            Some(_) => (-PLAY..=last[0] + PLAY).contains(&col) && (-PLAY..=last[1] + PLAY).contains(&row),
        };
        inside.then(|| [col.min(last[0]).max(0.0), row.min(last[1]).max(0.0)])
    }

    /// Row and column of the node whose coordinates are exactly those of `point`.
    pub fn node_at(&self, point: [f64; 2]) -> Option<(usize, usize)> {
        let [col, row] = self.position_inside(point)?.map(|index| index.round() as usize);
        (self.node(row, col) == point).then_some((row, col))
    }
}

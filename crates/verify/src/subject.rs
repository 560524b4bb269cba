//! The mesh under measurement, seen both as written and on the DEM's lattice.

use rasputin_mesh::Tin;
use rasputin_raster::Shape;
use rayon::prelude::*;

use crate::{Claims, Error, Placement, PlacementError};

pub type Point = [f64; 2];

/// The length of the runs into which parallel work is cut. It is fixed so that no figure depends on the threads.
pub const RUN: usize = 1 << 16;

/// In cells: how near to a grid line a vertex must come back from the written coordinates to lie on it.
const SAME_LINE: f64 = 1e-6;
/// The same where vertices lie between nodes, 2e-7 from them at the nearest, without and with a projection.
const SAME_LINE_CONSTRAINED: [f64; 2] = [2e-8, 8e-8];

pub struct Subject<'a> {
    pub tin: &'a Tin,
    pub shape: Shape,
    pub placement: &'a dyn Placement,
    pub claims: Claims,
    /// `[col, row]` of each vertex; whole numbers for a node.
    pub lattice: Vec<Point>,
    pub is_on_line: Vec<bool>,
    /// The vertices that may be below the DEM, within the bound; empty if none may.
    pub may_lie_low: Vec<bool>,
    /// The sign of `turn` on the lattice for a triangle that is counter-clockwise as written.
    pub handedness: f64,
    /// The written length of a cell's longer side.
    pub cell: f64,
    /// In cells: how far writing a vertex and taking it back to the lattice can move it.
    pub play: f64,
}

impl<'a> Subject<'a> {
    pub fn new(tin: &'a Tin, shape: Shape, placement: &'a dyn Placement, claims: Claims) -> Result<Self, Error> {
        if shape.rows < 2 || shape.cols < 2 {
            return Err(Error::NoCell);
        }
        if let Some(metres) = claims.tolerance.filter(|metres| !(0.0..f64::INFINITY).contains(metres)) {
            return Err(Error::Tolerance(metres));
        }
        if tin.triangles.is_empty() {
            return Err(Error::Empty);
        }
        if let Some(index) = tin.points.iter().position(|point| point.iter().any(|value| !value.is_finite())) {
            return Err(Error::NotFinite(index));
        }
        let lacks_a_point = |cell: &[u32]| cell.iter().any(|&vertex| vertex as usize >= tin.points.len());
        if let Some(index) = tin.triangles.iter().position(|triangle| lacks_a_point(triangle)) {
            return Err(Error::MissingPoint(index));
        }
        if let Some(index) = tin.lines.iter().position(|line| lacks_a_point(&line.ends)) {
            return Err(Error::MissingLineEnd(index));
        }
        if ![0, tin.triangles.len()].contains(&tin.catchment_ids.len()) {
            return Err(Error::IdCount(tin.catchment_ids.len()));
        }

        let [col, row] = [shape.cols / 2, shape.rows / 2].map(|middle| middle as f64);
        let mut probe = [[col - 1.0, row - 1.0], [col, row - 1.0], [col, row]];
        placement.to_written(&mut probe)?;
        let [across, down] = [0, 2].map(|end| distance(probe[1], probe[end]));
        let ulp = f64::EPSILON * distance(probe[1], [0.0; 2]);
        let same_line =
            if tin.lines.is_empty() { SAME_LINE } else { SAME_LINE_CONSTRAINED[usize::from(!placement.is_affine())] };
        let (cell, play) = (across.max(down), same_line + 2.0 * ulp / across.min(down));
        let handedness = turn(probe).signum();
        let mut is_on_line = vec![false; tin.points.len()];
        tin.lines.iter().flat_map(|line| line.ends).for_each(|end| is_on_line[end as usize] = true);
        let mut subject = Self {
            tin,
            shape,
            placement,
            claims,
            lattice: Vec::new(),
            is_on_line,
            may_lie_low: Vec::new(),
            handedness,
            cell,
            play,
        };

        let mut lattice: Vec<_> = tin.points.iter().map(|&[x, y, _]| [x, y]).collect();
        lattice.par_chunks_mut(RUN).try_for_each(|points| subject.locate(points))?;
        subject.lattice = lattice;
        let meets_dem = (0..tin.points.len() as u32).any(|vertex| subject.is_on_dem(vertex));
        meets_dem.then_some(subject).ok_or(Error::Elsewhere)
    }

    /// Turns written positions into lattice positions, exact on grid lines.
    pub fn locate(&self, points: &mut [Point]) -> Result<(), PlacementError> {
        self.placement.to_lattice(points)?;
        if !self.placement.is_affine() {
            // The inverse of a datum shift can miss by millimetres. A second trip shows by how much.
            let mut returned = points.to_vec();
            self.placement.to_written(&mut returned)?;
            self.placement.to_lattice(&mut returned)?;
            for (value, returned) in points.as_flattened_mut().iter_mut().zip(returned.as_flattened()) {
                *value -= returned - *value;
            }
        }
        points.iter_mut().for_each(|point| *point = onto_grid_lines(*point, self.play));
        Ok(())
    }

    /// Whether the mesh was made with a domain or features, and so has vertices between the nodes.
    pub fn is_constrained(&self) -> bool {
        !self.tin.lines.is_empty()
    }

    /// How far a vertex may lie from where it was meant to, as written. Nodes are where they were meant to be.
    pub fn written_play(&self) -> f64 {
        if self.is_constrained() { self.play * self.cell } else { 0.0 }
    }

    pub fn is_node(&self, vertex: u32) -> bool {
        self.on_lattice(vertex).iter().all(|value| value.fract() == 0.0)
    }

    pub fn written(&self, vertex: u32) -> Point {
        let [x, y, _] = self.tin.points[vertex as usize];
        [x, y]
    }

    pub fn on_lattice(&self, vertex: u32) -> Point {
        self.lattice[vertex as usize]
    }

    pub fn is_on_dem(&self, vertex: u32) -> bool {
        let [col, row] = self.on_lattice(vertex);
        (0.0..=(self.shape.cols - 1) as f64).contains(&col) && (0.0..=(self.shape.rows - 1) as f64).contains(&row)
    }

    /// The written centre of an edge or a triangle.
    pub fn centre<const N: usize>(&self, vertices: [u32; N]) -> Point {
        [0, 1].map(|axis| vertices.iter().map(|&vertex| self.written(vertex)[axis]).sum::<f64>() / N as f64)
    }

    /// How far, in cells, the middle of each written edge lies from the straight edge on the lattice.
    pub fn bends(&self, edges: &[[u32; 2]]) -> Result<Vec<f64>, PlacementError> {
        let mut middles: Vec<_> = edges.iter().map(|&edge| self.centre(edge)).collect();
        self.placement.to_lattice(&mut middles)?;
        let bend = |(edge, middle): (&[u32; 2], Point)| {
            let [a, b] = edge.map(|vertex| self.on_lattice(vertex));
            if a == b { 0.0 } else { turn([a, b, middle]).abs() / distance(a, b) }
        };
        Ok(edges.iter().zip(middles).map(bend).collect())
    }
}

/// Twice the signed area, with an exact sign: positive if the corners run from the x axis towards the y axis.
pub fn turn(corners: [Point; 3]) -> f64 {
    let [a, b, c] = corners.map(|[x, y]| robust::Coord { x, y });
    robust::orient2d(a, b, c)
}

pub fn sides([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

pub fn distance(a: Point, b: Point) -> f64 {
    (b[0] - a[0]).hypot(b[1] - a[1])
}

pub fn between<const N: usize>(from: [f64; N], to: [f64; N], share: f64) -> [f64; N] {
    std::array::from_fn(|axis| from[axis] + share * (to[axis] - from[axis]))
}

/// Moves a lattice position onto each grid line that is within `reach`.
pub fn onto_grid_lines(point: Point, reach: f64) -> Point {
    point.map(|value| if (value - value.round()).abs() < reach { value.round() + 0.0 } else { value })
}

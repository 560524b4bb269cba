//! The mesh under measurement, seen both as written and on the DEM's lattice.

use rasputin_mesh::Tin;
use rasputin_raster::Shape;
use rayon::prelude::*;

use crate::{Claims, Error, Placement, PlacementError};

pub type Point = [f64; 2];

/// The length of the runs into which parallel work is cut. It is fixed so that no figure depends on the threads.
pub const RUN: usize = 1 << 16;

/// How near to a node, in cells, a vertex must come back from the written coordinates to be that node.
const SAME_NODE: f64 = 1e-6;

pub struct Subject<'a> {
    pub tin: &'a Tin,
    pub shape: Shape,
    pub placement: &'a dyn Placement,
    pub claims: Claims,
    /// `[col, row]` of each vertex; whole numbers for a node.
    pub lattice: Vec<Point>,
    /// The sign of `turn` on the lattice for a triangle that is counter-clockwise as written.
    pub handedness: f64,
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
        let lacks_a_point = |triangle: &[u32; 3]| triangle.iter().any(|&vertex| vertex as usize >= tin.points.len());
        if let Some(index) = tin.triangles.iter().position(lacks_a_point) {
            return Err(Error::MissingPoint(index));
        }

        let mut lattice: Vec<_> = tin.points.iter().map(|&[x, y, _]| [x, y]).collect();
        lattice.par_chunks_mut(RUN).try_for_each(|points| locate(placement, points))?;

        let [col, row] = [shape.cols / 2, shape.rows / 2].map(|middle| middle as f64);
        let mut probe = [[col - 1.0, row - 1.0], [col, row - 1.0], [col, row]];
        placement.to_written(&mut probe)?;
        let subject = Self { tin, shape, placement, claims, lattice, handedness: turn(probe).signum() };
        let meets_dem = (0..tin.points.len() as u32).any(|vertex| subject.is_on_dem(vertex));
        meets_dem.then_some(subject).ok_or(Error::Elsewhere)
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
            if a == b { 0.0 } else { turn([a, b, middle]).abs() / (b[0] - a[0]).hypot(b[1] - a[1]) }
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

/// Turns written positions into lattice positions, exact for nodes.
fn locate(placement: &dyn Placement, points: &mut [Point]) -> Result<(), PlacementError> {
    let is_near = |a: Point, b: Point| (a[0] - b[0]).abs() < SAME_NODE && (a[1] - b[1]).abs() < SAME_NODE;
    let nearest_node = |point: Point| point.map(|value| value.round() + 0.0);
    placement.to_lattice(points)?;

    let mut unsettled = Vec::new();
    for point in points {
        if is_near(*point, nearest_node(*point)) {
            *point = nearest_node(*point);
        } else {
            unsettled.push(point);
        }
    }
    // The inverse of a datum shift can miss by millimetres, so compare with a node that made the same trip.
    let mut returned: Vec<_> = unsettled.iter().map(|point| nearest_node(**point)).collect();
    placement.to_written(&mut returned)?;
    placement.to_lattice(&mut returned)?;
    for (point, returned) in unsettled.into_iter().zip(returned) {
        if is_near(*point, returned) {
            *point = nearest_node(*point);
        }
    }
    Ok(())
}

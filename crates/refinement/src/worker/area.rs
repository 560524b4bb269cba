//! Divides a triangle that is too large, where the centre of its circle cannot have a vertex.

use super::Worker;
use super::insert::Need;
use super::refine::Outcome;
use crate::RefineError;
use crate::geometry::Point;
use crate::mesh::Triangle;
use crate::scan::{Facet, for_each_node};

impl Worker<'_> {
    #[cold]
    pub(super) fn mend_area(&mut self, triangle: Triangle) -> Result<Outcome, RefineError> {
        let corners @ [a, b, c] = self.mesh.points(triangle);
        let (middle, metric) = (a.towards(b, 0.5).towards(c, 1.0 / 3.0), self.ground.metric_at(a));
        if !self.has_lines {
            return self.insert_node_near(triangle, middle);
        }
        let length = |[start, end]: [Point; 2]| metric.square(end - start);
        let longest = (0..3).map(|side| length([corners[side], corners[(side + 1) % 3]])).fold(0.0, f64::max);
        let mesh = self.mesh;
        if let Some(side) = mesh.fixed_sides(triangle).find(|&side| length(mesh.ends(side)) > longest / 2.0) {
            match self.split(side, 0.5, Need::Firm)? {
                Outcome::Impossible => {}
                outcome => return Ok(outcome),
            }
        }
        let point = self.scanner.nearby.drape(middle.x, middle.y);
        match self.open_cavity(triangle.side(0), false, point, metric) {
            Ok(()) => self.fill_around(point, Need::Firm),
            Err(_) => Ok(Outcome::Deferred),
        }
    }

    /// Between nodes, every triangle of more than half a cell holds one besides its corners.
    fn insert_node_near(&mut self, triangle: Triangle, middle: Point) -> Result<Outcome, RefineError> {
        let (facet, mut best) = (Facet::new(&self.mesh.points(triangle), self.ground).bare(), (f64::MAX, None));
        for_each_node(
            &facet,
            &mut self.scanner.nearby,
            |_| true,
            |covered| {
                let gap = (covered.node.at(0.0) - middle).length();
                if gap < best.0 && covered.weights.iter().all(|&weight| weight >= 0.0) {
                    best = (gap, Some(covered.node));
                }
            },
        );
        best.1.map_or(Ok(Outcome::Impossible), |node| self.insert_node(triangle, node))
    }
}

//! Greedy refinement: gives each faulty triangle a vertex, worst first.

use super::insert::Place;
use super::queue::{Fault, Ticket};
use super::{Depth, Foreign, Worker};
use crate::RefineError;
use crate::geometry::{Metric, Node, Point, bounds, greater};
use crate::mesh::{Side, Triangle};

enum Outcome {
    Inserted,
    Deferred,
    Impossible,
}

impl Worker<'_> {
    pub(super) fn refine(&mut self, waiting: Vec<Ticket>) -> Result<(), RefineError> {
        for ticket in waiting {
            if self.is_current(ticket) {
                let corners = self.mesh.points(ticket.triangle);
                if corners.iter().all(|&corner| self.region.holds(corner)) {
                    self.mesh.set_waiting(ticket.triangle, false);
                    self.assess(ticket.triangle, &corners, self.ground.metric_at(corners[0]));
                } else {
                    self.left.triangles.push(ticket);
                }
            }
        }
        while let Some((fault, ticket)) = self.queue.pop() {
            if !self.is_current(ticket) {
                continue;
            }
            let outcome = match fault {
                Fault::Height => self.mend_height(ticket)?,
                Fault::Shape => self.mend_shape(ticket.triangle)?,
            };
            match outcome {
                // The vertex went in next door, and left this triangle as it was.
                Outcome::Inserted if self.is_current(ticket) => {
                    let corners = self.mesh.points(ticket.triangle);
                    self.assess(ticket.triangle, &corners, self.ground.metric_at(corners[0]));
                }
                Outcome::Deferred => self.left.defer(&self.mesh, ticket.triangle),
                Outcome::Impossible if matches!(self.depth, Depth::Sketch(_)) => {
                    self.left.defer(&self.mesh, ticket.triangle)
                }
                Outcome::Inserted | Outcome::Impossible => {}
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn is_current(&self, ticket: Ticket) -> bool {
        self.mesh.stamp(ticket.triangle) == ticket.stamp
    }

    /// Queues a triangle that needs a vertex, and defers one that this round cannot judge.
    #[inline(always)]
    pub(super) fn assess(&mut self, triangle: Triangle, corners: &[Point; 3], metric: Metric) {
        if let Depth::Sketch(least_width) | Depth::Coarse(least_width) = self.depth {
            let (low, high) = bounds(corners);
            if greater(high.x - low.x, high.y - low.y) <= least_width {
                return self.left.defer(&self.mesh, triangle);
            }
        }
        let ticket = |node| Ticket { triangle, stamp: self.mesh.stamp(triangle), node };
        if let Some(worst) = self.scanner.worst_beyond_tolerance(corners) {
            self.queue.push_height(worst.error, ticket(worst.node));
        } else if !self.shape.accepts(metric, corners) {
            self.queue.push_shape(ticket(Node::default()));
        } else if let Depth::Sketch(_) = self.depth {
            self.left.defer(&self.mesh, triangle);
        }
    }

    fn mend_height(&mut self, ticket: Ticket) -> Result<Outcome, RefineError> {
        let outcome = self.insert_node(ticket.triangle, ticket.node)?;
        if !matches!(outcome, Outcome::Impossible) {
            return Ok(outcome);
        }
        // The scan's fringe reached a neighbour's vertex, or a node beyond a fixed edge.
        let Some(worst) = self.scanner.worst_inside(&self.mesh.points(ticket.triangle)) else {
            return self.mend_shape(ticket.triangle);
        };
        match self.insert_node(ticket.triangle, worst.node)? {
            Outcome::Impossible => {
                Err(RefineError::Degenerate { col: worst.node.col.into(), row: worst.node.row.into() })
            }
            outcome => Ok(outcome),
        }
    }

    /// Inserts the node nearest the centre of the triangle's circle, or splits the fixed edge that hides it.
    fn mend_shape(&mut self, triangle: Triangle) -> Result<Outcome, RefineError> {
        let corners @ [a, b, c] = self.mesh.points(triangle);
        let metric = self.ground.metric_at(a);
        if self.shape.accepts(metric, &corners) {
            return Ok(Outcome::Impossible);
        }
        let to_centre = metric.to_circumcentre(&corners);
        let target = Point { x: (a.x + to_centre.x).round(), y: (a.y + to_centre.y).round(), z: 0.0 };
        if metric.in_circle(a - target, b - target, c - target) <= 0.0 {
            return Ok(Outcome::Impossible);
        }
        match self.locate(triangle, target) {
            Err(Foreign) => Ok(Outcome::Deferred),
            Ok(Place::Behind(side)) => self.split(side),
            Ok(place) => self.insert_at(place, super::node_before(target)),
        }
    }

    /// Halves a run of the outline, at a node.
    fn split(&mut self, side: Side) -> Result<Outcome, RefineError> {
        let (start, end) = (self.mesh.corner(side).at, self.mesh.corner(side.next()).at);
        if (end - start).reach() < 2.0 {
            return Ok(Outcome::Impossible);
        }
        let middle = Node { col: ((start.x + end.x) / 2.0) as u32, row: ((start.y + end.y) / 2.0) as u32 };
        self.insert_at(Place::OnFixed(side), middle)
    }

    #[inline(always)]
    fn insert_node(&mut self, near: Triangle, node: Node) -> Result<Outcome, RefineError> {
        match self.locate(near, node.at(0.0)) {
            Ok(place) => self.insert_at(place, node),
            Err(Foreign) => Ok(Outcome::Deferred),
        }
    }

    fn insert_at(&mut self, place: Place, node: Node) -> Result<Outcome, RefineError> {
        let (first, splits) = match place {
            Place::Inside(triangle) => (triangle.side(0), false),
            Place::OnFixed(side) => (side, true),
            Place::Behind(_) | Place::Taken => return Ok(Outcome::Impossible),
        };
        let point = node.at(self.scanner.height(node));
        let metric = self.ground.metric_at(point);
        if point.z.is_nan() {
            return Ok(Outcome::Impossible);
        }
        if self.open_cavity(first, splits, point, metric).is_err() {
            return Ok(Outcome::Deferred);
        }
        let vertex = self.fill_cavity(point, splits, metric)?;
        self.left.vertices.push((vertex, node));
        Ok(Outcome::Inserted)
    }
}

//! Greedy refinement: gives each faulty triangle a vertex, worst first.

use super::insert::Place;
use super::queue::{Queue, Ticket};
use super::{Depth, Foreign, Worker};
use crate::RefineError;
use crate::geometry::{Node, Point, bounds, greater};
use crate::mesh::{Side, Triangle};
use crate::scan::{BATCH, Worst, each_of};

enum Outcome {
    Inserted,
    Deferred,
    Impossible,
}

impl Worker<'_> {
    /// Mends all known faults before it looks at the new triangles, so that they are scanned in batches,
    /// and those that were replaced meanwhile not at all.
    pub(super) fn refine(&mut self, mut tickets: Vec<Ticket>) -> Result<(), RefineError> {
        self.drop_stale(&mut tickets);
        for ticket in tickets.drain(..) {
            if self.mesh.points(ticket.triangle).iter().all(|&corner| self.region.holds(corner)) {
                self.mesh.set_waiting(ticket.triangle, false);
                self.fresh.push(ticket);
            } else {
                self.left.triangles.push(ticket);
            }
        }
        let (mut queue, instructions) = (Queue::default(), self.goal.instructions);
        while !self.fresh.is_empty() {
            instructions.run(
                #[inline(always)]
                || self.assess_fresh(&mut queue),
            );
            for bucket in queue.by_error.iter_mut().rev().filter(|bucket| !bucket.is_empty()) {
                instructions.run(
                    #[inline(always)]
                    || {
                        self.mend_all(
                            bucket,
                            #[inline(always)]
                            |worker, ticket| worker.mend_height(ticket),
                        )
                    },
                )?;
            }
            // Most faults of shape vanish while heights are mended, so they wait.
            if self.fresh.is_empty() {
                self.mend_all(&mut queue.ill_shaped, |worker, ticket| worker.mend_shape(ticket.triangle))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn is_current(&self, ticket: Ticket) -> bool {
        self.mesh.stamp(ticket.triangle) == ticket.stamp
    }

    /// Unlike `retain`, has no branch to mispredict, so its cache misses overlap.
    fn drop_stale(&self, tickets: &mut Vec<Ticket>) {
        let mut kept = 0;
        for index in 0..tickets.len() {
            tickets[kept] = tickets[index];
            kept += usize::from(self.is_current(tickets[index]));
        }
        tickets.truncate(kept);
    }

    /// Queues each fresh triangle that needs a vertex, and defers each that this round cannot judge.
    #[inline(always)]
    fn assess_fresh(&mut self, queue: &mut Queue) {
        let mut fresh = std::mem::take(&mut self.fresh);
        self.drop_stale(&mut fresh);
        if let Depth::Sketch(least_width) | Depth::Coarse(least_width) = self.depth {
            fresh.retain(|ticket| {
                let (low, high) = bounds(&self.mesh.points(ticket.triangle));
                let is_wide = greater(high.x - low.x, high.y - low.y) > least_width;
                if !is_wide {
                    self.left.defer(&self.mesh, ticket.triangle);
                }
                is_wide
            });
        }
        for tickets in fresh.chunks(BATCH) {
            for (index, ticket) in tickets.iter().enumerate() {
                self.batch.set(index, &self.mesh.points(ticket.triangle));
            }
            let beyond = self.scanner.beyond_tolerance(&mut self.batch, tickets.len());
            for index in each_of(beyond) {
                let Worst { error, node } = self.batch.worst[index];
                queue.push(error, Ticket { node, ..tickets[index] });
            }
            for index in each_of(!beyond & u64::MAX >> (BATCH - tickets.len())) {
                let corners = self.batch.get(index);
                if !self.shape.accepts(self.ground.metric_at(corners[0]), &corners) {
                    queue.ill_shaped.push(tickets[index]);
                } else if let Depth::Sketch(_) = self.depth {
                    self.left.defer(&self.mesh, tickets[index].triangle);
                }
            }
        }
        fresh.clear();
        self.fresh = fresh;
    }

    #[inline(always)]
    fn mend_all(
        &mut self,
        tickets: &mut Vec<Ticket>,
        mend: impl Fn(&mut Self, Ticket) -> Result<Outcome, RefineError>,
    ) -> Result<(), RefineError> {
        self.drop_stale(tickets);
        for ticket in tickets.drain(..) {
            if !self.is_current(ticket) {
                continue;
            }
            match mend(self, ticket)? {
                // The vertex went in next door, and left this triangle as it was.
                Outcome::Inserted if self.is_current(ticket) => self.fresh.push(ticket),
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
    fn mend_height(&mut self, ticket: Ticket) -> Result<Outcome, RefineError> {
        match self.insert_node(ticket.triangle, ticket.node)? {
            Outcome::Impossible => self.mend_height_inside(ticket),
            outcome => Ok(outcome),
        }
    }

    /// For when the scan's fringe reached a neighbour's vertex, or a node beyond a fixed edge.
    #[cold]
    fn mend_height_inside(&mut self, ticket: Ticket) -> Result<Outcome, RefineError> {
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

    #[inline(always)]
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
        let vertex = self.fill_cavity(point, splits)?;
        self.left.vertices.push((vertex, node));
        Ok(Outcome::Inserted)
    }
}

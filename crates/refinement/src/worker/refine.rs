//! Greedy refinement: gives each faulty triangle a vertex, worst first.

use super::insert::{Need, Place};
use super::lines::Foot;
use super::queue::{Queue, Ticket};
use super::{Depth, Foreign, Worker};
use crate::RefineError;
use crate::geometry::{Node, width_of};
use crate::mesh::Triangle;
use crate::scan::{BATCH, Worst, each_of};

pub enum Outcome {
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
            self.mend_all(&mut queue.straying, |worker, ticket| worker.mend_line(ticket.triangle))?;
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

    pub(super) fn insert_extra(&mut self, mut tickets: Vec<Ticket>) -> Result<(), RefineError> {
        self.mend_all(&mut tickets, |worker, ticket| worker.insert_node(ticket.triangle, ticket.node))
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
                let is_wide = width_of(&self.mesh.points(ticket.triangle)) > least_width;
                if !is_wide {
                    self.left.defer(&self.mesh, ticket.triangle);
                }
                is_wide
            });
        }
        if self.has_lines && matches!(self.depth, Depth::Coarse(_) | Depth::Full) {
            // Nodes near a line seem wrong for as long as the line is.
            queue.straying.extend(fresh.extract_if(.., |ticket| {
                self.mesh.has_fixed_side(ticket.triangle) && self.straying_side(ticket.triangle).is_some()
            }));
        }
        for tickets in fresh.chunks(BATCH) {
            for (index, ticket) in tickets.iter().enumerate() {
                self.batch.set(index, &self.mesh.points(ticket.triangle));
            }
            let beyond = match self.depth {
                Depth::Start => 0,
                _ => self.scanner.beyond_tolerance(&mut self.batch, tickets.len()),
            };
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
        let corners = self.mesh.points(ticket.triangle);
        let outside = ticket.node.at(0.0);
        if self.has_lines
            && let Ok(Place::Behind(side)) = self.locate(ticket.triangle, outside)
        {
            // On the map the line may pass on the node's other side, but not once it has a vertex beside it.
            let ends = self.mesh.ends(side);
            let foot = Foot::of(outside, ends, self.ground.metric_at(outside));
            if self.may_cross(&foot, ends) {
                match self.split(side, foot.share, Need::Firm)? {
                    Outcome::Impossible => {}
                    outcome => return Ok(outcome),
                }
            }
        }
        let Some(worst) = self.scanner.worst_inside(&corners) else { return self.mend_shape(ticket.triangle) };
        match self.insert_node(ticket.triangle, worst.node)? {
            Outcome::Impossible => Err(RefineError::degenerate(worst.node.at(0.0))),
            outcome => Ok(outcome),
        }
    }

    #[inline(always)]
    pub(super) fn insert_node(&mut self, near: Triangle, node: Node) -> Result<Outcome, RefineError> {
        let home = match self.locate(near, node.at(0.0)) {
            Ok(Place::Inside(triangle)) => triangle,
            Ok(Place::OnFixed(side)) => {
                let point = self.node_point(node);
                return self.split_at(side, point, Need::Firm);
            }
            Ok(Place::Behind(_) | Place::Taken) => return Ok(Outcome::Impossible),
            Err(Foreign) => return Ok(Outcome::Deferred),
        };
        let point = self.node_point(node);
        let metric = self.ground.metric_at(point);
        if self.open_cavity(home.side(0), false, point, metric).is_err() {
            return Ok(Outcome::Deferred);
        }
        if self.feet
            && self.rim[..self.rim.len() - 1].iter().fold(false, |any, edge| any | edge.outer.is_fixed())
            && let Some((side, share)) = self.foot_for(node, metric)
        {
            match self.split(side, share, Need::Wish)? {
                Outcome::Impossible if self.open_cavity(home.side(0), false, point, metric).is_ok() => {}
                outcome => return Ok(outcome),
            }
        }
        self.fill_around(point, Need::Firm)
    }
}

//! Chooses the node that mends a thin triangle, for angles at which the nearest one would spoil its neighbours.
//!
//! Between nodes, a small triangle has few shapes to choose from. Above 26.6° most are too thin, and mending each
//! with the node at the centre of its circle spreads the finest spacing over the whole grid.

use super::Worker;
use super::insert::Place;
use crate::geometry::{Metric, Point};
use crate::mesh::{Side, Triangle};

/// Candidates lie up to this many steps from the middle one, along each axis.
const STEPS: i32 = 2;

/// The greater the better, field by field. Lengths are squared.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Merit {
    spoils_none: bool,
    /// An edge one cell long fits only half a cell, which has a second such edge. If all nodes that mend these are of
    /// one colour, as on a chessboard, the chain turns round one node and closes.
    closes_chain: bool,
    shortest_side_spoilt: f64,
    shortest_new_edge: f64,
}

impl Worker<'_> {
    /// The best of `plain` and the nodes that could make a good triangle with the `shortest` side.
    pub(super) fn best_graded(&mut self, shortest: Side, plain: Point, metric: Metric) -> Point {
        let (triangle, [start, end]) = (shortest.triangle(), self.mesh.ends(shortest));
        let in_chain = (end - start).reach() == 1.0;
        let Some(mut best) = self.merit(triangle, plain, metric, in_chain).map(|merit| (merit, plain)) else {
            return plain;
        };
        let middle = start.towards(end, 0.5);
        let share = self.shape.tallest() * (metric.square(end - start) / metric.square(plain - middle)).sqrt();
        let (centre, step) = (middle.towards(plain, share.min(1.0)), ((end - start).length() / 5.0).round().max(1.0));
        let [a, b, c] = self.mesh.points(triangle);
        for (east, south) in (-STEPS..=STEPS).flat_map(|east| (-STEPS..=STEPS).map(move |south| (east, south))) {
            let (x, y) = (centre.x.round() + step * f64::from(east), centre.y.round() + step * f64::from(south));
            let node = Point { x, y, z: 0.0 };
            if metric.in_circle(a - node, b - node, c - node) > 0.0
                && let Some(merit) = self.merit(triangle, node, metric, in_chain).filter(|&merit| merit > best.0)
            {
                best = (merit, node);
            }
        }
        best.1
    }

    /// None if the node cannot go in.
    fn merit(&mut self, near: Triangle, node: Point, metric: Metric, in_chain: bool) -> Option<Merit> {
        let Ok(Place::Inside(home)) = self.locate(near, node) else { return None };
        self.open_cavity(home.side(0), false, node, metric).ok()?;
        let (mut in_faulty, mut own) = (f64::INFINITY, f64::INFINITY);
        for edge in self.rim.windows(2) {
            let (start, end) = (edge[0].start.at, edge[1].start.at);
            let spoke = metric.square(start - node).min(metric.square(end - node));
            own = own.min(spoke);
            if !self.shape.accepts(metric, &[node, start, end]) {
                in_faulty = in_faulty.min(spoke).min(metric.square(end - start));
            }
        }
        let spoils_none = in_faulty.is_infinite();
        let closes_chain = in_chain && !spoils_none && (node.x + node.y) % 2.0 == 0.0;
        let merit = Merit { spoils_none, closes_chain, shortest_side_spoilt: in_faulty, shortest_new_edge: own };
        (!self.scanner.height(node.node()).is_nan()).then_some(merit)
    }
}

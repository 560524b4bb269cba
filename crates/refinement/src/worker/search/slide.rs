//! Removes a vertex from a fixed edge, or moves it along that edge.

use super::journal::Mark;
use crate::RefineError;
use crate::geometry::Point;
use crate::mesh::{Side, Vertex};
use crate::worker::Worker;
use crate::worker::insert::Need;

const TRIES: usize = 3;
/// The farthest move, as a share of the edge between the vertex's neighbours.
const REACH: f64 = 0.2;
/// In cells: a vertex is on a node or this far from it, so that the node can still be inserted.
const NODE_ROOM: f64 = 0.01;

impl Worker<'_> {
    /// False if the vertex is not this worker's to change.
    #[inline(never)]
    pub(super) fn slide(&mut self, vertex: Vertex) -> Result<bool, RefineError> {
        let old = self.mesh.point(vertex);
        let edge = match self.take_from_edge(vertex) {
            Ok(Some(edge)) => edge,
            outcome => return Ok(outcome.is_ok()),
        };
        let ends @ [start, end] = self.mesh.ends(edge);
        if self.search.journal.flaws.is_empty() && !self.strays(ends) {
            self.keep_removals(false);
            return Ok(true);
        }
        let is_on_grid_line = |of: fn(Point) -> f64| of(start) == of(end) && of(start).fract() == 0.0;
        let keeps_to_nodes = is_on_grid_line(|point| point.x) || is_on_grid_line(|point| point.y);
        for _ in 0..TRIES {
            let step = REACH * (f64::from(self.draw() % 64) - 31.5) / 32.0;
            let at = start.towards(end, ((old - start).length() / (end - start).length() + step).clamp(0.1, 0.9));
            let node = Point { x: at.x.round(), y: at.y.round(), z: 0.0 };
            let place =
                if keeps_to_nodes { self.node_point(node.node()) } else { self.scanner.nearby.drape_line(at.x, at.y) };
            let is_between = (place - start).x * (end - place).x + (place - start).y * (end - place).y > 0.0;
            let has_room = keeps_to_nodes || (at - node).length() > NODE_ROOM;
            if is_between && has_room && place != old && !place.z.is_nan() && self.split_is_sound(edge, place) {
                self.keep_removals(true);
                self.split_at(edge, place, Need::Wish)?;
                return Ok(true);
            }
        }
        self.undo_to(Mark::default());
        Ok(true)
    }

    fn split_is_sound(&mut self, edge: Side, place: Point) -> bool {
        let ([start, end], mut cleared) = (self.mesh.ends(edge), 0);
        self.search.witnesses.clear();
        for half in self.mesh.across(edge).side().into_iter().chain([edge]) {
            if self.open_sound_cavity(half, true, place).is_err()
                || !self.sees_whole_rim(place, Need::Wish)
                || !self.fan_is_sound(place)
            {
                return false;
            }
            cleared += self.search.journal.flaws.iter().filter(|flaw| self.hole.contains(&flaw.triangle)).count();
        }
        cleared == self.search.journal.flaws.len() && !self.strays([start, place]) && !self.strays([place, end])
    }
}

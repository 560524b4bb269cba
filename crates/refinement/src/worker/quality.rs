//! Mends a thin triangle with a vertex near the centre of its circle, or on the fixed edge that is in the way.

use super::insert::{Need, Place};
use super::lines::Foot;
use super::refine::Outcome;
use super::{Depth, Foreign, Worker};
use crate::RefineError;
use crate::geometry::{Metric, Node, Point};
use crate::mesh::{Role, Side, Triangle};

/// In cells. Two lines nearer than this would need triangles as small all along them, so they keep their slivers.
const NARROWEST_CHANNEL: f64 = 0.01;
/// The same for the start mesh, whose wider angles are only a wish.
const NARROWEST_START_CHANNEL: f64 = 0.25;
/// In cells. No edge is cut shorter for the sake of an angle, so that this always ends.
const SHORTEST_PIECE: f64 = 1e-5;
/// A node serves in place of a point if it is within this share of the room around that point.
const NODE_PULL: f64 = 0.2;
/// Up to this angle, the node nearest the centre of a circle serves well enough.
const EASY_ANGLE_DEG: f64 = 20.0;

impl Worker<'_> {
    pub(super) fn mend_shape(&mut self, triangle: Triangle) -> Result<Outcome, RefineError> {
        match self.mend_from_circle(triangle)? {
            // A sketch must not read tiles, and leaves the triangle to a later round.
            Outcome::Impossible
                if !matches!(self.depth, Depth::Sketch(_)) && self.shape.is_too_large(&self.mesh.points(triangle)) =>
            {
                self.mend_area(triangle)
            }
            outcome => Ok(outcome),
        }
    }

    fn mend_from_circle(&mut self, triangle: Triangle) -> Result<Outcome, RefineError> {
        let corners = self.mesh.points(triangle);
        let metric = self.ground.metric_at(corners[0]);
        if self.shape.accepts(metric, &corners) {
            return Ok(Outcome::Impossible);
        }
        if self.has_lines
            && let Some((side, foot, need)) = self.foot_of_flat(triangle, metric)
        {
            match self.split(side, foot.share, need)? {
                Outcome::Impossible => {}
                outcome => return Ok(outcome),
            }
        }
        let length = |side: usize| metric.square(corners[(side + 1) % 3] - corners[side]);
        let shortest =
            triangle.side((1..3).fold(0, |best, side| if length(side) < length(best) { side } else { best }));
        let Some(target) = self.target_for(&corners, shortest, metric) else { return Ok(Outcome::Impossible) };
        let is_graded =
            self.goal.min_angle_deg > EASY_ANGLE_DEG && matches!(self.depth, Depth::Coarse(_) | Depth::Full);
        let target = match is_graded && corners.iter().all(|corner| corner.is_node()) {
            true => self.best_graded(shortest, target, metric),
            false => target,
        };
        let is_forced = self.has_lines && self.is_forced(shortest);
        let (in_the_way, point) = match self.locate(triangle, target) {
            Err(Foreign) => return Ok(Outcome::Deferred),
            Ok(Place::Taken) => return Ok(Outcome::Impossible),
            Ok(Place::OnFixed(side)) if !self.has_lines => {
                let point = self.node_point(target.node());
                return self.split_at(side, point, Need::Wish);
            }
            Ok(Place::Behind(side) | Place::OnFixed(side)) => (Some(side), target),
            Ok(Place::Inside(home)) => {
                let point = match target.is_node() {
                    true => self.node_point(target.node()),
                    false => self.scanner.nearby.drape(target.x, target.y),
                };
                if self.open_cavity(home.side(0), false, point, self.ground.metric_at(point)).is_err() {
                    return Ok(Outcome::Deferred);
                }
                (self.has_lines.then(|| self.crowded_side(point, metric)).flatten(), point)
            }
        };
        match in_the_way {
            Some(side) => self.make_way(side, is_forced, metric),
            None if is_forced => Ok(Outcome::Impossible),
            None => self.fill_around(point, Need::Wish),
        }
    }

    /// The foot of a corner that lies close along a fixed side. Halving that side would approach the corner in many
    /// steps, and all along a narrow channel.
    fn foot_of_flat(&self, triangle: Triangle, metric: Metric) -> Option<(Side, Foot, Need)> {
        self.mesh.fixed_sides(triangle).find_map(|side| {
            let ends = self.mesh.ends(side);
            let foot = Foot::of(self.mesh.corner(side.previous()).at, ends, metric);
            let need = if self.may_cross(&foot, ends) { Need::Firm } else { Need::Wish };
            let is_flat = foot.margin > (2.0 * foot.gap).max(SHORTEST_PIECE) && foot.gap < NARROWEST_CHANNEL;
            is_flat.then_some((side, foot, need))
        })
    }

    /// A node wherever one will do: there are only so many, and their heights are measured ones.
    fn target_for(&self, corners: &[Point; 3], shortest: Side, metric: Metric) -> Option<Point> {
        let &[a, b, c] = corners;
        let to_centre = metric.to_circumcentre(corners);
        let mut ideal = Point { x: a.x + to_centre.x, y: a.y + to_centre.y, z: 0.0 };
        let [start, end] = self.mesh.ends(shortest);
        let (base, among_nodes) = (metric.square(end - start), corners.iter().all(|corner| corner.is_node()));
        if !among_nodes {
            // No farther than a good triangle on the short side can reach, so that sizes grow quickly away from it.
            let middle = start.towards(end, 0.5);
            let share = self.shape.tallest() * (base / metric.square(ideal - middle)).sqrt();
            ideal = middle.towards(ideal, share.min(1.0));
        }
        // A sketch keeps to the sample rows, which need no reading.
        let step = if let Depth::Sketch(_) = self.depth { self.scanner.nearby.terrain.sample_step as f64 } else { 1.0 };
        let node = Point { x: ideal.x.round(), y: (ideal.y / step).round() * step, z: 0.0 };
        let room = metric.square(ideal - start);
        let is_near = among_nodes || metric.square(node - ideal) <= NODE_PULL * NODE_PULL * room;
        if is_near && metric.in_circle(a - node, b - node, c - node) > 0.0 {
            return Some(node);
        }
        // New edges that are no shorter than the old cannot go on for ever.
        (!among_nodes && room >= base && room.is_finite()).then_some(ideal)
    }

    /// Whether lines hold a triangle thin: they meet at its sharp corner, or its short side spans a narrow channel.
    fn is_forced(&self, shortest: Side) -> bool {
        let mesh = &self.mesh;
        let (is_fixed, [start, end]) = (|side| mesh.across(side).is_fixed(), mesh.ends(shortest));
        let narrowest = if self.depth == Depth::Start { NARROWEST_START_CHANNEL } else { NARROWEST_CHANNEL };
        let joins_lines = [shortest, shortest.next()].iter().all(|&side| mesh.role(mesh.start_of(side)) != Role::Free);
        let is_spared = [shortest, shortest.next()].iter().any(|&side| self.spared.contains(&mesh.start_of(side)));
        (is_fixed(shortest.next()) && is_fixed(shortest.previous()))
            || is_spared
            || (joins_lines && !is_fixed(shortest) && (end - start).length() < narrowest)
    }

    /// A fixed side of the open cavity that `point` would make a flat triangle with.
    fn crowded_side(&self, point: Point, metric: Metric) -> Option<Side> {
        self.hole.iter().flat_map(|&triangle| self.mesh.fixed_sides(triangle)).find(|&side| {
            let [start, end] = self.mesh.ends(side);
            metric.dot(start - point, end - point) < 0.0 && !self.shape.accepts(metric, &[point, start, end])
        })
    }

    /// Splits a fixed side that keeps a thin triangle from its new vertex.
    fn make_way(&mut self, side: Side, is_forced: bool, metric: Metric) -> Result<Outcome, RefineError> {
        let [start, end] = self.mesh.ends(side);
        let length = (end - start).length();
        if self.has_lines
            && let Some((side, foot, need)) = self.foot_of_flat(side.triangle(), metric)
        {
            return self.split(side, foot.share, need);
        }
        let follows_grid = start.is_node() && end.is_node() && (start.x == end.x || start.y == end.y);
        if is_forced || length < 3.0 * SHORTEST_PIECE || (length < 2.0 && !self.has_lines) {
            Ok(Outcome::Impossible)
        } else if follows_grid && length >= 2.0 {
            let point = self.node_point(start.towards(end, 0.5).node());
            self.split_at(side, point, Need::Wish)
        } else {
            // Lines that meet at a sharp angle are cut at the same distances from it, or they would cut each other.
            let ground_length = metric.square(end - start).sqrt();
            let share = f64::from_bits((ground_length / 1.5).to_bits() >> 52 << 52) / ground_length;
            match [side, side.next()].map(|side| self.mesh.role(self.mesh.start_of(side)) == Role::Pinned) {
                [true, false] => self.split(side, share, Need::Wish),
                [false, true] => self.split(side, 1.0 - share, Need::Wish),
                _ => self.split(side, 0.5, Need::Wish),
            }
        }
    }

    #[inline(always)]
    pub(super) fn node_point(&mut self, node: Node) -> Point {
        node.at(self.scanner.height(node))
    }
}

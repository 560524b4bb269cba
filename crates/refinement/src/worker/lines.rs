//! Vertices on fixed edges: where an edge strays from the surface, and as the feet of points that come near it.

use super::insert::Need;
use super::refine::Outcome;
use super::{Foreign, Worker};
use crate::RefineError;
use crate::geometry::{Metric, Node, ON_EDGE, Point, double_area};
use crate::mesh::{Link, Role, Side, Triangle};

/// In metres. The surface is curved between nodes, so no number of straight edges would meet a bound of zero.
const LEAST_LINE_TOLERANCE: f64 = 1e-3;
/// In cells: how near a line a node must be to have a foot, on the steepest and on the flattest ground.
const FOOT_REACH: (f64, f64) = (0.01, 0.5);

/// In cells: a node on an edge takes the place of a split this near it, which would leave it no room later.
const NODE_PULL: f64 = 1e-3;

/// A point seen from an edge. Lengths are in cells.
pub struct Foot {
    /// Of the edge's length, from its start.
    pub share: f64,
    pub gap: f64,
    /// To the nearer end; negative past it.
    pub margin: f64,
}

impl Foot {
    pub fn of(point: Point, [start, end]: [Point; 2], metric: Metric) -> Self {
        let (edge, to_point) = (end - start, point - start);
        let share = metric.dot(edge, to_point) / metric.square(edge);
        let gap = (start.towards(end, share) - point).length();
        Self { share, gap, margin: share.min(1.0 - share) * edge.length() }
    }
}

impl Worker<'_> {
    /// Where to split an edge that strays too far from the surface or bends too much on the map, as a share of it.
    fn fault_along(&mut self, [start, end]: [Point; 2]) -> Option<f64> {
        if (end - start).length() > self.ground.longest_outline_edge() {
            return Some(0.5);
        }
        let (far, local) = (self.goal.tolerance, self.goal.local_tolerance.as_ref());
        let is_beyond = |piece, error| {
            error > LEAST_LINE_TOLERANCE
                && (error > far || local.is_some_and(|local| error > local.0.least_along(piece, error)))
        };
        self.scanner.nearby.worst_along(start, end, self.ground, is_beyond)
    }

    pub(super) fn strays(&mut self, ends: [Point; 2]) -> bool {
        match self.has_lines {
            true => self.fault_along(ends).is_some(),
            false => (ends[1] - ends[0]).length() > self.ground.longest_outline_edge(),
        }
    }

    #[inline(never)]
    pub(super) fn straying_side(&mut self, triangle: Triangle) -> Option<(Side, f64)> {
        let (mesh, seams) = (self.mesh, self.seams);
        mesh.fixed_sides(triangle)
            .filter(|&side| !seams.hold(mesh.ends(side)))
            .find_map(|side| Some((side, self.fault_along(mesh.ends(side))?)))
    }

    pub(super) fn mend_line(&mut self, triangle: Triangle) -> Result<Outcome, RefineError> {
        let Some((side, share)) = self.straying_side(triangle) else { return Ok(Outcome::Impossible) };
        match self.split(side, share, Need::Firm)? {
            Outcome::Impossible => Err(RefineError::degenerate(self.mesh.corner(side).at)),
            outcome => Ok(outcome),
        }
    }

    /// The fixed side of the open cavity that should get a vertex in place of `node`, and where.
    #[inline(never)]
    pub(super) fn foot_for(&mut self, node: Node, metric: Metric) -> Option<(Side, f64)> {
        let mesh = self.mesh;
        let sides = self.hole.iter().flat_map(|&triangle| mesh.fixed_sides(triangle));
        let feet = sides.map(|side| (side, Foot::of(node.at(0.0), mesh.ends(side), metric)));
        let near = feet.filter(|(_, foot)| foot.margin > 0.0 && foot.gap < FOOT_REACH.1);
        let (side, foot) = near.min_by(|a, b| a.1.gap.total_cmp(&b.1.gap))?;
        let reach = (self.goal.tolerance / self.scanner.nearby.slope_at(node)).min(FOOT_REACH.1).max(FOOT_REACH.0);
        (foot.gap < reach && foot.margin >= reach).then_some((side, foot.share))
    }

    /// Puts a vertex on a fixed side, at a share of its length.
    pub(super) fn split(&mut self, side: Side, share: f64, need: Need) -> Result<Outcome, RefineError> {
        let [start, end] = self.mesh.ends(side);
        let at = start.towards(end, share);
        let node = Point { x: at.x.round(), y: at.y.round(), z: 0.0 };
        let is_on_side = double_area(start, end, node).abs() <= ON_EDGE * (end - start).reach();
        let pull = NODE_PULL.min(share.min(1.0 - share) * (end - start).length() / 2.0);
        if is_on_side && (node - at).length() < pull {
            let point = self.node_point(node.node());
            match self.split_at(side, point, need)? {
                // The node is on another line, a hair away.
                Outcome::Impossible => {}
                outcome => return Ok(outcome),
            }
        }
        let point = self.scanner.nearby.drape_line(at.x, at.y);
        self.split_at(side, point, need)
    }

    /// Whether the point with this foot could come to lie on the other side of its edge, on the map.
    pub(super) fn may_cross(&self, foot: &Foot, [start, end]: [Point; 2]) -> bool {
        foot.gap < self.ground.bend(4.0 * foot.margin * (end - start).length())
    }

    #[inline(never)]
    pub(super) fn split_at(&mut self, side: Side, point: Point, need: Need) -> Result<Outcome, RefineError> {
        let (mesh, metric) = (self.mesh, self.ground.metric_at(point));
        if self.seams.hold(mesh.ends(side)) {
            return Ok(Outcome::Impossible);
        }
        let twin = mesh.across(side).side();
        for half in twin.into_iter().chain([side]) {
            self.swap_halves();
            if !self.region.holds(mesh.corner(half.previous()).at) {
                return Ok(Outcome::Deferred);
            }
            match self.open_cavity(half, true, point, metric) {
                Err(Foreign) => return Ok(Outcome::Deferred),
                Ok(()) if point.z.is_nan() || !self.sees_whole_rim(point, need) => return Ok(Outcome::Impossible),
                Ok(()) => {}
            }
        }
        let vertex = self.add_vertex(point, Role::OnEdge)?;
        let [onward, back] = self.fill_cavity(vertex, true)?;
        let mut across = [Link::OUTSIDE; 2];
        if twin.is_some() {
            self.swap_halves();
            across = self.fill_cavity(vertex, true)?.map(Side::fixed_link);
        }
        mesh.join(onward, across[1]);
        mesh.join(back, across[0]);
        Ok(Outcome::Inserted)
    }
}

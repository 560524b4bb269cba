//! Leads water out of a pit, by vertices on the path that it takes over the DEM.

use hashbrown::HashSet;
use rasputin_raster::FLOW_STEPS;

use super::{Drainage, neighbours, sheds};
use crate::RefineError;
use crate::geometry::{Node, ON_EDGE, Point, double_area};
use crate::mesh::{Side, Vertex};
use crate::worker::Worker;
use crate::worker::insert::{Need, Place};
use crate::worker::refine::Outcome;

impl Worker<'_> {
    /// Goes on until a vertex sheds water, or is level with one that is not `stuck`. False if the way is barred.
    pub(super) fn lead_out(
        &mut self,
        mut vertex: Vertex,
        drainage: &Drainage,
        stuck: &mut HashSet<Vertex>,
    ) -> Result<bool, RefineError> {
        let (mesh, mut visited, mut aim) = (self.mesh, HashSet::<_>::from([vertex]), None);
        let cols = self.scanner.nearby.terrain.shape.cols;
        loop {
            let here = mesh.point(vertex);
            let is_way_out = |other| mesh.point(other).z == here.z && !stuck.contains(&other);
            if sheds(&mesh, vertex, drainage, cols) || mesh.any_neighbour(vertex, is_way_out) {
                // The next pit that meets this way need not follow it to its end.
                visited.iter().for_each(|vertex| _ = stuck.remove(vertex));
                return Ok(true);
            }
            let unreached = aim.filter(|&aim: &Point| (aim - here).reach() > ON_EDGE).map(|aim| (aim, true));
            let mut next = None;
            let targets: Vec<_> = unreached.into_iter().chain(self.targets(vertex, drainage)).collect();
            // Between the nodes there is a choice of places, and one that leaves no thin triangle comes first.
            let choosy =
                targets.iter().filter(|_| !here.is_node() && unreached.is_none()).map(|&target| (target, true));
            for ((target, is_straight), must_be_shapely) in choosy.chain(targets.iter().map(|&target| (target, false)))
            {
                if target.z <= here.z {
                    let step = self.step_towards(vertex, target, is_straight, must_be_shapely)?;
                    next = step.filter(|&next| visited.insert(next));
                }
                if next.is_some() {
                    aim = is_straight.then_some(target);
                    break;
                }
            }
            let Some(next) = next else { return Ok(false) };
            stuck.insert(next);
            vertex = next;
        }
    }

    /// Places to go on to, best first. Each says whether the ground falls all the straight way there.
    fn targets(&mut self, vertex: Vertex, drainage: &Drainage) -> Vec<(Point, bool)> {
        let (mesh, here) = (self.mesh, self.mesh.point(vertex));
        let mut targets = Vec::new();
        if here.is_node() {
            let (cols, metric) = (self.scanner.nearby.terrain.shape.cols, self.ground.metric_at(here));
            let star: Vec<_> = mesh.spokes(vertex).map(|side| mesh.points(side.triangle())).collect();
            let onward = |node: &Node| {
                let step =
                    FLOW_STEPS.get(usize::from(drainage.directions[node.row as usize * cols + node.col as usize]))?;
                let [east, south] = step.map(|step| step as i32);
                Some(Node { col: node.col.checked_add_signed(east)?, row: node.row.checked_add_signed(south)? })
            };
            // The farther, the fewer vertices; but one that is in no circle of this vertex would get no edge to it.
            for node in std::iter::successors(onward(&here.node()), onward) {
                let at = self.node_point(node);
                let gets_edge = star.iter().any(|&[a, b, c]| metric.in_circle(a - at, b - at, c - at) > 0.0);
                if gets_edge || targets.is_empty() {
                    targets.push((at, targets.is_empty()));
                }
                if !gets_edge {
                    break;
                }
            }
            targets.reverse();
        } else {
            // Along a row or a column the surface is straight within a cell.
            let ([west, east], [north, south]) = ([here.x.floor(), here.x.ceil()], [here.y.floor(), here.y.ceil()]);
            let mut on_surface = |places: [(f64, f64); 4]| {
                let mut places = places.map(|(x, y)| self.scanner.nearby.drape(x, y));
                places.sort_by(|a, b| a.z.total_cmp(&b.z));
                places
            };
            let corners = on_surface([(west, north), (east, north), (west, south), (east, south)]);
            let feet = on_surface([(west, here.y), (east, here.y), (here.x, north), (here.x, south)]);
            targets.extend(corners.map(|at| (at, false)));
            // The foot itself may be very near, so places farther down the cell's side come first.
            for (foot, share) in feet.into_iter().flat_map(|foot| [0.5, 0.2, 0.05, 0.01].map(|share| (foot, share))) {
                let down = corners.into_iter().find(|corner| corner.x == foot.x || corner.y == foot.y);
                let at = foot.towards(down.unwrap_or(foot), share);
                targets.push((self.scanner.nearby.drape(at.x, at.y), false));
            }
            let in_line = feet.into_iter().chain(corners).filter(|at| at.x == here.x || at.y == here.y);
            targets.extend(in_line.map(|at| (at, true)));
        }
        if self.has_lines {
            // Where a line bars those, any lower ground along an edge will do.
            for (other, share) in
                neighbours(&mesh, vertex).flat_map(|other| [0.5, 0.1, 0.01].map(|share| (other, share)))
            {
                let at = here.towards(mesh.point(other), share);
                targets.extend(Some((self.scanner.nearby.drape(at.x, at.y), false)).filter(|(at, _)| at.z < here.z));
            }
        }
        targets.retain(|&(at, _)| (at - here).reach() > ON_EDGE);
        targets
    }

    /// Returns a neighbour that is no higher: at the target or, if the way there `is_straight`, on that way.
    fn step_towards(
        &mut self,
        vertex: Vertex,
        target: Point,
        is_straight: bool,
        must_be_shapely: bool,
    ) -> Result<Option<Vertex>, RefineError> {
        let (mesh, here) = (self.mesh, self.mesh.point(vertex));
        let (way, margin) = (target - here, ON_EDGE * (target - here).reach());
        let is_on_the_way = |&other: &Vertex| {
            let at = mesh.point(other);
            let detour = (at - here).length() + (target - at).length() - way.length();
            at.z <= here.z
                && (is_straight || (target - at).reach() <= ON_EDGE)
                && way.cross(at - here).abs() <= margin
                && detour <= 4.0 * ON_EDGE
        };
        if let Some(other) = neighbours(&mesh, vertex).find(is_on_the_way) {
            return Ok(Some(other));
        }
        let faces_target = |side: &Side| {
            let [a, b] = mesh.ends(side.next()).map(|end| end - here);
            a.cross(way) >= -ON_EDGE * a.reach() && way.cross(b) >= -ON_EDGE * b.reach()
        };
        let Some(spoke) = mesh.spokes(vertex).find(faces_target) else { return Ok(None) };
        if let Some(added) = self.add_neighbour(vertex, spoke, target, must_be_shapely)? {
            return Ok(Some(added));
        }
        let (far_side, [a, b]) = (spoke.next(), mesh.ends(spoke.next()));
        let to_far_side = double_area(here, a, b) / way.cross(b - a);
        if !is_straight || !(0.0..1.0 + ON_EDGE).contains(&to_far_side) {
            return Ok(None);
        }
        // The corners of a cell lie on one circle, so both of its diagonals are Delaunay.
        if let Some(across) = mesh.across(far_side).open_side().map(|side| mesh.corner(side.previous()))
            && [here, target, a, b].iter().all(|corner| corner.is_node())
            && [a, b].iter().all(|&end| (end - here).reach() == 1.0 && (target - end).reach() == 1.0)
        {
            if (across.at - target).reach() == 0.0 {
                mesh.flip(far_side).into_iter().for_each(|triangle| self.look_again(triangle));
                return Ok(Some(across.vertex));
            }
            if let Outcome::Inserted = self.insert_node(spoke.triangle(), target.node())? {
                return self.step_towards(vertex, target, is_straight, must_be_shapely);
            }
        }
        if !self.has_lines {
            return Ok(None);
        }
        let on_the_way = here.towards(target, to_far_side);
        let on_the_way = self.scanner.nearby.drape_line(on_the_way.x, on_the_way.y);
        if on_the_way.z <= here.z { self.add_neighbour(vertex, spoke, on_the_way, must_be_shapely) } else { Ok(None) }
    }

    /// Inserts a point, but only if that gives it an edge to `vertex`.
    fn add_neighbour(
        &mut self,
        vertex: Vertex,
        spoke: Side,
        point: Point,
        must_be_shapely: bool,
    ) -> Result<Option<Vertex>, RefineError> {
        let (first, splits) = match self.locate(spoke.triangle(), point) {
            Ok(Place::Inside(home)) => (home.side(0), false),
            Ok(Place::OnFixed(side)) => (side, true),
            _ => return Ok(None),
        };
        let is_open = self.open_cavity(first, splits, point, self.ground.metric_at(point)).is_ok();
        let is_shapely = is_open && self.fan_is_shapely(point);
        if !is_open || (must_be_shapely && !is_shapely) || !self.rim.iter().any(|edge| edge.start.vertex == vertex) {
            return Ok(None);
        }
        let outcome =
            if splits { self.split_at(first, point, Need::Firm)? } else { self.fill_around(point, Need::Firm)? };
        let added = self.left.vertices.last().filter(|_| matches!(outcome, Outcome::Inserted)).map(|&(added, _)| added);
        self.spared.extend(added.filter(|_| !point.is_node() && (splits || !is_shapely)));
        Ok(added)
    }
}

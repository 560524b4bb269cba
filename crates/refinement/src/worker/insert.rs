//! Delaunay insertion: finds a point's place, opens the triangles whose circles hold it, and fans the gap.

use super::refine::Outcome;
use super::{Foreign, RimEdge, Ticket, Worker};
use crate::RefineError;
use crate::geometry::{Metric, Node, ON_EDGE, Point, double_area, lesser};
use crate::mesh::{Link, Role, Side, Triangle, Vertex};

/// Rounding can send a walk among slivers in a circle.
const LONGEST_WALK: usize = 4096;

/// Why a vertex is wanted, which says how flat the triangles around it may be.
#[derive(Clone, Copy)]
pub enum Need {
    /// A promise would break without it.
    Firm,
    Wish,
}

pub enum Place {
    /// Or on an edge that is not fixed.
    Inside(Triangle),
    OnFixed(Side),
    /// Hidden by this fixed side.
    Behind(Side),
    /// By a vertex.
    Taken,
}

impl Worker<'_> {
    /// Walks from the middle of a triangle straight to `target`, so that it ends only where that can be seen.
    #[inline(always)]
    pub(super) fn locate(&self, mut triangle: Triangle, target: Point) -> Result<Place, Foreign> {
        let mut origin = None;
        for _ in 0..LONGEST_WALK {
            let corners @ [a, b, c] = self.mesh.points(triangle);
            let sides = [(b - a, target - a), (c - b, target - b), (a - c, target - c)];
            let clearance = sides.map(|(side, to_target)| (side.cross(to_target), ON_EDGE * side.reach()));
            if clearance.iter().fold(true, |all, &(area, margin)| all & (area > margin)) {
                return Ok(Place::Inside(triangle));
            }
            if sides.iter().any(|(_, to_target)| to_target.reach() <= ON_EDGE) {
                return Ok(Place::Taken);
            }
            let origin = *origin.get_or_insert(a.towards(b, 0.5).towards(c, 1.0 / 3.0));
            let is_fixed = |i: usize| self.mesh.across(triangle.side(i)).is_fixed();
            let is_beyond = |i: usize| clearance[i].0 < if is_fixed(i) { -clearance[i].1 } else { 0.0 };
            let exit = match (0..3).find(|&i| is_beyond(i) && !is_beyond((i + 2) % 3)) {
                // Past two sides, the corner between them tells which the way crosses.
                Some(i) if is_beyond((i + 1) % 3) && double_area(origin, target, corners[(i + 1) % 3]) < 0.0 => {
                    triangle.side(i).next()
                }
                Some(i) => triangle.side(i),
                None => {
                    let distance = |i: usize| clearance[i].0.abs() / clearance[i].1;
                    let touched = (0..3).filter(|&i| is_fixed(i) && distance(i) <= 1.0);
                    let nearest = touched.min_by(|&i, &j| distance(i).total_cmp(&distance(j)));
                    return Ok(nearest.map_or(Place::Inside(triangle), |i| Place::OnFixed(triangle.side(i))));
                }
            };
            let Some(entry) = self.mesh.across(exit).open_side() else { return Ok(Place::Behind(exit)) };
            if !self.region.holds(self.mesh.corner(entry.previous()).at) {
                return Err(Foreign);
            }
            triangle = entry.triangle();
        }
        Ok(Place::Taken)
    }

    /// Sets `hole` and `rim` for a point in the triangle of `first`, and changes nothing. If it `splits` that fixed
    /// side, the rim starts at the side's end and stops short at its start.
    #[inline(always)]
    pub(super) fn open_cavity(
        &mut self,
        first: Side,
        splits: bool,
        point: Point,
        metric: Metric,
    ) -> Result<(), Foreign> {
        let mesh = self.mesh;
        self.hole.clear();
        self.rim.clear();
        self.frontier.clear();
        self.hole.push(first.triangle());
        let (second, third) = (first.next(), first.previous());
        let mut a = mesh.corner(second);
        if !splits {
            self.frontier.push((mesh.across(first), a));
        }
        self.frontier.push((mesh.across(third), mesh.corner(first)));
        let (mut outer, mut b) = (mesh.across(second), mesh.corner(third));
        loop {
            //    a ------- c      The edge ab goes if the circle through a, c and b holds the point. Each step
            //   /  \       |      divides the point's view, so no triangle is met twice, whatever the rounding.
            //  p     \     |
            //    --___ \   |
            //          --- b
            if let Some(ba) = outer.open_side() {
                let c = mesh.corner(ba.previous());
                let (to_a, to_b, to_c) = (a.at - point, b.at - point, c.at - point);
                if (metric.in_circle(to_a, to_c, to_b) > 0.0) & (lesser(to_a.cross(to_c), to_c.cross(to_b)) > 0.0) {
                    if !self.region.holds(c.at) {
                        return Err(Foreign);
                    }
                    self.hole.push(ba.triangle());
                    self.frontier.push((mesh.across(ba.previous()), b));
                    (outer, b) = (mesh.across(ba.next()), c);
                    continue;
                }
            }
            self.rim.push(RimEdge { start: a, outer });
            a = b;
            match self.frontier.pop() {
                Some(next) => (outer, b) = next,
                None => break,
            }
        }
        // The end of the last edge.
        self.rim.push(RimEdge { start: a, outer: Link::OUTSIDE });
        Ok(())
    }

    pub(super) fn sees_whole_rim(&self, point: Point, need: Need) -> bool {
        // In cells; the first is about the rounding of a map's coordinates.
        let least_height = match need {
            Need::Firm => 1e-10,
            Need::Wish => ON_EDGE / 2.0,
        };
        self.rim.windows(2).all(|edge| {
            let (to_start, to_end) = (edge[0].start.at - point, edge[1].start.at - point);
            to_start.cross(to_end) > least_height * (to_start.reach() + to_end.reach())
        })
    }

    /// Whether each triangle from `apex` to the open rim has an acceptable shape.
    #[inline(always)]
    pub(super) fn fan_is_shapely(&self, apex: Point) -> bool {
        let metric = self.ground.metric_at(apex);
        self.rim.windows(2).all(|edge| self.shape.accepts(metric, &[apex, edge[0].start.at, edge[1].start.at]))
    }

    /// Makes `point` a free vertex in the cavity that was opened for it.
    #[inline(always)]
    pub(super) fn fill_around(&mut self, point: Point, need: Need) -> Result<Outcome, RefineError> {
        if point.z.is_nan() || (self.has_lines && !self.sees_whole_rim(point, need)) {
            return Ok(Outcome::Impossible);
        }
        let vertex = self.add_vertex(point, Role::Free)?;
        self.fill_cavity(vertex, false)?;
        Ok(Outcome::Inserted)
    }

    #[inline(always)]
    pub(super) fn add_vertex(&mut self, point: Point, role: Role) -> Result<Vertex, RefineError> {
        let vertex = self.supply.vertex(&self.mesh)?;
        self.mesh.place(vertex, point, role);
        self.left.vertices.push((vertex, point.node()));
        Ok(vertex)
    }

    /// Joins a new vertex to each edge of the rim. Returns the sides from it to the rim's start and back from the
    /// rim's end, which the caller must link if it `splits` an edge.
    #[inline(always)]
    pub(super) fn fill_cavity(&mut self, vertex: Vertex, splits: bool) -> Result<[Side; 2], RefineError> {
        let mesh = self.mesh;
        let count = self.rim.len() - 1;
        self.hole.push(self.supply.triangle(&mesh)?);
        if !splits {
            self.hole.push(self.supply.triangle(&mesh)?);
        }
        let (first, last) = (self.hole[0], self.hole[count - 1]);
        mesh.set_first_side_from(vertex, first.side(0));
        let mut behind = last.side(2).link();
        if splits {
            behind = Link::OUTSIDE;
            mesh.set_side_from(self.rim[count].start.vertex, last.side(2));
        }
        for index in 0..count {
            let (triangle, RimEdge { start, outer }, end) =
                (self.hole[index], self.rim[index], self.rim[index + 1].start);
            mesh.set_corners(triangle, [vertex, start.vertex, end.vertex]);
            mesh.join(triangle.side(0), behind);
            mesh.join(triangle.side(1), outer);
            mesh.set_side_from(start.vertex, triangle.side(1));
            behind = triangle.side(2).link();
            self.fresh.push(Ticket { triangle, stamp: mesh.stamp(triangle), node: Node::default() });
        }
        Ok([first.side(0), last.side(2)])
    }
}

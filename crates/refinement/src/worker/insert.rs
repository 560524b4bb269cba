//! Delaunay insertion: finds a point's place, opens the triangles whose circles hold it, and fans the gap.

use super::{Foreign, RimEdge, Ticket, Worker};
use crate::RefineError;
use crate::geometry::{Metric, Node, Point, lesser};
use crate::mesh::{Link, Role, Side, Triangle, Vertex};
use crate::scan::ON_EDGE;

/// A walk to a point can circle among fixed edges.
const LONGEST_WALK: usize = 4096;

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
    #[inline(always)]
    pub(super) fn locate(&self, mut triangle: Triangle, target: Point) -> Result<Place, Foreign> {
        for _ in 0..LONGEST_WALK {
            let [a, b, c] = self.mesh.points(triangle);
            let sides = [(b - a, target - a), (c - b, target - b), (a - c, target - c)];
            let clearance = sides.map(|(side, to_target)| (side.cross(to_target), ON_EDGE * side.reach()));
            if clearance.iter().fold(true, |all, &(area, margin)| all & (area > margin)) {
                return Ok(Place::Inside(triangle));
            }
            let beyond = || (0..3).filter(|&i| clearance[i].0 < -clearance[i].1).map(|i| triangle.side(i));
            if let Some(entry) = beyond().find_map(|side| self.mesh.across(side).open_side()) {
                if !self.region.holds(self.mesh.corner(entry.previous()).at) {
                    return Err(Foreign);
                }
                triangle = entry.triangle();
                continue;
            }
            let mut touched = (0..3).filter(|&i| clearance[i].0 <= clearance[i].1).map(|i| triangle.side(i));
            return Ok(match (beyond().next(), touched.next(), touched.next()) {
                (Some(side), ..) => Place::Behind(side),
                (_, Some(side), None) if self.mesh.across(side).is_fixed() => Place::OnFixed(side),
                (_, _, None) => Place::Inside(triangle),
                _ => Place::Taken,
            });
        }
        Ok(Place::Taken)
    }

    /// Sets `hole` and `rim` for a point in the triangle of `first`, and changes nothing. If it `splits` that side
    /// of the outline, the rim starts at the side's end and stops short at its start.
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

    /// Joins a new vertex to each edge of the rim.
    #[inline(always)]
    pub(super) fn fill_cavity(&mut self, point: Point, splits: bool) -> Result<Vertex, RefineError> {
        let mesh = self.mesh;
        let vertex = self.supply.vertex(&mesh)?;
        mesh.place(vertex, point, if splits { Role::OnEdge } else { Role::Free });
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
            mesh.join(last.side(2), Link::OUTSIDE);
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
        Ok(vertex)
    }
}

//! Takes out each vertex that the promises hold without.

use super::{Depth, Foreign, Job, Region, RimEdge, Work, Worker};
use crate::geometry::{Metric, Point, double_area, greater, lesser};
use crate::mesh::{Link, Role, Side, Vertex};
use crate::scan::BATCH;

/// The Delaunay triangles of a rim, as indices into it. Each is `[first, apex, last]`, and comes after the one
/// across its edge from `last` to `first`.
#[derive(Default)]
pub struct Filling {
    pub triangles: Vec<[usize; 3]>,
    open: Vec<(usize, usize)>,
    had_tie: bool,
}

/// Takes free vertices out, whatever that breaks. No triangle may be waiting.
pub fn dissolve(job: &Job, vertices: impl Iterator<Item = Vertex>) {
    let mut worker = Worker::new(job, Region::EVERYWHERE, Depth::Full, Work::default());
    for vertex in vertices {
        if worker.open_star(job.mesh.side_from(vertex)).is_ok() && worker.plan_any_filling(job.mesh.point(vertex)) {
            worker.close_star();
            job.mesh.set_role(vertex, Role::Vacant);
        }
    }
}

impl Worker<'_> {
    #[inline(always)]
    pub(super) fn thin(&mut self) {
        // Oldest first: later vertices have most often made those needless.
        for (vertex, node) in std::mem::take(&mut self.left.vertices) {
            if self.try_removal(vertex).is_err() {
                self.left.vertices.push((vertex, node));
            }
        }
    }

    #[inline(always)]
    fn try_removal(&mut self, vertex: Vertex) -> Result<bool, Foreign> {
        if self.mesh.is_undisturbed(vertex) {
            return Ok(false);
        }
        let point = self.mesh.point(vertex);
        let removed = if self.mesh.role(vertex) == Role::OnEdge {
            self.try_removal_from_edge(vertex, point)?
        } else {
            self.open_star(self.mesh.side_from(vertex))?;
            let removable = self.can_fill(point);
            if removable {
                self.close_star();
            }
            removable
        };
        if removed {
            self.mesh.set_role(vertex, Role::Vacant);
        }
        Ok(removed)
    }

    /// Puts the planned filling in the place of a free vertex's star.
    #[inline(always)]
    pub(super) fn close_star(&mut self) {
        let closing = self.rim[self.rim.len() - 1].outer;
        let base = self.apply_filling();
        self.mesh.join(base, closing);
    }

    /// The fixed edge cuts the star in halves, of which the outline has only one.
    #[inline(never)]
    fn try_removal_from_edge(&mut self, vertex: Vertex, point: Point) -> Result<bool, Foreign> {
        let twin = self.open_half_star(vertex)?;
        let ends = [self.rim[0].start.at, self.rim[self.rim.len() - 1].start.at];
        if !self.can_fill(point) || self.strays(ends) {
            return Ok(false);
        }
        let mut across = Link::OUTSIDE;
        if let Some(twin) = twin {
            self.swap_halves();
            self.open_star(twin)?;
            if !self.can_fill(point) {
                return Ok(false);
            }
            across = self.apply_filling().fixed_link();
            self.swap_halves();
        }
        let base = self.apply_filling();
        self.mesh.join(base, across);
        Ok(true)
    }

    /// Opens the star of a vertex on one side of its fixed edge, and returns where the other side starts.
    pub(super) fn open_half_star(&mut self, vertex: Vertex) -> Result<Option<Side>, Foreign> {
        let mut first = self.mesh.side_from(vertex);
        while let Some(side) = self.mesh.across(first).open_side() {
            first = side.next();
        }
        self.open_star(first)
    }

    /// Triangulates the rim, whatever that breaks.
    #[inline(always)]
    pub(super) fn plan_any_filling(&mut self, removed: Point) -> bool {
        self.plan_filling::<false, false>(removed, self.ground.metric_at(removed))
    }

    #[inline(always)]
    pub(super) fn can_fill(&mut self, removed: Point) -> bool {
        let metric = self.ground.metric_at(removed);
        (self.plan_filling::<false, true>(removed, metric) && self.filling_is_within_tolerance())
            // Points on one circle have more than one Delaunay triangulation.
            || (self.filling.had_tie && self.plan_filling::<true, true>(removed, metric) && self.filling_is_within_tolerance())
    }

    /// Sets `hole` and `rim` to the triangles around the start of `first`, as far as a fixed edge. The last edge of
    /// the rim then passes through the vertex, and the star goes on at the side returned.
    #[inline(always)]
    pub(super) fn open_star(&mut self, first: Side) -> Result<Option<Side>, Foreign> {
        let mesh = self.mesh;
        self.hole.clear();
        self.rim.clear();
        let mut twin = None;
        let (mut spoke, mut waiting) = (first, false);
        loop {
            let start = mesh.corner(spoke.next());
            waiting |= mesh.is_waiting(spoke.triangle());
            self.hole.push(spoke.triangle());
            self.rim.push(RimEdge { start, outer: mesh.across(spoke.next()) });
            match mesh.across(spoke.previous()).open_side() {
                Some(next) if next == first => break,
                Some(next) => spoke = next,
                None => {
                    self.rim.push(RimEdge { start: mesh.corner(spoke.previous()), outer: Link::OUTSIDE });
                    twin = mesh.across(spoke.previous()).side();
                    break;
                }
            }
        }
        if waiting || !self.rim.iter().all(|edge| self.region.holds(edge.start.at)) { Err(Foreign) } else { Ok(twin) }
    }

    /// Triangulates the rim. If `STRICT`, false as soon as a triangle is ill-shaped, or too far from the `removed` point.
    /// `LAST_WINS` picks among apexes that tie.
    #[inline(always)]
    fn plan_filling<const LAST_WINS: bool, const STRICT: bool>(&mut self, removed: Point, metric: Metric) -> bool {
        let Filling { triangles, open, had_tie } = &mut self.filling;
        *had_tie = false;
        triangles.clear();
        open.clear();
        open.push((0, self.rim.len() - 1));
        while let Some((first, last)) = open.pop() {
            let (a, c) = (self.rim[first].start.at, self.rim[last].start.at);
            // The Delaunay apex sees the edge under the widest angle, which has the least cotangent.
            let (mut apex, mut least, mut runner_up) = (first, f64::MAX / 2.0, f64::MAX);
            for (index, edge) in (first + 1..).zip(&self.rim[first + 1..last]) {
                let (to_a, to_c) = (a - edge.start.at, c - edge.start.at);
                let cross = to_c.cross(to_a);
                // An apex that is not on the inner side gets the greatest of all.
                let cotangent = greater(metric.dot(to_a, to_c) / cross, f64::MAX.copysign(0.0 - cross));
                apex = std::hint::select_unpredictable(
                    if LAST_WINS { cotangent <= least } else { cotangent < least },
                    index,
                    apex,
                );
                runner_up = lesser(runner_up, greater(cotangent, least));
                least = lesser(cotangent, least);
            }
            *had_tie |= runner_up == least;
            if apex == first {
                return false;
            }
            let b = self.rim[apex].start.at;
            let weights = [double_area(removed, b, c), double_area(removed, c, a), double_area(removed, a, b)];
            let error =
                weights[0] * (a.z - removed.z) + weights[1] * (b.z - removed.z) + weights[2] * (c.z - removed.z);
            let covers = lesser(lesser(weights[0], weights[1]), weights[2]) >= 0.0;
            if STRICT & covers & (error.abs() > self.goal.tolerance * (weights[0] + weights[1] + weights[2])) {
                return false;
            }
            triangles.push([first, apex, last]);
            // Most removals fail at the removed point itself, so the part that holds it goes first.
            let parts = std::hint::select_unpredictable(
                weights[2] < 0.0,
                [(apex, last), (first, apex)],
                [(first, apex), (apex, last)],
            );
            for part in parts {
                open.push(part);
                open.truncate(open.len() - usize::from(part.1 - part.0 == 1));
            }
        }
        !STRICT
            || triangles
                .iter()
                .all(|triangle| self.shape.accepts(metric, &triangle.map(|index| self.rim[index].start.at)))
    }

    fn filling_is_within_tolerance(&mut self) -> bool {
        self.filling.triangles.chunks(BATCH).all(|triangles| {
            for (index, &[a, b, c]) in triangles.iter().enumerate() {
                self.batch.set(index, &[self.rim[a].start.at, self.rim[b].start.at, self.rim[c].start.at]);
            }
            self.scanner.beyond_tolerance(&mut self.batch, triangles.len()) == 0
        })
    }

    /// Returns the side along the last edge of the rim, for the caller to link.
    #[inline]
    pub(super) fn apply_filling(&mut self) -> Side {
        let mesh = self.mesh;
        let (used, freed) = self.hole.split_at(self.filling.triangles.len());
        // Last to first, each triangle is an ear: it takes two edges of the rim, and its third stands in for them.

        for (&[first, apex, last], &triangle) in self.filling.triangles.iter().zip(used).rev() {
            let vertices = [first, apex, last].map(|index| self.rim[index].start.vertex);
            mesh.set_corners(triangle, vertices);
            mesh.join(triangle.side(0), self.rim[first].outer);
            mesh.join(triangle.side(1), self.rim[apex].outer);
            self.rim[first].outer = triangle.side(2).link();
            (0..3).for_each(|corner| mesh.set_side_from(vertices[corner], triangle.side(corner)));
        }

        for &triangle in freed {
            mesh.vacate(triangle);
            self.supply.triangles.push(triangle);
        }
        used[0].side(2)
    }
}

//! Removals on trial: made in the mesh, and taken back if nothing mends what they broke.

use crate::geometry::Point;
use crate::mesh::{Link, Role, Side, Triangle, Vertex};
use crate::scan::{BATCH, Worst};
use crate::worker::{Foreign, Worker};

/// A triangle as it was, with the mark of each corner that was undisturbed.
struct Saved {
    triangle: Triangle,
    corners: [(Vertex, bool); 3],
    links: [Link; 3],
}

/// A triangle that breaks a promise.
#[derive(Clone, Copy)]
pub struct Flaw {
    pub triangle: Triangle,
    pub corners: [Point; 3],
    pub worst: Worst,
}

#[derive(Default)]
pub struct Journal {
    saved: Vec<Saved>,
    removed: Vec<(Vertex, Role)>,
    /// Slots that are given back only once the removal stands.
    freed: Vec<Triangle>,
    pub flaws: Vec<Flaw>,
}

/// How long the journal was.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    saved: usize,
    removed: usize,
}

impl Journal {
    pub fn mark(&self) -> Mark {
        Mark { saved: self.saved.len(), removed: self.removed.len() }
    }
}

impl Worker<'_> {
    /// Takes out the free vertex whose star is open, whatever that breaks. False if it cannot be done.
    #[inline(always)]
    pub(super) fn take_out(&mut self, vertex: Vertex) -> bool {
        if !self.plan_any_filling(self.mesh.point(vertex)) {
            return false;
        }
        let closing = self.rim[self.rim.len() - 1].outer;
        let base = self.fill_on_trial();
        self.mesh.join(base, closing);
        self.retire(vertex);
        true
    }

    /// The same for a vertex on a fixed edge. Returns the edge, whole again.
    pub(super) fn take_from_edge(&mut self, vertex: Vertex) -> Result<Option<Side>, Foreign> {
        let (point, mut across) = (self.mesh.point(vertex), Link::OUTSIDE);
        let twin = self.open_half_star(vertex)?;
        if !self.plan_any_filling(point) {
            return Ok(None);
        }
        if let Some(twin) = twin {
            self.swap_halves();
            self.open_star(twin)?;
            if !self.plan_any_filling(point) {
                return Ok(None);
            }
            across = self.fill_on_trial().fixed_link();
            self.swap_halves();
        }
        let base = self.fill_on_trial();
        self.mesh.join(base, across);
        self.retire(vertex);
        Ok(Some(base))
    }

    #[inline(always)]
    fn retire(&mut self, vertex: Vertex) {
        self.search.journal.removed.push((vertex, self.mesh.role(vertex)));
        self.mesh.set_role(vertex, Role::Vacant);
    }

    #[inline(always)]
    fn fill_on_trial(&mut self) -> Side {
        let (mesh, journal) = (self.mesh, &mut self.search.journal);
        for &triangle in &self.hole {
            let corner = |index| mesh.start_of(triangle.side(index));
            let corners = [corner(0), corner(1), corner(2)];
            let link = |index| mesh.across(triangle.side(index));
            let marked = |index: usize| (corners[index], mesh.is_undisturbed(corners[index]));
            journal.saved.push(Saved {
                triangle,
                corners: [marked(0), marked(1), marked(2)],
                links: [link(0), link(1), link(2)],
            });
        }
        journal.flaws.retain(|flaw| !self.hole.contains(&flaw.triangle));
        let vacant = self.supply.triangles.len();
        let base = self.apply_filling();
        self.search.journal.freed.extend(self.supply.triangles.drain(vacant..));

        let count = self.filling.triangles.len();
        for first in (0..count).step_by(BATCH) {
            let made = first..count.min(first + BATCH);
            for (index, &[a, b, c]) in self.filling.triangles[made.clone()].iter().enumerate() {
                self.batch.set(index, &[self.rim[a].start.at, self.rim[b].start.at, self.rim[c].start.at]);
            }
            let beyond = self.scanner.beyond_tolerance(&mut self.batch, made.len());
            for (index, &triangle) in self.hole[made].iter().enumerate() {
                let (corners, worst) = (self.batch.get(index), self.batch.worst[index]);
                if beyond >> index & 1 == 1 || !self.shape.accepts(self.ground.metric_at(corners[0]), &corners) {
                    self.search.journal.flaws.push(Flaw { triangle, corners, worst });
                }
            }
        }
        base
    }

    #[inline(always)]
    pub(super) fn undo_to(&mut self, mark: Mark) {
        let (mesh, journal) = (self.mesh, &mut self.search.journal);
        for Saved { triangle, corners, links } in journal.saved.drain(mark.saved..).rev() {
            mesh.set_corners(triangle, [corners[0].0, corners[1].0, corners[2].0]);
            for (index, ((vertex, is_undisturbed), link)) in corners.into_iter().zip(links).enumerate() {
                mesh.join(triangle.side(index), link);
                match is_undisturbed {
                    true => mesh.set_first_side_from(vertex, triangle.side(index)),
                    false => mesh.set_side_from(vertex, triangle.side(index)),
                }
            }
        }
        journal.removed.drain(mark.removed..).for_each(|(vertex, role)| mesh.set_role(vertex, role));
        journal.freed.retain(|&triangle| mesh.is_vacant(triangle));
    }

    /// Lets the removals stand. The first vertex's slot is the next to be used, so that a moved vertex keeps it.
    #[inline(always)]
    pub(super) fn keep_removals(&mut self, is_replaced: bool) {
        let journal = &mut self.search.journal;
        self.supply.triangles.append(&mut journal.freed);
        self.supply.vertices.extend(journal.removed.first().filter(|_| is_replaced).map(|&(vertex, _)| vertex));
        journal.removed.clear();
        journal.saved.clear();
    }
}

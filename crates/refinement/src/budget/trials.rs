//! Changes the mesh on trial, and keeps a copy of the best one that is within the budget.

use rayon::prelude::*;

use super::curve::Sample;
use crate::mesh::{Layout, Snapshot, Triangle};
use crate::worker::Job;
use crate::{Effort, Goal, RefineError, schedule};

pub struct Trials<'a> {
    pub job: Job<'a>,
    pub layout: &'a mut Layout,
    pub budget: usize,
    /// The mesh in hand.
    pub now: Sample,
    pub kept: Sample,
    copy: Snapshot,
    progress: &'a (dyn Fn(f64) + Sync),
    done: f64,
}

impl<'a> Trials<'a> {
    /// Starts from the fewest triangles, which meet `loosest`.
    pub fn new(
        job: Job<'a>,
        layout: &'a mut Layout,
        budget: usize,
        loosest: f64,
        progress: &'a (dyn Fn(f64) + Sync),
    ) -> Result<Self, RefineError> {
        let (mut effort, mut before) = (Effort::Fast, usize::MAX);
        loop {
            let goal = &Goal { tolerance: loosest, effort, ..job.goal.clone() };
            schedule::meet(&Job { goal, ..job }, layout, &|_| ())?;
            let now = Sample { tolerance: loosest, count: count(&job, layout) };
            if now.count <= budget {
                let mut copy = Snapshot::default();
                job.mesh.save(layout, &mut copy);
                return Ok(Self { job, layout, budget, now, kept: now, copy, progress, done: 0.0 });
            } else if now.count >= before {
                return Err(RefineError::OverBudget { needed: before, budget });
            }
            (effort, before) = (job.goal.effort, now.count);
        }
    }

    /// Brings the mesh to a tolerance, and returns what that took.
    pub fn meet(&mut self, tolerance: f64, effort: Effort) -> Result<Sample, RefineError> {
        // The number of steps is not known, so each gets a share of what is left.
        let (progress, done) = (self.progress, self.done);
        let share = (1.0 - done) * if effort == Effort::Fast { 0.15 } else { 0.6 };
        self.done += share;
        self.attempt(tolerance, effort, |job, layout| {
            schedule::meet(job, layout, &|part| progress(done + part * share))
        })
    }

    /// `change` must leave a mesh that meets the goal of the job that it is given.
    pub fn attempt(
        &mut self,
        tolerance: f64,
        effort: Effort,
        change: impl FnOnce(&Job, &mut Layout) -> Result<(), RefineError>,
    ) -> Result<Sample, RefineError> {
        let goal = &Goal { tolerance, effort, ..self.job.goal.clone() };
        match change(&Job { goal, ..self.job }, self.layout) {
            // The arena ends a step that has gone far too deep.
            Err(RefineError::TooManyTriangles { limit }) if limit < goal.max_triangles && limit / 4 > self.budget => {
                self.go_back();
                return Ok(Sample { tolerance, count: limit });
            }
            outcome => outcome?,
        }
        self.now = Sample { tolerance, count: count(&self.job, self.layout) };
        if self.now.count <= self.budget && tolerance <= self.kept.tolerance {
            self.kept = self.now;
            self.job.mesh.save(self.layout, &mut self.copy);
        }
        Ok(self.now)
    }

    pub fn go_back(&mut self) {
        *self.layout = self.job.mesh.restore(&self.copy);
        self.now = self.kept;
    }

    /// Goes back unless the mesh in hand is the kept one.
    pub fn settle(&mut self) {
        if self.now.count > self.budget || self.now.tolerance > self.kept.tolerance {
            self.go_back();
        }
    }
}

pub fn count(job: &Job, layout: &Layout) -> usize {
    let slots = layout.triangles.par_iter().with_min_len(1024).flat_map_iter(|chunk| chunk.slots());
    slots.filter(|&slot| !job.mesh.is_vacant(Triangle(slot))).count()
}

//! The order of work: rounds of windows that run side by side, each round's grid shifted against the last.
//!
//! What one round cannot do, because it reaches across a window's border, lies inside a window of a later round.
//! The windows depend on the grid's shape alone, so the mesh does not depend on the threads.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::RefineError;
use crate::geometry::Node;
use crate::mesh::Layout;
use crate::terrain::TILE;
use crate::worker::{self, Depth, Job, Region, Work};

/// The nodes of one stripe. All rounds pass over a stripe before the next, while its heights are cached.
const STRIPE_NODES: u64 = 14 << 20;

/// The side of the windows that finish the mesh: their heights and triangles fit a core's own cache.
const WINDOW: u64 = TILE as u64;
/// Earlier, wider windows make triangles small enough that few cross the borders of those.
const COARSE: Depth = Depth::Coarse(40.0);
/// The sketch leaves triangles that span this many sample rows.
const SKETCH_ROWS: usize = 6;

struct Round {
    /// Windows are squares of `size` nodes; the first starts `shift` nodes before the grid.
    size: u64,
    shift: u64,
    depth: Depth,
    /// By the row and column of the window.
    waiting: BTreeMap<(u64, u64), Work>,
}

impl Round {
    fn new(size: u64, shift: u64, depth: Depth) -> Self {
        Self { size, shift, depth, waiting: BTreeMap::new() }
    }

    fn accept(&mut self, work: Work) {
        let window = |node: Node| {
            ((u64::from(node.row) + self.shift) / self.size, (u64::from(node.col) + self.shift) / self.size)
        };
        for run in work.triangles.chunk_by(|a, b| window(a.node) == window(b.node)) {
            self.waiting.entry(window(run[0].node)).or_default().triangles.extend(run);
        }
        for run in work.vertices.chunk_by(|a, b| window(a.1) == window(b.1)) {
            self.waiting.entry(window(run[0].1)).or_default().vertices.extend(run);
        }
    }

    /// Runs the windows that end by row `limit`. Returns what they left, and the row that the round has reached.
    fn run(&mut self, job: &Job, limit: u64, layout: &mut Layout) -> Result<(Vec<Work>, u64), RefineError> {
        let window_rows = (limit + self.shift) / self.size;
        let later = self.waiting.split_off(&(window_rows, 0));
        let ready: Vec<_> = std::mem::replace(&mut self.waiting, later).into_iter().collect();
        let border = |window: u64| (window * self.size) as f64 - self.shift as f64;
        let results: Vec<_> = (ready.into_par_iter().with_max_len(1))
            .map(|((row, col), work)| {
                let region =
                    Region { west: border(col), north: border(row), east: border(col + 1), south: border(row + 1) };
                worker::run(job, region, self.depth, work)
            })
            .collect::<Result<_, _>>()?;
        job.terrain.check()?;
        let (left, taken): (_, Vec<_>) = results.into_iter().unzip();
        taken.into_iter().for_each(|taken| layout.append(taken));
        Ok((left, (window_rows * self.size).saturating_sub(self.shift)))
    }
}

pub fn run(job: &Job, work: Work, layout: &mut Layout, progress: &(dyn Fn(f64) + Sync)) -> Result<(), RefineError> {
    const EVERYTHING: u64 = 1 << 48;
    let (rows, cols) = (job.terrain.shape.rows as u64, job.terrain.shape.cols as u64);
    let whole = |depth| Round::new(rows.max(cols), 0, depth);
    let mut left = vec![work];
    let mut pass = |round: &mut Round, left: Vec<Work>, limit: u64| {
        left.into_iter().for_each(|work| round.accept(work));
        round.run(job, limit, layout)
    };

    if rows * cols > WINDOW * WINDOW {
        left = pass(&mut whole(Depth::Sketch((SKETCH_ROWS * job.terrain.sample_step) as f64)), left, EVERYTHING)?.0;
        let mut rounds = [
            Round::new(2 * WINDOW, WINDOW / 4, COARSE),
            Round::new(2 * WINDOW, WINDOW * 5 / 4, COARSE),
            Round::new(WINDOW, 0, Depth::Full),
            Round::new(WINDOW, WINDOW / 2, Depth::Full),
            Round::new(WINDOW, WINDOW * 3 / 4, Depth::Full),
        ];
        let stripe = (STRIPE_NODES / cols).max(2 * WINDOW);
        let stripes = rows.div_ceil(stripe);
        let mut passing = std::mem::take(&mut left);
        for index in 1..=stripes {
            let mut limit = if index == stripes { EVERYTHING } else { index * stripe };
            for (position, round) in rounds.iter_mut().enumerate() {
                (passing, limit) = pass(round, passing, limit)?;
                progress((index as f64 - 1.0 + [0.05, 0.1, 0.8, 0.95, 1.0][position]) / stripes as f64);
            }
            left.append(&mut passing);
        }
        // Only large triangles and their neighbours remain.
        let mut size = 2 * WINDOW;
        while size < rows.max(cols) && !left.iter().all(Work::is_empty) {
            for shift in [size / 3, size * 5 / 6] {
                left = pass(&mut Round::new(size, shift, Depth::Full), left, EVERYTHING)?.0;
            }
            size *= 2;
        }
    }
    pass(&mut whole(Depth::Full), left, EVERYTHING)?;
    Ok(())
}

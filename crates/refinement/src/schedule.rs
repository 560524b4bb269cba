//! The order of work: rounds of windows that run side by side, each round's grid shifted against the last.
//!
//! What one round cannot do, because it reaches across a window's border, lies inside a window of a later round.
//! The windows depend on the grid's shape alone, so the mesh does not depend on the threads.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::geometry::{Node, width_of};
use crate::mesh::{Chunk, Layout, Mesh, Role, Triangle, Vertex};
use crate::terrain::{TILE, stripe_rows};
use crate::worker::{self, Depth, Job, Region, Ticket, Work};
use crate::{Effort, RefineError};

/// The side of the windows that finish the mesh: their heights and triangles fit a core's own cache.
const WINDOW: u64 = TILE as u64;
/// Earlier, wider windows make triangles small enough that few cross the borders of those.
const COARSE_WIDTH: f64 = 40.0;
/// The sketch leaves triangles this wide, or spanning two sample rows.
const SKETCH_WIDTH: usize = 96;

const CHUNKS_PER_TASK: usize = 1024;

/// The windows of the search are this many edges wide, so that few vertices lie on their borders.
const SEARCH_WIDTH: u64 = 48;

/// The search ends with a pass that removes too small a share of the vertices: the first for a small mesh, which can
/// afford to go on, the second for a large one, and the third once no more than `SHARE_LEFT_ENOUGH` of that is left.
const LEAST_GAIN: [f64; 3] = [0.003, 0.005, 0.08];
const SHARE_LEFT_ENOUGH: f64 = 0.6;
const LEAST_GAIN_PER_VERTEX: f64 = 5e-7;
const FEWEST_PASSES: u32 = 3;

/// A row past the end of any grid.
const EVERYTHING: u64 = 1 << 48;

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

    fn accept(&mut self, more: Vec<Work>) {
        let (size, shift) = (self.size as u32, self.shift as u32);
        let window = |node: Node| (u64::from((node.row + shift) / size), u64::from((node.col + shift) / size));
        let sort = |work: Work| {
            let mut sorted = BTreeMap::<_, Work>::new();
            for run in work.triangles.chunk_by(|a, b| window(a.node) == window(b.node)) {
                sorted.entry(window(run[0].node)).or_default().triangles.extend(run);
            }
            for run in work.vertices.chunk_by(|a, b| window(a.1) == window(b.1)) {
                sorted.entry(window(run[0].1)).or_default().vertices.extend(run);
            }
            sorted
        };
        for (window, work) in more.into_par_iter().map(sort).collect::<Vec<_>>().into_iter().flatten() {
            let waiting = self.waiting.entry(window).or_default();
            waiting.triangles.extend(work.triangles);
            waiting.vertices.extend(work.vertices);
        }
    }

    /// Takes on more work, and runs the windows that end by row `limit`. Returns what they left, and the row reached.
    fn run(
        &mut self,
        job: &Job,
        more: Vec<Work>,
        limit: u64,
        layout: &mut Layout,
    ) -> Result<(Vec<Work>, u64), RefineError> {
        self.accept(more);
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

/// Mends the shapes of the first mesh, to the angle of the job's goal.
pub fn shape_start(job: &Job, layout: &mut Layout) -> Result<(), RefineError> {
    let (work, _) = everything(&job.mesh, layout, 0.0);
    finish(job, work, WINDOW, Depth::Start, layout)
}

/// Meets the job's goal, with all of its effort, in a mesh that meets it but for `work`.
pub fn mend(job: &Job, work: Work, layout: &mut Layout) -> Result<(), RefineError> {
    finish(job, vec![work], WINDOW, Depth::Full, layout)?;
    if job.goal.effort == Effort::Best { search(job, layout, &|_| ()) } else { Ok(()) }
}

/// Inserts the nodes of these tickets into a mesh that meets the job's goal, and keeps that goal.
pub fn insert(job: &Job, extra: Vec<Ticket>, layout: &mut Layout) -> Result<(), RefineError> {
    layout.append(worker::run(job, Region::EVERYWHERE, Depth::Full, Work { extra, ..Work::default() })?.1);
    Ok(job.terrain.check()?)
}

/// Only the first round of [`refine`], which reads nothing and proves nothing.
pub fn sketch(job: &Job, layout: &mut Layout) -> Result<(), RefineError> {
    let (wide, _) = everything(&job.mesh, layout, COARSE_WIDTH);
    run_sketch(job, wide, layout).map(drop)
}

fn run_sketch(job: &Job, work: Vec<Work>, layout: &mut Layout) -> Result<Vec<Work>, RefineError> {
    let side = job.terrain.shape.rows.max(job.terrain.shape.cols) as u64;
    let depth = Depth::Sketch(SKETCH_WIDTH.max(2 * job.terrain.sample_step) as f64);
    Ok(Round::new(side, 0, depth).run(job, work, EVERYTHING, layout)?.0)
}

/// Meets the job's goal, with all of its effort.
pub fn meet(job: &Job, layout: &mut Layout, progress: &(dyn Fn(f64) + Sync)) -> Result<(), RefineError> {
    const REFINING_SHARE: f64 = 0.25;
    if job.goal.effort != Effort::Best {
        return refine(job, layout, progress);
    }
    refine(job, layout, &|share| progress(share * REFINING_SHARE))?;
    search(job, layout, &|share| progress(REFINING_SHARE + share * (1.0 - REFINING_SHARE)))
}

/// Meets the job's goal.
pub fn refine(job: &Job, layout: &mut Layout, progress: &(dyn Fn(f64) + Sync)) -> Result<(), RefineError> {
    let (rows, cols) = (job.terrain.shape.rows as u64, job.terrain.shape.cols as u64);
    let (mut left, mut small) = everything(&job.mesh, layout, COARSE_WIDTH);
    if rows * cols > WINDOW * WINDOW {
        left = run_sketch(job, left, layout)?;
        let mut rounds = [
            Round::new(2 * WINDOW, WINDOW / 4, Depth::Coarse(COARSE_WIDTH)),
            Round::new(2 * WINDOW, WINDOW * 5 / 4, Depth::Coarse(COARSE_WIDTH)),
            Round::new(WINDOW, 0, Depth::Full),
            Round::new(WINDOW, WINDOW / 2, Depth::Full),
            Round::new(WINDOW, WINDOW * 3 / 4, Depth::Full),
        ];
        rounds[2].accept(std::mem::take(&mut small));
        let stripe = stripe_rows(job.terrain.shape) as u64;
        let stripes = rows.div_ceil(stripe);
        let mut passing = std::mem::take(&mut left);
        job.terrain.sweeping(|| {
            for index in 1..=stripes {
                let mut limit = if index == stripes { EVERYTHING } else { index * stripe };
                for (position, round) in rounds.iter_mut().enumerate() {
                    (passing, limit) = round.run(job, passing, limit, layout)?;
                    progress((index as f64 - 1.0 + [0.05, 0.1, 0.8, 0.95, 1.0][position]) / stripes as f64);
                }
                left.append(&mut passing);
            }
            Ok::<_, RefineError>(())
        })?;
    }
    left.append(&mut small);
    // Only large triangles and their neighbours remain.
    finish(job, left, 2 * WINDOW, Depth::Full, layout)
}

/// Takes vertices out of a mesh that meets the job's goal, and keeps that goal.
pub fn search(job: &Job, layout: &mut Layout, progress: &(dyn Fn(f64) + Sync)) -> Result<(), RefineError> {
    let count = |work: &[Work]| work.iter().map(|work| work.vertices.len()).sum::<usize>();
    let mut work = removable(&job.mesh, layout);
    let enough = count(&work) as f64 * SHARE_LEFT_ENOUGH;
    let mut pass = 0;
    loop {
        let vertices = count(&work);
        let size = (SEARCH_WIDTH * (job.terrain.valid_nodes() / vertices.max(1)).isqrt() as u64).max(WINDOW);
        // Steps of the golden ratio keep each pass's borders far from those of the last few.
        let mut round = Round::new(size, u64::from(pass) * size * 618 / 1000 % size, Depth::Search(pass));
        round.accept(work);
        let left = job.terrain.sweeping(|| {
            let mut left = Vec::new();
            let (rows, stripe) = (job.terrain.shape.rows, stripe_rows(job.terrain.shape));
            for limit in (stripe..rows).step_by(stripe).map(|row| row as u64).chain([EVERYTHING]) {
                left.extend(round.run(job, Vec::new(), limit, layout)?.0);
            }
            Ok::<_, RefineError>(left)
        })?;
        progress(1.0 - 0.6f64.powi(pass as i32 + 1));
        work = removable(&job.mesh, layout);
        let gain = 1.0 - count(&work) as f64 / vertices as f64;
        let least_gain = (vertices as f64 * LEAST_GAIN_PER_VERTEX)
            .clamp(LEAST_GAIN[0], LEAST_GAIN[if count(&work) as f64 > enough { 1 } else { 2 }]);
        if vertices == 0 || (pass + 1 >= FEWEST_PASSES && gain < least_gain) {
            return finish(job, left, 2 * size, Depth::Search(pass + 1), layout);
        }
        pass += 1;
    }
}

/// Rounds whose windows double from `size`, until one holds the whole grid.
fn finish(job: &Job, mut left: Vec<Work>, mut size: u64, depth: Depth, layout: &mut Layout) -> Result<(), RefineError> {
    let side = job.terrain.shape.rows.max(job.terrain.shape.cols) as u64;
    while size < side && !left.iter().all(Work::is_empty) {
        for shift in [size / 3, size * 5 / 6] {
            left = Round::new(size, shift, depth).run(job, left, EVERYTHING, layout)?.0;
        }
        size *= 2;
    }
    Round::new(side, 0, depth).run(job, left, EVERYTHING, layout).map(drop)
}

/// The triangles that are wider than `width`; then the others, and every vertex that could go.
fn everything(mesh: &Mesh, layout: &Layout, width: f64) -> (Vec<Work>, Vec<Work>) {
    let sort_triangles = |chunks: &[Chunk]| {
        let (mut wide, mut small) = (Work::default(), Work::default());
        for triangle in chunks.iter().flat_map(|chunk| chunk.slots()).map(Triangle) {
            if !mesh.is_vacant(triangle) {
                if width_of(&mesh.points(triangle)) > width { &mut wide } else { &mut small }.defer(mesh, triangle);
            }
        }
        (wide, small)
    };
    let (wide, mut rest): (_, Vec<_>) = layout.triangles.par_chunks(CHUNKS_PER_TASK).map(sort_triangles).unzip();
    rest.extend(removable(mesh, layout));
    // They were needed for another goal, so they no longer count as undisturbed.
    let vertices = rest.par_iter().flat_map_iter(|work| &work.vertices);
    vertices.for_each(|&(vertex, _)| mesh.set_side_from(vertex, mesh.side_from(vertex)));
    (wide, rest)
}

fn removable(mesh: &Mesh, layout: &Layout) -> Vec<Work> {
    let list = |chunks: &[Chunk]| {
        let vertices = chunks.iter().flat_map(|chunk| chunk.slots()).map(Vertex);
        let vertices = vertices.filter(|&vertex| matches!(mesh.role(vertex), Role::Free | Role::OnEdge));
        Work { vertices: vertices.map(|vertex| (vertex, mesh.point(vertex).node())).collect(), ..Work::default() }
    };
    layout.vertices.par_chunks(CHUNKS_PER_TASK).map(list).collect()
}

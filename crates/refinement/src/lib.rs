//! Turns a grid of heights into a Delaunay mesh that stays within a vertical tolerance.
//!
//! It knows no file and no CRS: x is the column, y the row, and a [`Ground`] says what shape they have on the map.

mod borders;
mod budget;
mod constraints;
mod errors;
mod estimate;
mod export;
mod geometry;
mod goal;
mod ground;
mod mesh;
mod outline;
pub mod pieces;
mod probe;
mod scan;
mod schedule;
mod sizing;
mod start;
mod terrain;
mod voids;
mod worker;

use std::time::{Duration, Instant};

use rasputin_mesh::{Kind, Tin};
use rasputin_noding::{NodingError, Role, Tally};
use rasputin_raster::{CellLimit, HeightSource, ReadError, Shape};

pub use constraints::Constraints;
pub use errors::Errors;
pub use goal::{Effort, Goal, Instructions};
pub use ground::Ground;
pub use sizing::{AreaLimit, LocalTolerance, Near, Ruler};
pub use terrain::bytes_for_heights;

pub use worker::Drainage;

use mesh::Arena;
use pieces::Seams;
use terrain::Terrain;
use worker::Job;

/// Within this many nodes, areas are exact in doubles.
const MAX_SIDE: usize = 1 << 26;

/// A finished mesh, with x as the column and y as the row.
#[derive(Debug)]
pub struct Refined {
    pub tin: Tin,
    /// The bound that the mesh keeps: the one asked for, or the least that was found for a budget.
    pub tolerance: f64,
    /// The unit of each triangle; empty unless some feature is one.
    pub units: Vec<Option<u32>>,
    /// Present if there were constraints.
    pub tally: Option<Tally>,
    /// Present if the goal asked for them.
    pub errors: Option<Errors>,
    pub phases: Vec<(&'static str, Duration)>,
}

#[derive(Debug, thiserror::Error)]
pub enum RefineError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("no cell has heights at all four corners")]
    NoValidCell,
    #[error("the domain has no part with heights")]
    NoOverlap,
    #[error(transparent)]
    Noding(#[from] NodingError),
    #[error("the mesh needs more than the {limit} triangles that fit in memory")]
    TooManyTriangles { limit: usize },
    #[error("the mesh would have about {estimate} triangles, and {limit} fit in memory")]
    WouldNotFit { estimate: usize, limit: usize, tolerance_that_fits: Option<f64> },
    #[error("the outline and the lines alone need {needed} triangles, and the budget is {budget}")]
    OverBudget { needed: usize, budget: usize },
    #[error("memory holds a budget of {limit} triangles at most")]
    BudgetTooLarge { limit: usize },
    #[error("half a cell has {least} square metres, and no triangle between nodes has less")]
    AreaTooSmall { least: f64 },
    #[error("the largest area asks for about {estimate} triangles, and {limit} fit in memory")]
    AreaWouldNotFit { estimate: usize, limit: usize },
    #[error("it has {rows} x {cols} nodes, and one run takes 100 billion, with 67 million to a side")]
    TooManyNodes { rows: usize, cols: usize },
    #[error("water finds no way out of the mesh near column {col:.3}, row {row:.3}")]
    Undrained { col: f64, row: f64 },
    #[error("cannot reserve memory for the mesh: {0}")]
    Memory(std::io::Error),
    #[error("lines lie too close to be meshed near column {col:.3}, row {row:.3}")]
    Degenerate { col: f64, row: f64 },
}

impl RefineError {
    fn degenerate(at: geometry::Point) -> Self {
        Self::Degenerate { col: at.x, row: at.y }
    }
}

/// Meshes `source` on the current rayon pool. `progress` is told the share that is done.
pub fn refine(
    source: &dyn HeightSource,
    ground: &Ground,
    constraints: Option<Constraints>,
    goal: &Goal,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Refined, RefineError> {
    const READING_SHARE: f64 = 0.2;
    let mut phases = Vec::new();
    let mut clock = Instant::now();
    let mut finished = |phase| phases.push((phase, std::mem::replace(&mut clock, Instant::now()).elapsed()));

    let Shape { rows, cols } = source.shape();
    if rows.max(cols) > MAX_SIDE || !CellLimit::RUN.allows(rows * cols) {
        return Err(RefineError::TooManyNodes { rows, cols });
    }
    probe::check(source, constraints.as_ref(), goal)?;
    let terrain = Terrain::survey(source, goal, &|share| progress(share * READING_SHARE))?;
    finished("read");

    let mut outline = outline::trace(&terrain, ground.longest_outline_edge())?;
    if goal.bridge_voids {
        outline = voids::without_enclosed(outline)?;
    }
    let (start_angle, feet) =
        constraints.as_ref().map_or((0.0, false), |lines| (lines.start_min_angle_deg, lines.feet));
    let has_units = constraints.iter().flat_map(|lines| &lines.features).any(|line| matches!(line.role, Role::Unit(_)));
    let mut arrangement = None;
    if let Some(constraints) = constraints {
        let cut = constraints.cut(&outline, &terrain, goal.frame.as_ref(), ground)?;
        (outline, arrangement) = (cut.0, Some(cut.1));
        finished("node");
    }
    estimate::check_fits(&terrain, &outline, goal)?;
    let has_lines = goal.frame.as_ref().map_or(arrangement.is_some(), |frame| frame.has_lines);
    let extra = if has_lines { outline.room_off_nodes() } else { 0 };
    let room =
        goal.budget.map_or(usize::MAX, |budget| budget::room(budget, terrain.valid_nodes(), outline.points.len()));
    let mut arena = Arena::reserve(terrain.valid_nodes(), extra, goal.max_triangles.min(room))?;
    let seams = Seams::of(goal.frame.as_ref());
    let job = Job { mesh: arena.mesh(), terrain: &terrain, ground, goal, has_lines, feet, seams };
    let mut layout = start::triangulate(&job, &outline)?;
    goal.max_area.as_ref().map_or(Ok(()), |limit| limit.check_fits(&job, &layout))?;
    if start_angle > 0.0 {
        let goal = &Goal { min_angle_deg: start_angle, max_area: None, ..goal.clone() };
        schedule::shape_start(&Job { goal, ..job }, &mut layout)?;
    }
    finished("start");

    let progress = &|share| progress(READING_SHARE + share * (1.0 - READING_SHARE));
    let tolerance = match goal.budget {
        Some(budget) => budget::spend(&job, &mut layout, budget, progress)?,
        None => schedule::meet(&job, &mut layout, progress).map(|()| goal.tolerance)?,
    };
    finished("refine");

    if let Some(drainage) = &goal.drainage {
        let borders = arrangement.iter().flat_map(|arrangement| &arrangement.borders);
        let rivers: Vec<_> =
            borders.filter(|border| border.mask & Kind::River.bit() != 0).map(|border| border.ends).collect();
        worker::drain(&Job { goal: &Goal { tolerance, ..goal.clone() }, ..job }, drainage, &rivers, &mut layout)?;
        finished("drain");
    }

    let mut errors = None;
    if goal.measure_errors {
        errors = Some(errors::measure(&job, &layout)?);
        finished("errors");
    }
    drop(terrain);
    let (borders, tally) = arrangement.map(|arrangement| (arrangement.borders, arrangement.tally)).unzip();
    let (mut tin, units) = export::to_tin(arena, &layout, borders.filter(|_| has_lines), has_units);
    tin.lines.retain(|line| goal.frame.is_none() || line.mask != 0);
    finished("collect");
    Ok(Refined { tin, tolerance, units, tally, errors, phases })
}

//! Turns a grid of heights into a Delaunay mesh that stays within a vertical tolerance.
//!
//! It knows no file and no CRS: x is the column, y the row, and a [`Ground`] says what shape they have on the map.

mod constraints;
mod errors;
mod export;
mod geometry;
mod goal;
mod ground;
mod mesh;
mod outline;
mod scan;
mod schedule;
mod start;
mod terrain;
mod worker;

use std::time::{Duration, Instant};

use rasputin_mesh::Tin;
use rasputin_raster::{HeightSource, ReadError};

pub use constraints::Constraints;
pub use errors::Errors;
pub use goal::{Effort, Goal, Instructions};
pub use ground::Ground;

use mesh::Arena;
use terrain::Terrain;
use worker::Job;

/// A finished mesh, with x as the column and y as the row.
#[derive(Debug)]
pub struct Refined {
    pub tin: Tin,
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
    #[error("the mesh needs more than the {limit} triangles that fit in memory")]
    TooManyTriangles { limit: usize },
    #[error("cannot reserve memory for the mesh: {0}")]
    Memory(std::io::Error),
    #[error("cannot triangulate the outline near column {col}, row {row}")]
    Degenerate { col: f64, row: f64 },
}

/// Meshes `source` on the current rayon pool. `progress` is told the share that is done.
pub fn refine(
    source: &dyn HeightSource,
    ground: &Ground,
    goal: &Goal,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Refined, RefineError> {
    const READING_SHARE: f64 = 0.2;
    let mut phases = Vec::new();
    let mut clock = Instant::now();
    let mut finished = |phase| phases.push((phase, std::mem::replace(&mut clock, Instant::now()).elapsed()));

    let terrain = Terrain::survey(source, &|share| progress(share * READING_SHARE))?;
    finished("read");

    let outline = outline::trace(&terrain, ground.longest_outline_edge())?;
    let mut arena = Arena::reserve(terrain.valid_nodes(), goal.max_triangles)?;
    let mesh = arena.mesh();
    let job = Job { mesh, terrain: &terrain, ground, goal };
    let (mut layout, work) = start::triangulate(&job, &outline)?;
    finished("outline");

    schedule::run(&job, work, &mut layout, &|share| progress(READING_SHARE + share * (1.0 - READING_SHARE)))?;
    finished("refine");

    let mut errors = None;
    if goal.measure_errors {
        errors = Some(errors::measure(&job, &layout)?);
        finished("errors");
    }
    drop(terrain);
    let tin = export::to_tin(arena, &layout);
    finished("collect");
    Ok(Refined { tin, errors, phases })
}

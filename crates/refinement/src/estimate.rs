//! Foresees a mesh that memory cannot hold, from the meshes of a few tiles.

use rasputin_raster::{Block, Heights, Shape};
use rayon::prelude::*;

use crate::outline::Outline;
use crate::terrain::{TILE, Terrain, TileIndex};
use crate::{Goal, Ground, RefineError, refine};

/// One tile in this many is tried, within the bounds below.
const TILES_PER_SAMPLE: usize = 64;
const SAMPLES: (usize, usize) = (24, 256);
/// The estimate is rough, so a job that seems a little too large is let through to the arena's own limit.
const DOUBT: f64 = 1.2;

pub fn check_budget(budget: usize, max_triangles: usize) -> Result<(), RefineError> {
    // The search holds a copy of the mesh, and steps that pass the budget.
    let limit = max_triangles / 4;
    if budget <= limit { Ok(()) } else { Err(RefineError::BudgetTooLarge { limit }) }
}

pub fn check_fits(terrain: &Terrain, outline: &Outline, goal: &Goal) -> Result<(), RefineError> {
    let limit = goal.max_triangles;
    if 2 * terrain.valid_nodes() <= limit {
        return Ok(());
    }
    if let Some(budget) = goal.budget {
        return check_budget(budget, limit);
    }
    let all = (0..terrain.tiles.rows).flat_map(|row| (0..terrain.tiles.cols).map(move |col| (col, row)));
    let rough: Vec<_> = all.filter(|&index| !terrain.summary(index).is_uniform()).collect();
    let count = (rough.len() / TILES_PER_SAMPLE).clamp(SAMPLES.0, SAMPLES.1).min(rough.len());
    // One from each equal part, at a place that does not line up with the columns.
    let pick = |part: usize| {
        rough[((part as f64 + (part as f64 * 0.618).fract()) / count as f64 * rough.len() as f64) as usize]
    };
    let samples: Vec<_> = (0..count)
        .map(pick)
        .filter(|&index| is_meshed(terrain, outline, index))
        .map(|index| block(terrain, index))
        .collect();
    terrain.check()?;

    let estimate_at = |tolerance: f64| {
        let goal = Goal {
            tolerance,
            max_triangles: usize::MAX,
            measure_errors: false,
            max_area: None,
            local_tolerance: None,
            ..goal.clone()
        };
        let mesh = |block| refine(block, &Ground::flat([1.0, 0.0], [0.0, -1.0]), None, &goal, &|_| ());
        let meshes = samples.par_iter().filter_map(|block| mesh(block).ok());
        meshes.map(|refined| refined.tin.triangles.len()).sum::<usize>() * rough.len() / count.max(1)
    };
    let estimate = estimate_at(goal.tolerance);
    if estimate as f64 <= DOUBT * limit as f64 {
        return Ok(());
    }
    let round_numbers = (-2..4).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
    let mut larger = round_numbers.filter(|&tolerance| tolerance > goal.tolerance);
    let tolerance_that_fits = larger.find(|&tolerance| DOUBT * DOUBT * estimate_at(tolerance) as f64 <= limit as f64);
    Err(RefineError::WouldNotFit { estimate, limit, tolerance_that_fits })
}

fn shape_of(terrain: &Terrain, (col, row): TileIndex) -> Shape {
    Shape { rows: TILE.min(terrain.shape.rows - row * TILE), cols: TILE.min(terrain.shape.cols - col * TILE) }
}

/// Whether a ray from the tile's middle crosses the outline an odd number of times.
fn is_meshed(terrain: &Terrain, outline: &Outline, index @ (col, row): TileIndex) -> bool {
    let shape = shape_of(terrain, index);
    let (x, y) = ((col * TILE + shape.cols / 2) as f64 - 0.5, (row * TILE + shape.rows / 2) as f64 - 0.5);
    let crossed = outline.segments.par_iter().filter(|segment| {
        let [a, b] = segment.map(|point| outline.points[point]);
        (a.y < y) != (b.y < y) && a.towards(b, (y - a.y) / (b.y - a.y)).x < x
    });
    crossed.count() % 2 == 1
}

fn block(terrain: &Terrain, index: TileIndex) -> Block {
    let (tile, shape) = (terrain.tile(index), shape_of(terrain, index));
    let heights = (0..shape.rows * shape.cols).map(|node| tile.height(node % shape.cols, node / shape.cols));
    Block { shape, heights: Heights::Double(heights.collect()) }
}

//! Refuses a budget or an area that is far beyond memory before a large grid is read, by a few of its nodes.

use rasputin_noding::Role;
use rasputin_raster::{HeightSource, Shape, Window};
use rayon::prelude::*;

use crate::{Constraints, Goal, RefineError, estimate};

/// A smaller grid is read in seconds, and then judged exactly.
const LEAST_NODES: usize = 1 << 29;
const PROBES_TO_A_SIDE: usize = 8;
/// So many of the probes that find a height are put down to luck, and the rest count for half.
const LUCKY: usize = 3;

pub fn check(source: &dyn HeightSource, constraints: Option<&Constraints>, goal: &Goal) -> Result<(), RefineError> {
    let Shape { rows, cols } = source.shape();
    if rows * cols < LEAST_NODES || (goal.budget.is_none() && goal.max_area.is_none()) {
        return Ok(());
    }
    let (probes, limit) = (PROBES_TO_A_SIDE.pow(2), goal.max_triangles);
    let along = |probe: usize, nodes: usize| (2 * probe + 1) * nodes / (2 * PROBES_TO_A_SIDE);
    let hit = |probe: usize| {
        let (row, col) = (along(probe / PROBES_TO_A_SIDE, rows), along(probe % PROBES_TO_A_SIDE, cols));
        source.read(Window { row, col, rows: 1, cols: 1 }).map(|height| usize::from(!height.get(0).is_nan()))
    };
    let hits = (0..probes).into_par_iter().map(hit).collect::<Result<Vec<_>, _>>()?.into_iter().sum::<usize>();
    let nodes = rows * cols / probes * hits.saturating_sub(LUCKY) / 2;
    if 2 * nodes <= limit {
        return Ok(());
    }
    goal.budget.map_or(Ok(()), |budget| estimate::check_budget(budget, limit))?;
    let has_domain = constraints.iter().flat_map(|lines| &lines.features).any(|line| line.role == Role::Domain);
    let area = goal.max_area.as_ref().filter(|_| !has_domain && goal.budget.is_none());
    match area.map(|area| area.triangles_on(nodes, [cols as f64 / 2.0, rows as f64 / 2.0])) {
        Some(estimate) if estimate > limit => Err(RefineError::AreaWouldNotFit { estimate, limit }),
        _ => Ok(()),
    }
}

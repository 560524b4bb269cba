//! Hands a DEM to the refinement kernel, with the shape that its cells have on the map.

use rasputin_pog::Dem;
use rasputin_raster::Placement;
use rasputin_refinement::{Constraints, Drainage, Goal, Ground, RefineError, Refined, bytes_for_heights, refine};

use crate::sizing::Limits;
use crate::{Settings, Size, Unmeshable, Voids, memory};

/// All that the kernel is given.
pub(crate) struct Task {
    pub dem: Dem,
    pub ground: Ground,
    pub constraints: Option<Constraints>,
    pub goal: Goal,
}

pub(crate) fn ground(dem: &Dem, placement: &Placement) -> Result<Ground, Unmeshable> {
    let [col_step, row_step] = dem.geometry.steps();
    match placement.reprojects() {
        true => Ok(Ground::curved(dem.geometry.shape, |points| placement.to_map(points))?),
        false => Ok(Ground::flat(col_step, row_step)),
    }
}

impl Task {
    pub fn new(
        dem: Dem,
        placement: &Placement,
        constraints: Option<Constraints>,
        limits: Limits,
        drainage: Option<Drainage>,
        settings: &Settings,
    ) -> Result<Self, Unmeshable> {
        let (tolerance, budget) = match settings.size {
            Size::Tolerance(tolerance) | Size::Capped(tolerance, _) => (tolerance.metres(), None),
            Size::Triangles(budget) => (0.0, Some(budget.get())),
            Size::Stride(_) => unreachable!("a mesh at a stride needs no refinement"),
        };
        let goal = Goal {
            tolerance,
            budget,
            min_angle_deg: settings.min_angle.degrees(),
            max_area: limits.max_area,
            local_tolerance: limits.local_tolerance,
            effort: settings.effort,
            drainage,
            frame: None,
            bridge_voids: settings.voids == Voids::Bridge,
            max_triangles: memory::max_triangles(bytes_for_heights(dem.geometry.shape)),
            measure_errors: settings.measure_errors,
            instructions: settings.instructions,
        };
        Ok(Self { ground: ground(&dem, placement)?, dem, constraints, goal })
    }

    pub fn run(self, settings: &Settings, progress: &(dyn Fn(f64) + Sync)) -> Result<Refined, Unmeshable> {
        let Self { dem, ground, constraints, mut goal } = self;
        let (tolerance, budget) = (goal.tolerance, goal.budget);
        let has_lines = constraints.is_some();
        let has_area = goal.max_area.is_some();
        let run = |goal: &Goal, constraints| {
            refine(&*dem.heights, &ground, constraints, goal, progress).map_err(|error| match (error, budget) {
                (RefineError::OverBudget { needed, budget: left }, Some(budget)) => {
                    let needed = needed + budget - left;
                    match has_area {
                        true => Unmeshable::AreaOverBudget { needed, budget },
                        false => Unmeshable::OverBudget { needed, budget, has_lines },
                    }
                }
                (other, _) => other.into(),
            })
        };
        let refined = match budget.filter(|_| goal.drainage.is_some()) {
            None => run(&goal, constraints)?,
            // Drainage adds triangles after the budget is spent, so as many are held back for another try.
            Some(budget) => loop {
                let refined = run(&goal, constraints.clone())?;
                match refined.tin.triangles.len().saturating_sub(budget) {
                    0 => break refined,
                    over => match goal.budget.filter(|&left| left > over + budget / 200) {
                        Some(left) => goal.budget = Some(left - over - budget / 200),
                        None => return Err(Unmeshable::OverBudget { needed: budget + over, budget, has_lines }),
                    },
                }
            },
        };
        match (settings.size, refined.tin.triangles.len()) {
            (Size::Capped(_, cap), needed) if needed > cap.get() => Err(Unmeshable::OverCap { tolerance, needed, cap }),
            _ => Ok(refined),
        }
    }
}

//! Hands a DEM to the refinement kernel, with the shape that its cells have on the map.

use rasputin_pog::Dem;
use rasputin_raster::Placement;
use rasputin_refinement::{Constraints, Drainage, Goal, Ground, RefineError, Refined, bytes_for_heights, refine};

use crate::sizing::Limits;
use crate::{Effort, Settings, Size, Unmeshable, Voids, memory};

/// One part in this many of the free memory may spare a DEM from being decoded again and again.
const SHARE_FOR_HEIGHTS: usize = 8;
const MOST_FOR_HEIGHTS: usize = 4 << 30;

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
        // Lines, a search and measuring each pass over the heights again; a plain run does so only twice.
        let rereads =
            constraints.is_some() || budget.is_some() || settings.effort == Effort::Best || settings.measure_errors;
        let spare_bytes =
            if rereads { (memory::free_bytes() as usize / SHARE_FOR_HEIGHTS).min(MOST_FOR_HEIGHTS) } else { 0 };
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
            max_triangles: memory::max_triangles(bytes_for_heights(dem.geometry.shape, spare_bytes)),
            spare_bytes,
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
                (RefineError::OverBudget { needed, .. }, Some(budget)) => match has_area {
                    true => Unmeshable::AreaOverBudget { needed, budget },
                    false => Unmeshable::OverBudget { needed, budget, has_lines },
                },
                (other, _) => other.into(),
            })
        };
        let refined = match budget.filter(|_| goal.drainage.is_some()) {
            None => run(&goal, constraints)?,
            Some(budget) => drained_within(budget, |left| {
                goal.budget = Some(left);
                run(&goal, constraints.clone())
            })?,
        };
        match (settings.size, refined.tin.triangles.len()) {
            (Size::Capped(_, cap), needed) if needed > cap.get() => Err(Unmeshable::OverCap { tolerance, needed, cap }),
            _ => Ok(refined),
        }
    }
}

/// Drainage adds triangles after the budget is spent, so as many are held back for another try. A coarser mesh has
/// fewer pits, so where that would leave none, a quarter is tried.
fn drained_within(
    budget: usize,
    mut run: impl FnMut(usize) -> Result<Refined, Unmeshable>,
) -> Result<Refined, Unmeshable> {
    let (mut left, mut needed) = (budget, usize::MAX);
    while left > 0 {
        let refined = match run(left) {
            Err(Unmeshable::OverBudget { .. } | Unmeshable::AreaOverBudget { .. }) if left < budget => break,
            outcome => outcome?,
        };
        let count = refined.tin.triangles.len();
        if count <= budget {
            return Ok(refined);
        }
        let held_back = count - budget + budget / 200;
        (left, needed) = (if left > held_back { left - held_back } else { left / 4 }, needed.min(count));
    }
    Err(Unmeshable::DrainOverBudget { needed, budget })
}

//! Hands a DEM to the refinement kernel, with the shape that its cells have on the map.

use rasputin_pog::Dem;
use rasputin_raster::Placement;
use rasputin_refinement::{Constraints, Goal, Ground, Refined, bytes_for_heights, refine};

use crate::{Settings, Tolerance, Unmeshable, Voids, memory};

pub(crate) fn mesh(
    dem: &Dem,
    placement: &Placement,
    constraints: Option<Constraints>,
    tolerance: Tolerance,
    settings: &Settings,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Refined, Unmeshable> {
    let [col_step, row_step] = dem.geometry.steps();
    let ground = if placement.reprojects() {
        Ground::curved(dem.geometry.shape, |points| placement.to_map(points))?
    } else {
        Ground::flat(col_step, row_step)
    };
    let goal = Goal {
        tolerance: tolerance.metres(),
        min_angle_deg: settings.min_angle.degrees(),
        effort: settings.effort,
        bridge_voids: settings.voids == Voids::Bridge,
        max_triangles: memory::max_triangles(bytes_for_heights(dem.geometry.shape)),
        measure_errors: settings.measure_errors,
        instructions: settings.instructions,
    };
    Ok(refine(&*dem.heights, &ground, constraints, &goal, progress)?)
}

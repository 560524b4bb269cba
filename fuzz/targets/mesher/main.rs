//! Small grids with voids and lines through the kernel, whole or in pieces, judged by `verify`.
#![no_main]

mod pieces;
mod scene;

use libfuzzer_sys::arbitrary::Unstructured;
use rasputin_refinement::{Ground, RefineError, refine};
use rasputin_verify::{Affine, Claims, verify};
use scene::Scene;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| Scene::of(&mut Unstructured::new(bytes)).iter().for_each(check));

fn check(scene: &Scene) {
    let Scene { dem, dy, constraints, goal, cuts } = scene;
    let grid = Affine { x_min: 500_000.0, y_max: 7_900_000.0, dx: 10.0, dy: *dy };
    let ground = Ground::flat([grid.dx, 0.0], [0.0, -grid.dy]);
    let outcome = match cuts {
        Some(cuts) => pieces::mesh(scene, cuts, &ground).map(|tin| (tin, goal.tolerance)),
        None => refine(dem, &ground, constraints.clone(), goal, &|_| ()).map(|mesh| (mesh.tin, mesh.tolerance)),
    };
    let (mut tin, tolerance) = match outcome {
        Err(RefineError::NoValidCell | RefineError::NoOverlap | RefineError::OverBudget { .. }) => return,
        outcome => outcome.unwrap_or_else(|error| panic!("{error} in {scene:?}")),
    };
    assert!(goal.budget.is_none_or(|budget| tin.triangles.len() <= budget), "over budget in {scene:?}");
    for [x, y, _] in &mut tin.points {
        (*x, *y) = (grid.x_min + *x * grid.dx, grid.y_max - *y * grid.dy);
    }
    let claims = Claims { tolerance: Some(tolerance), min_angle: goal.min_angle_deg, bridged: goal.bridge_voids };
    let report = verify(&tin, dem, &grid, claims).unwrap();
    assert!(report.passed(), "{report} in {scene:?}");
}

//! From random terrain to a mesh that drains, judged by the independent verifier.

mod scene;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rasputin_hydro::condition::{Conditioned, Setting, condition};
use rasputin_mesh::Kind;
use rasputin_raster::{Block, Heights, Shape};
use rasputin_refinement::{Constraints, Drainage, Effort, Goal, Ground, refine};
use rasputin_verify::{Affine, Claims, Drains, Sources, verify_with_sources};
use scene::{PIXELS, Scene};

const GRID: Affine = Affine { x_min: 500_000.0, y_max: 7_900_000.0, dx: 10.0, dy: 10.0 };
const BARE: Setting = Setting {
    features: &[],
    pixels_per_cell: [PIXELS; 2],
    river_mask: Kind::River.bit(),
    lake_mask: Kind::Lake.bit(),
    outlet: None,
    bridge_voids: false,
    river_slack: 0.0,
};

fn assert_drains(Scene { dem, features, outlet, .. }: Scene, goal: Goal) {
    let (river_slack, bridge_voids) = (goal.tolerance / 4.0, goal.bridge_voids);
    let setting = Setting { features: &features, outlet, bridge_voids, river_slack, ..BARE };
    let Conditioned { dem, directions, exit_height, .. } = condition(&dem, &setting).unwrap();
    let goal = Goal { drainage: Some(Drainage { directions: directions.into(), exit_height }), ..goal };
    let constraints = (!features.is_empty()).then_some(Constraints {
        pixels_per_cell: [PIXELS; 2],
        features,
        start_min_angle_deg: 25.0,
        feet: true,
    });
    let ground = Ground::flat([GRID.dx, 0.0], [0.0, -GRID.dy]);
    let mut tin = refine(&dem, &ground, constraints, &goal, &|_| ()).unwrap().tin;
    for [x, y, _] in &mut tin.points {
        (*x, *y) = (GRID.x_min + *x * GRID.dx, GRID.y_max - *y * GRID.dy);
    }
    let claims = Claims { tolerance: Some(goal.tolerance), min_angle: goal.min_angle_deg, bridged: bridge_voids };
    let drains = Some(if outlet.is_some() { Drains::ToOutlet } else { Drains::ToBoundary });
    let report = verify_with_sources(&tin, &dem, &GRID, claims, &Sources { drains, ..Sources::default() }).unwrap();
    assert!(report.passed(), "{report}");
}

fn goals() -> impl Strategy<Value = Goal> {
    let tolerances = prop::sample::select(&[0.1, 1.0, 1.0, 5.0, 30.0]);
    let efforts = prop::sample::select(&[Effort::Fast, Effort::Balanced, Effort::Best]);
    (tolerances, efforts).prop_map(|(tolerance, effort)| Goal { effort, ..Goal::within(tolerance) })
}

fn scenes() -> impl Strategy<Value = u64> {
    any::<u64>().no_shrink()
}

fn seeded() -> ProptestConfig {
    let cases = 60 * std::env::var("RASPUTIN_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn terrain_drains_to_its_edge(seed in scenes(), goal in goals(), bridge_voids: bool) {
        assert_drains(Scene::new(seed).with_holes(), Goal { bridge_voids, ..goal });
    }

    #[test]
    fn a_domain_drains_to_its_outline(seed in scenes(), goal in goals()) {
        assert_drains(Scene::new(seed).with_holes().with_domain(), goal);
    }

    #[test]
    fn a_domain_drains_to_its_outlet(seed in scenes(), goal in goals()) {
        assert_drains(Scene::new(seed).with_domain().with_outlet(), goal);
    }

    #[test]
    fn lakes_are_level(seed in scenes(), goal in goals()) {
        assert_drains(Scene::new(seed).with_holes().with_lake(), goal);
    }

    #[test]
    fn rivers_descend(seed in scenes(), goal in goals()) {
        assert_drains(Scene::new(seed).with_holes().with_rivers(), goal);
    }

    #[test]
    fn rivers_run_through_a_lake_to_the_outlet(seed in scenes(), goal in goals()) {
        assert_drains(Scene::new(seed).with_domain().with_outlet().with_lake().with_rivers(), goal);
    }

    #[test]
    fn what_drains_is_left_alone(seed in scenes()) {
        let once = condition(&Scene::new(seed).dem, &BARE).unwrap().dem;
        let twice = condition(&once, &BARE).unwrap().dem;
        prop_assert!((0..once.shape.rows * once.shape.cols).all(|node| once.heights.get(node) == twice.heights.get(node)));
    }
}

/// The floor of a valley between high walls, which is closed at its start.
fn conditioned_valley(floor: &[f32]) -> Vec<f64> {
    let cols = floor.len() + 1;
    let heights = [&vec![100.0; cols + 1], floor, &vec![100.0; cols]].concat();
    let done = condition(&Block { shape: Shape { rows: 3, cols }, heights: Heights::Single(heights) }, &BARE).unwrap();
    assert!(matches!(done.dem.heights, Heights::Single(_)));
    (cols + 1..2 * cols).map(|node| done.dem.heights.get(node)).collect()
}

#[test]
fn a_narrow_dam_is_breached_and_a_narrow_pit_is_filled() {
    assert_eq!(conditioned_valley(&[5.0, 5.0, 5.0, 9.0, 4.0]), [5.0, 5.0, 5.0, 5.0, 4.0]);
    assert_eq!(conditioned_valley(&[9.0, 1.0, 8.0, 7.0, 6.0]), [9.0, 8.0, 8.0, 7.0, 6.0]);
}

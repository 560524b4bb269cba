//! The promises, on random grids, by the independent verifier.

mod budget;
mod drainage;
mod lines;
mod sizing;
mod soup;
mod terrain;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rasputin_raster::{Block, HeightSource, Heights, ReadError, Shape, Window};
use rasputin_refinement::{Constraints, Effort, Goal, Ground, RefineError, Refined, refine};
use rasputin_verify::{Affine, Claims, Placement, PlacementError, Report, verify};
use terrain::{Relief, Terrain, shapes, terrains};

/// A conic map: rows become arcs about a pole that lies `radius` cells north of the first.
#[derive(Clone, Copy, Debug)]
struct Cone {
    radius: f64,
}

impl Placement for Cone {
    fn to_written(&self, points: &mut [[f64; 2]]) -> Result<(), PlacementError> {
        for [x, y] in points {
            let (angle, distance) = (0.7 * *x / self.radius, self.radius + *y);
            (*x, *y) = (distance * angle.sin(), -distance * angle.cos());
        }
        Ok(())
    }

    fn to_lattice(&self, points: &mut [[f64; 2]]) -> Result<(), PlacementError> {
        for [x, y] in points {
            (*x, *y) = (x.atan2(-*y) * self.radius / 0.7, x.hypot(*y) - self.radius);
        }
        Ok(())
    }

    fn is_affine(&self) -> bool {
        false
    }
}

const SQUARE: Affine = Affine { x_min: 500_000.0, y_max: 7_900_000.0, dx: 10.0, dy: 10.0 };

fn flat(grid: &Affine) -> Ground {
    Ground::flat([grid.dx, 0.0], [0.0, -grid.dy])
}

fn checked(block: &Block, ground: &Ground, placement: &dyn Placement, goal: &Goal) -> Option<(Refined, Report)> {
    checked_around(block, ground, None, placement, goal)
}

/// The mesh and its report, which must pass; none if there is nothing to mesh.
fn checked_around(
    block: &Block,
    ground: &Ground,
    constraints: Option<Constraints>,
    placement: &dyn Placement,
    goal: &Goal,
) -> Option<(Refined, Report)> {
    let refined = match refine(block, ground, constraints, goal, &|_| ()) {
        Err(RefineError::NoOverlap) => return None,
        Err(RefineError::NoValidCell) => {
            let (rows, cols) = (block.shape.rows, block.shape.cols);
            let is_valid =
                |node: usize| [0, 1, cols, cols + 1].iter().all(|step| !block.heights.get(node + step).is_nan());
            assert!(!(0..(rows - 1) * cols).any(|node| node % cols < cols - 1 && is_valid(node)));
            return None;
        }
        outcome => outcome.unwrap(),
    };
    let mut tin = refined.tin.clone();
    for [x, y, _] in &mut tin.points {
        let mut point = [[*x, *y]];
        placement.to_written(&mut point).unwrap();
        [*x, *y] = point[0];
    }
    let claims =
        Claims { tolerance: Some(refined.tolerance), min_angle: goal.min_angle_deg, bridged: goal.bridge_voids };
    let report = verify(&tin, block, placement, claims).unwrap();
    assert!(report.passed(), "{report}");
    Some((refined, report))
}

fn goals() -> impl Strategy<Value = Goal> {
    let tolerances = prop::sample::select(&[0.0, 0.05, 1.0, 1.0, 5.0, 30.0, 1e4]);
    let angles = prop::sample::select(&[0.0, 10.0, 10.0, 20.0]);
    let efforts = prop::sample::select(&[Effort::Fast, Effort::Balanced, Effort::Balanced, Effort::Best]);
    (tolerances, angles, efforts).prop_map(|(tolerance, min_angle_deg, effort)| Goal {
        min_angle_deg,
        effort,
        measure_errors: true,
        ..Goal::within(tolerance)
    })
}

fn seeded(cases: u32) -> ProptestConfig {
    let cases = cases * std::env::var("RASPUTIN_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn hold_on_a_plane(terrain in terrains(shapes()), goal in goals(), dy in prop::sample::select(&[10.0, 10.0, 5.0, 17.25, 90.0])) {
        let grid = Affine { dy, ..SQUARE };
        if let Some((refined, report)) = checked(&terrain.block(), &flat(&grid), &grid, &goal) {
            // Only cells that are themselves thin can force a thin triangle.
            prop_assert!(dy == 90.0 || report.thin_triangles.is_none(), "{report}");
            let errors = refined.errors.unwrap();
            let figures = report.figures;
            for (ours, theirs) in [(errors.max, figures.max_error), (errors.rms, figures.rms_error), (errors.mean, figures.mean_error)] {
                prop_assert!((ours - theirs).abs() < 1e-6, "{errors:?} {figures:?}");
            }
        }
    }

    #[test]
    fn hold_with_voids_spanned(terrain in terrains(shapes()), goal in goals()) {
        checked(&terrain.block(), &flat(&SQUARE), &SQUARE, &Goal { bridge_voids: true, ..goal });
    }

    #[test]
    fn hold_on_a_curved_map(terrain in terrains(shapes()), goal in goals(), radius in 2e4..3e5) {
        let cone = Cone { radius };
        let ground = Ground::curved(terrain.shape, |points| cone.to_written(points)).unwrap();
        if let Some((_, report)) = checked(&terrain.block(), &ground, &cone, &goal) {
            prop_assert!(report.thin_triangles.is_none(), "{report}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn threads_and_instructions_change_nothing(terrain in terrains(Just(Shape { rows: 300, cols: 600 })), goal in goals()) {
        let block = terrain.block();
        let run = |threads, instructions| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let refined = pool.install(|| refine(&block, &flat(&SQUARE), None, &Goal { instructions, ..goal.clone() }, &|_| ())).unwrap();
            (refined.tin, refined.errors)
        };
        let plain = run(1, "scalar".parse().unwrap());
        for instructions in ["avx2", "avx512", "neon"].into_iter().filter_map(|name| name.parse().ok()) {
            prop_assert!(run(5, instructions) == plain);
        }
    }
}

#[test]
fn flat_ground_merges_across_many_tiles() {
    let block = Terrain { relief: Relief::Flat, ..Terrain::hills(1500, 1700) }.block();
    let (refined, _) = checked(&block, &flat(&SQUARE), &SQUARE, &Goal::within(0.0)).unwrap();
    assert_eq!(refined.tin.triangles.len(), 2);
}

#[test]
fn windows_leave_no_seam() {
    let block = Terrain::hills(900, 1100).block();
    let (_, report) = checked(&block, &flat(&SQUARE), &SQUARE, &Goal::within(3.0)).unwrap();
    assert!(report.figures.straightest_inner_line < 0.25, "{report}");
}

#[test]
fn removal_saves_a_tenth_and_the_search_a_third_of_the_rest() {
    let block = Terrain::hills(400, 400).block();
    let count = |effort| {
        let goal = Goal { effort, ..Goal::within(2.0) };
        checked(&block, &flat(&SQUARE), &SQUARE, &goal).unwrap().0.tin.triangles.len() as f64
    };
    assert!(count(Effort::Balanced) < 0.9 * count(Effort::Fast));
    assert!(count(Effort::Best) < 0.67 * count(Effort::Balanced));
}

#[test]
fn a_mesh_past_the_memory_limit_is_refused() {
    let goal = Goal { max_triangles: 5000, ..Goal::within(0.0) };
    let block = Terrain::hills(300, 300).block();
    let outcome = refine(&block, &flat(&SQUARE), None, &goal, &|_| ());
    let Err(RefineError::WouldNotFit { estimate, limit: 5000, tolerance_that_fits: Some(tolerance) }) = outcome else {
        panic!("{outcome:?}")
    };
    let count = |goal| refine(&block, &flat(&SQUARE), None, &goal, &|_| ()).unwrap().tin.triangles.len();
    assert!(estimate.abs_diff(count(Goal::within(0.0))) < estimate / 20);
    assert!(count(Goal::within(tolerance)) < 5000);
}

#[test]
fn a_failed_read_is_an_error_and_not_a_void() {
    struct Damaged(Block);
    impl HeightSource for Damaged {
        fn shape(&self) -> Shape {
            self.0.shape
        }

        fn read_unit(&self) -> Shape {
            self.0.read_unit()
        }

        fn read(&self, window: Window) -> Result<Heights, ReadError> {
            if window.row > 0 {
                Err(ReadError { name: "dem".into(), cause: "cut short".into() })
            } else {
                self.0.read(window)
            }
        }
    }
    let outcome = refine(&Damaged(Terrain::hills(300, 300).block()), &flat(&SQUARE), None, &Goal::within(1.0), &|_| ());
    assert!(matches!(outcome, Err(RefineError::Read(_))));
}

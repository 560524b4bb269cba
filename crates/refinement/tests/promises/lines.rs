//! The promises around constraints.

use proptest::prelude::*;
use rasputin_mesh::{Kind, Tin};
use rasputin_raster::Shape;
use rasputin_refinement::{Effort, Goal, Ground, Refined, refine};
use rasputin_verify::{Affine, Placement, Report};

use crate::soup::{Dirt, Soup, soups};
use crate::terrain::{Relief, Terrain, shapes, terrains};
use crate::{Cone, SQUARE, checked_around, flat, goals, seeded};

fn meshed(terrain: Terrain, soup: &Soup, goal: &Goal) -> (Refined, Report) {
    checked_around(&terrain.block(), &flat(&SQUARE), Some(soup.on(terrain.shape)), &SQUARE, goal).unwrap()
}

/// In cells.
fn areas(tin: &Tin) -> impl Iterator<Item = f64> {
    tin.triangles.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|vertex| tin.points[vertex as usize]);
        ((c[0] - a[0]) * (b[1] - a[1]) - (c[1] - a[1]) * (b[0] - a[0])) / 2.0
    })
}

fn length_of(tin: &Tin, kind: Kind) -> f64 {
    let lines = tin.lines.iter().filter(|line| line.mask & kind.bit() != 0);
    lines.map(|line| line.ends.map(|end| tin.points[end as usize])).map(|[a, b]| (a[0] - b[0]).hypot(a[1] - b[1])).sum()
}

fn holds_with_the_right_areas(terrain: Terrain, soup: &Soup, ground: &Ground, placement: &dyn Placement, goal: &Goal) {
    let outcome = checked_around(&terrain.block(), ground, Some(soup.on(terrain.shape)), placement, goal);
    let Some((Refined { tin, tally, units, .. }, _)) = outcome else { return };
    let in_cells = |pixels: f64| pixels / f64::from(soup.pixels_per_cell).powi(2);
    // A border that loses a needless crossing moves by up to a pixel.
    let (tally, slack) =
        (tally.unwrap(), (terrain.shape.rows + terrain.shape.cols) as f64 / f64::from(soup.pixels_per_cell));
    assert!((areas(&tin).sum::<f64>() - in_cells(tally.meshed_area)).abs() < slack);
    if !units.is_empty() {
        let in_no_unit: f64 = areas(&tin).zip(units).filter(|(_, unit)| unit.is_none()).map(|(area, _)| area).sum();
        assert!((in_no_unit - in_cells(tally.area_in_no_unit)).abs() < slack);
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn hold_on_a_plane(terrain in terrains(shapes()), soup in soups(), goal in goals(), dy in prop::sample::select(&[10.0, 10.0, 17.25])) {
        let grid = Affine { dy, ..SQUARE };
        holds_with_the_right_areas(terrain, &soup, &flat(&grid), &grid, &goal);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn hold_across_spanned_voids(terrain in terrains(shapes()), soup in soups(), goal in goals()) {
        holds_with_the_right_areas(terrain, &soup, &flat(&SQUARE), &SQUARE, &Goal { bridge_voids: true, ..goal });
    }

    #[test]
    fn hold_on_a_curved_map(terrain in terrains(shapes()), soup in soups(), goal in goals(), radius in 5e4..3e5) {
        let cone = Cone { radius };
        let ground = Ground::curved(terrain.shape, |points| cone.to_written(points)).unwrap();
        holds_with_the_right_areas(terrain, &soup, &ground, &cone, &goal);
    }
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn threads_change_nothing(terrain in terrains(Just(Shape { rows: 300, cols: 600 })), soup in soups(), goal in goals()) {
        let block = terrain.block();
        let run = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let refined = pool.install(|| refine(&block, &flat(&SQUARE), Some(soup.on(block.shape)), &goal, &|_| ()));
            refined.map(|refined| (refined.tin, refined.units)).ok()
        };
        prop_assert!(run(1) == run(5));
    }
}

fn square_with_a_cross() -> Vec<Dirt> {
    vec![
        Dirt::Domain(vec![[0.1, 0.1], [0.9, 0.1], [0.9, 0.9], [0.1, 0.9]]),
        Dirt::Wander(vec![[0.0, 0.013], [1.0, 1.013]]),
        Dirt::Wander(vec![[0.3, 0.707], [0.707, 0.3]]),
    ]
}

#[test]
fn lines_keep_their_length_and_force_no_sliver_that_their_angles_do_not() {
    let (refined, report) = meshed(Terrain::hills(101, 101), &Soup::of(square_with_a_cross()), &Goal::within(0.5));
    assert!((length_of(&refined.tin, Kind::Domain) - 320.0).abs() < 1e-6);
    assert!((length_of(&refined.tin, Kind::River) - (78.7 + 40.7) * 2f64.sqrt()).abs() < 1e-6);
    assert!(report.thin_triangles.is_none(), "{report}");
}

#[test]
fn the_start_mesh_has_its_own_angle() {
    let level = Terrain { relief: Relief::Flat, ..Terrain::hills(101, 101) };
    let goal = Goal { effort: Effort::Fast, ..Goal::within(1.0) };
    let smallest_angle = |start_min_angle_deg| {
        let soup = Soup { start_min_angle_deg, ..Soup::of(square_with_a_cross()) };
        meshed(level, &soup, &goal).1.figures.min_angle
    };
    assert!(smallest_angle(25.0) >= 25.0 && smallest_angle(0.0) < 20.0);
}

#[test]
fn feet_keep_vertices_clear_of_a_line() {
    let near_the_line = |feet| {
        let soup = Soup { feet, ..Soup::of(vec![Dirt::Grazing(0.5, [0.03, 0.04])]) };
        let goal = Goal { min_angle_deg: 0.0, ..Goal::within(0.5) };
        let points = meshed(Terrain::hills(41, 2000), &soup, &goal).0.tin.points;
        points.iter().filter(|point| point[1] == 20.0 && point[0] < 1790.0).count()
    };
    assert!(2 * near_the_line(true) < near_the_line(false), "{} {}", near_the_line(true), near_the_line(false));
}

#[test]
fn a_narrow_channel_costs_few_triangles() {
    let level = Terrain { relief: Relief::Flat, ..Terrain::hills(500, 500) };
    let soup = Soup::of(vec![Dirt::Twins([[0.1, 0.2], [0.9, 0.7]], [0.001, 0.002]), Dirt::Star([0.5, 0.5], 3)]);
    let triangles = meshed(level, &soup, &Goal::within(1.0)).0.tin.triangles.len();
    // Meeting the angle in the channel would take some 100,000.
    assert!(triangles < 1000, "{triangles}");
}

//! The smallest angle up to 30 degrees, the largest area and local tolerances, alone and together.

use std::sync::Arc;

use proptest::prelude::*;
use rasputin_raster::{Block, Heights, Shape};
use rasputin_refinement::{AreaLimit, Goal, Ground, LocalTolerance, Near, RefineError, Ruler, refine};
use rasputin_verify::{Affine, Claims, Fault, Placement, Report, Sizing, Sources, verify_with_sources};

use crate::soup::{Dirt, Soup, soups};
use crate::terrain::{Terrain, Voids, shapes, terrains};
use crate::{Cone, SQUARE, checked, checked_around, flat, goals, seeded};

fn ruler(placement: impl Placement + Send + 'static, doubt: f64) -> Ruler {
    let place = move |position| {
        let mut point = [position];
        placement.to_written(&mut point).unwrap();
        [point[0][0], point[0][1], 0.0]
    };
    Ruler { place: Arc::new(place), doubt }
}

/// A point, a line or a polygon in shares of the grid; its share of the goal's tolerance; and its distance in cells.
type Shapes = Vec<(Vec<[f64; 2]>, f64, f64)>;

fn sizings() -> impl Strategy<Value = (Option<f64>, Shapes)> {
    let path = prop::collection::vec([-0.1..1.1, -0.1..1.1], 1..6);
    let near = (path, prop::sample::select(&[0.0, 0.01, 0.2, 0.9]), prop::sample::select(&[0.0, 1.5, 12.0, 400.0]));
    (prop::option::of(prop::sample::select(&[0.6, 1.3, 7.0, 300.0])), prop::collection::vec(near, 0..3))
}

fn near_of(shapes: &Shapes, shape: Shape, far: f64, cell: f64) -> Vec<Near> {
    let near = |(path, share, cells): &(Vec<[f64; 2]>, f64, f64)| {
        let ring = path.iter().chain(&path[..1]).map(|[x, y]| [x * shape.cols as f64, y * shape.rows as f64]).collect();
        let (lines, polygons) = if path.len() < 4 { (vec![ring], vec![]) } else { (vec![], vec![vec![ring]]) };
        Near { lines, polygons, tolerance: share * far, distance: cells * cell }
    };
    shapes.iter().map(near).collect()
}

/// Meshes with the sizing or, if it is not `obeyed`, without; then measures against it. The area is in cells.
fn report(
    (terrain, soup): (Terrain, Option<&Soup>),
    (ground, placement, ruler): (&Ground, &dyn Placement, Ruler),
    mut goal: Goal,
    (cells, shapes): &(Option<f64>, Shapes),
    obeyed: bool,
) -> Option<Report> {
    let ([x, y, _], [east, south, _]) = ((ruler.place)([0.0; 2]), (ruler.place)([1.0; 2]));
    let (max_area, shape) = (cells.map(|cells| cells * (east - x) * (y - south)), terrain.shape);
    let near = near_of(shapes, shape, goal.tolerance, east - x);
    if obeyed {
        goal.max_area = max_area.map(|area| AreaLimit::new(area, ruler.clone(), shape).unwrap());
        goal.local_tolerance = Some(LocalTolerance::new(&near, goal.tolerance, ruler.clone(), shape));
    }
    let block = terrain.block();
    let mut tin = checked_around(&block, ground, soup.map(|soup| soup.on(shape)), placement, &goal)?.0.tin;
    tin.points.iter_mut().for_each(|point| {
        let [x, y, _] = (ruler.place)([point[0], point[1]]);
        *point = [x, y, point[2]];
    });
    let expected =
        |Near { lines, polygons, tolerance, distance }| rasputin_verify::Near { lines, polygons, tolerance, distance };
    let sizing = Sizing { on_ground: ruler.place, max_area, near: near.into_iter().map(expected).collect() };
    let claims = Claims { tolerance: Some(goal.tolerance), min_angle: goal.min_angle_deg, bridged: false };
    Some(
        verify_with_sources(&tin, &block, placement, claims, &Sources { sizing: Some(sizing), ..Sources::default() })
            .unwrap(),
    )
}

fn steep_goals() -> impl Strategy<Value = Goal> {
    (goals(), prop::sample::select(&[25.0, 28.0, 30.0, 30.0]))
        .prop_map(|(goal, min_angle_deg)| Goal { min_angle_deg, ..goal })
}

/// A domain and a river in it, which meet at no sharp angle and come nowhere close.
fn open_lines() -> impl Strategy<Value = Soup> {
    (prop::array::uniform8(0.0..0.1), [[0.3..0.4, 0.3..0.7], [0.6..0.7, 0.3..0.7]]).prop_map(|(by, river)| {
        let corners = [[0.05, 0.05], [0.85, 0.05], [0.85, 0.85], [0.05, 0.85]];
        let domain = (0..4).map(|i| [corners[i][0] + by[2 * i], corners[i][1] + by[2 * i + 1]]).collect();
        Soup::of(vec![Dirt::Domain(domain), Dirt::Wander(river.into())])
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn holds_on_a_plane(terrain in terrains(shapes()), soup in prop::option::of(soups()), goal in goals(), sizing in sizings(), dy in prop::sample::select(&[10.0, 17.25, 90.0])) {
        let grid = Affine { dy: if soup.is_some() { f64::min(dy, 17.25) } else { dy }, ..SQUARE };
        if let Some(report) = report((terrain, soup.as_ref()), (&flat(&grid), &grid, ruler(grid, 0.0)), goal, &sizing, true) {
            prop_assert!(report.passed(), "{report}");
        }
    }

    #[test]
    fn holds_on_a_curved_map(terrain in terrains(shapes()), soup in prop::option::of(soups()), goal in goals(), sizing in sizings(), radius in 5e4..3e5) {
        let cone = Cone { radius };
        let ground = Ground::curved(terrain.shape, |points| cone.to_written(points)).unwrap();
        if let Some(report) = report((terrain, soup.as_ref()), (&ground, &cone, ruler(cone, 1e-3)), goal, &sizing, true) {
            prop_assert!(report.passed(), "{report}");
        }
    }

    #[test]
    fn thirty_degrees_hold_on_a_plane(terrain in terrains(shapes()), goal in steep_goals(), sizing in sizings(), dy in prop::sample::select(&[10.0, 10.0, 6.0, 13.0, 17.25])) {
        let grid = Affine { dy, ..SQUARE };
        if let Some(report) = report((terrain, None), (&flat(&grid), &grid, ruler(grid, 0.0)), goal, &sizing, true) {
            prop_assert!(report.passed() && report.thin_triangles.is_none(), "{report}");
        }
    }

    #[test]
    fn thirty_degrees_hold_on_a_curved_map(terrain in terrains(shapes()), goal in steep_goals(), radius in 2e4..3e5) {
        let cone = Cone { radius };
        let ground = Ground::curved(terrain.shape, |points| cone.to_written(points)).unwrap();
        if let Some((_, report)) = checked(&terrain.block(), &ground, &cone, &goal) {
            prop_assert!(report.thin_triangles.is_none(), "{report}");
        }
    }

    #[test]
    fn thirty_degrees_hold_around_lines(terrain in terrains(Just(Shape { rows: 60, cols: 80 })), soup in open_lines(), goal in steep_goals(), sizing in sizings(), dy in prop::sample::select(&[10.0, 10.0, 17.25])) {
        let (terrain, grid) = (Terrain { voids: Voids::None, ..terrain }, Affine { dy, ..SQUARE });
        let report = report((terrain, Some(&soup)), (&flat(&grid), &grid, ruler(grid, 0.0)), goal, &sizing, true).unwrap();
        prop_assert!(report.passed() && report.thin_triangles.is_none(), "{report}");
    }

    #[test]
    fn thirty_degrees_end_on_any_lines(terrain in terrains(shapes()), soup in soups(), goal in steep_goals()) {
        checked_around(&terrain.block(), &flat(&SQUARE), Some(soup.on(terrain.shape)), &SQUARE, &goal);
    }
}

#[test]
fn the_verifier_sees_what_is_not_obeyed_and_far_ground_stays_coarse() {
    let (terrain, soup) = (Terrain::hills(300, 600), Soup::of(vec![Dirt::Wander(vec![[0.1, 0.2], [0.9, 0.7]])]));
    let measure = |sizing, obeyed| {
        report((terrain, Some(&soup)), (&flat(&SQUARE), &SQUARE, ruler(SQUARE, 0.0)), Goal::within(8.0), sizing, obeyed)
            .unwrap()
    };
    let faults = |report: Report| report.broken.iter().map(|finding| finding.fault).collect::<Vec<_>>();
    let (area, near) = ((Some(20.0), vec![]), (None, vec![(vec![[0.1, 0.2], [0.9, 0.7]], 0.1, 10.0)]));
    assert_eq!(faults(measure(&area, false)), [Fault::TooLarge]);
    assert_eq!(faults(measure(&near, false)), [Fault::OverTolerance, Fault::LineOverTolerance]);
    let [area, near] = [&area, &near].map(|sizing| measure(sizing, true));
    assert!(area.passed() && near.passed(), "{area}{near}");
    assert!(near.figures.max_error > 7.9 && area.figures.triangles < 3 * 300 * 600 / 20, "{area}{near}");
}

#[test]
fn thirty_degrees_do_not_spread_the_finest_spacing() {
    let spikes = (0..300 * 300).map(|node| if node % 2311 == 1000 { 9.0 } else { 0.0 }).collect();
    let block = Block { shape: Shape { rows: 300, cols: 300 }, heights: Heights::Single(spikes) };
    let goal = Goal { min_angle_deg: 30.0, ..Goal::within(1.0) };
    let triangles = checked(&block, &flat(&SQUARE), &SQUARE, &goal).unwrap().0.tin.triangles.len();
    assert!(triangles < 20_000, "{triangles}");
}

#[test]
fn an_area_that_cannot_be_met_is_refused() {
    let block = Terrain::hills(300, 300).block();
    let limit = |area| AreaLimit::new(area, ruler(SQUARE, 0.0), block.shape);
    assert!(matches!(limit(49.9), Err(RefineError::AreaTooSmall { .. })));
    let goal = Goal { max_area: Some(limit(50.0).unwrap()), ..Goal::within(1e4) };
    assert_eq!(checked(&block, &flat(&SQUARE), &SQUARE, &goal).unwrap().0.tin.triangles.len(), 2 * 299 * 299);
    let outcome = refine(&block, &flat(&SQUARE), None, &Goal { max_triangles: 100_000, ..goal }, &|_| ());
    assert!(matches!(outcome, Err(RefineError::AreaWouldNotFit { .. })));
}

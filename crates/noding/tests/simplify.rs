//! The promises of `simplify`, checked by brute force.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rasputin_noding::{Cover, Feature, Pixel, Role, arrange, node, simplify};

const CELL: i64 = 30_000;

fn feature(role: Role, path: &[Pixel]) -> Feature {
    let closing = path.first().filter(|_| role != Role::Line);
    Feature { paths: vec![path.iter().chain(closing).copied().collect()], mask: 1, role }
}

fn rectangle(role: Role, [left, low]: Pixel, [right, high]: Pixel) -> Feature {
    feature(role, &[[left, low], [right, low], [right, high], [left, high]])
}

/// Steps along the grid from one cell corner to another, within a cell of the straight way.
fn stairs(from: Pixel, to: Pixel) -> Vec<Pixel> {
    let (mut at, mut path) = (from, Vec::new());
    while at != to {
        path.push(at.map(|value| value * CELL));
        let [done_x, done_y] =
            [0, 1].map(|axis| (2 * (at[axis] - from[axis]).abs() + 1) * (to[1 - axis] - from[1 - axis]).abs());
        let axis = usize::from(done_y < done_x);
        at[axis] += (to[axis] - at[axis]).signum();
    }
    path
}

fn stair_ring(corners: &[Pixel]) -> Vec<Pixel> {
    (0..corners.len()).flat_map(|index| stairs(corners[index], corners[(index + 1) % corners.len()])).collect()
}

fn blob(rng: &mut Rng, centre: Pixel, radius: f64) -> Vec<Pixel> {
    let corner = |index: i32| {
        let ((sin, cos), radius) = ((f64::from(index) * 0.7).sin_cos(), radius * (0.5 + rng.f64() / 2.0));
        [centre[0] + (radius * cos) as i64, centre[1] + (radius * sin) as i64]
    };
    stair_ring(&(0..9).map(corner).collect::<Vec<_>>())
}

/// Three by three units with winding borders, of which each unit has its own copy, off by up to `jitter`.
fn tessellation(rng: &mut Rng, jitter: i64) -> Vec<Feature> {
    let (phase, side) = (rng.f64() * 6.0, 20);
    let warp = |[x, y]: Pixel| {
        [(x, y), (y, x)]
            .map(|(own, other)| own * CELL + ((other as f64 / 3.0 + phase).sin() * 1.5 * CELL as f64) as i64)
    };
    let unit = |index: u32| {
        let (x, y) = (i64::from(index % 3) * side, i64::from(index / 3) * side);
        let ring = stair_ring(&[[x, y], [x + side, y], [x + side, y + side], [x, y + side]]).into_iter();
        let ring = ring.map(|at| warp(at.map(|value| value / CELL)).map(|value| value + rng.i64(-jitter..=jitter)));
        feature(Role::Unit(index), &ring.collect::<Vec<_>>())
    };
    (0..9).map(unit).collect()
}

fn soup(rng: &mut Rng, size: i64) -> Vec<Feature> {
    let one = |_| {
        let mut at = [rng.i64(0..size), rng.i64(0..size)];
        let (role, count) = ([Role::Line, Role::Shore, Role::Unit(1)][rng.usize(..3)], rng.usize(1..25));
        let step = |_| {
            at = at.map(|value| value + rng.i64(-3..=3) * size / 16);
            at
        };
        feature(role, &(0..count).map(step).collect::<Vec<_>>())
    };
    (0..6).map(one).collect()
}

fn vertex_count(features: &[Feature]) -> usize {
    node(features).unwrap().vertices.len()
}

fn area(polygon: &Feature) -> f64 {
    arrange(&[Feature { role: Role::Data, ..polygon.clone() }]).map_or(0.0, |alone| alone.tally.meshed_area)
}

/// The farthest that a sample of `from` lies from `to`.
fn farthest(from: &[Pixel], to: &[Pixel]) -> f64 {
    let gap = |p: [f64; 2], edge: &[Pixel]| {
        let [x, y] = [0, 1].map(|axis| p[axis] - edge[0][axis] as f64);
        let [dx, dy] = [0, 1].map(|axis| (edge[1][axis] - edge[0][axis]) as f64);
        let share = ((x * dx + y * dy) / (dx * dx + dy * dy).max(1.0)).clamp(0.0, 1.0);
        (x - share * dx).hypot(y - share * dy)
    };
    let sample =
        |edge: &[Pixel], step: i64| [0, 1].map(|axis| (edge[0][axis] * (8 - step) + edge[1][axis] * step) as f64 / 8.0);
    let samples = from.windows(2).flat_map(|edge| (0..=8).map(move |step| sample(edge, step)));
    samples.map(|p| to.windows(2).map(|edge| gap(p, edge)).fold(f64::INFINITY, f64::min)).fold(0.0, f64::max)
}

/// Simplifies, and checks the promises of distance and area.
fn checked(input: &[Feature], distance: f64) -> Vec<Feature> {
    let output = simplify(input, distance).unwrap();
    assert_eq!(output.len(), input.len());
    for (old, new) in input.iter().zip(&output) {
        assert_eq!((old.role, old.mask, old.paths.len()), (new.role, new.mask, new.paths.len()));
        for (old_path, new_path) in old.paths.iter().zip(&new.paths) {
            let moved = farthest(old_path, new_path).max(farthest(new_path, old_path));
            assert!(moved <= distance + 1e-6, "moved {moved} of {distance}");
            assert!(old.role == Role::Line || new_path.first() == new_path.last());
        }
        if old.role != Role::Line {
            let (before, after) = (area(old), area(new));
            assert!((after - before).abs() <= 1e-3 * before, "area {before} became {after}");
        }
    }
    output
}

/// Each vertex where other than two edges meet, with the features on each of those edges.
fn junctions(features: &[Feature]) -> BTreeMap<Pixel, Vec<Vec<u32>>> {
    let graph = node(features).unwrap();
    let mut around: BTreeMap<Pixel, Vec<Vec<u32>>> = BTreeMap::new();
    for edge in &graph.edges {
        for end in edge.ends {
            let owners = graph.passes(edge).iter().map(|pass| pass.feature).collect();
            around.entry(graph.vertices[end as usize]).or_default().push(owners);
        }
    }
    around.retain(|_, edges| edges.len() != 2);
    around.values_mut().for_each(|edges| edges.sort());
    around
}

fn holds(polygon: &Feature, [x, y]: Pixel) -> bool {
    let crosses = |edge: &&[Pixel]| {
        let ([ax, ay], [bx, by]) = (edge[0], edge[1]);
        (ay <= y) != (by <= y) && ((bx - ax) * (y - ay) > (by - ay) * (x - ax)) == (by > ay)
    };
    polygon.paths.iter().flat_map(|ring| ring.windows(2)).filter(crosses).count() % 2 == 1
}

/// The area that lies in several units, and the number of borders with a unit on one side only.
fn overlap_and_open_borders(units: &[Feature]) -> (f64, usize) {
    let world = rectangle(Role::Data, [-1000 * CELL; 2], [1000 * CELL; 2]);
    let arrangement = arrange(&[units, &[world]].concat()).unwrap();
    let is_inner = |end: u32| arrangement.vertices[end as usize].iter().all(|at| (5 * CELL..55 * CELL).contains(at));
    let open = arrangement.borders.iter().filter(|border| border.sides.contains(&Cover::Inside(None)));
    (arrangement.tally.area_in_several_units, open.filter(|border| border.ends.into_iter().any(is_inner)).count())
}

fn distances() -> impl Strategy<Value = f64> {
    prop_oneof![1 => 0.0..20.0, 6 => 0.1 * CELL as f64..4.0 * CELL as f64, 2 => 0.0..200.0 * CELL as f64]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(3), failure_persistence: None, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn staircases_keep_distance_and_area(seed: u64, distance in distances()) {
        let rng = &mut Rng::with_seed(seed);
        let mut catchment = feature(Role::Domain, &blob(rng, [0, 0], 40.0));
        catchment.paths.extend(feature(Role::Domain, &blob(rng, [0, 0], 12.0)).paths);
        let lakes = (0..3).map(|index| feature(Role::Shore, &blob(rng, [index * 12, 20], 3.0 + 4.0 * index as f64)));
        checked(&lakes.chain([catchment]).collect::<Vec<_>>(), distance);
    }

    #[test]
    fn soups_keep_distance_and_area(seed: u64, distance in distances()) {
        checked(&soup(&mut Rng::with_seed(seed), 32 * CELL), distance);
    }

    #[test]
    fn unlike_loops_keep_their_junctions(seed: u64, distance in distances()) {
        let mut input = soup(&mut Rng::with_seed(seed), 32 * CELL);
        for (index, line) in input.iter_mut().enumerate() {
            let closed = [&line.paths[0][..], &line.paths[0][..1]].concat();
            *line = Feature { mask: 1 << index, ..feature(Role::Line, &closed) };
        }
        let has_loose_end = junctions(&input).values().any(|edges| edges.len() == 1);
        let output = checked(&input, distance);
        prop_assert!(has_loose_end || junctions(&input) == junctions(&output));
    }

    #[test]
    fn nothing_jumps_over_an_island(seed: u64, distance in distances()) {
        let rng = &mut Rng::with_seed(seed);
        let cells: BTreeSet<Pixel> = (0..150).map(|_| [0; 2].map(|_| rng.i64(-20..20) * CELL + CELL / 3)).collect();
        let mut input = vec![feature(Role::Domain, &blob(rng, [0, 0], 20.0))];
        input.extend(cells.iter().map(|&at| rectangle(Role::Shore, at, at.map(|value| value + CELL / 10))));
        let output = checked(&input, distance);
        for (old, new) in input.iter().zip(&output).skip(1) {
            let was_inside = holds(&input[0], old.paths[0][0]);
            prop_assert!(new.paths[0].iter().all(|&at| holds(&output[0], at) == was_inside));
        }
        prop_assert_eq!(junctions(&input), junctions(&output));
    }

    #[test]
    fn shared_borders_stay_shared(seed: u64, distance in distances()) {
        let input = tessellation(&mut Rng::with_seed(seed), 0);
        let output = checked(&input, distance);
        prop_assert_eq!(junctions(&input), junctions(&output));
    }

    #[test]
    fn borders_digitised_twice_leave_no_slivers(seed: u64, jitter in 1..CELL / 5, cells in 0.7..3.0) {
        let output = checked(&tessellation(&mut Rng::with_seed(seed), jitter), cells * CELL as f64);
        prop_assert_eq!(overlap_and_open_borders(&output), (0.0, 0));
    }
}

#[test]
fn a_staircase_becomes_a_few_long_edges() {
    let input = [feature(Role::Domain, &stair_ring(&[[0, 0], [900, 310], [700, 1000], [-200, 650]]))];
    for cells in [1, 3] {
        let count = vertex_count(&checked(&input, (cells * CELL) as f64));
        assert!(count <= 12, "{count} vertices at {cells} cells");
    }
}

#[test]
fn a_gap_between_neighbours_closes_and_both_keep_their_area() {
    let input = [
        rectangle(Role::Unit(1), [0, 0], [1_000_000, 1_000_000]),
        rectangle(Role::Unit(2), [1_004_000, 0], [2_000_000, 1_000_000]),
    ];
    let output = checked(&input, 10_000.0);
    assert_eq!(junctions(&output).into_values().collect::<Vec<_>>(), vec![[vec![0], vec![0, 1], vec![1]]; 2]);
}

#[test]
fn a_gap_stays_if_closing_it_would_cost_too_much_area() {
    let frame = rectangle(Role::Domain, [0, 0], [1_000_000, 1_000_000]);
    let input = [frame, rectangle(Role::Unit(1), [5_000, 5_000], [995_000, 995_000])];
    assert!(junctions(&checked(&input, 10_000.0)).is_empty());
}

#[test]
fn an_outline_that_almost_equals_the_domain_becomes_it() {
    let rng = &mut Rng::with_seed(1);
    let outline = blob(rng, [0, 0], 100.0);
    let shifted: Vec<Pixel> = outline.iter().rev().map(|&[x, y]| [x + 7_000, y - 4_000]).collect();
    let output = checked(&[feature(Role::Unit(1), &shifted), feature(Role::Domain, &outline)], 2.0 * CELL as f64);
    let graph = node(&output).unwrap();
    assert!(graph.edges.iter().all(|edge| graph.passes(edge).len() == 2));
    assert!(graph.edges.len() < 30);
}

#[test]
fn a_river_digitised_twice_becomes_one_but_a_road_beside_it_stays() {
    let river = feature(Role::Line, &stairs([0, 0], [60, 25]));
    let copy = feature(Role::Line, &[[60 * CELL - 20_000, 25 * CELL], [3_000, 9_000]]);
    let output = checked(&[river.clone(), copy], 2.0 * CELL as f64);
    assert_eq!(node(&output).unwrap().edges.len(), 1);
    assert!(output[1].paths[0][0][0] > output[1].paths[0][1][0]);

    let road = Feature { mask: 2, ..feature(Role::Line, &[[-9 * CELL, -2 * CELL], [72 * CELL, 32 * CELL]]) };
    let graph = node(&checked(&[river, road], 2.0 * CELL as f64)).unwrap();
    assert!(graph.edges.iter().all(|edge| edge.mask != 3));
}

#[test]
fn a_river_reaches_the_shore_that_it_stops_short_of() {
    let lake = rectangle(Role::Shore, [0, 0], [900_000, 700_000]);
    for (gap, edges_at_end) in [(9_000, 3), (11_000, 1)] {
        let output = checked(&[lake.clone(), feature(Role::Line, &[[-500_000, 0], [-gap, 300_000]])], 10_000.0);
        assert_eq!(junctions(&output)[output[1].paths[0].last().unwrap()].len(), edges_at_end);
    }
}

#[test]
fn a_river_still_ends_on_an_outline_that_merges() {
    for offset in [-600, 600] {
        let river = [[1_500_000, 500_000], [1_000_300 + offset, 400_000], [1_000_000 + offset, 400_000]];
        let input = [
            rectangle(Role::Unit(1), [0, 0], [1_000_000, 1_000_000]),
            rectangle(Role::Unit(2), [1_000_000 + offset, 0], [2_000_000, 1_000_000]),
            feature(Role::Line, &river),
        ];
        let output = checked(&input, 10_000.0);
        assert_eq!(junctions(&output)[output[2].paths[0].last().unwrap()], [vec![0, 1], vec![0, 1], vec![2]]);
        assert_eq!(junctions(&output).len(), 4);
    }
}

#[test]
fn the_outline_of_the_data_and_paths_of_no_length_stay() {
    let data = feature(Role::Data, &stair_ring(&[[0, 0], [30, 10], [10, 30]]));
    let input = [Feature { paths: vec![vec![], vec![[5, 5]; 3]], mask: 1, role: Role::Line }, data];
    let output = simplify(&input, 3.0 * CELL as f64).unwrap();
    assert_eq!(output[0], input[0]);
    assert_eq!(node(&output).unwrap().vertices, node(&input).unwrap().vertices);
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let mut input = tessellation(&mut Rng::with_seed(5), 4_000);
    input.push(feature(Role::Domain, &blob(&mut Rng::with_seed(6), [0, 0], 3000.0)));
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| simplify(&input, 45_000.0).unwrap())
    };
    assert_eq!(on(1), on(5));
}

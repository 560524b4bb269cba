//! The noder against a brute-force check, and on cases whose answer is known.

mod brute;
mod soups;

use brute::{check_arrangement, check_graph};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rasputin_noding::{Cover, Feature, MAX_COORDINATE, NodingError, Pixel, Role, Tally, arrange, node};
use soups::{bundles, data, features, rectangle, turned};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded(600))]
    #[test]
    fn soups_keep_the_promises(features in features(), symmetry in 1..8u8) {
        check_arrangement(&features);
        check_arrangement(&turned(&features, symmetry));
    }
}

proptest! {
    #![proptest_config(seeded(30))]
    #[test]
    fn bundles_keep_the_promises(features in bundles()) {
        check_graph(&features);
    }
}

fn feature(role: Role, paths: impl IntoIterator<Item = Vec<Pixel>>) -> Feature {
    Feature { paths: paths.into_iter().collect(), mask: if role == Role::Domain { 2 } else { 1 }, role }
}

fn tally(features: &[Feature]) -> Tally {
    (1..8).for_each(|symmetry| drop(check_arrangement(&turned(features, symmetry))));
    check_arrangement(features).tally
}

#[test]
fn the_grid_ends_at_its_limit() {
    let far = MAX_COORDINATE;
    let cross = feature(Role::Line, [vec![[-far, -far], [far, far]], vec![[-far, far], [far, -far]]]);
    assert!(check_graph(std::slice::from_ref(&cross)).vertices.contains(&[0, 0]));
    for pixel in [[far + 1, 0], [0, i64::MIN]] {
        let features = [cross.clone(), feature(Role::Line, [vec![[0, 0], pixel]])];
        assert_eq!(node(&features), Err(NodingError::OffTheGrid { pixel, feature: 1 }));
    }
}

#[test]
fn a_scribble_is_refused_before_its_crossings_fill_memory() {
    let mut random = fastrand::Rng::with_seed(1);
    let scribble = (0..100_000).map(|_| [(); 2].map(|()| random.i64(0..1 << 30))).collect();
    assert_eq!(node(&[feature(Role::Line, [scribble])]), Err(NodingError::TooManyCrossings(5_100_000)));
}

#[test]
fn a_border_between_domains_leaves_no_trace() {
    let features = [
        feature(Role::Domain, [rectangle([0, 0], [50, 100])]),
        feature(Role::Domain, [rectangle([50, 0], [100, 100])]),
        feature(Role::Line, [vec![[10, 10], [87, 43]]]),
    ];
    let arrangement = check_arrangement(&features);
    assert_eq!((arrangement.vertices.len(), arrangement.borders.len()), (6, 5));
    assert_eq!((arrangement.tally.meshed_area, arrangement.tally.merged_edges), (10_000.0, 2));
}

#[test]
fn a_domain_beside_the_data_leaves_nothing() {
    let features = [feature(Role::Domain, [rectangle([0, 0], [5, 5])]), data(&[rectangle([5, 0], [9, 9])])];
    let arrangement = check_arrangement(&features);
    assert!(arrangement.borders.is_empty());
    assert_eq!(arrangement.tally, Tally { domain_area: 25.0, ..Tally::default() });
}

#[test]
fn rings_that_only_touch_are_not_self_intersecting() {
    let count = |paths: &[Vec<Pixel>]| tally(&[feature(Role::Shore, paths.to_vec())]).self_intersecting;
    let shell = rectangle([0, 0], [20, 20]);
    assert_eq!(count(&[shell.clone(), vec![[0, 10], [10, 5], [10, 15]]]), 0);
    assert_eq!(count(&[shell.clone(), rectangle([20, 20], [30, 30])]), 0);
    assert_eq!(count(&[shell, rectangle([10, 10], [30, 30])]), 1);
    assert_eq!(count(&[vec![[0, 0], [20, 20], [20, 0], [0, 20]]]), 1);
    assert_eq!(count(&[vec![[10, 10], [20, 20], [20, 0], [10, 10], [0, 20], [0, 0]]]), 1);
    assert_eq!(count(&[vec![[0, 0], [20, 0], [30, 0], [20, 0], [0, 20]]]), 1);
}

#[test]
fn features_are_counted_by_what_they_lose() {
    let fate = |role, path| {
        let tally = tally(&[feature(role, [path]), data(&[rectangle([0, 0], [20, 20])])]);
        (tally.clipped, tally.wholly_outside)
    };
    assert_eq!(fate(Role::Line, vec![[0, 0], [20, 0], [5, 5]]), (0, 0));
    assert_eq!(fate(Role::Line, vec![[5, 5], [30, 5]]), (1, 0));
    assert_eq!(fate(Role::Line, vec![[20, 5], [30, 5]]), (0, 1));
    assert_eq!(fate(Role::Shore, rectangle([-5, -5], [25, 25])), (0, 1));
    assert_eq!(fate(Role::Unit(1), rectangle([-5, -5], [25, 25])), (1, 0));
    assert_eq!(fate(Role::Unit(1), rectangle([20, 0], [25, 20])), (0, 1));
    assert_eq!(fate(Role::Domain, rectangle([-5, -5], [25, 25])), (0, 0));
}

#[test]
fn the_innermost_of_many_nested_units_wins() {
    let depth = 20_000;
    let unit = |size: i64| feature(Role::Unit(size as u32), [vec![[size, 0], [0, size], [-size, 0], [0, -size]]]);
    let arrangement = arrange(&(1..=depth).map(|ring| unit(3 * ring)).collect::<Vec<_>>()).unwrap();
    assert_eq!(arrangement.borders.len() as i64, 4 * depth);
    for border in &arrangement.borders {
        let [x, y] = arrangement.vertices[border.ends[0] as usize];
        let size = (x.abs() + y.abs()) as u32;
        let around = (i64::from(size) < 3 * depth).then_some(size + 3);
        assert!([Some(size), around].iter().all(|&unit| border.sides.contains(&Cover::Inside(unit))));
    }
}

#[test]
fn any_number_of_threads_gives_the_same() {
    let holes = (0..4900)
        .map(|index| [index % 70 * 30 + 5, index / 70 * 30 + 5])
        .map(|[x, y]| rectangle([x, y], [x + 9, y + 9]));
    let features = [
        data(&holes.chain([rectangle([0, 0], [2100, 2100])]).collect::<Vec<_>>()),
        feature(Role::Line, [(0..200).map(|index| [index * 733 % 2111, index * index % 97]).collect()]),
    ];
    let [one, five] = [1, 5].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| arrange(&features).unwrap())
    });
    assert!(one == five);
}

//! Zonal statistics against sums over every base cell.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gdal::raster::GdalDataType::{self, Float64, Int32, Int64};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rasputin_pog::{Amount, Class, Extent, Metadata, Pog, Rung, Statistic, Value, Weighting, Zone, zonal};
use tempfile::TempDir;

type Point = [f64; 2];

/// From 150° W to 120° W and from 60° N to 40° N, at four cells to the degree.
const EXTENT: Extent = Extent { row: 120, col: 120, rows: 80, cols: 120 };
const CLASSES: [Class; 4] =
    [Class::Extensive, Class::Intensive(Weighting::Area), Class::Categorical { none: 0 }, Class::Covariate];

fn rung(arcseconds: i64) -> Rung {
    arcseconds.to_string().parse().unwrap()
}

fn places(extent: Extent) -> impl Iterator<Item = (i64, i64)> {
    (extent.row..extent.end()[1]).flat_map(move |row| (extent.col..extent.end()[0]).map(move |col| (row, col)))
}

fn value(row: i64, col: i64) -> i64 {
    1 + (row * row + 7 * col + col * row) % 11
}

fn write<V: Value>(path: PathBuf, pog: Pog, value: impl Fn(i64, i64) -> V + Sync) -> PathBuf {
    pog.write(&path, &|window: Extent| Ok(places(window).map(|(row, col)| value(row, col)).collect())).unwrap();
    path
}

fn subpog(data_type: GdalDataType, metadata: Metadata) -> Pog {
    Pog { extent: EXTENT, ..Pog::global(rung(900), data_type, metadata) }
}

fn values(folder: &TempDir, class: Class) -> PathBuf {
    let path = folder.path().join("values.tif");
    match class {
        Class::Intensive(_) => write(path, subpog(Float64, Metadata::new(class)), |row, col| value(row, col) as f64),
        _ => write(path, subpog(Int64, Metadata::new(class)), value),
    }
}

fn by_polygons(values: &Path, polygons: &[Vec<Vec<Point>>]) -> Vec<Zone> {
    let feature = |rings| {
        format!(r#"{{"type":"Feature","properties":{{}},"geometry":{{"type":"Polygon","coordinates":{rings:?}}}}}"#)
    };
    let features: Vec<_> = polygons.iter().map(feature).collect();
    let path = values.with_extension("json");
    std::fs::write(&path, format!(r#"{{"type":"FeatureCollection","features":[{}]}}"#, features.join(","))).unwrap();
    zonal(values, None, &path.to_str().unwrap().into()).unwrap().zones
}

/// The share of a cell inside a ring, by clipping the ring to each of its sides.
fn share_inside(ring: &[Point], row: i64, col: i64) -> f64 {
    let mut ring: Vec<_> =
        ring.iter().map(|[x, y]| [(x + 180.0) * 4.0 - col as f64, (90.0 - y) * 4.0 - row as f64]).collect();
    let sides = |ring: &[Point]| ring.iter().copied().zip(ring.iter().copied().cycle().skip(1)).collect::<Vec<_>>();
    for (axis, bound, sign) in [(0, 0.0, 1.0), (0, 1.0, -1.0), (1, 0.0, 1.0), (1, 1.0, -1.0)] {
        let clip = |(a, b): (Point, Point)| {
            let [from, to] = [a, b].map(|point| sign * (point[axis] - bound));
            let crossing = [0, 1].map(|k| a[k] + (b[k] - a[k]) * from / (from - to));
            [(from >= 0.0).then_some(a), (from * to < 0.0).then_some(crossing)].into_iter().flatten()
        };
        ring = sides(&ring).into_iter().flat_map(clip).collect();
    }
    (sides(&ring).iter().map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>() / 2.0).abs()
}

fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-7 * expected.abs() + 1e-6, "{found} is not {expected}");
}

fn assert_matches(zone: &Zone, share: impl Fn(i64, i64) -> f64) {
    let cells = places(EXTENT).map(|(row, col)| (value(row, col), share(row, col), rung(900).hectares(row)));
    let cells: Vec<_> = cells.filter(|&(_, share, _)| share > 1e-9).collect();
    let sum = |term: fn(f64, f64) -> f64| {
        cells.iter().map(|&(value, share, area)| share * term(value as f64, area)).sum::<f64>()
    };
    assert_near(zone.hectares, sum(|_, area| area));
    match &zone.statistic {
        &Statistic::Sum(Amount::Exact(found)) => assert_near(found as f64, sum(|value, _| value)),
        &Statistic::Sum(Amount::Real(found)) => assert_near(found, sum(|value, _| value)),
        Statistic::Mean(None) | Statistic::Spread(None) => assert!(cells.is_empty()),
        &Statistic::Mean(Some(found)) => assert_near(found, sum(|value, area| value * area) / sum(|_, area| area)),
        &Statistic::Spread(Some([mean, least, most])) => {
            assert_near(mean, sum(|value, _| value) / sum(|_, _| 1.0));
            let all = || cells.iter().map(|cell| cell.0);
            assert_eq!((Some(least as i64), Some(most as i64)), (all().min(), all().max()));
        }
        Statistic::Hectares(found) => {
            let mut expected = BTreeMap::<i64, f64>::new();
            cells.iter().for_each(|&(class, share, area)| *expected.entry(class).or_default() += share * area);
            assert!(found.keys().eq(expected.keys()));
            found.values().zip(expected.values()).for_each(|(&found, &expected)| assert_near(found, expected));
        }
    }
}

/// A star that may reach past the raster, with a hole. Coarse steps put corners and sides on grid lines.
fn stars() -> impl Strategy<Value = Vec<Vec<Point>>> {
    let radii = prop::collection::vec(4.0..16.0f64, 5..12);
    (-152.0..-118.0f64, 42.0..58.0f64, radii, prop::sample::select(&[0.25, 1e-6]), any::<bool>()).prop_map(
        |(x, y, radii, step, is_reversed)| {
            let ring = |radius: &dyn Fn(usize) -> f64| {
                let corner = |index: usize| {
                    let (sin, cos) = (std::f64::consts::TAU * index as f64 / radii.len() as f64).sin_cos();
                    [x + radius(index) * cos, y + radius(index) * sin].map(|at| (at / step).round() * step)
                };
                (0..radii.len()).chain([0]).map(corner).collect::<Vec<_>>()
            };
            let mut outer = ring(&|index| radii[index]);
            if is_reversed {
                outer.reverse();
            }
            vec![outer, ring(&|_| 2.0)]
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn polygons_equal_brute_force(polygons in prop::collection::vec(stars(), 1..3), class in prop::sample::select(&CLASSES)) {
        let folder = tempfile::tempdir().unwrap();
        let zones = by_polygons(&values(&folder, class), &polygons);
        prop_assert_eq!(zones.len(), polygons.len());
        for (zone, rings) in zones.iter().zip(&polygons) {
            assert_matches(zone, |row, col| share_inside(&rings[0], row, col) - share_inside(&rings[1], row, col));
        }
    }

    #[test]
    fn zones_at_any_rung_equal_brute_force(
        arcseconds in prop::sample::select(&[300, 900, 1800, 18000]),
        width in 1..60i64,
        class in prop::sample::select(&CLASSES),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let id = |row: i64, col: i64| (row / width + (col + row / 7) / (width + 2)) % 4;
        let extent = Extent::between([0, 0], [324_000 / arcseconds, 162_000 / arcseconds]);
        let pog = Pog { extent, ..Pog::global(rung(arcseconds), Int32, Metadata::new(CLASSES[2])) };
        let ids = write(folder.path().join("zones.tif"), pog, id);
        for zone in zonal(&values(&folder, class), None, &ids.to_str().unwrap().into()).unwrap().zones {
            let own: i64 = zone.name.as_ref().unwrap().parse().unwrap();
            prop_assert!(own != 0 && (arcseconds == 300 || !matches!(zone.statistic, Statistic::Sum(Amount::Real(_)))));
            assert_matches(&zone, |row, col| {
                let ninths = places(Extent { row: 3 * row, col: 3 * col, rows: 3, cols: 3 }).filter(|&(row, col)| {
                    row < 540 && id(row * 300 / arcseconds, col * 300 / arcseconds) == own
                });
                ninths.map(|(row, _)| rung(300).hectares(row)).sum::<f64>() / rung(900).hectares(row)
            });
        }
    }
}

fn rectangle([west, south, east, north]: [f64; 4]) -> Vec<Vec<Point>> {
    vec![vec![[west, south], [east, south], [east, north], [west, north], [west, south]]]
}

#[test]
fn integers_are_summed_exactly_whatever_the_longitudes_count_from() {
    let folder = tempfile::tempdir().unwrap();
    let path =
        write(folder.path().join("a.tif"), subpog(Int64, Metadata::new(Class::Extensive)), |_, _| (1 << 49) + 1i64);
    let zones = by_polygons(&path, &[rectangle([-149.75, 41.0, -121.0, 60.0]), rectangle([210.25, 41.0, 239.0, 60.0])]);
    for zone in zones {
        assert_eq!(zone.statistic, Statistic::Sum(Amount::Exact(115 * 76 * ((1 << 49) + 1))));
    }
}

#[test]
fn an_observed_area_weighs_the_mean_and_gives_the_coverage() {
    let folder = tempfile::tempdir().unwrap();
    let is_seen = |col: i64| col % 4 == 0;
    let area = |row, col| if is_seen(col) { rung(900).hectares(row) } else { 0.0 };
    let seen = Some(write(folder.path().join("seen.tif"), subpog(Float64, Metadata::new(Class::Extensive)), area));
    let metadata = Metadata { denominator: seen.clone(), observed_area: seen, ..Metadata::new(CLASSES[1]) };
    let path =
        write(folder.path().join("a.tif"), subpog(Float64, metadata), |_, col| if is_seen(col) { 3.0 } else { 0.0 });
    let zone = by_polygons(&path, &[rectangle([-149.0, 41.1, -121.0, 59.0])]).remove(0);
    assert_near(zone.coverage.unwrap(), 0.25);
    assert!(matches!(zone.statistic, Statistic::Mean(Some(mean)) if (mean - 3.0).abs() < 1e-9));
}

#[test]
fn rungs_that_do_not_nest_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let ids = Pog { extent: EXTENT, ..Pog::global(rung(600), Int32, Metadata::new(CLASSES[2])) };
    let ids = write(folder.path().join("zones.tif"), ids, value);
    let error = zonal(&values(&folder, Class::Covariate), None, &ids.to_str().unwrap().into()).unwrap_err().to_string();
    assert!(error.contains("600sec") && error.contains("900sec"), "{error}");
}

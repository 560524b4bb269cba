//! `--attribute`, read back from the cell table.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::sandbox::{HILLS, NODATA, Sandbox, TestDem};

/// The mesh of `HILLS` spans 490 by 390 m from this south-west corner.
const CORNER: [f64; 2] = [500_000.0, 6_999_610.0];
const MESH: &str = "mesh --dem dem.tif --tolerance 3";

struct Cells {
    columns: HashMap<String, Vec<String>>,
    record: Value,
    summary: String,
}

impl Cells {
    fn of(sandbox: &Sandbox, command: &str) -> Self {
        let (_, summary) = sandbox.run(&format!("{command} --out cells.csv --record record.json"), 0);
        let text = String::from_utf8(sandbox.read("cells.csv")).unwrap();
        let rows: Vec<Vec<_>> =
            text.lines().map(|line| line.split(',').map(|cell| cell.trim_matches('"')).collect()).collect();
        let column = |at: usize| (rows[0][at].into(), rows[1..].iter().map(|row| row[at].into()).collect());
        let record = serde_json::from_slice::<Value>(&sandbox.read("record.json")).unwrap()["attributes"].take();
        Self { columns: (0..rows[0].len()).map(column).collect(), record, summary }
    }

    fn numbers(&self, name: &str) -> Vec<f64> {
        self.columns[name].iter().map(|text| text.parse().unwrap_or(f64::NAN)).collect()
    }

    fn total(&self, name: &str) -> f64 {
        self.numbers(name).into_iter().filter(|value| !value.is_nan()).sum()
    }

    /// The square metres that a column of shares stands for.
    fn area(&self, name: &str) -> f64 {
        let share: f64 = self.numbers(name).iter().zip(self.numbers("area_m2")).map(|(share, area)| share * area).sum();
        share / self.total("area_m2") * 490.0 * 390.0
    }
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= share * expected.abs(), "{found} is not {expected}");
}

fn square(west: f64, south: f64, side: f64) -> Vec<[f64; 2]> {
    let corners = [[0.0, 0.0], [side, 0.0], [side, side], [0.0, side], [0.0, 0.0]];
    corners.map(|[x, y]| [CORNER[0] + west + x, CORNER[1] + south + y]).to_vec()
}

fn write_polygons(sandbox: &Sandbox, crs: &str, features: &[(Value, Vec<Vec<[f64; 2]>>)]) {
    let feature = |(value, rings): &(Value, _)| json!({"type": "Feature", "properties": {"v": value}, "geometry": {"type": "Polygon", "coordinates": rings}});
    let (crs, features) =
        (json!({"type": "name", "properties": {"name": crs}}), Vec::from_iter(features.iter().map(feature)));
    sandbox.write("p.geojson", json!({"type": "FeatureCollection", "crs": crs, "features": features}).to_string());
}

#[test]
fn classes_get_their_exact_areas_and_the_rest_is_uncovered() {
    let sandbox = Sandbox::new(HILLS);
    let cover = TestDem { rows: 10, cols: 30, first_node: [500_020.0, 6_999_900.0], cell: 7.0, ..HILLS };
    sandbox.add("c.tif", &cover, 7.0, |_, col| [0.0, 41.0, 41.0, NODATA, 5.0][col % 5]);
    for command in [MESH, "mesh --dem dem.tif --stride 7"] {
        let cells = Cells::of(&sandbox, &format!("{command} --attribute c:categorical=c.tif --attribute mean=c.tif"));
        for (name, count) in [("c_0", 60.0), ("c_5", 60.0), ("c_41", 120.0), ("c_uncovered", 3900.0 - 240.0)] {
            assert_near(cells.area(name), count * 49.0, 1e-8);
        }
        let [zero, five, most, rest, dominant, mean] =
            ["c_0", "c_5", "c_41", "c_uncovered", "c", "mean"].map(|name| cells.numbers(name));
        for at in 0..rest.len() {
            assert_near(zero[at] + five[at] + most[at] + rest[at], 1.0, 1e-12);
            if rest[at] == 1.0 {
                assert!(mean[at].is_nan() && (dominant[at].is_nan() || dominant[at] == -9999.0));
            } else {
                assert_near(mean[at], (5.0 * five[at] + 41.0 * most[at]) / (1.0 - rest[at]), 1e-7);
                assert_eq!(dominant[at] == 41.0, most[at] > zero[at].max(five[at]) + 1e-9);
            }
        }
        assert!(cells.summary.contains("mean: covariate, guessed"), "{}", cells.summary);
    }
}

#[test]
fn amounts_are_conserved_in_any_crs() {
    let sandbox = Sandbox::new(TestDem { cell: 1000.0, ..HILLS });
    let degrees = TestDem { rows: 300, cols: 20, crs: "EPSG:4326", first_node: [15.2, 63.0], cell: 0.0004, ..HILLS };
    sandbox.add("fine.tif", &degrees, 0.02, |row, col| (row + col) as f32);
    sandbox.add("coarse.tif", &TestDem { rows: 2, cols: 2, cell: 0.1, ..degrees }, 0.1, |_, _| 25.0);
    for map in ["EPSG:25833", "EPSG:4326", "EPSG:3035"] {
        let flags = "--attribute a:extensive=fine.tif --attribute b:extensive=coarse.tif";
        let cells = Cells::of(&sandbox, &format!("{MESH} --out-crs {map} {flags}"));
        assert_near(cells.total("a"), 6000.0 * 159.0, 1e-9);
        assert_near(cells.record[1]["total"].as_f64().unwrap(), 100.0, 1e-9);
    }
}

#[test]
fn a_cell_in_degrees_is_shared_out_by_true_area_across_the_antimeridian() {
    let dem = TestDem { rows: 6, cols: 21, crs: "EPSG:4326", first_node: [179.0, 61.0], cell: 0.1, ..HILLS };
    let sandbox = Sandbox::new(dem);
    let globe = TestDem { rows: 180, cols: 360, crs: "EPSG:4326", first_node: [-179.5, 89.5], cell: 1.0, ..HILLS };
    sandbox.add("g.tif", &globe, 1.0, |_, col| if col == 0 { 3.0 } else { 1.0 });
    let cells = Cells::of(
        &sandbox,
        "mesh --dem dem.tif --z-unit m --stride 1 --out-crs EPSG:4326 --attribute g:extensive=g.tif",
    );
    let [south, middle, north] = [60.0f64, 60.5, 61.0].map(|latitude| latitude.to_radians().sin());
    assert_near(cells.total("g"), 4.0 * (north - middle) / (north - south), 1e-4);
    assert_eq!(cells.total("g_uncovered"), 0.0);
}

#[test]
fn dirty_polygons_count_once() {
    let sandbox = Sandbox::new(HILLS);
    let mut bow_tie = square(300.0, 250.0, 100.0);
    bow_tie.swap(1, 2);
    let on_circle = |step: i32| f64::from(step % 5000) / 5000.0 * std::f64::consts::TAU;
    let circle =
        (0..=5000).map(on_circle).map(|at| [CORNER[0] + 350.0 + 90.0 * at.cos(), CORNER[1] + 120.0 + 90.0 * at.sin()]);
    let features = [
        (json!("Forest"), vec![square(-50.0, -50.0, 250.0), square(10.0, 10.0, 20.0)]),
        (json!("forest"), vec![square(150.0, 150.0, 80.0)]),
        (json!("uncovered"), vec![bow_tie]),
        (json!("lake"), vec![circle.collect()]),
        (Value::Null, vec![square(0.0, 300.0, 10.0)]),
    ];
    write_polygons(&sandbox, "EPSG:25833", &features);
    let cells = Cells::of(&sandbox, &format!("{MESH} --attribute c=p.geojson#v --attribute any=p.geojson"));
    let lake = 2500.0 * 8100.0 * on_circle(1).sin();
    let areas = [("c_Forest", 37_100.0), ("c_forest_v2", 6400.0), ("c_uncovered_v2", 5000.0), ("c_lake", lake)];
    areas.iter().for_each(|&(name, area)| assert_near(cells.area(name), area, 1e-8));
    assert_near(cells.area("any"), 48_600.0 + lake, 1e-8);
    assert_near(cells.area("c_uncovered"), cells.area("any_uncovered") + 100.0, 1e-8);
    assert!(
        cells.numbers("c_lake").iter().zip(&cells.columns["c"]).all(|(&share, name)| share <= 0.5 || name == "lake")
    );
}

#[test]
fn amounts_of_overlapping_polygons_in_degrees_are_conserved() {
    let sandbox = Sandbox::new(TestDem { cell: 1000.0, ..HILLS });
    let wedge = |west: f64| vec![vec![[west, 62.85], [west + 0.4, 62.9], [west, 63.05], [west, 62.85]]];
    write_polygons(&sandbox, "EPSG:4326", &[(json!(10.5), wedge(15.1)), (json!(4.5), wedge(15.3))]);
    let cells = Cells::of(&sandbox, &format!("{MESH} --attribute a:extensive=p.geojson#v --attribute m=p.geojson#v"));
    assert_near(cells.total("a"), 15.0, 1e-9);
    assert_near(cells.total("a_uncovered"), cells.total("m_uncovered"), 1e-9);
    assert!(cells.numbers("m").iter().all(|mean| mean.is_nan() || (4.499..10.501).contains(mean)));
}

#[test]
fn decimals_in_a_csv_file_are_numbers_and_not_classes() {
    let sandbox = Sandbox::new(HILLS);
    let all = "POLYGON((499000 6999000,501000 6999000,501000 7001000,499000 7001000,499000 6999000))";
    sandbox.write("soil.csv", format!("unit,depth,comma,WKT\n7,1.5,\"1,5\",\"{all}\"\n"));
    let cells = Cells::of(&sandbox, &format!("{MESH} --attribute d=soil.csv#depth --attribute u=soil.csv#unit"));
    assert_eq!([&cells.record[0]["class"], &cells.record[1]["class"]], ["covariate", "categorical"]);
    cells.numbers("d").into_iter().for_each(|depth| assert_near(depth, 1.5, 1e-12));
    sandbox.refuses(&format!("{MESH} --attribute d=soil.csv#comma"), 1, &["\"1,5\"", "with a point"]);
}

#[test]
fn a_pog_has_its_own_class_and_its_none_class_is_uncovered() {
    let sandbox = Sandbox::new(HILLS);
    let metadata = &[("POG_VARIABLE_CLASS", "categorical")];
    let pog = TestDem { rows: 2, cols: 2, crs: "EPSG:4326", first_node: [14.5, 63.5], cell: 1.0, metadata, ..HILLS };
    sandbox.add("pog.tif", &pog, 1.0, |_, _| 0.0);
    let record = &Cells::of(&sandbox, &format!("{MESH} --attribute p=pog.tif")).record[0];
    assert_eq!([&record["class_from"], &record["uncovered_share"]], [&json!("pog"), &json!(1.0)]);
    sandbox.refuses(&format!("{MESH} --attribute p:extensive=pog.tif"), 1, &["POG of class categorical"]);
}

#[test]
fn what_cannot_be_an_attribute_is_refused() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.add("many.tif", &HILLS, 10.0, |row, col| (row * 50 + col) as f32);
    sandbox.add("far.tif", &TestDem { first_node: [600_000.0, 7_000_000.0], ..HILLS }, 10.0, |_, _| 1.0);
    for (flags, code, words) in [
        ("c:categorical=dem.tif", 1, "c:covariate"),
        ("c:categorical=many.tif", 1, "more than 1500 classes"),
        ("c=far.tif", 1, "nothing at the DEM"),
        ("c=missing.tif", 1, "missing.tif"),
        ("c=dem.tif#2", 1, "no band 2"),
        ("Area_M2=dem.tif", 1, "another column"),
        ("vertex:categorical=many.tif", 1, "vertex_0"),
        ("c=dem.tif --attribute C_uncovered=dem.tif", 1, "another column"),
        ("c=many.tif --drain --save-dem many.tif", 1, "many.tif"),
        ("dem.tif", 2, "give a name"),
    ] {
        sandbox.refuses(&format!("{MESH} --attribute {flags}"), code, &[words]);
    }
}

//! `--features`: lines on edges, catchment ids, and what is mended.

use gdal::vector::Geometry;
use rasputin_mesh::Kind;
use serde_json::json;

use crate::layers::{UTM, assert_near, local, rectangle, transformed};
use crate::sandbox::{HILLS, Sandbox};

const RIVER: &str = "LINESTRING(15 15,315 15,315 215)";

fn as_json(wkt: &str) -> String {
    Geometry::from_wkt(&local(wkt)).unwrap().json().unwrap()
}

/// Strips of 100 x 390 m from the west, one for each id, from the `first` strip on.
fn write_strips(sandbox: &Sandbox, name: &str, first: u32, ids: &[&str]) {
    let strip = |index| as_json(&rectangle([100.0 * f64::from(index), 0.0, 100.0 * f64::from(index + 1), 390.0]));
    sandbox.write_json(name, &ids.iter().copied().zip((first..).map(strip)).collect::<Vec<_>>());
}

#[test]
fn each_kind_marks_its_edges() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write_local("river.shp", &[RIVER]);
    sandbox.write_local("road.gpkg", &["MULTILINESTRING Z((115 15 9,215 15 9),(255 -50 9,255 95 9))"]);
    sandbox.write_local("lake.shp", &[&rectangle([55.0, 255.0, 105.0, 305.0])]);
    sandbox.write_local("arc.gpkg", &["COMPOUNDCURVE((355 305,355 355),CIRCULARSTRING(355 355,375 375,395 355))"]);
    let (record, _) = sandbox
        .follow("--features river=river.shp --features Road=road.gpkg --features lake=lake.shp --features arc.gpkg");
    for (kind, length) in [(Kind::River, 500.0), (Kind::Road, 195.0), (Kind::Lake, 200.0), (Kind::Breakline, 112.83)] {
        assert_near(&sandbox.length(kind), length, 0.01);
    }
    assert_near(&sandbox.area(None), 490.0 * 390.0, 1e-4);
    assert_eq!(record["layers"][1], json!({"kind": "road", "source": "road.gpkg", "crs": UTM}));
    assert_eq!([&record["mended"]["crossings"], &record["mended"]["clipped_features"]], [1, 1]);
    assert!(record["domain"].is_null() && record["catchments"].is_null() && sandbox.tin().catchment_ids.is_empty());
}

#[test]
fn dirt_is_mended_and_counted() {
    let sandbox = Sandbox::new(HILLS);
    let unclosed = r#"{"type":"Polygon","coordinates":[[[500055,6999855],[500155,6999855],[500055,6999955]]]}"#;
    let gap = "[[500405,6999655],[500405,6999705],[NaN,NaN],[500405,6999805],[500405,6999855]]";
    let shapes = [
        as_json("LINESTRING(15 15,15 15,315 15,315 15,315 215)"),
        as_json("LINESTRING(315 15,315 215)"),
        as_json("LINESTRING(77 77,77 77)"),
        as_json("POINT(5 5)"),
        as_json("LINESTRING(-900 0,-900 50)"),
        as_json("POLYGON((205 255,255 305,255 255,205 305,205 255))"),
        unclosed.into(),
        format!(r#"{{"type":"LineString","coordinates":{gap}}}"#),
        r#"{"type":"LineString","coordinates":[]}"#.into(),
        "null".into(),
    ];
    sandbox.write_json("dirty.json", &shapes.map(|shape| ("1", shape)));
    let (record, summary) = sandbox.follow("--features river=dirty.json");
    let expected = json!({
        "self_intersecting_polygons": 1, "unclosed_rings": 1, "repeated_points": 2, "non_finite_points": 1,
        "zero_length_reaches": 1, "empty_geometries": 2, "ignored_points": 1, "ignored_lines": 0, "crossings": 1,
        "merged_edges": 1, "clipped_features": 0, "features_outside": 1,
    });
    assert_eq!(record["mended"], expected);
    assert!(
        summary.contains("1 unclosed ring, 2 repeated points") && summary.contains("2 empty geometries"),
        "{summary}"
    );
    assert_near(&sandbox.length(Kind::River), 900.0 + 200.0 * 2f64.sqrt(), 0.01);

    let record = sandbox.read("record.json");
    sandbox.follow("--features river=./dirty.json --threads 3");
    assert_eq!(sandbox.read("record.json"), record);

    sandbox.write_json("broken.json", &[("1", unclosed.replace("500155", "NaN"))]);
    sandbox.refuses_to_follow("--features broken.json", 1, &["broken.json", "feature 1", "finite"]);
}

#[test]
fn far_features_do_no_harm() {
    for count in [100, 12_000] {
        let sandbox = Sandbox::new(HILLS);
        let far = (0..count).map(|index| {
            let (x, y) = (f64::from(index % 100) * 3.6 - 180.0, f64::from(index / 100) * 0.4);
            Geometry::from_wkt(&format!("LINESTRING({x} {y},{} {y})", x + 3.0)).unwrap()
        });
        let all: Vec<_> = far.chain([transformed(&local(RIVER), UTM, "EPSG:4326")]).collect();
        sandbox.write_layers("world.shp", "EPSG:4326", &[("world", &all)]);
        assert_eq!(sandbox.follow("--features river=world.shp").0["mended"]["features_outside"], count);
        assert_near(&sandbox.length(Kind::River), 500.0, 0.01);

        sandbox.write_layers("far.shp", "EPSG:4326", &[("far", &all[..all.len() - 1])]);
        sandbox.refuses_to_follow("--features far.shp", 1, &["far.shp", "x -180 to 179.4", "x 500000 to 500490"]);
    }
}

#[test]
fn a_line_from_afar_keeps_its_course() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write_shapes("parallel.shp", "EPSG:4326", &["LINESTRING(-170 63.128,170 63.128)"]);
    sandbox.follow("--features parallel.shp");
    let (_, northing, _) = transformed("POINT(15.005 63.128)", "EPSG:4326", UTM).get_point(0);
    assert!(sandbox.edges(Kind::Breakline).iter().flatten().all(|[_, y, _]| (y - northing).abs() < 0.1));
    assert_near(&sandbox.length(Kind::Breakline), 490.0, 0.01);

    sandbox.write_local("stray.shp", &["LINESTRING(15 15,1e30 15)"]);
    sandbox.follow("--features stray.shp");
    assert_near(&sandbox.length(Kind::Breakline), 475.0, 0.01);
}

#[test]
fn whole_numbers_are_kept_as_ids() {
    let cases: [([&str; 3], [i64; 2]); 4] = [
        (["7", "0", "7"], [7, 0]),
        (["9007199254740993", "-5", "9007199254740993"], [9_007_199_254_740_993, -5]),
        ([r#""060102020201""#, r#"" 12 ""#, r#""060102020201""#], [60_102_020_201, 12]),
        (["7120034520123456.0", "2.0", "7120034520123456.0"], [7_120_034_520_123_456, 2]),
    ];
    for (values, [twice, once]) in cases {
        let sandbox = Sandbox::new(HILLS);
        write_strips(&sandbox, "units.json", 0, &values);
        let (record, summary) = sandbox.follow("--features catchment=units.json#ID");
        for (id, width) in [(twice, 200.0), (once, 100.0), (-1, 190.0)] {
            assert_near(&sandbox.area(Some(id)), width * 390.0, 1e-4);
        }
        assert_eq!([&record["catchments"]["count"], &record["catchments"]["names"]], [&json!(2), &json!([])]);
        assert!(summary.contains("74,100 m² is in none"), "{summary}");
    }
}

#[test]
fn other_values_are_numbered_and_null_is_no_id() {
    for [first, second] in [["Aare", "Rhône"], ["07", "7"], ["1.5", "2"]] {
        let sandbox = Sandbox::new(HILLS);
        write_strips(&sandbox, "units.json", 0, &[&format!("{second:?}"), "null", &format!("{first:?}"), r#""""#]);
        let (record, _) = sandbox.follow("--features catchment=units.json#id");
        assert_eq!(record["catchments"]["names"], json!([{"id": 1, "name": first}, {"id": 2, "name": second}]));
        assert_eq!(record["catchments"]["polygons_without_id"], 2);
        assert_near(&record["catchments"]["area_in_none_m2"], 290.0 * 390.0, 1e-4);
        assert_near(&sandbox.area(Some(2)), 39_000.0, 1e-4);
    }
}

#[test]
fn several_sources_of_catchments_never_share_an_id() {
    let sandbox = Sandbox::new(HILLS);
    write_strips(&sandbox, "west.json", 0, &["5", "6"]);
    write_strips(&sandbox, "east.json", 2, &["6", "7", "8"]);
    sandbox.follow("--features catchment=west.json --features catchment=east.json");
    for (id, width) in [(1, 100.0), (3, 100.0), (5, 90.0), (-1, 0.0)] {
        assert_near(&sandbox.area(Some(id)), width * 390.0, 1e-4);
    }
    let both = "--features catchment=west.json#id --features catchment=east.json#id";
    sandbox.refuses_to_follow(both, 1, &["id 6", "west.json", "east.json"]);
}

#[test]
fn the_flags_reach_the_kernel() {
    let sandbox = Sandbox::new(HILLS);
    let stairs: Vec<_> =
        (0..300).map(|step| format!("{} {}", 20.03 + f64::from((step + 1) / 2), 20 + step / 2)).collect();
    sandbox
        .write_local("stairs.shp", &[&format!("LINESTRING({})", stairs.join(",")), "LINESTRING(200.03 5,200.06 385)"]);
    let edges = |flags: &str| {
        let (record, _) = sandbox.follow(&format!("--features stairs.shp {flags}"));
        (record["constraint_edges"].as_u64().unwrap(), sandbox.read("dem.vtk"))
    };
    let (count, mesh) = edges("");
    assert!(edges("--simplify 2").0 < count - 200);
    let near_columns: Vec<_> = (2..40).map(|col| format!("LINESTRING({col}0.4 5,{col}1.9 385)")).collect();
    sandbox.write_local("near.shp", &near_columns.iter().map(String::as_str).step_by(4).collect::<Vec<_>>());
    let beside_nodes = |flags: &str| {
        sandbox.run(&format!("mesh --dem dem.tif --tolerance 0.5 --features near.shp {flags}"), 0);
        sandbox.read("dem.vtk")
    };
    assert!(beside_nodes("--no-constraint-feet") != beside_nodes(""));
    assert!(edges("--start-min-angle 0").1 != mesh);
    let (stats, _) = sandbox.run("mesh --dem dem.tif --tolerance 1 --features stairs.shp --simplify 1 --stats", 0);
    assert!(["constraint edges", "read vectors", "simplify"].iter().all(|word| stats.contains(word)), "{stats}");
}

#[test]
fn a_row_whose_text_was_cut_short_is_named() {
    let sandbox = Sandbox::new(HILLS);
    let lake = local(&rectangle([55.0, 255.0, 105.0, 305.0]));
    sandbox.write("lakes.csv", format!("WKT,id\n\"{lake}\",1\n,2\n\"{}\",3\n", &lake[..40]));
    for flags in ["--features lake=lakes.csv", "--attribute lake=lakes.csv"] {
        sandbox.refuses_to_follow(flags, 1, &["lakes.csv", "row 4"]);
    }
}

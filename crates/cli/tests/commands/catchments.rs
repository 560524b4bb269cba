//! `rasputin catchment`, and meshes of an outlet or with derived streams.

use std::collections::BTreeSet;

use gdal::Dataset;
use gdal::vector::LayerAccess;

use crate::sandbox::{HILLS, NODATA, Sandbox, TestDem};

const OUTLET: &str = "--outlet 500320 6999500";

/// A valley down column 30 with a side valley every 12 rows, between ridges at row 5 and columns 5 and 55.
fn valley(row: usize, col: usize) -> f32 {
    let (off, side) = (col.abs_diff(30) as f32, (row % 12).abs_diff(6) as f32);
    let beyond = (off - 25.0).max(0.0) + (5.0 - row as f32).max(0.0);
    200.0 - 0.5 * row as f32 + off + side * off.min(4.0) / 2.0 - 20.0 * beyond
}

const VALLEY: TestDem = TestDem { rows: 60, cols: 61, height: valley, ..HILLS };

#[test]
fn the_layers_agree_with_each_other_and_mesh_as_the_outlet_does() {
    let sandbox = Sandbox::new(VALLEY);
    let command = format!("catchment --dem dem.tif {OUTLET} --outlet-radius 25 --streams 0.01 --out basin.gpkg");
    let (_, summary) = sandbox.run(&command, 0);
    assert!(summary.contains("moved 20.0 m") && summary.contains("500300.00 6999500.00"), "{summary}");
    let first = sandbox.read("basin.gpkg");
    sandbox.run(&format!("{command} --threads 1"), 0);
    assert!(first == sandbox.read("basin.gpkg"));
    assert_eq!(first[60..64], 10_200u32.to_be_bytes(), "GeoPackage 1.2 under every GDAL");

    let file = Dataset::open(sandbox.path("basin.gpkg")).unwrap();
    let areas = |name| -> Vec<f64> {
        file.layer_by_name(name).unwrap().features().map(|feature| feature.geometry().unwrap().area()).collect()
    };
    let (whole, units) = (areas("catchment")[0], areas("subcatchments"));
    assert!(units.len() > 4 && units.len() == areas("streams").len());
    assert!((units.iter().sum::<f64>() / whole - 1.0).abs() < 1e-9);

    let layers = "--features river=basin.gpkg@streams --features catchment=basin.gpkg@subcatchments#id";
    let from_file = sandbox.mesh(&format!("--tolerance 1 --domain basin.gpkg@catchment {layers}"));
    assert_eq!(from_file["vectors"]["mended"]["crossings"], 0);
    let record = sandbox.mesh(&format!("--tolerance 1 {OUTLET} --outlet-radius 25 --streams 0.01"));
    assert_eq!(record["vectors"]["mended"]["merged_edges"], 0);
    for record in [&from_file, &record] {
        assert!((record["vectors"]["meshed_area_m2"].as_f64().unwrap() / whole - 1.0).abs() < 1e-4);
        assert_eq!(record["vectors"]["catchments"]["area_in_none_m2"], 0.0);
    }
    assert!((record["routing"]["outlet"]["area_m2"].as_f64().unwrap() / whole - 1.0).abs() < 0.002);
    let (tin, ids) = (sandbox.tin(), BTreeSet::from_iter(1..=units.len() as i64));
    assert_eq!(BTreeSet::from_iter(tin.catchment_ids), ids);
    assert!(tin.lines.iter().zip(&tin.reach_ids).all(|(line, &id)| (line.mask & 1 == 1) == (id > 0)));
    assert_eq!(BTreeSet::from_iter(tin.reach_ids.into_iter().filter(|&id| id > 0)), ids);
    assert!(sandbox.points().iter().any(|point| point[..2] == [500_300.0, 6_999_495.0]), "the river's mouth");
    sandbox.run("verify dem.vtk --dem dem.tif", 0);
}

#[test]
fn streams_need_no_outlet() {
    let sandbox = Sandbox::new(VALLEY);
    sandbox.run(&format!("catchment --dem dem.tif {OUTLET} --streams 0.01 --out basin.geojson"), 0);
    sandbox.mesh("--tolerance 1 --features river=basin.streams.geojson");
    let inside = sandbox.mesh("--tolerance 1 --domain basin.geojson --streams 0.01");
    assert_eq!(inside["vectors"]["catchments"]["area_in_none_m2"], 0.0);
    let whole = sandbox.mesh("--tolerance 1 --streams 0.01 --ascii");
    assert!(whole["vectors"]["catchments"]["area_in_none_m2"].as_f64().unwrap() > 0.0, "the slopes beyond the ridges");
    assert!(sandbox.tin().reach_ids.contains(&1));
}

#[test]
fn cells_in_degrees_have_their_area_on_the_ground() {
    let sandbox = Sandbox::new(TestDem { crs: "EPSG:4326", first_node: [10.0, 60.03], cell: 0.001, ..VALLEY });
    let record = sandbox.mesh("--tolerance 1 --outlet 10.03 59.98 --outlet-radius 0 --streams 0.5");
    let area = |key: &str| record.pointer(key).unwrap().as_f64().unwrap();
    assert!((area("/routing/outlet/area_m2") / area("/vectors/meshed_area_m2") - 1.0).abs() < 0.002);
    sandbox.run("verify dem.vtk --dem dem.tif", 0);
}

#[test]
fn the_rim_that_keeps_water_in_is_counted_apart_from_filled_pits() {
    let height = |row, col| valley(row, col) - if (row, col) == (18, 15) { 30.0 } else { 0.0 };
    let sandbox = Sandbox::new(TestDem { height, ..VALLEY });
    let drain = &sandbox.mesh(&format!("{OUTLET} --tolerance 1 --drain"))["drain"];
    let pit = &drain["raised"]["largest"];
    assert!(pit["x"] == 500_150.0 && pit["y"] == 6_999_820.0, "{drain}");
    let nodes = |key: &str| drain[key]["nodes"].as_u64().unwrap();
    assert!(nodes("raised") < 10 && nodes("rim") > 50, "{drain}");
}

#[test]
fn a_cut_catchment_is_refused_unless_allowed() {
    let height = |row, col| if (row, col) == (20, 40) { NODATA } else { valley(row, col) };
    let sandbox = Sandbox::new(TestDem { height, ..VALLEY });
    let command = format!("catchment --dem dem.tif {OUTLET} --out basin.gpkg");
    sandbox.refuses(&command, 1, &["cut by NoData at 500390.0", "--allow-cut"]);
    sandbox.refuses(&format!("{command} --bbox 500000 6999400 500600 6999700"), 1, &["500300.0 6999700.0", "--bbox"]);
    assert!(sandbox.run(&format!("{command} --allow-cut"), 0).1.contains("or more"));
}

#[test]
fn mistakes_are_named_and_cost_no_file() {
    let sandbox = Sandbox::new(VALLEY);
    sandbox.write("mine.geojson", r#"{"type": "Point", "coordinates": [1, 2]}"#);
    let command = format!("catchment --dem dem.tif {OUTLET} --out");
    sandbox.refuses(&format!("{command} mine.geojson"), 1, &["mine.geojson", "--overwrite"]);
    sandbox.refuses(&format!("{command} basin.shp"), 2, &[".gpkg"]);
    sandbox.refuses(&format!("{command} basin.gpkg --streams 5"), 1, &["lower --streams"]);
    sandbox.refuses("catchment --dem dem.tif --outlet 15 63 --out basin.gpkg", 1, &["--outlet-crs", "spans"]);
    sandbox.refuses(&format!("mesh --dem dem.tif {OUTLET}"), 2, &["--tolerance"]);
    sandbox.run(&format!("{command} mine.geojson --overwrite"), 0);
    sandbox.run(&format!("{command} mine.geojson"), 0);
}

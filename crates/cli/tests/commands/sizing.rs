//! `--max-area` and `--tolerance-near`.

use serde_json::json;

use crate::layers::{UTM, local, rectangle, transformed};
use crate::sandbox::{HILLS, Sandbox, TestDem};

const IN_DEGREES: TestDem = TestDem { crs: "EPSG:4326", first_node: [15.0, 50.0], cell: 1.0 / 3600.0, ..HILLS };

fn largest_written_area(sandbox: &Sandbox) -> f64 {
    let tin = sandbox.tin();
    let corners = tin.triangles.iter().map(|triangle| triangle.map(|vertex| tin.points[vertex as usize]));
    corners.map(|[a, b, c]| ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0).fold(0.0, f64::max)
}

#[test]
fn the_largest_area_is_one_on_the_ground() {
    // At 50 degrees north, Mercator's map enlarges areas 2.42 times.
    for (dem, map, scale) in [(HILLS, "", 1.0), (IN_DEGREES, "", 1.0), (IN_DEGREES, " --out-crs EPSG:3857", 2.42)] {
        let sandbox = Sandbox::new(dem);
        assert_eq!(sandbox.mesh(&format!("--tolerance 100 --max-area 5000{map}"))["max_area_m2"], 5000.0);
        let largest = largest_written_area(&sandbox) / scale;
        assert!((4000.0..=5000.0).contains(&largest), "{largest}");
        assert!(sandbox.run("verify dem.vtk --dem dem.tif", 0).0.contains("largest triangle"));
        assert!(sandbox.run("verify dem.vtk --dem dem.tif --max-area 4000", 1).0.contains("BROKEN area"));
    }
}

#[test]
fn a_budget_keeps_the_area_and_the_angle() {
    let sandbox = Sandbox::new(HILLS);
    let record = sandbox.mesh("--triangles 1500 --max-area 1000 --min-angle 25 --effort best");
    assert!((1470..=1500).contains(&record["triangles"].as_u64().unwrap()), "{record}");
    assert!(largest_written_area(&sandbox) <= 1000.0);
    sandbox.run("verify dem.vtk --dem dem.tif --min-angle 25", 0);
}

#[test]
fn an_angle_that_is_asked_for_binds_unless_the_cells_are_thinner() {
    let far_north = TestDem { first_node: [15.0, 65.0], ..IN_DEGREES };
    for (dem, made_with, exit_code) in [(HILLS, 30, 0), (HILLS, 10, 1), (far_north, 30, 0)] {
        let sandbox = Sandbox::new(dem);
        sandbox.mesh(&format!("--tolerance 0.1 --min-angle {made_with}"));
        let (report, _) = sandbox.run("verify dem.vtk --dem dem.tif --min-angle 30", exit_code);
        assert_eq!(report.contains("BROKEN no slivers"), exit_code == 1, "{report}");
    }
}

#[test]
fn points_lines_and_polygons_tighten_the_bound_from_any_crs() {
    let sandbox = Sandbox::new(HILLS);
    let pond = rectangle([95.0, 95.0, 205.0, 205.0]);
    for (index, shape) in ["POINT(250 200)", "LINESTRING(15 15,315 215)", "POINT(-5 200)", &pond].iter().enumerate() {
        let name = format!("near{index}.gpkg");
        sandbox.write_layers(&name, "EPSG:4326", &[("near", &[transformed(&local(shape), UTM, "EPSG:4326")])]);
        let verify = format!("verify dem.vtk --dem dem.tif --tolerance-near {name} 0.01 200");
        sandbox.mesh("--tolerance 5");
        assert!(sandbox.run(&verify, 1).0.contains("BROKEN bound"), "{shape}");
        let record = sandbox.mesh(&format!("--tolerance 5 --tolerance-near {name} 0.01 200"));
        sandbox.run(&verify, 0);
        assert_eq!(
            record["tolerance_near"],
            json!([{"source": name, "crs": "EPSG:4326", "tolerance_m": 0.01, "distance_m": 200.0}])
        );
    }
}

#[test]
fn everything_combines_on_a_projected_map() {
    let sandbox = Sandbox::new(IN_DEGREES);
    sandbox.write_shapes("river.shp", "EPSG:4326", &["LINESTRING(15.002 49.998,15.011 49.992)"]);
    sandbox.write_shapes("gauge.shp", "EPSG:4326", &["MULTIPOINT(15.003 49.992,15.01 49.998)"]);
    let flags = "--tolerance 5 --max-area 9000 --min-angle 30 --features river=river.shp \
                 --tolerance-near river.shp 0.1 100 --tolerance-near gauge.shp 0 50";
    assert_eq!(sandbox.mesh(flags)["thin_triangles"], 0);
    sandbox.run(&format!("verify dem.vtk --dem dem.tif {flags}"), 0);
}

#[test]
fn sizing_that_cannot_hold_is_refused() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write_local("here.shp", &["POINT(5 5)"]);
    sandbox.write_local("away.shp", &["POINT(-9000 5)"]);
    for (flags, exit_code, words) in [
        ("--tolerance 1 --max-area 49", 1, "has 50 square metres"),
        ("--tolerance 1 --max-area 0", 2, "over 0"),
        ("--tolerance 1 --max-area 500 --voids bridge", 1, "--voids hole"),
        ("--triangles 100 --max-area 500", 1, "--max-area it needs 382 triangles"),
        ("--max-area 500", 1, "--tolerance"),
        ("--tolerance-near here.shp 1 10", 1, "--tolerance of 1 or more"),
        ("--tolerance 1 --tolerance-near here.shp 2 10", 1, "--tolerance of 2 or more"),
        ("--tolerance 1 --tolerance-near here.shp 0.1 -10", 2, "0 or more metres"),
        ("--tolerance 1 --tolerance-near away.shp 0.1 10", 1, "does not overlap"),
    ] {
        sandbox.refuses(&format!("mesh --dem dem.tif {flags}"), exit_code, &[words]);
    }
}

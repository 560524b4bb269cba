//! The CRS that a mesh comes out in, and where its vertices lie.

use crate::sandbox::{HILLS, Sandbox, TestDem};

const SECOND: f64 = 1.0 / 3600.0;
const SRTM: TestDem = TestDem {
    crs: "EPSG:4326",
    first_node: [15.0, 60.0],
    cell: SECOND,
    metadata: &[("AREA_OR_POINT", "Point")],
    ..HILLS
};

fn assert_first_vertex(sandbox: &Sandbox, expected: [f64; 3], within: f64) {
    let vertex = sandbox.points()[0];
    assert!(vertex.iter().zip(expected).all(|(a, b)| (a - b).abs() <= within), "{vertex:?} is not {expected:?}");
}

#[test]
fn a_geographic_dem_comes_out_in_metres() {
    let sandbox = Sandbox::new(SRTM);
    let record = sandbox.mesh("");
    assert_eq!([&record["crs"], &record["rung"], &record["registration_shift"]], ["EPSG:32633", "1sec", "+0.5,-0.5"]);
    // On the central meridian, the northing is 0.9996 of the arc from the equator.
    assert_first_vertex(&sandbox, [500_000.0, 0.9996 * 6_654_072.819, 100.0], 0.01);
}

#[test]
fn the_default_crs_is_true_to_scale_and_keeps_the_datum() {
    let cases = [
        ("EPSG:4326", [-70.0, -33.0], SECOND, "EPSG:32719"),
        ("EPSG:4326", [241.0, 35.0], SECOND, "EPSG:32611"),
        ("EPSG:4326", [179.999, 52.0], SECOND, "EPSG:32601"),
        ("EPSG:4326+3855", [10.0, 60.0], SECOND, "EPSG:32632"),
        ("EPSG:4269", [-79.0, 36.0], SECOND, "EPSG:26917"),
        ("EPSG:4258", [10.0, 60.0], SECOND, "EPSG:25832"),
        ("EPSG:3857", [1_100_000.0, 8_400_000.0], 10.0, "EPSG:32632"),
        ("EPSG:25833", [1_100_000.0, 7_900_000.0], 10.0, "EPSG:25833"),
    ];
    for (crs, first_node, cell, expected) in cases {
        assert_eq!(Sandbox::new(TestDem { crs, first_node, cell, ..HILLS }).mesh("")["crs"], expected, "{crs}");
    }
}

#[test]
fn a_crs_with_no_code_goes_into_a_sidecar_that_never_goes_stale() {
    let sandbox = Sandbox::new(TestDem { cell: 0.25, ..SRTM });
    assert_eq!(sandbox.mesh("")["outputs"][1]["file"], "dem.vtk.prj");
    assert_eq!(sandbox.title(), "rasputin mesh stride=1");
    assert!(String::from_utf8(sandbox.read("dem.vtk.prj")).unwrap().contains("Stereographic"));
    sandbox.mesh("--out-crs EPSG:3035");
    assert!(!sandbox.path("dem.vtk.prj").exists());
}

#[test]
fn registration_moves_vertices_by_half_a_cell() {
    let sandbox = Sandbox::new(SRTM);
    sandbox.mesh("--out-crs EPSG:4326");
    assert_first_vertex(&sandbox, [15.0, 60.0, 100.0], 1e-12);
    sandbox.mesh("--out-crs EPSG:4326 --registration cell");
    assert_first_vertex(&sandbox, [15.0 + SECOND / 2.0, 60.0 - SECOND / 2.0, 100.0], 1e-12);
    assert!(sandbox.title().ends_with("registration=cell"));
}

#[test]
fn heights_share_the_unit_of_the_map() {
    let in_feet = TestDem { crs: "EPSG:2264+6360", first_node: [2e6, 7e5], ..HILLS };
    let sandbox = Sandbox::new(in_feet);
    sandbox.mesh("");
    assert_first_vertex(&sandbox, [2e6, 7e5, 100.0], 1e-9);
    sandbox.mesh("--out-crs EPSG:32119");
    assert_first_vertex(&sandbox, [2e6, 7e5, 100.0].map(|feet| feet * 1200.0 / 3937.0), 1e-3);
    let undeclared = Sandbox::new(TestDem { crs: "EPSG:2264", first_node: [2e6, 7e5], ..HILLS });
    undeclared.refuses("mesh --dem dem.tif", 1, &["dem.tif", "no unit"]);
}

#[test]
fn triangles_stay_counter_clockwise_on_a_mirrored_map() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write("mirrored.txt", "+proj=utm +zone=33 +ellps=GRS80 +axis=wnu");
    sandbox.mesh("--out-crs mirrored.txt --ascii");
    assert_first_vertex(&sandbox, [-500_000.0, 7_000_000.0, 100.0], 1e-3);
    assert!(String::from_utf8(sandbox.read("dem.vtk")).unwrap().contains("\n3 0 51 50\n"));
}

#[test]
fn a_dem_with_no_crs_keeps_its_coordinates() {
    let sandbox = Sandbox::new(TestDem { crs: "", ..HILLS });
    assert!(sandbox.mesh("")["crs"].is_null());
    assert_first_vertex(&sandbox, [500_000.0, 7_000_000.0, 100.0], 0.0);
    sandbox.refuses("mesh --dem dem.tif --out-crs EPSG:4326", 1, &["no CRS", "--out-crs"]);
}

#[test]
fn a_map_that_cannot_hold_the_dem_is_refused() {
    let wide = Sandbox::new(TestDem { first_node: [-100.0, 80.0], cell: 4.0, ..SRTM });
    wide.refuses("mesh --dem dem.tif", 1, &["too much of the globe", "--out-crs"]);
    wide.write("one_side.txt", "+proj=ortho +lon_0=0 +datum=WGS84");
    wide.refuses("mesh --dem dem.tif --out-crs one_side.txt", 1, &["have no place", "--out-crs"]);
    let astride = Sandbox::new(TestDem { first_node: [179.995, 52.0], ..SRTM });
    astride.refuses("mesh --dem dem.tif --out-crs EPSG:3857", 1, &["turn over", "--out-crs"]);
}

#[test]
fn info_shows_what_ingestion_decided() {
    let (table, _) = Sandbox::new(SRTM).run("info dem.tif", 0);
    for fact in ["40 rows x 50 columns", "EPSG:4326", "point", "1sec, from global row 108000", "+0.5,-0.5", "-9999"] {
        assert!(table.contains(fact), "no {fact} in {table}");
    }
}

#[test]
fn longitudes_run_on_across_the_antimeridian() {
    let sandbox = Sandbox::new(TestDem { crs: "EPSG:32660", first_node: [705_700.0, 5_766_000.0], ..HILLS });
    sandbox.mesh("--tolerance 1 --out-crs EPSG:4326");
    let longitudes: Vec<_> = sandbox.points().iter().map(|point| point[0].abs()).collect();
    assert!(longitudes.iter().any(|&x| x < 180.0) && longitudes.iter().any(|&x| x > 180.0));
    sandbox.run("verify dem.vtk --dem dem.tif", 0);
}

#[test]
fn a_pole_is_never_more_than_one_point() {
    let touching = Sandbox::new(TestDem { first_node: [10.0, 90.0], cell: 0.25, ..SRTM });
    let record = touching.mesh("");
    assert_eq!([&record["pole_rows_left_out"], &record["vertices"]], [1, 39 * 50]);
    touching.run("verify dem.vtk --dem dem.tif", 0);
    assert_eq!(touching.mesh("--out-crs EPSG:4326")["vertices"], 40 * 50);

    let cap = Sandbox::new(TestDem { rows: 5, cols: 73, first_node: [-180.0, -70.0], cell: 5.0, ..SRTM });
    assert_eq!(cap.mesh("--out-crs EPSG:3031")["vertices"], 4 * 72);
    cap.run("verify dem.vtk --dem dem.tif", 0);

    let around = Sandbox::new(TestDem { crs: "EPSG:3031", first_node: [-200.0, 200.0], ..HILLS });
    around.refuses("mesh --dem dem.tif --tolerance 1 --out-crs EPSG:4326", 1, &["pole", "--out-crs"]);
}

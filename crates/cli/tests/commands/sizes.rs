//! The flags that decide how many triangles there are.

use crate::sandbox::{HILLS, NODATA, Sandbox, TestDem};

#[test]
fn a_stride_takes_every_nth_node_and_the_last() {
    let sandbox = Sandbox::new(HILLS);
    assert_eq!(sandbox.mesh("--stride 12")["triangles"], 2 * 4 * 5);
    let vertex = |row: usize, col: usize| {
        [500_000.0 + 10.0 * col as f64, 7_000_000.0 - 10.0 * row as f64, (HILLS.height)(row, col).into()]
    };
    let expected = [0, 12, 24, 36, 39].map(|row| [0, 12, 24, 36, 48, 49].map(|col| vertex(row, col)));
    assert_eq!(sandbox.points(), expected.as_flattened());
    assert_eq!(sandbox.title(), "rasputin mesh crs=EPSG:25833 stride=12");
    assert_eq!(sandbox.mesh(&format!("--stride {}", usize::MAX))["triangles"], 2);
}

#[test]
fn the_default_stride_keeps_at_most_256_nodes_a_side() {
    for (cols, stride) in [(2, 1), (256, 1), (257, 2), (5051, 20)] {
        assert_eq!(Sandbox::new(TestDem { rows: 2, cols, ..HILLS }).mesh("")["stride"], stride);
    }
}

#[test]
fn nodata_vertices_go_with_their_triangles() {
    let height = |row, col| if (6..11).contains(&row) && (12..17).contains(&col) { NODATA } else { 5.0 };
    let sandbox = Sandbox::new(TestDem { rows: 25, cols: 25, height, ..HILLS });
    for (stride, side) in [(1, 5), (2, 3), (3, 2)] {
        let (record, cells) = (sandbox.mesh(&format!("--stride {stride}")), 24 / stride);
        assert_eq!(record["nodata_vertices_removed"], side * side);
        assert_eq!(record["vertices"], (cells + 1) * (cells + 1) - side * side);
        // Of the cells that touch the void, two corner ones keep a half.
        assert_eq!(record["triangles"], 2 * (cells * cells - (side + 1) * (side + 1)) + 2);
        assert!(sandbox.points().iter().all(|point| point[2] == 5.0));
    }
    let (_, summary) = sandbox.run("mesh --dem dem.tif", 0);
    assert!(summary.contains("25 vertices on NoData cells were removed") && summary.lines().count() == 1, "{summary}");
}

#[test]
fn thin_triangles_are_counted_and_located() {
    // The last column is one cell from the one before it.
    let sandbox = Sandbox::new(TestDem { rows: 13, cols: 14, ..HILLS });
    let record = sandbox.mesh("--stride 12");
    assert_eq!(record["thin_triangles"], 2);
    assert!((500_120.0..500_130.0).contains(&record["thinnest"][0]["x"].as_f64().unwrap()));
    assert_eq!(sandbox.mesh("--stride 12 --min-angle 4")["thin_triangles"], 0);
}

#[test]
fn a_tolerance_is_kept_and_recorded_on_any_map() {
    let geographic = TestDem { crs: "EPSG:4326", first_node: [15.0, 60.0], cell: 1.0 / 3600.0, ..HILLS };
    for sandbox in [HILLS, geographic].map(Sandbox::new) {
        let [exact, fast, balanced] = ["0", "0.5 --effort fast", "0.5"].map(|size| {
            let record = sandbox.mesh(&format!("--tolerance {size}"));
            sandbox.run("verify dem.vtk --dem dem.tif", 0);
            record
        });
        assert!(sandbox.title().ends_with(" tolerance_m=0.5"));
        let figure = |record: &serde_json::Value, key: &str| record[key].as_f64().unwrap();
        let errors = ["mean_error_m", "rms_error_m", "max_error_m"].map(|key| figure(&balanced, key).abs());
        assert!(0.0 < errors[0] && errors.is_sorted() && errors[2] <= 0.5, "{errors:?}");
        assert!([balanced, fast, exact].map(|record| figure(&record, "triangles")).is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn a_number_of_triangles_gives_a_bound_that_is_stated_and_kept() {
    let sandbox = Sandbox::new(HILLS);
    let record = sandbox.mesh("--triangles 500");
    assert!((490..=500).contains(&record["triangles"].as_u64().unwrap()) && record["triangles_asked"] == 500);
    let [bound, error] = ["tolerance_m", "max_error_m"].map(|key| record[key].as_f64().unwrap());
    assert!(0.99 * bound < error && error <= bound, "{error} {bound}");
    assert!(sandbox.title().ends_with(&format!(" tolerance_m={bound}")));
    sandbox.run("verify dem.vtk --dem dem.tif", 0);
    assert!(sandbox.run("mesh --dem dem.tif --triangles 500", 0).1.contains(&format!("within {bound} m")));
    sandbox.refuses("mesh --dem dem.tif --triangles 1", 1, &["needs 2 triangles", "--triangles"]);
    sandbox.refuses("mesh --dem dem.tif --triangles 0", 2, &["--triangles"]);
    sandbox.refuses("mesh --dem dem.tif --triangles 9 --stride 2", 2, &["cannot be used with"]);

    sandbox.write("line.csv", "id,WKT\n1,\"LINESTRING(500100 6999900,500200 6999800,500300 6999900)\"\n");
    sandbox.refuses("mesh --dem dem.tif --triangles 4 --features line.csv", 1, &["lines need", "--simplify"]);
}

#[test]
fn beside_a_tolerance_the_number_of_triangles_is_a_cap() {
    let sandbox = Sandbox::new(HILLS);
    let needed = sandbox.mesh("--tolerance 1")["triangles"].as_u64().unwrap();
    let uncapped = sandbox.read("dem.vtk");
    for cap in [needed, 10 * needed] {
        sandbox.mesh(&format!("--tolerance 1 --triangles {cap}"));
        assert!(sandbox.read("dem.vtk") == uncapped);
    }
    let too_few = format!("mesh --dem dem.tif --tolerance 1 --triangles {}", needed - 1);
    sandbox.refuses(&too_few, 1, &[&format!("takes {needed} triangles")]);
}

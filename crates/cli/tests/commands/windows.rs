//! `--bbox`, and reading no more than a box or a domain needs.

use crate::sandbox::{HILLS, Sandbox, TestDem};

fn extent(sandbox: &Sandbox) -> [f64; 4] {
    let wider = |[w, s, e, n]: [f64; 4], &[x, y, _]: &[f64; 3]| [w.min(x), s.min(y), e.max(x), n.max(y)];
    sandbox.points().iter().fold([f64::MAX, f64::MAX, f64::MIN, f64::MIN], wider)
}

/// All but the title.
fn body(sandbox: &Sandbox) -> Vec<u8> {
    sandbox.read("dem.vtk").splitn(3, |&byte| byte == b'\n').nth(2).unwrap().to_vec()
}

fn outline(corners: &[[usize; 2]]) -> String {
    let ring: Vec<_> =
        corners.iter().chain(&corners[..1]).map(|[col, row]| [500_003 + 10 * col, 6_999_997 - 10 * row]).collect();
    format!(
        r#"{{"type":"Polygon","crs":{{"type":"name","properties":{{"name":"EPSG:25833"}}}},"coordinates":[{ring:?}]}}"#
    )
}

#[test]
fn a_box_snaps_outward_and_gives_the_mesh_of_a_file_of_that_size() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.mesh("--tolerance 0.5 --bbox 500077 6999701 500400 6999965");
    assert_eq!(extent(&sandbox), [500_070.0, 6_999_700.0, 500_400.0, 6_999_970.0]);
    sandbox.run("verify dem.vtk --dem dem.tif", 0);
    sandbox.run("verify dem.vtk --dem dem.tif --bbox 500000 6999701 500400 6999965", 1);

    let height = |row, col| (HILLS.height)(row + 3, col + 7);
    let cut = Sandbox::new(TestDem { rows: 28, cols: 34, first_node: [500_070.0, 6_999_970.0], height, ..HILLS });
    cut.mesh("--tolerance 0.5");
    assert!(body(&cut) == body(&sandbox));
}

#[test]
fn a_box_may_be_in_another_crs() {
    let sandbox = Sandbox::new(TestDem { first_node: [499_800.0, 200.0], ..HILLS });
    // On the equator, 0.001° is 111 m.
    sandbox.mesh("--bbox 14.999 -0.001 15.001 0.001 --bbox-crs EPSG:4326");
    assert_eq!(extent(&sandbox), [499_880.0, -120.0, 500_120.0, 120.0]);
    sandbox.refuses("mesh --dem dem.tif --bbox 14.999 -0.001 15.001 0.001", 1, &["dem.tif", "misses", "--bbox-crs"]);
    sandbox.refuses("mesh --dem dem.tif --bbox 500100 0 500000 100", 1, &["XMIN YMIN XMAX YMAX"]);
    sandbox.refuses("mesh --dem dem.tif --bbox 500000 0 500100 nan", 2, &["--bbox", "finite"]);
    sandbox.refuses("mesh --dem dem.tif --bbox 1 2 3", 2, &["--bbox"]);
}

#[test]
fn a_box_may_cross_the_rim_of_a_global_grid() {
    let height = |_, col| col as f32;
    let globe =
        TestDem { crs: "EPSG:4326", rows: 180, cols: 360, first_node: [-179.5, 89.5], cell: 1.0, height, ..HILLS };
    let sandbox = Sandbox::new(globe);
    sandbox.mesh("--bbox 178.5 0.5 -178.5 1.5 --out-crs EPSG:4326");
    assert_eq!(extent(&sandbox), [178.5, 0.5, 181.5, 1.5]);
    assert!(sandbox.points().iter().all(|[x, _, z]| *z == (x + 179.5) % 360.0));
}

#[test]
fn a_domain_reads_nothing_far_from_it() {
    // Reading either mask beside the DEM would be an error.
    let sandbox = Sandbox::new(TestDem { rows: 600, cols: 600, ..HILLS });
    for (name, [col, row]) in [("beside", [540.0, 10.0]), ("beyond", [700.0, 700.0])] {
        let tile = TestDem { first_node: [500_000.0 + 10.0 * col, 7_000_000.0 - 10.0 * row], ..HILLS };
        sandbox.add(&format!("masks/{name}1.tif"), &tile, tile.cell, |_, _| 1.0);
        sandbox.add(&format!("masks/{name}2.tif"), &tile, tile.cell, |_, _| 2.0);
    }
    sandbox.refuses("mesh --dem dem.tif masks --tolerance 5", 1, &["different values"]);
    sandbox.write("corner.geojson", outline(&[[5, 5], [5, 590], [500, 590], [500, 560], [30, 560], [30, 5]]));
    sandbox.run("mesh --dem dem.tif masks --tolerance 5 --domain corner.geojson --out dem.vtk", 0);
    sandbox.run("verify dem.vtk --dem dem.tif masks --domain corner.geojson", 0);
    sandbox.run("verify dem.vtk --dem dem.tif masks", 0);
}

#[test]
fn squares_inside_a_domain_are_read_and_those_beside_it_change_nothing() {
    let sandbox = Sandbox::new(TestDem { rows: 1100, cols: 1100, ..HILLS });
    sandbox.write("wedge.geojson", outline(&[[5, 5], [5, 1090], [1090, 1090], [300, 5]]));
    let record = sandbox.mesh("--tolerance 200 --domain wedge.geojson");
    assert_eq!(record["vectors"]["domain"]["share_lost"], 0.0);
    sandbox.run("verify dem.vtk --dem dem.tif --domain wedge.geojson", 0);
}

#[test]
fn features_on_the_dem_but_beside_the_window_are_left_out() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write("basin.geojson", outline(&[[2, 2], [2, 10], [10, 10]]));
    sandbox.write("lake.geojson", outline(&[[30, 30], [30, 35], [35, 35]]));
    let record = sandbox.mesh("--tolerance 1 --domain basin.geojson --features lake=lake.geojson");
    assert_eq!(record["vectors"]["mended"]["features_outside"], 1);
}

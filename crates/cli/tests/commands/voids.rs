//! `--voids bridge`.

use crate::sandbox::{HILLS, NODATA, Sandbox, TestDem};

/// A void with an island in it, and a bay that is open to the west.
const HOLED: TestDem = TestDem {
    height: |row, col| match (row, col) {
        (14..17, 24..27) => 150.0,
        (10..21, 20..31) | (30..35, 0..6) => NODATA,
        _ => (HILLS.height)(row, col),
    },
    ..HILLS
};

fn area(sandbox: &Sandbox) -> f64 {
    let tin = sandbox.tin();
    let corners = tin.triangles.iter().map(|triangle| triangle.map(|vertex| tin.points[vertex as usize]));
    corners.map(|[a, b, c]| ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0).sum()
}

#[test]
fn enclosed_voids_are_spanned_and_bays_stay() {
    let sandbox = Sandbox::new(HOLED);
    assert_eq!(sandbox.mesh("--tolerance 1 --voids bridge")["voids"], "bridge");
    sandbox.run("verify dem.vtk --dem dem.tif", 0);
    assert_eq!(area(&sandbox), 490.0 * 390.0 - 60.0 * 60.0);
    assert!(sandbox.points().iter().any(|point| point[2] == 150.0));
}

#[test]
fn verify_sees_a_void_that_was_not_spanned() {
    let sandbox = Sandbox::new(HOLED);
    sandbox.mesh("--tolerance 1 --ascii");
    let text = String::from_utf8(sandbox.read("dem.vtk")).unwrap();
    sandbox.write("dem.vtk", text.replace("tolerance_m=1", "tolerance_m=1 voids=bridge"));
    assert!(sandbox.run("verify dem.vtk --dem dem.tif", 1).0.contains("not spanned"));
}

#[test]
fn lines_and_the_domain_cross_a_spanned_void() {
    let sandbox = Sandbox::new(HOLED);
    sandbox.write_local("basin.shp", &["POLYGON((101 101,401 101,401 271,281 271,101 351,101 101))"]);
    sandbox.write_local("river.shp", &["LINESTRING(110 200,215 225,390 215)"]);
    let (record, summary) = sandbox.follow("--voids bridge --domain basin.shp --features river=river.shp");
    assert_eq!(record["domain"]["share_lost"], 0.0, "{summary}");
    assert!((area(&sandbox) - (300.0 * 170.0 + 180.0 * 40.0)).abs() < 1e-3);
    assert!(sandbox.points().iter().all(|point| (30.0..170.0).contains(&point[2])));
}

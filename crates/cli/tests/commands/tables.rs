//! The cell table's measures in any CRS, and the files beside a mesh.

use crate::sandbox::{HILLS, Sandbox, TestDem};

/// The area, mean height, slope and aspect of each triangle.
fn measures(sandbox: &Sandbox, crs: &str) -> Vec<f64> {
    sandbox.run(&format!("mesh --dem dem.tif --stride 13 --out cells.csv --out-crs {crs}"), 0);
    let table = String::from_utf8(sandbox.read("cells.csv")).unwrap();
    let first = table.split(',').position(|name| name == "area_m2").unwrap();
    table.lines().skip(1).flat_map(|row| row.split(',').skip(first).take(4)).map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn measures_are_those_of_the_ground_in_any_crs() {
    let slope = TestDem { first_node: [500_000.0, 5_540_000.0], height: |row, col| (row + 2 * col) as f32, ..HILLS };
    let sandbox = Sandbox::new(slope);
    let in_metres = measures(&sandbox, "EPSG:25833");
    assert!((in_metres[3] - 296.565).abs() < 1e-3, "{in_metres:?}");
    sandbox.write("feet.wkt", "+proj=utm +zone=33 +ellps=GRS80 +units=ft");
    // Degrees, Web Mercator, and Krovak with its axes south and west.
    for crs in ["feet.wkt", "EPSG:4258", "EPSG:3857", "EPSG:5513"] {
        let found = measures(&sandbox, crs);
        assert_eq!(found.len(), in_metres.len());
        assert!(found.iter().zip(&in_metres).all(|(a, b)| (a / b - 1.0).abs() < 3e-3), "{crs}: {found:?}");
    }
}

#[test]
fn a_prj_of_another_dataset_is_left_alone() {
    let sandbox = Sandbox::new(HILLS);
    let holds = |name: &str, words: &str| String::from_utf8_lossy(&sandbox.read(name)).contains(words);
    for (flags, zone) in [("", "zone 33N"), ("--out-crs EPSG:25832", "zone 32N")] {
        sandbox.mesh(&format!("--out dem.2dm --out dem.csv --out dem.vtu {flags}"));
        assert!(holds("dem.prj", zone) && !sandbox.path("dem.2dm.prj").exists());
    }
    // The table still needs the CRS that is there.
    sandbox.mesh("--out dem.2dm");
    assert!(holds("dem.prj", "zone 32N") && holds("dem.2dm.prj", "zone 33N"));

    sandbox.write("basin.shp", "");
    sandbox.write("lone.prj", "mine");
    for stem in ["basin", "lone", "basin", "lone"] {
        let (_, summary) = sandbox.run(&format!("mesh --dem dem.tif --out {stem}.2dm"), 0);
        assert!(summary.contains(&format!("CRS is in {stem}.2dm.prj")), "{summary}");
        assert!(holds(&format!("{stem}.2dm.prj"), "zone 33N"));
    }
    assert!(holds("lone.prj", "mine") && !sandbox.path("basin.prj").exists());
}

#[test]
fn a_netcdf_file_replaces_only_our_own() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write("run.nc", "CDF\x02\0\0\0\0 a month of computing");
    sandbox.refuses("mesh --dem dem.tif --out run.nc", 1, &["run.nc", "--overwrite"]);
    sandbox.mesh("--out run.nc --overwrite");
    let first = sandbox.read("run.nc");
    sandbox.mesh("--out run.nc --stride 2");
    assert!(sandbox.read("run.nc").len() < first.len());
}

#[test]
fn no_format_depends_on_the_threads() {
    let sandbox = Sandbox::new(TestDem { rows: 200, cols: 200, ..HILLS });
    let outs = ["vtk", "vtu", "nc", "2dm", "msh", "ply", "csv"].map(|suffix| format!("--out a.{suffix}")).join(" ");
    let [one, three] = [1, 3].map(|threads| sandbox.mesh(&format!("{outs} --cell-geometry --threads {threads}")));
    assert!(one == three && one["outputs"].as_array().unwrap().len() == 8);
}

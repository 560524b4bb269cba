//! `rasputin pog check`, `tile`, `window`, `area`, `constant` and `tms`.

use gdal::{Dataset, Metadata};
use serde_json::Value;

use crate::sandbox::{HILLS, NODATA, Sandbox, TestDem};

const LAND: TestDem = TestDem {
    crs: "EPSG:4326",
    first_node: [-9.5, 49.5],
    cell: 1.0,
    height: |row, col| if (row + col) % 7 == 0 { NODATA } else { (row * 3 + col % 11) as f32 },
    ..HILLS
};

fn statistic(sandbox: &Sandbox, file: &str, name: &str) -> f64 {
    let file = Dataset::open(sandbox.path(file)).unwrap();
    file.rasterband(1).unwrap().metadata_item(&format!("STATISTICS_{name}"), "").unwrap().parse().unwrap()
}

#[test]
fn the_areas_of_the_globe_add_up_and_a_window_of_them_is_the_area_of_its_box() {
    let sandbox = Sandbox::new(LAND);
    sandbox.run("pog area ha.tif --arcseconds 1800", 0);
    assert!((statistic(&sandbox, "ha.tif", "MEAN") * 360.0 * 720.0 / 51_006_562_172.167_6 - 1.0).abs() < 1e-12);
    sandbox.run("pog area box.tif --arcseconds 1800 --bbox -10.2 -5 9.4 15", 0);
    sandbox.run("pog window ha.tif part.tif --bbox -10.2 -5 9.4 15", 0);
    assert!(sandbox.read("box.tif") == sandbox.read("part.tif"));

    let before = sandbox.files();
    let (lines, _) = sandbox.run("pog check ha.tif part.tif dem.tif --full --json", 1);
    let reports: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let verdicts: Vec<_> = reports.iter().map(|one| (one["kind"].as_str().unwrap(), one["passes"] == true)).collect();
    assert_eq!(verdicts, [("pog", true), ("subpog", true), ("subpog", false)]);
    let (lines, error) = sandbox.run("pog check part.tif --kind pog", 1);
    assert!(lines.lines().count() == 20 && lines.contains("fail  extent") && error.contains("part.tif"));
    assert!(sandbox.files() == before);
}

#[test]
fn a_constant_holds_its_value_from_scratch_or_on_the_cells_of_a_raster() {
    let sandbox = Sandbox::new(LAND);
    sandbox.run("pog constant a.tif --value -3 --arcseconds 900 --class extensive", 0);
    let (_, said) = sandbox.run("pog constant b.tif --value 0.5 --match dem.tif", 0);
    assert!(said.contains("covariate"));
    let (lines, _) = sandbox.run("pog check a.tif b.tif --full", 0);
    assert!(lines.contains("Int64") && lines.contains("x -10 to 40, y 10 to 50"), "{lines}");
    assert_eq!([statistic(&sandbox, "a.tif", "MEAN"), statistic(&sandbox, "b.tif", "MAXIMUM")], [-3.0, 0.5]);
}

#[test]
fn what_cannot_be_written_is_refused_and_nothing_is_lost() {
    let sandbox = Sandbox::new(LAND);
    sandbox.run("pog area ha.tif --arcseconds 18000 --bbox 0 0 20 20", 0);
    for (arguments, words) in [
        ("area big.tif --arcseconds 1/9", "--bbox"),
        ("area dem.tif --arcseconds 900", "--overwrite"),
        ("area a.tif --arcseconds 900 --bbox 170 0 -170 5", "antimeridian"),
        ("window ha.tif ha.tif --bbox 0 0 5 5 --overwrite", "is an input"),
        ("window ha.tif a.tif --bbox 50 50 55 55", "beside"),
        ("window dem.tif a.tif --bbox 0 20 5 25", "pog make"),
        ("tile ha.tif", "--tile-degrees"),
        ("tile ha.tif --tile-degrees 6", "whole number of cells"),
        ("tile ha.tif --tile-degrees 0", "divide 180"),
        ("constant a.tif --value 255 --type Byte --arcseconds 900", "NoData"),
        ("constant a.tif --value 256 --type Byte --arcseconds 900", "--type"),
        ("constant a.tif --value 0.5 --type Int16 --arcseconds 900", "--type"),
        ("check absent.tif", "absent.tif"),
    ] {
        sandbox.refuses(&format!("pog {arguments}"), 1, &[words]);
    }
}

#[test]
fn a_tile_set_meshes_as_its_pog_does_and_loses_the_tiles_of_an_earlier_one() {
    let sandbox = Sandbox::new(LAND);
    sandbox.run("pog constant a&b.tif --value 1.5 --arcseconds 3600 --bbox -40 0 20 20", 0);
    sandbox.run("pog tile a&b.tif --tile-degrees 10", 0);
    sandbox.run("pog constant a&b.tif --value 7.5 --arcseconds 3600 --bbox -10 0 20 20", 0);
    let (index, said) = sandbox.run("pog tile a&b.tif --tile-degrees 10", 0);
    assert_eq!((index.trim(), said.trim()), ("a&b_3600sec_10deg.vrt", "tiles: 6 written, 642 empty and left out"));
    assert_eq!(sandbox.path("a&b_3600sec_10deg").read_dir().unwrap().count(), 6);
    sandbox.run(&format!("pog check {index} --kind tile-set"), 0);
    sandbox.run(&format!("mesh --dem {index} --stride 2 --out set.vtk"), 0);
    sandbox.run("mesh --dem a&b.tif --stride 2 --out whole.vtk", 0);
    assert!(sandbox.read("set.vtk") == sandbox.read("whole.vtk"));
}

#[test]
fn the_tile_matrix_set_is_json() {
    let (text, _) = Sandbox::new(LAND).run("pog tms", 0);
    let set: Value = serde_json::from_str(&text).unwrap();
    assert_eq!([&set["id"], &set["tileMatrices"][0]["id"]], ["EEPyramidCRS84", "1-9sec"]);
    assert!(text.contains("\"scaleDenominator\": 12270.66697456719"));
}

#[test]
fn a_pog_comes_back_from_its_tile_set_byte_for_byte() {
    for flags in
        ["extensive", "intensive --observed-area derive", "categorical --none-class 7 --type Int16", "covariate"]
    {
        let sandbox = Sandbox::new(LAND);
        sandbox.run(&format!("pog make dem.tif a.tif --class {flags}"), 0);
        let (index, _) = sandbox.run("pog tile a.tif --tile-degrees 90", 0);
        sandbox.run(&format!("pog make {index} b.tif"), 0);
        assert!(sandbox.read("a.tif") == sandbox.read("b.tif"), "{flags}");
    }
}

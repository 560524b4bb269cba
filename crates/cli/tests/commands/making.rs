//! `rasputin pog make`.

use gdal::Dataset;

use crate::sandbox::{HILLS, NODATA, Sandbox, TestDem};

/// At 1800 arcseconds, with a void.
const FIELD: TestDem = TestDem {
    rows: 20,
    cols: 40,
    crs: "EPSG:4326",
    first_node: [10.25, 59.75],
    cell: 0.5,
    metadata: &[],
    height: |row, col| if row < 3 && col < 5 { NODATA } else { (row + 2 * col) as f32 },
};

fn cells(sandbox: &Sandbox, name: &str) -> Vec<f64> {
    let file = Dataset::open(sandbox.path(name)).unwrap();
    file.rasterband(1).unwrap().read_band_as().unwrap().into_shape_and_vec().1
}

#[test]
fn nasadem_and_its_subpog_give_the_same_mesh() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write("dem.tif", include_bytes!("../../../../tests/fixtures/nasadem_malibu.tif"));
    sandbox.run("pog make dem.tif pog.tif --class covariate --subpog", 0);
    let [west, cell, _, north, ..] = Dataset::open(sandbox.path("dem.tif")).unwrap().geo_transform().unwrap();
    let (west, north) = (west + 10.2 * cell, north - 10.2 * cell);
    let flags = format!("--tolerance 2 --bbox {west} {} {} {north}", north - 100.0 * cell, west + 100.0 * cell);
    sandbox.run(&format!("mesh --dem dem.tif --out dem.vtk {flags}"), 0);
    sandbox.run(&format!("mesh --dem pog.tif --out pog.vtk {flags}"), 0);
    assert!(sandbox.points().len() > 100 && sandbox.read("dem.vtk") == sandbox.read("pog.vtk"));
}

#[test]
fn every_class_passes_the_check_and_then_needs_no_work() {
    let sandbox = Sandbox::new(FIELD);
    for class in ["extensive", "intensive --observed-area derive", "categorical --none-class 99", "covariate"] {
        for flags in ["--subpog", "--type Int32"] {
            sandbox.run(&format!("pog make dem.tif pog.tif --class {class} {flags}"), 0);
            sandbox.run("pog check pog.tif --full", 0);
            assert!(sandbox.run(&format!("pog make --in-place pog.tif {flags}"), 0).1.contains("already conforms"));
        }
    }
}

#[test]
fn an_observed_area_weights_a_coarser_rung() {
    let sandbox = Sandbox::new(FIELD);
    sandbox.run("pog make dem.tif fine.tif --class intensive --observed-area derive --subpog", 0);
    sandbox.run("pog make fine.tif via.tif --arcseconds 18000 --subpog", 0);
    sandbox.run("pog make dem.tif direct.tif --class intensive --observed-area derive --arcseconds 18000 --subpog", 0);
    for suffix in [".tif", "_observed_area.tif"] {
        let [via, direct] = ["via", "direct"].map(|stem| cells(&sandbox, &format!("{stem}{suffix}")));
        assert!(via.len() == 8 && via.iter().zip(direct).all(|(a, b)| (a / b - 1.0).abs() < 1e-6));
    }
}

#[test]
fn values_are_cleaned_before_they_are_summed() {
    let sandbox = Sandbox::new(FIELD);
    sandbox.run("pog make dem.tif a.tif --class extensive --arcseconds 36000 --nodata-above 4 --reclassify 3=50", 0);
    assert_eq!(cells(&sandbox, "a.tif").iter().sum::<f64>(), 54.0);
}

#[test]
fn strips_too_many_to_keep_are_copied_cell_for_cell() {
    let sandbox = Sandbox::new(FIELD);
    let (cols, rows) = (4201, 4099);
    let values: Vec<u8> = (0..cols * rows).map(|index| (index % 251) as u8).collect();
    let driver = gdal::DriverManager::get_driver_by_name("GTiff").unwrap();
    let mut file = driver.create(sandbox.path("wide.tif"), cols, rows, 1).unwrap();
    file.set_geo_transform(&[0.0, 1.0 / 360.0, 0.0, 50.0, 0.0, -1.0 / 360.0]).unwrap();
    let mut buffer = gdal::raster::Buffer::new((cols, rows), values.clone());
    file.rasterband(1).unwrap().write((0, 0), (cols, rows), &mut buffer).unwrap();
    drop(file);
    sandbox.run("pog make wide.tif pog.tif --crs EPSG:4326 --class covariate --subpog", 0);
    assert!(cells(&sandbox, "pog.tif").into_iter().eq(values.into_iter().map(f64::from)));
}

#[test]
fn no_file_is_replaced_by_accident() {
    let sandbox = Sandbox::new(FIELD);
    sandbox.add("other.tif", &HILLS, HILLS.cell, HILLS.height);
    sandbox.refuses("pog make dem.tif", 1, &["--in-place"]);
    sandbox.refuses("pog make dem.tif ./dem.tif --overwrite", 1, &["is an input"]);
    sandbox.refuses("pog make dem.tif other.tif", 1, &["other.tif", "--overwrite"]);
    sandbox.refuses("pog make dem.tif other.tif .", 1, &["is an input"]);
    sandbox.refuses("pog make other.tif a.tif", 1, &["EPSG:25833", "--arcseconds 1/3"]);
    assert!(sandbox.run("pog make other.tif dem.tif pogs/", 1).1.contains("1 of 2 inputs failed"));
    sandbox.run("pog check pogs/dem.tif", 0);
}

#[test]
fn zonal_sums_come_as_csv_or_json_with_names_kept_as_text() {
    let sandbox = Sandbox::new(FIELD);
    sandbox.run("pog make dem.tif pog.tif --class extensive --subpog", 0);
    let square = r#"{"type":"Polygon","coordinates":[[[15,59],[15.75,59],[15.75,60],[15,60],[15,59]]]}"#;
    sandbox.write("zones.json", format!(r#"{{"type":"Feature","properties":{{"name":"=a,b"}},"geometry":{square}}}"#));
    let (table, _) = sandbox.run("pog zonal pog.tif --zones zones.json#name", 0);
    assert!(table.starts_with("zone,hectares,sum\n\"'=a,b\",") && table.ends_with(",63.5\n"), "{table}");
    let (json, _) = sandbox.run("pog zonal pog.tif --zones zones.json#name --json", 0);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()[0]["zone"], "=a,b");
    sandbox.refuses("pog zonal dem.tif --zones zones.json", 1, &["dem.tif", "--class"]);
}

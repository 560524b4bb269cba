//! Bad files and flags get a message that names the cause, and leave every file as it was.

use crate::sandbox::{HILLS, NODATA, Sandbox, TestDem};

const SIZES: [&str; 3] = ["--stride 1", "--stride 7", "--tolerance 1"];

fn refuses_at_any_size(sandbox: &Sandbox, dem: &str, cause: &str) {
    sandbox.write("earlier.vtk", "an earlier mesh");
    for size in SIZES {
        sandbox.refuses(&format!("mesh --dem {dem} {size} --out earlier.vtk --record new.json"), 1, &[dem, cause]);
    }
}

#[test]
fn files_that_cannot_be_read() {
    let sandbox = Sandbox::new(HILLS);
    let whole = sandbox.read("dem.tif");
    sandbox.write("cut.tif", &whole[..whole.len() * 2 / 3]);
    sandbox.write("notes.tif", "These are not heights.");
    sandbox.write("empty.tif", "");
    refuses_at_any_size(&sandbox, "missing.tif", "No such file");
    refuses_at_any_size(&sandbox, "cut.tif", "truncated");
    refuses_at_any_size(&sandbox, "notes.tif", "supported file format");
    refuses_at_any_size(&sandbox, "empty.tif", "is empty");
    sandbox.refuses("info missing.tif", 1, &["missing.tif", "No such file"]);
}

#[test]
fn rasters_that_hold_no_surface() {
    let cases = [
        (TestDem { height: |_, _| NODATA, ..HILLS }, "NoData"),
        (TestDem { rows: 1, ..HILLS }, "2 rows"),
        (TestDem { cols: 1, ..HILLS }, "2 columns"),
        (TestDem { metadata: &[("POG_VARIABLE_CLASS", "extensive")], ..HILLS }, "class extensive"),
    ];
    for (dem, cause) in cases {
        refuses_at_any_size(&Sandbox::new(dem), "dem.tif", cause);
    }
}

#[test]
fn rasters_that_would_be_misread() {
    let sandbox = Sandbox::new(HILLS);
    let north_up = "<GeoTransform>0,1,0,9,0,-1</GeoTransform>";
    let cases = [
        ("<VRTRasterBand/>".to_owned(), "where its cells lie"),
        ("<GeoTransform>0,1,1,9,1,1</GeoTransform><VRTRasterBand/>".to_owned(), "where its cells lie"),
        (format!("{north_up}<VRTRasterBand/><VRTRasterBand/>"), "2 bands"),
        (format!("{north_up}<VRTRasterBand><UnitType>K</UnitType></VRTRasterBand>"), "not metres or feet"),
    ];
    for (body, cause) in cases {
        sandbox.write("odd.vrt", format!(r#"<VRTDataset rasterXSize="9" rasterYSize="9">{body}</VRTDataset>"#));
        sandbox.refuses("mesh --dem odd.vrt", 1, &["odd.vrt", cause]);
    }
}

#[test]
fn a_stride_too_fine_for_memory() {
    let sandbox = Sandbox::new(HILLS);
    let body = "<GeoTransform>0,1,0,9,0,-1</GeoTransform><VRTRasterBand/>";
    sandbox.write("huge.vrt", format!(r#"<VRTDataset rasterXSize="90000" rasterYSize="90000">{body}</VRTDataset>"#));
    sandbox.refuses("mesh --dem huge.vrt --stride 1", 1, &["memory", "--stride"]);
}

#[test]
fn wrong_flags() {
    let sandbox = Sandbox::new(HILLS);
    let cases = [
        ("--tolerance -1", "0 or more"),
        ("--tolerance nan", "0 or more"),
        ("--tolerance inf", "finite"),
        ("--tolerance 1 --stride 2", "cannot be used with"),
        ("--effort fast", "--tolerance"),
        ("--stride 0", "--stride"),
        ("--threads 0", "--threads"),
        ("--min-angle -1", "0 to 30"),
        ("--min-angle 30.5", "0 to 30"),
        ("--min-angle nan", "0 to 30"),
        ("--out mesh.stl", ".vtk"),
        ("--record dem.tif", ".json"),
        ("--out-crs EPSG:99999", "not a known CRS"),
        ("--out-crs EPSG:4978", "not a CRS for maps"),
    ];
    for (flags, cause) in cases {
        sandbox.refuses(&format!("mesh --dem dem.tif {flags}"), 2, &[cause]);
    }
}

//! One surface, saved in many ways, gives one mesh; a damaged file gives a message.

use gdal::raster::{Buffer, ColorInterpretation, RasterCreationOptions};
use gdal::{Dataset, DriverManager};

use crate::sandbox::{HILLS, Sandbox, TestDem};

/// The origin and the steps of `HILLS`.
const NORTH_UP: &str = "499995,10,0,7000005,0,-10";
const GRID_HEADER: &str = "ncols 3\nnrows 2\nxllcorner 995\nyllcorner 1995\ncellsize 10\nNODATA_value -1\n";

fn band(extra: &str) -> String {
    let source = r#"<SimpleSource><SourceFilename relativeToVRT="1">dem.tif</SourceFilename></SimpleSource>"#;
    format!(r#"<VRTRasterBand dataType="Float32">{extra}{source}</VRTRasterBand>"#)
}

fn write_view(sandbox: &Sandbox, transform: &str, bands: &str) {
    let body = format!("<SRS>EPSG:25833</SRS><GeoTransform>{transform}</GeoTransform>{bands}");
    sandbox.write("dem.vrt", format!(r#"<VRTDataset rasterXSize="50" rasterYSize="40">{body}</VRTDataset>"#));
}

fn save_as(sandbox: &Sandbox, driver: &str, name: &str, options: &[&str]) {
    let (driver, source) = (DriverManager::get_driver_by_name(driver).unwrap(), Dataset::open(sandbox.path("dem.tif")));
    let options = RasterCreationOptions::from_iter(options.iter().copied());
    source.unwrap().create_copy(&driver, sandbox.path(name), &options).unwrap();
}

fn points(sandbox: &Sandbox, dem_and_flags: &str) -> Vec<[f64; 3]> {
    sandbox.run(&format!("mesh --out dem.vtk --dem {dem_and_flags}"), 0);
    sandbox.points()
}

fn heights(sandbox: &Sandbox, dem_and_flags: &str) -> Vec<f64> {
    points(sandbox, dem_and_flags).iter().map(|point| point[2]).collect()
}

#[test]
fn a_mirrored_file_gives_the_same_mesh() {
    const fn stored_as(height: fn(usize, usize) -> f32) -> TestDem {
        TestDem { height, ..HILLS }
    }
    let expected = points(&Sandbox::new(HILLS), "dem.tif --tolerance 1");
    let cases = [
        (stored_as(|row, col| (HILLS.height)(39 - row, col)), "499995,10,0,6999605,0,10"),
        (stored_as(|row, col| (HILLS.height)(row, 49 - col)), "500495,-10,0,7000005,0,-10"),
        (stored_as(|row, col| (HILLS.height)(39 - row, 49 - col)), "500495,-10,0,6999605,0,10"),
    ];
    for (dem, transform) in cases {
        let sandbox = Sandbox::new(dem);
        write_view(&sandbox, transform, &band(""));
        assert_eq!(points(&sandbox, "dem.vrt --tolerance 1"), expected, "{transform}");
    }
}

#[test]
fn a_slanted_grid_is_meshed_on_its_own_lattice() {
    let sandbox = Sandbox::new(HILLS);
    // Rotated, sheared, a quarter turn, and rotated with a mirror.
    for [a, b, d, e] in
        [[8.0, 6.0, 6.0, -8.0], [10.0, 3.0, 0.0, -10.0], [0.0, 10.0, 10.0, 0.0], [-8.0, 6.0, -6.0, -8.0]]
    {
        write_view(&sandbox, &format!("500000,{a},{b},7000000,{d},{e}"), &band(""));
        let at = |col: f64, row: f64| [500_000.0 + a * col + b * row, 7_000_000.0 + d * col + e * row];
        let [x, y] = at(7.5, 3.5);
        let is_node = |p: &[f64; 3]| (p[0] - x).hypot(p[1] - y) < 1e-6 && p[2] == f64::from((HILLS.height)(3, 7));
        assert!(points(&sandbox, "dem.vrt").iter().any(is_node), "{a} {b} {d} {e}");

        let ring = [at(5.2, 5.1), at(45.2, 5.1), at(25.0, 35.1), at(5.2, 5.1)].map(|[x, y]| format!("{x} {y}"));
        sandbox.write("domain.csv", format!("id,WKT\n1,\"POLYGON(({}))\"\n", ring.join(",")));
        sandbox.run("mesh --dem dem.vrt --tolerance 1 --domain domain.csv --record record.json", 0);
        sandbox.run("verify dem.vtk --dem dem.vrt --domain domain.csv", 0);
        let record: serde_json::Value = serde_json::from_slice(&sandbox.read("record.json")).unwrap();
        let area = record["vectors"]["meshed_area_m2"].as_f64().unwrap();
        assert!((area - 600.0 * f64::abs(a * e - b * d)).abs() < 1.0, "{area}");
    }
}

#[test]
fn other_formats_give_the_same_mesh_unless_cut_short() {
    let sandbox = Sandbox::new(HILLS);
    let expected = points(&sandbox, "dem.tif --tolerance 1");
    let formats: [(_, _, &[&str]); 4] = [
        ("ENVI", "envi.bin", &[]),
        ("netCDF", "classic.nc", &[]),
        ("netCDF", "offsets.nc", &["FORMAT=NC2"]),
        ("AAIGrid", "grid.asc", &[]),
    ];
    for (driver, name, options) in formats {
        save_as(&sandbox, driver, name, options);
        assert_eq!(points(&sandbox, &format!("{name} --tolerance 1")), expected, "{name}");
        let whole = sandbox.read(name);
        sandbox.write(name, &whole[..whole.len() - 40]);
        sandbox.refuses(&format!("mesh --dem {name}"), 1, &[name, "truncated"]);
    }
}

#[test]
fn text_grids_hold_numbers_and_nothing_else() {
    let sandbox = Sandbox::new(HILLS);
    for body in ["1.5 2 3\n4 5 6", "1,5 2 3\r\n4\t5 6\r\n\r\n", "1.5 2\n3 4\n5 6\n"] {
        sandbox.write("a.asc", format!("{GRID_HEADER}{body}"));
        assert_eq!(heights(&sandbox, "a.asc"), [1.5, 2.0, 3.0, 4.0, 5.0, 6.0]);
    }
    for gap in ["-1", "nan", "NA"] {
        sandbox.write("a.asc", format!("{GRID_HEADER}1 2 {gap}\n4 5 6\n"));
        assert_eq!(heights(&sandbox, "a.asc"), [1.0, 2.0, 4.0, 5.0, 6.0]);
    }
    for (body, cause) in [("1 2 3\n4 #N/A 6", "line 8: \"#N/A\""), ("1 2 3 0\n4 5 6 0", "8 values for 2 rows of 3")] {
        sandbox.write("a.asc", format!("{GRID_HEADER}{body}"));
        sandbox.refuses("mesh --dem a.asc", 1, &["a.asc", cause]);
    }

    sandbox.write("a.xyz", "x,y,z,note\n0,0,1,a\n10,0,2,b\n0,10,3,c\n10,10,4,d\n");
    assert_eq!(heights(&sandbox, "a.xyz"), [3.0, 4.0, 1.0, 2.0]);
    let cases = [
        ("x y z\n0 0 1\n10 0 2\n0 10 e\n10 10 4\n", "line 4"),
        ("0 0 0\n10 0 2\n20 0 2\n0 10 3\n10 10 4\n0 20 3\n10 20 4\n20 20 5\n", "8 points"),
        ("Survey of May\nx y z\n0 0 1\n10 0 2\n0 10 3\n10 10 4\n", "line 2"),
    ];
    for (text, cause) in cases {
        sandbox.write("a.xyz", text);
        sandbox.refuses("mesh --dem a.xyz", 1, &["a.xyz", cause]);
    }
}

#[test]
fn signed_bytes_keep_their_sign() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write("a.bil", [-5i8, 7, -128, -1, 127, 0].map(|value| value as u8));
    let header = "NROWS 2\nNCOLS 3\nNBITS 8\nPIXELTYPE SIGNEDINT\nULXMAP 0\nULYMAP 0\nXDIM 9\nYDIM 9\nNODATA -128\n";
    sandbox.write("a.hdr", header);
    assert_eq!(heights(&sandbox, "a.bil"), [-5.0, 7.0, -1.0, 127.0, 0.0]);
}

#[test]
fn a_band_is_picked_and_an_alpha_band_of_floats_hides_nodes() {
    let sandbox = Sandbox::new(HILLS);
    write_view(&sandbox, NORTH_UP, &(band("") + &band("<Offset>7</Offset>")));
    sandbox.refuses("mesh --dem dem.vrt", 1, &["2 bands", "--band"]);
    sandbox.refuses("info dem.vrt --band 3", 1, &["no band 3"]);
    assert_eq!(heights(&sandbox, "dem.vrt --band 2")[0], 107.0);

    let driver = DriverManager::get_driver_by_name("GTiff").unwrap();
    let mut file = driver.create_with_band_type::<f32, _>(sandbox.path("a.tif"), 3, 2, 2).unwrap();
    file.set_geo_transform(&[0.0, 10.0, 0.0, 0.0, 0.0, -10.0]).unwrap();
    let mut alpha = file.rasterband(2).unwrap();
    alpha.set_color_interpretation(ColorInterpretation::AlphaBand).unwrap();
    alpha.write((0, 0), (3, 2), &mut Buffer::new((3, 2), vec![255f32, 255.0, 0.0, 255.0, 255.0, 255.0])).unwrap();
    file.close().unwrap();
    assert_eq!(heights(&sandbox, "a.tif").len(), 5);
}

#[test]
fn heights_are_found_among_the_variables_of_a_netcdf_file() {
    let sandbox = Sandbox::new(HILLS);
    write_view(&sandbox, NORTH_UP, &(band("") + &band("<Offset>7</Offset>")));
    let (driver, view) = (DriverManager::get_driver_by_name("netCDF"), Dataset::open(sandbox.path("dem.vrt")));
    view.unwrap().create_copy(&driver.unwrap(), sandbox.path("two.nc"), &Default::default()).unwrap();
    sandbox.refuses("mesh --dem two.nc", 1, &["several grids", "NETCDF:\"two.nc\":Band2"]);
    assert_eq!(sandbox.run("mesh --dem NETCDF:\"two.nc\":Band2", 0).0.trim(), "two.vtk");

    // A name is its length and its letters, padded to four bytes.
    let mut bytes = sandbox.read("two.nc");
    let name = bytes.windows(9).position(|name| name == b"\0\0\0\x05Band2").unwrap();
    bytes[name + 3..][..7].copy_from_slice(b"\x06Height");
    sandbox.write("named.nc", bytes);
    assert_eq!(heights(&sandbox, "named.nc")[0], 107.0);
}

#[test]
fn one_large_strip_reads_as_tiles_do() {
    let sandbox = Sandbox::new(TestDem { rows: 1100, cols: 1000, ..HILLS });
    save_as(&sandbox, "GTiff", "strip.tif", &["COMPRESS=PACKBITS", "BLOCKYSIZE=1100"]);
    assert_eq!(points(&sandbox, "strip.tif --stride 37"), points(&sandbox, "dem.tif --stride 37"));
}

#[test]
fn undeclared_nodata_stops_the_run_and_true_depths_do_not() {
    let sandbox = Sandbox::new(TestDem { height: |row, col| if row + col < 9 { -32768.0 } else { 5.0 }, ..HILLS });
    for size in ["--stride 7", "--tolerance 1"] {
        sandbox.refuses(&format!("mesh --dem dem.tif {size}"), 1, &["dem.tif", "--nodata -32768"]);
    }
    assert!(heights(&sandbox, "dem.tif --tolerance 1 --nodata -32768").iter().all(|&height| height == 5.0));
    sandbox.run("verify dem.vtk --dem dem.tif --nodata -32768", 0);

    let trench = Sandbox::new(TestDem { height: |_, col| -9999.0 + 200.0 * col as f32, ..HILLS });
    write_view(&trench, NORTH_UP, &band(""));
    assert_eq!(heights(&trench, "dem.vrt")[0], -9999.0);
}

#[test]
fn flags_say_what_the_file_does_not() {
    let in_feet = Sandbox::new(TestDem { crs: "EPSG:2264", first_node: [2e6, 7e5], ..HILLS });
    in_feet.refuses("mesh --dem dem.tif", 1, &["--z-unit"]);
    assert!((heights(&in_feet, "dem.tif --z-unit m")[0] - 100.0 * 3937.0 / 1200.0).abs() < 1e-9);
    in_feet.refuses("verify dem.vtk --dem dem.tif", 1, &["--z-unit"]);
    in_feet.run("verify dem.vtk --dem dem.tif --z-unit m", 0);

    let plain = Sandbox::new(HILLS);
    assert!(plain.run("mesh --dem dem.tif", 0).1.contains("heights taken as metres"));
    assert_eq!(heights(&plain, "dem.tif --z-unit ft")[0], 30.48);
    assert!((heights(&plain, "dem.tif --dem-crs EPSG:26917+6360")[0] - 100.0 * 1200.0 / 3937.0).abs() < 1e-9);
    plain.refuses("mesh --dem dem.tif --dem-crs EPSG:4326", 1, &["off the globe", "--dem-crs"]);

    let in_degrees = Sandbox::new(TestDem { crs: "", first_node: [15.0, 60.0], cell: 0.001, ..HILLS });
    in_degrees.refuses("mesh --dem dem.tif", 1, &["look like degrees", "--dem-crs"]);
    assert_eq!(in_degrees.mesh("--dem-crs EPSG:4326")["crs"], "EPSG:32633");
    assert_eq!(points(&in_degrees, "dem.tif --dem-crs local")[0], [15.0, 60.0, 100.0]);
}

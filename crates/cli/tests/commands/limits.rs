//! Small files whose headers claim more than any run can do.

use gdal::DriverManager;
use gdal::raster::RasterCreationOptions;

use crate::sandbox::{HILLS, Sandbox};

fn vrt([cols, rows]: [usize; 2], crs: &str, [west, north]: [f64; 2], cell: f64) -> String {
    format!(
        r#"<VRTDataset rasterXSize="{cols}" rasterYSize="{rows}"><SRS>{crs}</SRS>
        <GeoTransform>{west},{cell},0,{north},0,-{cell}</GeoTransform>
        <VRTRasterBand dataType="Float32" band="1"/></VRTDataset>"#
    )
}

/// With `huge.vrt`, which covers `dem.tif` with tiny cells.
fn beside_huge(size: [usize; 2], cell: f64) -> Sandbox {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write("huge.vrt", vrt(size, HILLS.crs, [499_995.0, 7_000_005.0], cell));
    sandbox.mesh("--tolerance 5");
    sandbox
}

#[test]
fn ten_trillion_cells_are_refused_by_all_that_would_read_them() {
    let sandbox = beside_huge([3_600_000, 2_900_000], 1.4e-4);
    for (arguments, cause) in [
        ("mesh --dem huge.vrt --tolerance 1", "100 billion"),
        ("mesh --dem huge.vrt --triangles 10000000000", "100 billion"),
        ("mesh --dem huge.vrt --tolerance 1 --drain", "--drain holds all"),
        ("mesh --dem huge.vrt --stride 1", "raise --stride"),
        ("mesh --dem dem.tif --attribute a=huge.vrt", "5 trillion"),
        ("verify dem.vtk --dem huge.vrt", "100 billion"),
        ("pieces plan --dem huge.vrt --tolerance 1 --out plan.json", "5 trillion"),
        ("pog make huge.vrt pog.tif --subpog", "5 trillion"),
    ] {
        sandbox.refuses(arguments, 1, &["huge.vrt", cause]);
    }
}

#[test]
fn ten_billion_triangles_are_refused_before_a_large_dem_is_read() {
    let sandbox = beside_huge([300_000; 2], 1.0);
    sandbox.refuses("mesh --dem huge.vrt --triangles 10000000000", 1, &["lower --triangles"]);
    sandbox.refuses("mesh --dem huge.vrt --tolerance 1 --max-area 9", 1, &["raise --max-area"]);
}

#[test]
fn zones_over_ten_trillion_cells_are_refused() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write("huge.vrt", vrt([360 * 32_400, 30 * 32_400], "EPSG:4326", [-180.0, 30.0], 1.0 / 32_400.0));
    sandbox.write("zone.csv", "id,WKT\n1,\"POLYGON((-179 0,179 0,179 30,-179 30,-179 0))\"\n");
    sandbox.refuses("pog zonal huge.vrt --class covariate --zones zone.csv", 1, &["zone.csv", "5 trillion"]);
}

#[test]
fn very_long_rows_are_refused_before_memory_is_taken_for_them() {
    let sandbox = beside_huge([2_000_000_000, 50], 1e-4);
    sandbox.refuses("mesh --dem huge.vrt --stride 1", 1, &["raise --stride"]);
    sandbox.refuses("verify dem.vtk --dem huge.vrt", 1, &["its rows are so long"]);
}

#[test]
fn a_stride_counts_the_whole_blocks_that_it_decodes() {
    let sandbox = Sandbox::new(HILLS);
    let options = ["SPARSE_OK=YES", "TILED=YES", "BLOCKXSIZE=4096", "BLOCKYSIZE=4096", "COMPRESS=DEFLATE"];
    let (driver, options) =
        (DriverManager::get_driver_by_name("GTiff").unwrap(), RasterCreationOptions::from_iter(options));
    let file =
        driver.create_with_band_type_with_options::<f32, _>(sandbox.path("huge.tif"), 400_000, 400_000, 1, &options);
    file.unwrap().set_geo_transform(&[0.0, 1.0, 0.0, 0.0, 0.0, -1.0]).unwrap();
    sandbox.refuses("mesh --dem huge.tif", 1, &["160 billion cells would be read", "raise --stride"]);
}

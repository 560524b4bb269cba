//! `--arcseconds`.

use gdal::Dataset;
use gdal::raster::Buffer;

use crate::sandbox::{HILLS, NODATA, Sandbox, TestDem};

const SECOND: f64 = 1.0 / 3600.0;
const EVERY_NODE: &str = "--stride 1 --out-crs EPSG:4326";

const RAW: TestDem = TestDem {
    rows: 60,
    cols: 80,
    crs: "EPSG:4326",
    first_node: [10.0, 50.0],
    cell: SECOND,
    metadata: &[("AREA_OR_POINT", "Point")],
    height: |row, col| if row / 2 == 5 && col / 2 == 5 { NODATA } else { (row * row + 3 * col) as f32 },
};

const POG: TestDem = TestDem {
    first_node: [10.0 + SECOND / 2.0, 50.0 - SECOND / 2.0],
    metadata: &[
        ("POG_VARIABLE_CLASS", "covariate"),
        ("POG_REGISTRATION_SHIFT", "+0.5,-0.5"),
        ("POG_REGISTRATION_SHIFT_ARCSECONDS", "1"),
    ],
    ..RAW
};

/// Its overview at 2" holds means, and the one at 10" holds 777, which only a read of it can give.
fn with_overviews(dem: TestDem) -> Sandbox {
    let sandbox = Sandbox::new(dem);
    let options = gdal::DatasetOptions { open_flags: gdal::GdalOpenFlags::GDAL_OF_UPDATE, ..Default::default() };
    let mut file = Dataset::open_ex(sandbox.path("dem.tif"), options).unwrap();
    file.build_overviews("AVERAGE", &[2, 10], &[]).unwrap();
    let mut coarse = file.rasterband(1).unwrap().overview(1).unwrap();
    coarse.write((0, 0), (8, 6), &mut Buffer::new((8, 6), vec![777_f32; 48])).unwrap();
    sandbox
}

#[test]
fn an_overview_and_the_raw_tile_give_the_same_mesh() {
    let (raw, pog) = (Sandbox::new(RAW), with_overviews(POG));
    for (arcseconds, from_pog, from_raw) in
        [("2", "overview", "aggregate"), ("3", "aggregate", "aggregate"), ("1/3", "bilinear", "bilinear")]
    {
        let flags = format!("--arcseconds {arcseconds} {EVERY_NODE}");
        assert_eq!(pog.mesh(&flags)["rung_entry"], from_pog);
        assert_eq!(raw.mesh(&flags)["rung_entry"], from_raw);
        assert_eq!(raw.points(), pog.points());
    }
}

#[test]
fn a_mean_lies_amid_the_places_where_its_samples_were_surveyed() {
    let sandbox = Sandbox::new(RAW);
    for (registration, inset) in [("surveyed", 4.5), ("cell", 5.0)] {
        sandbox.mesh(&format!("--arcseconds 10 --registration {registration} {EVERY_NODE}"));
        let [x, y, z] = sandbox.points()[0];
        assert!((x - 10.0 - inset * SECOND).hypot(y - 50.0 + inset * SECOND) < 1e-12);
        assert_eq!(z, 28.5 + 13.5);
    }
}

#[test]
fn an_overview_is_read_only_from_a_pog_and_only_on_the_global_grid() {
    let off_grid = TestDem { first_node: [10.0 + 2.5 * SECOND, POG.first_node[1]], ..POG };
    for (dem, is_read) in [(POG, true), (off_grid, false), (TestDem { metadata: &[], ..POG }, false)] {
        let sandbox = with_overviews(dem);
        sandbox.mesh(&format!("--arcseconds 10 {EVERY_NODE}"));
        assert_eq!(sandbox.points().iter().all(|point| point[2] == 777.0), is_read);
    }
}

#[test]
fn verify_takes_the_rung_from_the_title() {
    for (dem, arcseconds, entry) in
        [(HILLS, "0.3", "bilinear"), (HILLS, "1", "average"), (RAW, "1", "copy"), (RAW, "3", "aggregate")]
    {
        let sandbox = Sandbox::new(dem);
        let record = sandbox.mesh(&format!("--arcseconds {arcseconds} --tolerance 0.5"));
        assert_eq!(record["rung_entry"], entry);
        assert!(sandbox.title().contains(&format!(" arcseconds={}", arcseconds.replace("0.3", "3/10"))));
        sandbox.run("verify dem.vtk --dem dem.tif", 0);
        sandbox.run("verify dem.vtk --dem dem.tif --arcseconds 2", 1);
    }
}

#[test]
fn a_rung_that_cannot_be_had_is_refused() {
    let mesh = |arcseconds| format!("mesh --dem dem.tif --arcseconds {arcseconds}");
    Sandbox::new(RAW).refuses(&mesh("5"), 2, &["--arcseconds", "3 and 9"]);
    Sandbox::new(RAW).refuses(&mesh("300"), 1, &["dem.tif", "1 x 1", "smaller --arcseconds"]);
    Sandbox::new(TestDem { cell: 0.5, ..RAW }).refuses(&mesh("1/9"), 1, &["dem.tif", "larger --arcseconds"]);
    Sandbox::new(TestDem { crs: "", ..HILLS }).refuses(&mesh("1"), 1, &["dem.tif", "--dem-crs"]);
}

#[test]
fn a_tile_of_integers_does_not_round_its_neighbour() {
    let sandbox = Sandbox::new(HILLS);
    for (name, west, height) in [("a.asc", 10, "7 "), ("b.asc", 11, "7.25 ")] {
        let head = format!("ncols 4\nnrows 4\nxllcorner {west}\nyllcorner 50\ncellsize 0.25\n");
        sandbox.write(name, head + &format!("{}\n", height.repeat(4)).repeat(4));
    }
    sandbox.run(
        &format!("mesh --dem a.asc --dem b.asc --dem-crs EPSG:4326 --arcseconds 1800 --out dem.vtk {EVERY_NODE}"),
        0,
    );
    assert_eq!(sandbox.points().iter().map(|point| point[2]).sum::<f64>(), 4.0 * (7.0 + 7.25));
}

#[test]
fn tiles_and_a_box_give_the_heights_of_the_whole() {
    let projected = TestDem { rows: 60, cols: 80, ..HILLS };
    // Each box ends just short of the tiles' border, which its last cells reach across.
    let cases = [(RAW, "3", "10.002 49.99 10.0106 49.998"), (projected, "2", "500100 6999600 500385 6999900")];
    for (dem, arcseconds, bbox) in cases {
        let sandbox = Sandbox::new(dem);
        for (name, col) in [("west.vrt", 0), ("east.vrt", 40)] {
            let file = Dataset::open(sandbox.path("dem.tif")).unwrap();
            let [x, dx, _, y, _, dy] = file.geo_transform().unwrap();
            let (crs, kind) =
                (file.spatial_ref().unwrap().authority().unwrap(), if dx < 1.0 { "Point" } else { "Area" });
            let (west, size) = (x + f64::from(col) * dx, r#"yOff="0" xSize="40" ySize="60""#);
            sandbox.write(name, format!(
                r#"<VRTDataset rasterXSize="40" rasterYSize="60"><SRS>{crs}</SRS>
                <Metadata><MDI key="AREA_OR_POINT">{kind}</MDI></Metadata><GeoTransform>{west},{dx},0,{y},0,{dy}</GeoTransform>
                <VRTRasterBand dataType="Float32"><NoDataValue>{NODATA}</NoDataValue><SimpleSource>
                <SourceFilename relativeToVRT="1">dem.tif</SourceFilename><SrcRect xOff="{col}" {size}/>
                <DstRect xOff="0" {size}/></SimpleSource></VRTRasterBand></VRTDataset>"#
            ));
        }
        let flags = format!("--arcseconds {arcseconds} {EVERY_NODE}");
        sandbox.mesh(&flags);
        let whole = sandbox.points();
        sandbox.run(&format!("mesh --dem west.vrt --dem east.vrt --out dem.vtk --bbox {bbox} {flags}"), 0);
        let boxed = sandbox.points();
        assert!(boxed.len() < whole.len() / 2 && boxed.iter().all(|point| whole.contains(point)));
        sandbox.run("verify dem.vtk --dem west.vrt --dem east.vrt --min-angle 0", 0);
    }
}

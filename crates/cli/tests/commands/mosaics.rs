//! A DEM in many files.

use std::fs::{self, File};
use std::io::Write;
use std::process::Command;

use serde_json::Value;

use crate::sandbox::{HILLS, NODATA, Sandbox, TestDem};

const SECOND: f64 = 1.0 / 3600.0;

/// Saves rows and columns of `dem` as a tile.
fn cut(sandbox: &Sandbox, name: &str, dem: TestDem, [row, col, rows, cols]: [usize; 4]) {
    let first_node = [dem.first_node[0] + col as f64 * dem.cell, dem.first_node[1] - row as f64 * dem.cell];
    sandbox.add(name, &TestDem { rows, cols, first_node, ..dem }, dem.cell, |r, c| (dem.height)(row + r, col + c));
}

/// Four tiles that share their inner edges.
fn quartered() -> Sandbox {
    let sandbox = Sandbox::new(HILLS);
    cut(&sandbox, "tiles/a.tif", HILLS, [0, 0, 21, 26]);
    cut(&sandbox, "tiles/b.TIF", HILLS, [0, 25, 21, 25]);
    cut(&sandbox, "tiles/south/c.tiff", HILLS, [20, 0, 20, 26]);
    cut(&sandbox, "tiles/south/d.tif", HILLS, [20, 25, 20, 25]);
    sandbox
}

/// Meshes into `dem.vtk`, and returns the record and the summary.
fn mesh(sandbox: &Sandbox, flags: &str) -> (Value, String) {
    let (_, summary) = sandbox.run(&format!("mesh --out dem.vtk --record record.json --dem {flags}"), 0);
    (serde_json::from_slice(&sandbox.read("record.json")).unwrap(), summary)
}

fn bytes(sandbox: &Sandbox, dem: &str) -> Vec<u8> {
    mesh(sandbox, &format!("{dem} --tolerance 0.5"));
    sandbox.read("dem.vtk")
}

fn pack(sandbox: &Sandbox, name: &str, members: &[&str]) {
    let mut zip = zip::ZipWriter::new(File::create(sandbox.path(name)).unwrap());
    for member in members {
        zip.start_file(*member, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&sandbox.read(member)).unwrap();
    }
    zip.finish().unwrap();
}

/// With no NoData value, as gdalbuildvrt leaves it for tiles that have none.
fn vrt(crs: &str, transform: &str, [cols, rows]: [usize; 2], tiles: &[(&str, [usize; 4])]) -> String {
    let source = |(name, [row, col, rows, cols]): &(&str, [usize; 4])| {
        format!(
            r#"<SimpleSource><SourceFilename relativeToVRT="1">{name}</SourceFilename><SourceBand>1</SourceBand>
            <SrcRect xOff="0" yOff="0" xSize="{cols}" ySize="{rows}"/>
            <DstRect xOff="{col}" yOff="{row}" xSize="{cols}" ySize="{rows}"/></SimpleSource>"#
        )
    };
    format!(
        r#"<VRTDataset rasterXSize="{cols}" rasterYSize="{rows}"><SRS>{crs}</SRS><GeoTransform>{transform}</GeoTransform>
        <VRTRasterBand dataType="Float32" band="1">{}</VRTRasterBand></VRTDataset>"#,
        tiles.iter().map(source).collect::<String>()
    )
}

#[test]
fn files_folders_and_zips_give_the_mesh_of_one_file() {
    let sandbox = quartered();
    for stray in ["notes.txt", "a.tif.ovr.bak", "._a.tif", "preview.png"] {
        sandbox.write(&format!("tiles/{stray}"), "no raster");
    }
    pack(&sandbox, "south.zip", &["tiles/south/c.tiff", "tiles/south/d.tif"]);
    pack(&sandbox, "all.ZIP", &["tiles/a.tif", "tiles/b.TIF", "tiles/._a.tif", "tiles/notes.txt", "south.zip"]);
    let whole = bytes(&sandbox, "dem.tif");
    for dem in ["tiles", "all.ZIP", "tiles/south tiles/b.TIF tiles/a.tif", "tiles/a.tif --dem ./tiles --threads 1"] {
        assert!(bytes(&sandbox, dem) == whole, "{dem}");
    }
    let (record, _) = mesh(&sandbox, "tiles ./tiles/a.tif");
    assert_eq!(record["mosaic"], serde_json::json!({"tiles": 4, "resampled": [], "disagreement": null}));
    assert_eq!(sandbox.run("mesh --dem tiles/", 0).0, "tiles.vtk\n");
    assert_eq!(sandbox.run("mesh --dem all.ZIP", 0).0, "all.vtk\n");
    let (info, _) = sandbox.run("info tiles", 0);
    assert!(info.contains("40 rows x 50 columns") && info.contains("4 tiles"), "{info}");
}

#[test]
fn a_missing_tile_is_nodata_and_a_damaged_one_an_error() {
    let height = |row, col| if row > 20 && col < 25 { NODATA } else { (HILLS.height)(row, col) };
    let expected = bytes(&Sandbox::new(TestDem { height, ..HILLS }), "dem.tif");
    let sandbox = quartered();
    let places = [("a.tif", [0, 0, 21, 26]), ("b.TIF", [0, 25, 21, 25]), ("south/d.tif", [20, 25, 20, 25])];
    sandbox.write("tiles/index.vrt", vrt(HILLS.crs, "499995,10,0,7000005,0,-10", [50, 40], &places));
    fs::remove_file(sandbox.path("tiles/south/c.tiff")).unwrap();
    assert!(bytes(&sandbox, "tiles") == expected && bytes(&sandbox, "tiles/index.vrt") == expected);

    sandbox.write("tiles/south/d.tif", "");
    sandbox.refuses("mesh --dem tiles", 1, &["d.tif"]);
    fs::remove_file(sandbox.path("tiles/south/d.tif")).unwrap();
    sandbox.refuses("mesh --dem tiles/index.vrt", 1, &["d.tif"]);
    fs::create_dir(sandbox.path("empty")).unwrap();
    sandbox.refuses("mesh --dem empty", 1, &["empty", "no raster"]);
}

#[test]
fn in_an_overlap_the_tile_with_the_farther_edge_has_the_say() {
    let sandbox = Sandbox::new(HILLS);
    cut(
        &sandbox,
        "west.tif",
        TestDem { height: |_, col| if col == 21 { NODATA } else { 1.0 }, ..HILLS },
        [0, 0, 40, 30],
    );
    cut(&sandbox, "east.tif", TestDem { height: |_, _| 4.0, ..HILLS }, [0, 20, 40, 30]);
    let (record, summary) = mesh(&sandbox, "west.tif east.tif --stride 1");
    let mut row: Vec<_> = sandbox.points().into_iter().filter(|point| point[1] == 6_999_800.0).collect();
    row.sort_by(|one, other| one[0].total_cmp(&other[0]));
    let heights: Vec<_> = row[20..30].iter().map(|point| point[2]).collect();
    assert_eq!(heights, [1.0, 4.0, 1.0, 1.0, 1.0, 4.0, 4.0, 4.0, 4.0, 4.0]);
    let expected = serde_json::json!({"nodes": 360, "largest_m": 3.0, "between": ["west.tif", "east.tif"]});
    assert_eq!(record["mosaic"]["disagreement"], expected);
    assert!(summary.contains("360 cells") && summary.contains("west.tif and east.tif"), "{summary}");
    assert_eq!(mesh(&sandbox, "east.tif west.tif --stride 1").0, record);
    assert_eq!(mesh(&sandbox, "east.tif west.tif --tolerance 1").0["mosaic"], record["mosaic"]);
}

#[test]
fn rasters_that_are_not_one_dem_are_named() {
    let sandbox = Sandbox::new(HILLS);
    cut(&sandbox, "copy.tif", HILLS, [0, 0, 40, 50]);
    assert!(bytes(&sandbox, "dem.tif copy.tif") == bytes(&sandbox, "dem.tif"));
    cut(&sandbox, "mask.tif", TestDem { height: |_, _| 1.0, ..HILLS }, [0, 1, 40, 49]);
    sandbox.refuses("mesh --dem dem.tif mask.tif", 1, &["dem.tif", "mask.tif", "different values"]);
    cut(&sandbox, "zone.tif", TestDem { crs: "EPSG:25832", ..HILLS }, [0, 50, 40, 50]);
    sandbox.refuses("mesh --dem dem.tif zone.tif", 1, &["dem.tif", "zone.tif", "EPSG:25832"]);
    cut(&sandbox, "bare.tif", TestDem { crs: "", ..HILLS }, [0, 50, 40, 50]);
    sandbox.refuses("mesh --dem dem.tif bare.tif", 1, &["bare.tif", "--dem-crs"]);
}

#[test]
fn a_tile_half_a_cell_off_is_resampled_and_leaves_no_gap() {
    let sandbox = Sandbox::new(TestDem { height: |row, col| (2 * row + 4 * col) as f32, ..HILLS });
    let off = TestDem { cols: 20, first_node: [500_495.0, 7_000_005.0], rows: 41, ..HILLS };
    sandbox.add("off.tif", &off, off.cell, |row, col| (2 * row + 4 * col + 197) as f32);
    let (record, summary) = mesh(&sandbox, "off.tif dem.tif --stride 1");
    assert!(record["mosaic"]["resampled"][0] == "off.tif" && summary.contains("off.tif"), "{summary}");
    let inner = |&[x, y, _]: &[f64; 3]| x < 500_685.0 && (6_999_605.0..7_000_005.0).contains(&y);
    let points: Vec<_> = sandbox.points().into_iter().filter(inner).collect();
    assert_eq!(points.len(), 40 * 69);
    assert!(points.iter().all(|[x, y, z]| *z == (7_000_000.0 - y) / 5.0 + (x - 500_000.0) * 2.0 / 5.0));
}

#[test]
fn wider_cells_to_the_north_are_blended_across_their_own_seam() {
    let fine = TestDem { crs: "EPSG:4326", first_node: [10.0, 50.0], cell: SECOND, rows: 10, cols: 60, ..HILLS };
    let sandbox = Sandbox::new(TestDem { height: |_, col| 2.0 * col as f32, ..fine });
    for (name, first) in [("n1.tif", 0), ("n2.tif", 20)] {
        let first_node = [10.0 + 1.5 * SECOND * first as f64, 50.0 + 10.0 * SECOND];
        sandbox.add(name, &TestDem { first_node, cols: 20, ..fine }, 1.5 * SECOND, |_, col| 3.0 * (first + col) as f32);
    }
    mesh(&sandbox, "n1.tif n2.tif dem.tif --stride 1 --out-crs EPSG:4326");
    let points = sandbox.points();
    assert_eq!(points.len(), 20 * 60);
    assert!(points.iter().all(|[x, _, z]| *z >= 117.0 || (z - (x - 10.0) * 7200.0).abs() < 1e-6));
    let (north, _) = mesh(&sandbox, "n1.tif n2.tif dem.tif --bbox 10 50.001 11 51");
    assert_eq!(north["mosaic"], serde_json::json!({"tiles": 2, "resampled": [], "disagreement": null}));
}

#[test]
fn tiles_join_across_the_antimeridian() {
    let dem = TestDem { crs: "EPSG:4326", first_node: [180.0 - 24.5 * SECOND, 0.5 * SECOND], cell: SECOND, ..HILLS };
    let sandbox = Sandbox::new(TestDem { ..dem });
    cut(&sandbox, "tiles/west.tif", TestDem { ..dem }, [0, 0, 40, 25]);
    cut(
        &sandbox,
        "tiles/east.tif",
        TestDem { first_node: [dem.first_node[0] - 360.0, 0.5 * SECOND], ..dem },
        [0, 25, 40, 25],
    );
    assert!(bytes(&sandbox, "tiles") == bytes(&sandbox, "dem.tif"));
    let bbox = "--bbox 179.998 -0.005 -179.998 0";
    assert!(bytes(&sandbox, &format!("tiles {bbox}")) == bytes(&sandbox, &format!("dem.tif {bbox}")));
}

#[test]
fn the_index_of_a_tile_set_gives_its_tiles_with_their_shift() {
    let metadata = &[("POG_VARIABLE_CLASS", "covariate"), ("POG_REGISTRATION_SHIFT", "+0.5,-0.5")];
    let first_node = [10.0 + SECOND / 2.0, 50.0 - SECOND / 2.0];
    let dem = TestDem { crs: "EPSG:4326", first_node, cell: SECOND, metadata, ..HILLS };
    let sandbox = Sandbox::new(TestDem { ..dem });
    cut(&sandbox, "a.tif", TestDem { ..dem }, [0, 0, 40, 25]);
    cut(&sandbox, "b.tif", TestDem { ..dem }, [0, 25, 40, 25]);
    let places = [("a.tif", [144_000, 684_000, 40, 25]), ("b.tif", [144_000, 684_025, 40, 25])];
    let transform = format!("-180,{SECOND},0,90,0,-{SECOND}");
    sandbox.write("set.vrt", vrt(dem.crs, &transform, [1_296_000, 648_000], &places));
    assert!(bytes(&sandbox, "set.vrt") == bytes(&sandbox, "dem.tif"));
    fs::remove_file(sandbox.path("b.tif")).unwrap();
    sandbox.refuses("mesh --dem set.vrt", 1, &["set.vrt", "1 of the 2 tiles"]);
}

#[cfg(unix)]
#[test]
fn more_tiles_than_files_may_be_open() {
    let sandbox = Sandbox::new(HILLS);
    for (row, col) in (0..20).flat_map(|row| (0..10).map(move |col| (2 * row, 5 * col))) {
        cut(&sandbox, &format!("tiles/{row}_{col}.tif"), HILLS, [row, col, 2, 5]);
    }
    let script = "ulimit -n 100 && exec \"$0\" mesh --dem tiles --tolerance 0.5 --threads 2 --quiet";
    let mut shell = Command::new("sh");
    let run =
        shell.args(["-c", script, env!("CARGO_BIN_EXE_rasputin")]).current_dir(sandbox.path("")).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    assert!(sandbox.read("tiles.vtk") == bytes(&sandbox, "dem.tif"));

    // A tile is not taken for a twin of the others if it has a sidecar.
    let raised = r#"<PAMDataset><PAMRasterBand band="1"><Offset>1000</Offset></PAMRasterBand></PAMDataset>"#;
    sandbox.write("tiles/20_25.tif.aux.xml", raised);
    mesh(&sandbox, "tiles --tolerance 0.5");
    assert!(sandbox.points().iter().any(|point| point[2] > 1000.0));
}

//! How vector files are named, found and read, and when they are refused.

use std::fs;
use std::io::Write;

use gdal::vector::Geometry;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::domains::{HOLED, HOLED_AREA};
use crate::layers::{UTM, assert_near, local, rectangle, transformed};
use crate::sandbox::{HILLS, Sandbox, TestDem};

fn assert_meshes_holed(sandbox: &Sandbox, source: &str) -> String {
    let (_, summary) = sandbox.follow(&format!("--domain {source}"));
    assert_near(&sandbox.area(None), HOLED_AREA, 1e-4);
    summary
}

#[test]
fn layers_fields_and_kinds_are_listed() {
    let sandbox = Sandbox::new(HILLS);
    let [basin, stream] = [HOLED, "LINESTRING(5 5,99 99)"].map(|wkt| [Geometry::from_wkt(&local(wkt)).unwrap()]);
    sandbox.write_layers("all.gpkg", UTM, &[("streams", &stream), ("basin", &basin)]);
    sandbox.write_json("units.json", &[("1", basin[0].json().unwrap())]);
    assert_meshes_holed(&sandbox, "all.gpkg@basin");
    sandbox.refuses_to_follow("--domain all.gpkg", 1, &["streams", "basin", "all.gpkg@"]);
    sandbox.refuses_to_follow("--domain all.gpkg@lakes", 1, &["\"lakes\"", "streams", "basin"]);
    sandbox.refuses_to_follow("--domain all.gpkg@streams", 1, &["all.gpkg@streams", "open lines"]);
    sandbox.refuses_to_follow("--features catchment=units.json#huc", 1, &["\"huc\"", "id, other"]);
    sandbox.refuses_to_follow("--features rivers=units.json", 2, &["\"rivers\"", "river, road"]);
    sandbox.refuses_to_follow("--features river=units.json#id", 2, &["#id", "no meaning"]);
    sandbox.refuses_to_follow("--domain units.json#id", 2, &["#id", "no meaning"]);
}

#[test]
fn names_may_hold_the_marks() {
    let sandbox = Sandbox::new(HILLS);
    fs::create_dir(sandbox.path("me@home#2")).unwrap();
    for name in ["a@b#c.json", "year=2020.json", "river=x.json", "me@home#2/a.json"] {
        sandbox.write_json(name, &[("4", Geometry::from_wkt(&local(HOLED)).unwrap().json().unwrap())]);
        let (record, _) = sandbox.follow(&format!("--domain {name} --features {name} --features catchment={name}#id"));
        assert_eq!(record["layers"][1]["kind"], "breakline");
        assert_near(&sandbox.area(Some(4)), HOLED_AREA, 1e-4);
    }
}

#[test]
fn zipped_shapefiles() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write_local("basin.shp", &[HOLED]);
    for (archive, folder) in [("flat.zip", ""), ("nested.ZIP", "download/shape/")] {
        let mut zip = ZipWriter::new(fs::File::create(sandbox.path(archive)).unwrap());
        for name in ["basin.shp", "basin.shx", "basin.dbf", "basin.prj"] {
            zip.start_file(format!("{folder}{name}"), SimpleFileOptions::default()).unwrap();
            zip.write_all(&sandbox.read(name)).unwrap();
        }
        zip.finish().unwrap();
        assert!(!assert_meshes_holed(&sandbox, archive).contains("no CRS"));
    }
}

#[test]
fn a_hole_in_a_shapefile_may_be_wound_either_way() {
    const FIRST_POINT: usize = 100 + 8 + 44 + 2 * 4;
    let sandbox = Sandbox::new(HILLS);
    sandbox.write_local("basin.shp", &[HOLED]);
    let mut bytes = sandbox.read("basin.shp");
    bytes[FIRST_POINT..].as_chunks_mut::<16>().0[5..].reverse();
    sandbox.write("basin.shp", bytes);
    assert_meshes_holed(&sandbox, "basin.shp");
}

#[test]
fn damaged_files_are_never_read_in_part() {
    for (name, cut) in [
        ("a.shp", "a.shp"),
        ("a.shp", "a.dbf"),
        ("a.shp", "a.shx"),
        ("a.geojson", ""),
        ("a.gpkg", ""),
        ("a.fgb", ""),
        ("a.gml", ""),
        ("a.geojsonl", ""),
    ] {
        let sandbox = Sandbox::new(HILLS);
        let lines: Vec<_> = (0..60).map(|index| local(&format!("LINESTRING(5 {index},99 {index})"))).collect();
        sandbox.write_shapes(name, UTM, &lines);
        let cut = if cut.is_empty() { name } else { cut };
        let whole = sandbox.read(cut);
        sandbox.write(cut, &whole[..whole.len() * 4 / 5 - 1]);
        sandbox.refuses_to_follow(&format!("--features {name}"), 1, &["cannot read", name]);
    }
}

#[test]
fn files_with_nothing_to_follow() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write_local("gauges.shp", &["POINT(5 5)"]);
    sandbox.write_json("none.json", &[]);
    sandbox.write("table.csv", "a,b\n1,2\n");
    let cases = [
        ("gauges.shp", "only points"),
        ("none.json", "no line or polygon"),
        ("table.csv", "a column named WKT"),
        ("missing.shp", "No such file"),
        ("dem.tif", "it is a raster"),
    ];
    for (name, cause) in cases {
        sandbox.refuses_to_follow(&format!("--domain {name}"), 1, &[name, cause]);
        sandbox.refuses_to_follow(&format!("--features {name}"), 1, &[name, cause]);
    }
}

#[test]
fn a_layer_with_no_crs_is_taken_in_the_dems_if_it_fits() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write("bare.csv", format!("id,WKT\n1,\"{}\"\n", local(HOLED)));
    for name in ["bare.shp", "bare.gpkg", "bare.geojson", "bare.csv"] {
        if !sandbox.path(name).exists() {
            sandbox.write_shapes(name, "", &[local(HOLED)]);
        }
        let summary = assert_meshes_holed(&sandbox, name);
        assert!(summary.contains(&format!("{name} has no CRS")), "{summary}");
    }
    sandbox.write_layers("degrees.shp", "", &[("degrees", &[transformed(&local(HOLED), UTM, "EPSG:4326")])]);
    let words = ["degrees.shp", "x 15.000", "with no CRS", "x 500000 to 500490, y 6999610 to 7000000", "-a_srs"];
    sandbox.refuses_to_follow("--domain degrees.shp", 1, &words);

    sandbox.write_shapes("swapped.geojson", "", &[rectangle([63.126, 15.001, 63.128, 15.005])]);
    sandbox.refuses_to_follow("--domain swapped.geojson", 1, &["swapped", "EPSG:4326", UTM, "seem to be"]);
}

#[test]
fn a_dem_with_no_crs_takes_the_numbers_as_they_are() {
    let sandbox = Sandbox::new(TestDem { crs: "", ..HILLS });
    sandbox.write_local("basin.shp", &[HOLED]);
    assert!(assert_meshes_holed(&sandbox, "basin.shp").contains("taken to be in the DEM's coordinates"));
    sandbox.write_shapes("far.shp", "EPSG:4326", &[rectangle([15.0, 63.0, 16.0, 64.0])]);
    sandbox.refuses_to_follow("--domain far.shp", 1, &["x 15 to 16", "500490", "give the DEM its CRS"]);
}

#[test]
fn inputs_and_their_sidecars_are_never_overwritten() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write_json("basin.json", &[("1", Geometry::from_wkt(&local(HOLED)).unwrap().json().unwrap())]);
    sandbox.write_local("dem.vtk.shp", &[HOLED]);
    sandbox.refuses_to_follow("--domain basin.json --record ./basin.json", 1, &["basin.json", "input"]);
    sandbox.refuses_to_follow("--features dem.vtk.shp", 1, &["dem.vtk.prj", "input"]);
}

#[test]
fn flags_say_what_they_need() {
    let sandbox = Sandbox::new(HILLS);
    let cases = [
        ("--domain a.shp", "--tolerance"),
        ("--features a.shp", "--tolerance"),
        ("--domain a.shp --stride 2", "--stride"),
        ("--features a.shp --stride 2", "--stride"),
        ("--simplify 1 --stride 2", "--stride"),
        ("--tolerance 1 --simplify 1", "--domain"),
        ("--tolerance 1 --snap-spacing 1", "--features"),
        ("--tolerance 1 --start-min-angle 9", "--features"),
        ("--tolerance 1 --no-constraint-feet", "--features"),
        ("--tolerance 1 --domain a.shp --simplify -1", "0 or more"),
        ("--tolerance 1 --domain a.shp --snap-spacing nan", "0 or more"),
        ("--tolerance 1 --domain a.shp --start-min-angle 50", "0 to 30"),
    ];
    for (flags, cause) in cases {
        sandbox.refuses(&format!("mesh --dem dem.tif {flags}"), 2, &[cause]);
    }
}

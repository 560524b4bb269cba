//! What people type on a first try either works, or gets a message with the remedy.

use crate::sandbox::{HILLS, Sandbox};

#[test]
fn units_and_short_spellings_mean_the_same() {
    let sandbox = Sandbox::new(HILLS);
    let plain = sandbox.mesh("--tolerance 0.7 --max-area 5000 --min-angle 20 --streams 0.01 --out-crs EPSG:25832");
    for flags in [
        "--tolerance 70cm --max-area 0.5ha --min-angle 20deg --streams 1ha --out-crs 25832 -o dem.vtk",
        "--tolerance 0.7m --max-area 5000m² --min-angle 20° --streams 0.01km2 --out-crs 25832 --output dem.vtk",
    ] {
        assert_eq!(sandbox.mesh(flags), plain, "{flags}");
    }
}

#[test]
fn wrong_usage_gets_its_remedy() {
    let sandbox = Sandbox::new(HILLS);
    for (command, words) in [
        ("dem.tif", "rasputin mesh --dem"),
        ("mesh dem.tif", "as in --dem dem.tif"),
        ("mesh --dem dem.tif --out a.vtk b.nc", "repeat --out"),
        ("mesh --dem dem.tif --drain", "--tolerance 5 keeps"),
        ("mesh --dem dem.tif --tolerance 0,5", "decimal point"),
        ("mesh --dem dem.tif --tolerance 3ft", "50cm"),
        ("mesh --dem dem.tif --tolerance 1 --max-area 5km", "1km2"),
        ("mesh --dem dem.tif --triangles 5,000", "digits alone"),
        ("mesh --dem dem.tif --tolerance 1 --streams dem.tif", "--features river=dem.tif"),
        ("mesh --dem dem.tif --tolerance 1 --outlet 500100,6999900", "not commas"),
        ("mesh --dem dem.tif --tolerance 1 --features glacier=a.shp", "--attribute glacier=a.shp"),
        ("verify --dem dem.tif dem.vtk", "name the mesh first"),
    ] {
        sandbox.refuses(command, 2, &[words]);
    }
}

#[test]
fn an_outlet_that_misses_the_dem_is_told_what_would_hit() {
    let sandbox = Sandbox::new(HILLS);
    for (typed, words) in [
        ("6999800 500200", "try --outlet 500200 6999800\n"),
        ("15.004 63.1275", "try --outlet 15.004 63.1275 --outlet-crs EPSG:4326"),
        ("63.1275 15.004", "try --outlet 15.004 63.1275 --outlet-crs EPSG:4326"),
        ("63.1275 15.004 --outlet-crs 4326", "try --outlet 15.004 63.1275\n"),
    ] {
        sandbox.refuses(&format!("catchment --dem dem.tif --outlet {typed} --out a.gpkg"), 1, &[words]);
    }
}

#[test]
fn a_file_of_the_wrong_kind_is_named_as_such() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write("gauge.geojson", r#"{"type": "Point", "coordinates": [1, 2]}"#);
    sandbox.write("gauges.csv", "name,x,y\nA,1,2\n");
    sandbox.mesh("--out dem.nc");
    for (command, words) in [
        ("mesh --dem gauge.geojson", "a raster is needed"),
        ("mesh --dem dem.tif --tolerance 1 --domain dem.tif", "it is a raster"),
        ("mesh --dem dem.tif --tolerance 1 --features gauges.csv", "a column named WKT"),
        ("verify dem.nc --dem dem.tif", "--out FILE.vtk"),
    ] {
        sandbox.refuses(command, 1, &[words]);
    }
}

#[test]
fn a_mesh_with_no_size_says_that_its_error_has_no_bound() {
    let (_, summary) = Sandbox::new(HILLS).run("mesh --dem dem.tif", 0);
    assert!(summary.contains("no bound on the error"), "{summary}");
}

#[test]
fn help_is_short_in_order_and_offers_only_what_works() {
    let sandbox = Sandbox::new(HILLS);
    let [short, long, plan] = ["mesh -h", "mesh --help", "pieces plan --help"].map(|ask| sandbox.run(ask, 0).0);
    assert!(short.starts_with("Examples:") && !short.contains("--snap-spacing") && long.contains("--snap-spacing"));
    let headings = ["Input", "Extent", "Size", "Shape", "Features", "Water", "Cells", "Output", "Run"];
    assert!(headings.map(|heading| long.find(&format!("\n{heading}:\n")).unwrap()).is_sorted());
    for flag in ["--outlet", "--allow-cut", "--streams", "--drain", "--triangles", "--stride", "--voids"] {
        assert!(long.contains(flag) && !plan.contains(flag), "{flag}");
    }
}

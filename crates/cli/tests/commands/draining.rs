//! `--drain` and `--save-dem`.

use serde_json::json;

use crate::sandbox::{HILLS, Sandbox, TestDem};

/// Falls to the east along row 20, but for a dam of 7 m in column 30 and a pit of 3 m on the slope.
const VALLEY: TestDem = TestDem {
    height: |row, col| {
        let flaw = match (row, col) {
            (_, 30) => 7.0,
            (10, 10) => -3.0,
            _ => 0.0,
        };
        100.0 - col as f32 / 4.0 + row.abs_diff(20) as f32 + flaw
    },
    ..HILLS
};

#[test]
fn the_record_counts_pits_and_what_removing_them_took() {
    let sandbox = Sandbox::new(VALLEY);
    let plain = sandbox.mesh("--tolerance 0.1");
    assert_eq!((&plain["pits"], &plain["drain"]), (&json!(2), &json!(null)));

    let record = sandbox.mesh("--tolerance 0.1 --drain");
    assert_eq!(record["pits"], 0);
    let dam = json!({"nodes": 1, "volume_m3": 650.0, "largest": {"metres": 6.5, "x": 500_300.0, "y": 6_999_800.0}});
    assert_eq!(record["drain"]["lowered"], dam);
    assert_eq!(record["drain"]["raised"]["largest"], json!({"metres": 1.75, "x": 500_100.0, "y": 6_999_900.0}));
    assert!(sandbox.title().contains("drain=boundary"));
}

#[test]
fn a_budget_is_met_though_drainage_first_adds_more_than_all_of_it() {
    let height = |row: usize, col: usize| 100.0 + ((row * 7919 + col * 104_729) * (row + col) % 101) as f32;
    let sandbox = Sandbox::new(TestDem { height, ..HILLS });
    let record = sandbox.mesh("--triangles 60 --drain");
    assert!(record["triangles"].as_u64().unwrap() <= 60 && record["pits"] == 0, "{record}");
}

#[test]
fn the_saved_dem_is_the_one_that_was_meshed() {
    let degrees = TestDem { crs: "EPSG:4326", first_node: [10.0, 46.0], cell: 1.0 / 3600.0, ..VALLEY };
    let points = || TestDem { metadata: &[("AREA_OR_POINT", "Point")], ..degrees };
    let cases = [(VALLEY, ""), (points(), ""), (points(), "--registration cell"), (points(), "--arcseconds 3")];
    for (dem, flags) in cases {
        let sandbox = Sandbox::new(dem);
        sandbox.mesh(&format!("--tolerance 0.1 --drain --save-dem saved.tif {flags}"));
        sandbox.run("verify dem.vtk --dem saved.tif", 0);
        let (_, stderr) = sandbox.run("verify dem.vtk --dem dem.tif", 1);
        assert!(stderr.contains("--save-dem"), "{stderr}");
    }
}

#[test]
fn a_river_over_a_ridge_is_cut_whichever_way_it_was_drawn() {
    let sandbox = Sandbox::new(VALLEY);
    let mut cuts = Vec::new();
    for ends in ["500020 6999800,500450 6999800", "500450 6999800,500020 6999800"] {
        sandbox.write("river.csv", format!("id,WKT\n1,\"LINESTRING({ends})\"\n"));
        let (_, stderr) = sandbox
            .run("mesh --dem dem.tif --tolerance 0.1 --drain --save-dem saved.tif --features river=river.csv", 0);
        sandbox.run("verify dem.vtk --dem saved.tif", 0);
        cuts.push(
            stderr.lines().find(|line| line.contains("rivers cut into the DEM by up to 6.")).expect(&stderr).to_owned(),
        );
    }
    assert_eq!(cuts[0], cuts[1]);
}

#[test]
fn flags_that_cannot_work_are_refused() {
    let sandbox = Sandbox::new(VALLEY);
    sandbox.refuses("mesh --dem dem.tif --drain", 2, &["--tolerance"]);
    sandbox.refuses("mesh --dem dem.tif --tolerance 1 --save-dem saved.tif", 2, &["--drain"]);
    sandbox.refuses("mesh --dem dem.tif --tolerance 1 --drain --save-dem saved.asc", 2, &[".tif"]);
    sandbox.refuses("mesh --dem dem.tif --tolerance 1 --drain --save-dem dem.tif", 1, &["input", "--save-dem"]);
    let band = r#"<VRTRasterBand dataType="Float32" band="1"/>"#;
    let place = "<SRS>EPSG:25833</SRS><GeoTransform>500000,1,0,7000000,0,-1</GeoTransform>";
    sandbox.write(
        "vast.vrt",
        format!(r#"<VRTDataset rasterXSize="60000" rasterYSize="60000">{place}{band}</VRTDataset>"#),
    );
    sandbox.refuses("mesh --dem vast.vrt --tolerance 1 --drain", 1, &["--drain", "memory", "--bbox"]);
}

#[test]
fn a_number_of_triangles_holds_with_those_that_drainage_adds() {
    let sandbox = Sandbox::new(HILLS);
    sandbox.write("dem.tif", include_bytes!("../../../../tests/fixtures/copernicus_san_gabriel.tif"));
    let triangles = sandbox.mesh("--triangles 5000 --drain")["triangles"].as_u64().unwrap();
    assert!((4750..=5000).contains(&triangles), "{triangles}");
}

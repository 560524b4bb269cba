//! `--domain`: what is meshed, and what is said of the rest.

use rasputin_mesh::Kind;

use crate::layers::{UTM, assert_near, local, rectangle, transformed};
use crate::sandbox::{HILLS, NODATA, Sandbox, TestDem};

pub const HOLED: &str = "POLYGON((25 25,425 25,425 325,25 325,25 25),(105 105,105 205,205 205,205 105,105 105))";
pub const HOLED_AREA: f64 = 110_000.0;
const HILLS_AREA: f64 = 490.0 * 390.0;
const ELLIPSOID_AREA: f64 = 5.100_656_217e14;
const DEGREES: TestDem = TestDem { crs: "EPSG:4326", first_node: [15.0, 60.0], cell: 0.001, ..HILLS };

#[test]
fn every_way_to_draw_a_domain_gives_its_area() {
    let cases: [(&[&str], f64); 10] = [
        (&[HOLED], HOLED_AREA),
        (&["POLYGON((25 25,25 325,425 325,425 25,25 25),(105 105,105 205,205 205,205 105,105 105))"], HOLED_AREA),
        (&["MULTIPOLYGON(((5 5,105 5,105 105,5 105,5 5)),((55 55,155 55,155 155,55 155,55 55)))"], 17_500.0),
        (&["POLYGON((5 5,105 5,5 105,5 5))", "POLYGON((105 5,105 105,5 105,105 5))"], 10_000.0),
        (&["POLYGON ZM((5 5 1 2,105 5 3 4,5 105 5 6,5 5 1 2))"], 5000.0),
        (&["GEOMETRYCOLLECTION(POINT(1 1),MULTIPOLYGON(((5 5,105 5,5 105,5 5))),LINESTRING(0 0,9 9))"], 5000.0),
        (&["MULTILINESTRING((5 5,105 5,5 105,5 5),(15 15,25 15,15 25,15 15))"], 4950.0),
        (&["LINESTRING(5 5,105 5,5 105,5 5)"], 5000.0),
        (&["POLYGON((5 5,105 105,105 5,5 105,5 5))"], 5000.0),
        (&["CURVEPOLYGON(CIRCULARSTRING(105 205,305 205,105 205))"], 31_415.9),
    ];
    for (shapes, area) in cases {
        let sandbox = Sandbox::new(HILLS);
        sandbox.write_local("basin.gpkg", shapes);
        let (record, summary) = sandbox.follow("--domain basin.gpkg");
        let within = if shapes[0].starts_with("CURVE") { 10.0 } else { 1e-4 };
        assert_near(&sandbox.area(None), area, within);
        assert_near(&record["domain"]["area_m2"], area, within);
        assert!(record["domain"]["share_lost"] == 0.0 && !summary.contains("no heights"), "{summary}");
    }
}

#[test]
fn the_summary_leads_with_the_share_lost() {
    let sandbox = Sandbox::new(TestDem { height: |row, _| if row < 20 { NODATA } else { 5.0 }, ..HILLS });
    sandbox.write_local("basin.shp", &[&rectangle([-200.0, 90.0, 200.0, 290.0])]);
    let (record, summary) = sandbox.follow("--domain basin.shp");
    assert!(summary.starts_with("75.00 % of the domain has no heights; 20,000 m² of 80,000 m²"), "{summary}");
    assert_near(&record["domain"]["share_lost"], 0.75, 1e-12);
    assert_near(&sandbox.length(Kind::DataEdge), 300.0, 1e-6);

    sandbox.write_local("void.shp", &[&rectangle([100.0, 250.0, 200.0, 350.0])]);
    sandbox.refuses_to_follow(
        "--domain void.shp",
        1,
        &["void.shp", "NoData", "x 500100 to 500200", "500000 to 500490"],
    );
}

#[test]
fn corners_on_nodes_stay_on_nodes() {
    let dem = TestDem { first_node: [500_000.3, 7_900_000.7], cell: 0.7, ..HILLS };
    let [west, east] = [3.0, 41.0].map(|col| dem.first_node[0] + col * dem.cell);
    let [south, north] = [33.0, 7.0].map(|row| dem.first_node[1] - row * dem.cell);
    let sandbox = Sandbox::new(dem);
    sandbox.write_shapes("basin.shp", UTM, &[rectangle([west, south, east, north])]);
    sandbox.follow("--domain basin.shp");
    let corner = sandbox.points().into_iter().find(|[x, y, _]| (x - west).hypot(y - north) < 1e-8).unwrap();
    assert_eq!(corner[2], f64::from((HILLS.height)(7, 3)));
}

#[test]
fn any_crs_and_axis_order() {
    let cases =
        [("gpkg", "EPSG:4326"), ("gml", "EPSG:4258"), ("shp", "EPSG:3857"), ("fgb", "EPSG:3035"), ("kml", "EPSG:4326")];
    for (suffix, crs) in cases {
        let sandbox = Sandbox::new(HILLS);
        sandbox.write_layers(&format!("basin.{suffix}"), crs, &[("basin", &[transformed(&local(HOLED), UTM, crs)])]);
        sandbox.follow(&format!("--domain basin.{suffix}"));
        assert_near(&sandbox.area(None), HOLED_AREA, 1.0);
    }
}

#[test]
fn the_world_as_a_domain() {
    let dems = [
        HILLS,
        DEGREES,
        TestDem { first_node: [179.98, -17.0], ..DEGREES },
        TestDem { first_node: [241.0, 35.0], ..DEGREES },
        TestDem { crs: "EPSG:32660", first_node: [833_800.0, 200.0], ..HILLS },
        TestDem { crs: "EPSG:3413", first_node: [-200.0, -1_900_000.0], ..HILLS },
        TestDem { crs: "EPSG:32761", first_node: [1_999_800.0, 2_000_200.0], ..HILLS },
    ];
    for dem in dems {
        let sandbox = Sandbox::new(dem);
        sandbox.mesh("--tolerance 1");
        let whole = sandbox.area(None).as_f64().unwrap();
        sandbox.write_shapes("world.gpkg", "EPSG:4326", &[rectangle([-180.0, -90.0, 180.0, 90.0])]);
        let (record, summary) = sandbox.follow("--domain world.gpkg");
        assert_near(&sandbox.area(None), whole, whole * 1e-3);
        assert_near(&record["meshed_area_m2"], whole, whole * 2e-3);
        assert_near(&record["domain"]["area_m2"], ELLIPSOID_AREA, 1e8);
        assert!(summary.starts_with("over 99.99 %"), "{summary}");
        assert_eq!(sandbox.length(Kind::Domain), 0.0);
    }
}

#[test]
fn a_country_as_a_domain() {
    // The legs of the comb leave the DEM's surroundings, and join far away. The CRS keeps areas.
    let [x, y, far] = [4_575_000.0, 4_450_000.0, 900_000.0];
    let comb = [
        [0.0, 0.0],
        [20e4, 0.0],
        [20e4, -far],
        [-6e4, -far],
        [-6e4, 0.0],
        [-3e4, 0.0],
        [-3e4, -5e5],
        [-1e4, -5e5],
        [-1e4, 0.0],
    ];
    let ring: Vec<_> =
        comb.iter().chain(&comb[..1]).map(|[east, north]| format!("{} {}", x + east, y + 15e4 + north)).collect();
    let sandbox = Sandbox::new(HILLS);
    sandbox.write_shapes("country.shp", "EPSG:3035", &[format!("POLYGON(({}))", ring.join(","))]);
    let (record, summary) = sandbox.follow("--domain country.shp");
    assert_near(&sandbox.area(None), HILLS_AREA, 1e-3);
    assert_near(&record["domain"]["area_m2"], 26e4 * far - 2e4 * 5e5, 1e6);
    assert!(!summary.contains("mended"), "{summary}");
}

#[test]
fn the_share_lost_is_of_the_ground_and_not_of_the_degrees() {
    let sandbox = Sandbox::new(TestDem { first_node: [10.0, 60.0], cell: 0.5, ..DEGREES });
    sandbox.write_shapes("north.shp", "EPSG:4326", &[rectangle([12.0, 50.0, 14.0, 70.0])]);
    let (record, _) = sandbox.follow("--domain north.shp --out-crs EPSG:4326");
    let [south, edge, north] = [50.0, 60.0, 70.0].map(|latitude: f64| latitude.to_radians().sin());
    assert_near(&record["domain"]["share_lost"], (north - edge) / (north - south), 1e-3);
}

#[test]
fn longitudes_may_be_a_turn_apart() {
    for (dem_west, west, east) in [(241.0, -118.99, -118.97), (-119.0, 241.01, 241.03), (179.98, 179.99, -179.99)] {
        for crs in ["EPSG:4326", "EPSG:4269"] {
            let sandbox = Sandbox::new(TestDem { first_node: [dem_west, 35.0], ..DEGREES });
            sandbox.write_shapes("basin.shp", crs, &[rectangle([west, 34.97, east, 34.99])]);
            let (record, _) = sandbox.follow("--domain basin.shp");
            assert_eq!(record["domain"]["share_lost"], 0.0);
            assert_near(&sandbox.area(None), 1826.2 * 2218.8, 1e4);
        }
    }
}

#[test]
fn edges_are_straight_in_the_meshs_crs() {
    let sandbox = Sandbox::new(TestDem { cell: 0.01, ..DEGREES });
    let [west, south, east, north] = [502_000.0, 6_612_000.0, 525_000.0, 6_648_000.0];
    sandbox.write_shapes("box.shp", "EPSG:32633", &[rectangle([west, south, east, north])]);
    sandbox.follow("--domain box.shp");
    for [x, y, _] in sandbox.edges(Kind::Domain).into_iter().flatten() {
        let miss = [x - west, x - east, y - south, y - north].map(f64::abs).into_iter().fold(f64::MAX, f64::min);
        assert!(miss < 0.003, "{x} {y} is {miss} m off");
    }
}

#[test]
fn a_domain_along_the_dems_edge_or_far_outside_adds_few_vertices() {
    let sandbox = Sandbox::new(DEGREES);
    let plain = sandbox.mesh("--tolerance 1")["vertices"].as_u64().unwrap() as usize;
    for (name, bounds) in [("edge.shp", [15.0, 59.961, 15.049, 60.0]), ("far.shp", [14.5, 59.5, 15.5, 60.5])] {
        sandbox.write_shapes(name, "EPSG:4326", &[rectangle(bounds)]);
        sandbox.follow(&format!("--domain {name}"));
        assert!(sandbox.points().len() < 2 * plain, "{} against {plain}", sandbox.points().len());
    }
}

#[test]
fn a_mirrored_map_keeps_triangles_counter_clockwise() {
    let sandbox = Sandbox::new(TestDem { first_node: [15.0, 50.0], ..DEGREES });
    sandbox.write_shapes(
        "thin.shp",
        "EPSG:4326",
        &["POLYGON((15.001 49.999,15.04 49.99,15.04 49.97,15.02 49.9946,15.001 49.999))"],
    );
    sandbox.follow("--domain thin.shp --out-crs EPSG:2065");
    assert!(sandbox.area(None).as_f64().unwrap() > 0.0);
}

#[test]
fn the_snap_grid_is_in_metres_and_divides_the_cells() {
    let sandbox = Sandbox::new(HILLS);
    let source = "<SimpleSource><SourceFilename relativeToVRT='1'>heights.tif</SourceFilename></SimpleSource>";
    std::fs::rename(sandbox.path("dem.tif"), sandbox.path("heights.tif")).unwrap();
    let head = "<SRS>EPSG:2264</SRS><GeoTransform>2000000,10,0,700400,0,-10</GeoTransform>";
    let band = format!("<VRTRasterBand dataType='Float32'><UnitType>ft</UnitType>{source}</VRTRasterBand>");
    sandbox.write("dem.tif", format!("<VRTDataset rasterXSize='50' rasterYSize='40'>{head}{band}</VRTDataset>"));
    sandbox.write_shapes("lot.shp", "EPSG:2264", &[rectangle([2_000_105.0, 700_105.0, 2_000_205.0, 700_205.0])]);
    let foot = 1200.0 / 3937.0;
    for (flag, pixels) in
        [("", 3048.0), ("--snap-spacing 1", 3.0), ("--snap-spacing 99", 1.0), ("--snap-spacing 0", 1e6)]
    {
        let (record, _) = sandbox.follow(&format!("--domain lot.shp {flag}"));
        assert_near(&record["snap_spacing_m"][0], 10.0 * foot / pixels, 1e-12);
        assert_near(&record["meshed_area_m2"], (100.0 * foot) * (100.0 * foot), 1e-6);
    }
}

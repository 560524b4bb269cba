//! Where ingestion puts the samples of raw tiles and of POGs.

use rasputin_pog::{Dem, DemSource, Registration, Rung, Shift};

const SECOND: f64 = 1.0 / 3600.0;
const POINT: (&str, &str) = ("AREA_OR_POINT", "Point");
const SHIFTED: (&str, &str) = ("POG_REGISTRATION_SHIFT", "+0.5,-0.5");
const AT_ONE_SECOND: (&str, &str) = ("POG_REGISTRATION_SHIFT_ARCSECONDS", "1");

/// An empty raster of 61 x 61 cells with this north-west corner.
fn open(epsg: u32, [west, north]: [f64; 2], cell: f64, items: &[(&str, &str)], registration: Registration) -> Dem {
    let items: String = items.iter().map(|(key, value)| format!(r#"<MDI key="{key}">{value}</MDI>"#)).collect();
    let vrt = format!(
        r#"<VRTDataset rasterXSize="61" rasterYSize="61"><SRS>EPSG:{epsg}</SRS><Metadata>{items}</Metadata>
        <GeoTransform>{west},{cell},0,{north},0,-{cell}</GeoTransform><VRTRasterBand dataType="Int16"/></VRTDataset>"#
    );
    Dem::open(&DemSource { registration: Some(registration), ..DemSource::new(vrt) }).unwrap()
}

fn raw_tile(west: f64, registration: Registration) -> Dem {
    open(4326, [west - SECOND / 2.0, 35.0 + SECOND / 2.0], 0.000277777777778, &[POINT], registration)
}

fn assert_first_node(dem: &Dem, expected: [f64; 2]) {
    let node = dem.geometry.node(0, 0);
    assert!((node[0] - expected[0]).hypot(node[1] - expected[1]) < 1e-12, "{node:?} is not {expected:?}");
}

#[test]
fn a_point_registered_tile_is_shifted_but_stays_where_it_was_surveyed() {
    let dem = raw_tile(-119.0, Registration::Surveyed);
    assert_eq!(dem.shift, Some(Shift { applied_at: Rung::from_arcseconds("1") }));
    assert_eq!(dem.geometry.first, [61.0 * 3600.0, 55.0 * 3600.0]);
    assert_eq!(dem.geometry.spacing, [SECOND; 2]);
    assert_eq!((dem.geometry.shape.rows, dem.geometry.shape.cols), (61, 61));
    assert_first_node(&dem, [-119.0, 35.0]);
    assert_first_node(&raw_tile(-119.0, Registration::Cell), [-119.0 + SECOND / 2.0, 35.0 - SECOND / 2.0]);
}

#[test]
fn a_tile_its_pog_and_its_neighbour_agree_to_the_bit() {
    for registration in [Registration::Surveyed, Registration::Cell] {
        let tile = raw_tile(-119.0, registration).geometry;
        assert_eq!(open(4326, [-119.0, 35.0], SECOND, &[SHIFTED, AT_ONE_SECOND], registration).geometry, tile);
        assert_eq!(open(4326, [-119.0, 35.0], SECOND, &[SHIFTED], registration).geometry, tile);
        let neighbour = raw_tile(-119.0 + 7.0 * SECOND, registration).geometry;
        assert!((0..54).all(|col| neighbour.node(3, col) == tile.node(3, col + 7)));
    }
}

#[test]
fn a_coarse_pog_undoes_the_shift_of_the_rung_where_it_was_applied() {
    let coarse = |items| open(4326, [10.0, 50.0], 30.0 * SECOND, items, Registration::Surveyed);
    assert_first_node(&coarse(&[SHIFTED, AT_ONE_SECOND]), [10.0 + 14.5 * SECOND, 50.0 - 14.5 * SECOND]);
    let unnamed = coarse(&[SHIFTED]);
    assert_eq!(unnamed.shift, Some(Shift { applied_at: None }));
    assert_first_node(&unnamed, [10.0 + 15.0 * SECOND, 50.0 - 15.0 * SECOND]);
}

#[test]
fn other_grids_keep_their_cell_centres() {
    let cases: [(u32, f64, &[_], bool, bool); 4] = [
        (4326, 0.0, &[], true, true),
        (4326, -0.5, &[], true, false),
        (4326, 0.3, &[POINT], true, false),
        (32633, -0.5, &[POINT], false, false),
    ];
    for (epsg, inset, items, has_rung, on_global_grid) in cases {
        let dem = open(epsg, [10.0 + inset * SECOND, 50.0 - inset * SECOND], SECOND, items, Registration::Cell);
        assert_eq!((dem.rung.is_some(), dem.on_global_grid, dem.shift), (has_rung, on_global_grid, None));
        assert_first_node(&dem, [10.0 + (inset + 0.5) * SECOND, 50.0 - (inset + 0.5) * SECOND]);
    }
}

//! The way onto a rung, for each class and kind of grid.

use gdal::DriverManager;
use gdal::raster::{Buffer, GdalDataType};
use rasputin_pog::{
    Band, CellSource, Class, Entered, Entry, EntryError, Extent, Grid, Method, Rung, Shift, Value, Weighting, nodata_of,
};
use rasputin_raster::{Crs, Geometry, RasterFile, Reprojection, Shape, Window};

const INTENSIVE: Class = Class::Intensive(Weighting::Area);
const CATEGORICAL: Class = Class::Categorical { none: 7 };

fn rung(text: &str) -> Rung {
    text.parse().unwrap()
}

/// Values by column and row.
fn field<V: Value>(value: impl Fn(usize, usize) -> V + Sync) -> impl CellSource<V> {
    move |Window { row, col, rows, cols }| {
        Ok((0..rows * cols).map(|index| value(col + index % cols, row + index / cols)).collect())
    }
}

fn noise(col: usize, row: usize) -> i64 {
    ((col * 7919 + row * 104_729 + col * row * 31) % 1000) as i64
}

fn aligned<V: Value>(own: &str, cells: Extent, shifted: bool, to: &str, class: Class) -> Entry {
    let (own, crs) = (rung(own), "EPSG:4326".parse().unwrap());
    let shift = shifted.then_some(Shift { applied_at: Some(own) });
    Entry::new::<V>(
        Grid {
            geometry: own.geometry(cells, 0.0),
            crs: Some(&crs),
            aligned: Some(own),
            shift,
            point_registered: shifted,
        },
        rung(to),
        class,
    )
    .unwrap()
}

/// A CRS, the north-west corner, the cell size, and the columns and rows.
type Placed = (&'static str, [f64; 2], f64, [usize; 2]);

fn geometry_of((_, [west, north], cell, [cols, rows]): Placed) -> Geometry {
    Geometry::new(Shape { rows, cols }, [west + cell / 2.0, north - cell / 2.0], [cell; 2])
}

fn placed<V: Value>(place: Placed, to: &str, class: Class) -> Entry {
    let crs = place.0.parse().unwrap();
    Entry::new::<V>(
        Grid { geometry: geometry_of(place), crs: Some(&crs), aligned: None, shift: None, point_registered: false },
        rung(to),
        class,
    )
    .unwrap()
}

fn whole<V: Value>(entry: &Entry, source: &impl CellSource<V>) -> Entered<V> {
    entry.read(source, entry.extent).unwrap()
}

const UTM: Placed = ("EPSG:32633", [300_000.0, 6_600_000.0], 30.0, [300, 270]);
const OFF_GRID: Placed = ("EPSG:4326", [10.003, 60.001], 0.007, [90, 70]);
const AWKWARD: [(Placed, &str); 9] = [
    (UTM, "1"),
    (UTM, "30"),
    (UTM, "36000"),
    (OFF_GRID, "10"),
    (("EPSG:4326", [-0.5, 90.5], 1.0, [361, 181]), "18000"),
    (("EPSG:32660", [600_000.0, 6_600_000.0], 2000.0, [90, 60]), "150"),
    (("EPSG:3031", [-500_000.0, 500_000.0], 20_000.0, [51, 50]), "1800"),
    (("EPSG:3857", [-20_037_508.0, 15e6], 400_750.16, [100, 70]), "3600"),
    (("EPSG:4301", [139.0, 36.0], 0.01, [50, 50]), "30"),
];

#[test]
fn rows_have_the_defined_hectares_and_children_add_up() {
    let five_minutes = rung("300");
    assert!((five_minutes.hectares(0) / 6.300326848958333 - 1.0).abs() < 1e-9);
    assert!((five_minutes.hectares(1079) / 8547.963788587338 - 1.0).abs() < 1e-12);
    assert!((2.0 * rung("648000").hectares(0) - 51_006_562_172.167_6).abs() < 1e-3);
    let children: f64 = (70_000..70_100).map(|row| 100.0 * rung("0.3").hectares(row)).sum();
    assert!((children / rung("30").hectares(700) - 1.0).abs() < 1e-12);
}

#[test]
fn arcseconds_are_read_as_people_write_them() {
    for (text, exact) in
        [("3.0", "3"), ("0.3", "3/10"), ("0.333", "1/3"), ("0.111", "1/9"), ("1-3sec", "1/3"), ("6/2", "3")]
    {
        assert_eq!(text.parse().ok(), Rung::from_arcseconds(exact), "{text}");
    }
    for (text, words) in [("5", "3 and 9"), ("0.01", "1/9 and 3/10"), ("1e9", "324000 and 648000"), ("1/0", "such as")]
    {
        assert!(text.parse::<Rung>().unwrap_err().contains(words), "{text}");
    }
}

#[test]
fn nested_rungs_aggregate_by_class() {
    // Two parents; the second has no child with a value.
    let cells = Extent { row: 4, col: 6, rows: 2, cols: 4 };
    let source = field(|col, row| if col < 2 { [[-1, -4], [-4, i64::MISSING]][row][col] } else { i64::MISSING });
    let read = |class| whole(&aligned::<i64>("900", cells, false, "1800", class), &source);
    assert_eq!(read(Class::Extensive).values, [-9, 0]);
    assert_eq!(read(CATEGORICAL).values, [-4, 7]);
    assert_eq!(read(Class::Covariate).values, [-3, i64::MISSING]);
    let [north, south] = [4, 5].map(|row| rung("900").hectares(row));
    let cover = read(Class::Covariate).cover;
    assert!((cover[0] * rung("1800").hectares(2) / (2.0 * north + south) - 1.0).abs() < 1e-12 && cover[1] == 0.0);

    let by_row = field(|_, row| row as f64);
    let mean = |class| whole(&aligned::<f64>("900", cells, false, "1800", class), &by_row).values[0];
    assert!((mean(INTENSIVE) - south / (north + south)).abs() < 1e-12);
    assert_eq!(mean(Class::Intensive(Weighting::None)), 0.5);
    let halves = field(|col, _| [-2, -3, 2, 3][col]);
    assert_eq!(whole(&aligned::<i64>("900", cells, false, "1800", Class::Covariate), &halves).values, [-3, 3]);
}

#[test]
fn integer_sums_are_exact_or_refused() {
    let entry = aligned::<i64>("900", Extent { row: 0, col: 0, rows: 2, cols: 2 }, false, "1800", Class::Extensive);
    assert_eq!(whole(&entry, &field(|_, _| (1_i64 << 60) + 1)).values, [(1 << 62) + 4]);
    assert!(matches!(entry.read(&field(|_, _| 1_i64 << 62), entry.extent), Err(EntryError::Overflow)));
}

#[test]
fn a_shifted_tile_is_copied_without_its_repeated_edges() {
    let tile = Extent { row: 1200, col: 2400, rows: 121, cols: 121 };
    let entry = aligned::<i64>("30", tile, true, "30", Class::Covariate);
    assert_eq!((entry.method, entry.extent), (Method::Copy, Extent { rows: 120, cols: 120, ..tile }));
    let corner = entry.read(&field(noise), Extent { row: 1319, col: 2519, rows: 2, cols: 2 }).unwrap();
    assert_eq!(corner.values, [noise(119, 119), i64::MISSING, i64::MISSING, i64::MISSING]);
    assert_eq!(aligned::<i64>("30", tile, false, "30", Class::Covariate).extent, tile);
    assert_eq!(
        aligned::<i64>("30", tile, true, "3600", Class::Covariate).extent,
        Extent { row: 10, col: 20, rows: 1, cols: 1 }
    );
}

#[test]
fn longitudes_from_0_to_360_wrap() {
    let entry = aligned::<i64>("3600", Extent { row: 0, col: 180, rows: 180, cols: 360 }, false, "3600", CATEGORICAL);
    assert_eq!(entry.extent, Extent::of_shape(rung("3600").shape()));
    assert!(
        (0..360).map(|col| (col + 180) % 360).eq(whole(&entry, &field(|col, _| col as i64)).values[..360].to_vec())
    );
}

#[test]
fn an_extensive_total_survives_any_resample() {
    for (place, to) in AWKWARD {
        let [cols, rows] = place.3;
        let amount = |col, row| noise(col, row) * 1_000_000_007 - 5;
        let total: i64 = (0..rows * cols).map(|index| amount(index % cols, index / cols)).sum();
        let entry = placed::<i64>(place, to, Class::Extensive);
        assert_eq!(whole(&entry, &field(amount)).values.iter().sum::<i64>(), total, "{place:?} at {to}");
        let sum: f64 = whole(&entry, &field(|col, row| amount(col, row) as f64)).values.iter().sum();
        assert!((sum / total as f64 - 1.0).abs() < 1e-12, "{place:?} at {to}");
    }
}

#[test]
fn an_even_spread_on_an_equal_area_map_gives_each_cell_its_hectares() {
    let entry = placed::<f64>(("EPSG:3035", [5e6, 4e6], 100.0, [300, 300]), "10", Class::Extensive);
    let Entered { values, cover } = whole(&entry, &field(|_, _| 1.0));
    let inner: Vec<_> = (0..values.len()).filter(|&index| cover[index] > 1.0 - 1e-9).collect();
    assert!(inner.len() > values.len() / 2);
    for index in inner {
        let hectares = entry.rung.hectares(entry.extent.row + (index / entry.extent.cols) as i64);
        assert!((values[index] / hectares - 1.0).abs() < 1e-3, "{} is not {hectares}", values[index]);
    }
}

#[test]
fn no_cell_depends_on_its_window() {
    let source = field(|col, row| if noise(col, row) < 50 { f64::NAN } else { (noise(col, row) % 9) as f64 / 7.0 });
    for (place, to) in AWKWARD {
        for class in [Class::Extensive, CATEGORICAL, Class::Covariate] {
            let entry = placed::<f64>(place, to, class);
            let (extent, all) = (entry.extent, whole(&entry, &source).values);
            for piece in extent.pieces(Shape { rows: extent.rows / 2 + 1, cols: extent.cols / 2 + 1 }) {
                for (index, value) in entry.read(&source, piece).unwrap().values.into_iter().enumerate() {
                    let (col, row) = (piece.col + (index % piece.cols) as i64, piece.row + (index / piece.cols) as i64);
                    assert_eq!(value.to_bits(), all[extent.index(col, row)].to_bits(), "{class} {place:?} at {to}");
                }
            }
        }
    }
}

#[test]
fn a_resampled_plane_stays_in_its_place() {
    let cases = [
        (UTM, "1/3", Method::Bilinear, 0.01),
        (UTM, "10", Method::Average, 0.05),
        (OFF_GRID, "15", Method::Bilinear, 1e-5),
    ];
    for (place, to, method, slack) in cases {
        let entry = placed::<f64>(place, to, Class::Covariate);
        assert_eq!(entry.method, method);
        let values = whole(&entry, &field(|col, row| col as f64 + 2.0 * row as f64)).values;
        let (nodes, source, cols) = (entry.rung.geometry(entry.extent, 0.0), geometry_of(place), entry.extent.cols);
        let mut points: Vec<_> = (0..values.len()).map(|index| nodes.node(index / cols, index % cols)).collect();
        Reprojection::new(&"EPSG:4326".parse().unwrap(), &place.0.parse().unwrap()).unwrap().apply(&mut points);
        let is_inner =
            |position: [f64; 2]| (0..2).all(|axis| (10.0..source.last()[axis] - 10.0).contains(&position[axis]));
        let positions = points.into_iter().map(|point| source.position(point));
        let inner: Vec<_> = positions.zip(&values).filter(|&(position, _)| is_inner(position)).collect();
        assert!(inner.len() > values.len() / 3);
        for ([col, row], value) in inner {
            assert!((value - col - 2.0 * row).abs() < slack, "{value} at {col}, {row} of {place:?} at {to}");
        }
    }
}

#[test]
fn integers_and_labels_are_never_blended() {
    let cells = Extent { row: 30, col: 30, rows: 2, cols: 2 };
    let entry = aligned::<i64>("30", cells, false, "15", Class::Covariate);
    assert_eq!(
        (entry.method, &whole(&entry, &field(|col, _| 10 * col as i64)).values[..4]),
        (Method::Nearest, &[0, 0, 10, 10][..])
    );
    // A cell of 3" takes all of one cell of 2" and half of the next.
    let entry = aligned::<i64>("2", Extent { rows: 3, cols: 3, ..cells }, false, "3", CATEGORICAL);
    assert_eq!((entry.method, whole(&entry, &field(|col, _| [5, 1, 9][col])).values), (Method::Mode, vec![5, 9, 5, 9]));
}

#[test]
fn a_missing_value_does_not_blend() {
    for to in ["10", "150"] {
        let source = field(|col, row| if noise(col, row) < 100 { f64::MISSING } else { 4.0 });
        let values = whole(&placed::<f64>(OFF_GRID, to, Class::Covariate), &source).values;
        let valid: Vec<_> = values.iter().filter(|value| !value.is_nan()).collect();
        assert!(valid.len() > values.len() / 2 && valid.iter().all(|&value| (value - 4.0).abs() < 1e-12));
    }
}

#[test]
fn only_a_datum_near_wgs_84_is_taken_for_it() {
    let method = |code: &str, col, row| {
        let (own, crs) = (rung("30"), code.parse::<Crs>().unwrap());
        let geometry = own.geometry(Extent { row, col, rows: 9, cols: 9 }, 0.0);
        Entry::new::<f64>(
            Grid { geometry, crs: Some(&crs), aligned: Some(own), shift: None, point_registered: false },
            own,
            INTENSIVE,
        )
        .unwrap()
        .method
    };
    assert_eq!(method("EPSG:4269", 100 * 120, 54 * 120), Method::Copy);
    assert_eq!(method("EPSG:4301", 319 * 120, 54 * 120), Method::Bilinear);
}

#[test]
fn a_band_gives_wide_integers_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wide.tif");
    let mut dataset =
        DriverManager::get_driver_by_name("GTiff").unwrap().create_with_band_type::<u64, _>(&path, 3, 1, 1).unwrap();
    let mut band = dataset.rasterband(1).unwrap();
    band.set_no_data_value_u64(Some(u64::MAX)).unwrap();
    band.write((0, 0), (3, 1), &mut Buffer::new((3, 1), vec![(1 << 60) + 1, u64::MAX, 1 << 63])).unwrap();
    dataset.set_geo_transform(&[5.0, 1.0, 0.0, 5.0, 0.0, -1.0]).unwrap();
    dataset.close().unwrap();
    let band = Band::new(&path, &RasterFile::open(&path, &Default::default()).unwrap().header);
    let read = |cols| CellSource::<i64>::cells(&band, Window { row: 0, col: 0, rows: 1, cols });
    assert_eq!(read(2).unwrap(), [(1 << 60) + 1, i64::MISSING]);
    assert!(read(3).unwrap_err().cause.contains("2^63"));
    assert_eq!(
        [GdalDataType::UInt8, GdalDataType::UInt64, GdalDataType::Int16].map(nodata_of),
        [255, u64::MAX.into(), -9999]
    );
}

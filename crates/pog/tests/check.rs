//! Breaks each criterion in turn, and sees the check name it.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use gdal::raster::GdalDataType::{self, Float32, Float64, Int16, Int64};
use gdal::raster::RasterCreationOptions;
use gdal::{Dataset, DriverManager};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rasputin_pog::{
    ByRow, Check, Class, Destination, Extent, Kind, Metadata, Outcome, Pog, Value, Weighting, check_layout, write_area,
    write_tile_set,
};
use tempfile::{TempDir, tempdir};

const FULL: Check = Check { full: true, kind: None };
const WEIGHTED: Class = Class::Intensive(Weighting::Area);

fn globe(arcseconds: &str, data_type: GdalDataType, class: Class) -> Pog {
    Pog::global(arcseconds.parse().unwrap(), data_type, Metadata::new(class))
}

/// Values from 1 to 89, and voids in a covariate of integers.
fn write(pog: &Pog, path: &Path) {
    fn cells<V: Value>(window: Extent) -> Vec<V> {
        let [east, south] = window.end();
        let values = (window.row..south).flat_map(|row| (window.col..east).map(move |col| (row * row + col * 7) % 90));
        values.map(|value| if value == 0 && V::IS_INTEGER { V::MISSING } else { V::from_i64(value.max(1)) }).collect()
    }
    match pog.data_type.is_integer() {
        true => pog.write(path, &|window| Ok(cells::<i64>(window))).unwrap(),
        false => pog.write(path, &|window| Ok(cells::<f64>(window))).unwrap(),
    }
}

fn sound(data_type: GdalDataType, class: Class) -> (TempDir, PathBuf) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.tif");
    write(&globe("1800", data_type, class), &path);
    (folder, path)
}

/// Replaces the first occurrence.
fn patch(path: &Path, old: &[u8], new: &[u8]) {
    let bytes = fs::read(path).unwrap();
    let at = bytes.windows(old.len()).position(|part| part == old).expect("the file holds these bytes");
    fs::write(path, [&bytes[..at], new, &bytes[at + old.len()..]].concat()).unwrap();
}

fn failures(path: &Path) -> Vec<&'static str> {
    Check::default().run(path).unwrap().failures()
}

#[track_caller]
fn assert_names(path: &Path, criterion: &str) {
    let report = Check::default().run(path).unwrap();
    assert!(report.failures().contains(&criterion) && !report.passes(), "{criterion} should fail:\n{report}");
}

#[test]
fn every_class_passes_in_either_kind_of_number_on_or_off_the_coarser_grids() {
    let (folder, plain) = (tempdir().unwrap(), Class::Intensive(Weighting::None));
    let path = folder.path().join("a.tif");
    for class in [Class::Extensive, WEIGHTED, plain, Class::Categorical { none: 3 }, Class::Covariate] {
        for data_type in [class.stored_type(Int16), Float32] {
            let whole = globe("3600", data_type, class);
            let part =
                Pog { extent: Extent { row: 7, col: 13, rows: 36, cols: 540 }, ..globe("300", data_type, class) };
            for (pog, kind) in [(whole, Kind::Pog), (part, Kind::Subpog)] {
                write(&pog, &path);
                let report = FULL.run(&path).unwrap();
                assert!(report.passes() && report.kind == Some(kind), "{class} {data_type}:\n{report}");
            }
        }
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_eq!(Check { kind: Some(Kind::Pog), ..FULL }.run(&path).unwrap().failures(), ["extent"]);
}

#[test]
fn a_changed_header_fails_the_criterion_that_it_breaks() {
    let key = |key: u16, value: u16| [key, 0, 1, value].map(u16::to_le_bytes).concat();
    let cases: [(&str, GdalDataType, &[u8], &[u8]); 11] = [
        ("crs", Float32, &key(2048, 4326), &key(2048, 4269)),
        ("registration", Float32, &key(1025, 1), &key(1025, 2)),
        ("rung", Float32, &0.5_f64.to_le_bytes(), &0.5_f64.next_up().to_le_bytes()),
        ("extent", Float32, &(-180.0_f64).to_le_bytes(), &(-180.0_f64).next_up().to_le_bytes()),
        ("class", Float32, b"covariate", b"expensive"),
        ("class", Float32, b"covariate", b"intensive"),
        ("data-type", Int16, b"covariate", b"extensive"),
        ("nodata-cells", Int16, b"covariate", b"extensive"),
        ("nodata-value", Float32, b"-9999", b"-9998"),
        ("overview-values", Float32, b"covariate", b"extensive"),
        ("tiff", Float32, b"II+", b"JJ+"),
    ];
    for (criterion, data_type, old, new) in cases {
        let (_folder, path) = sound(data_type, Class::Covariate);
        patch(&path, old, new);
        assert_names(&path, criterion);
    }
}

#[test]
fn false_statistics_fail() {
    for (old, new) in [(">89<", ">88<"), (">89<", ">90<"), (">100<", ">099<"), (">NO<", ">no<"), ("_MEAN", "_MEAT")] {
        let (_folder, path) = sound(Int64, Class::Categorical { none: 5 });
        patch(&path, old.as_bytes(), new.as_bytes());
        assert_eq!(failures(&path), ["statistics"], "{new}");
    }
}

#[test]
fn a_plain_mean_is_not_an_area_weighted_one() {
    let (_folder, path) = sound(Float32, WEIGHTED);
    patch(&path, b">area<", b">none<");
    assert_eq!(failures(&path), ["overview-values"]);
}

#[test]
fn a_file_that_gdal_lays_out_otherwise_fails() {
    let (folder, path) = sound(Float32, Class::Covariate);
    let copy = folder.path().join("copy.tif");
    let cases = [
        ("compression", "COG", ["COMPRESS=LZW", "OVERVIEWS=FORCE_USE_EXISTING"]),
        ("overview-levels", "COG", ["COMPRESS=DEFLATE", "OVERVIEWS=IGNORE_EXISTING"]),
        ("cog-tiles", "GTiff", ["COMPRESS=DEFLATE", "TILED=NO"]),
        ("cog-data-order", "GTiff", ["COMPRESS=DEFLATE", "TILED=YES"]),
    ];
    for (criterion, driver, options) in cases {
        let (driver, options) = (DriverManager::get_driver_by_name(driver).unwrap(), options.into_iter());
        let source = Dataset::open(&path).unwrap();
        let mut file = source.create_copy(&driver, &copy, &RasterCreationOptions::from_iter(options)).unwrap();
        if criterion == "cog-data-order" {
            file.build_overviews("AVERAGE", &[2, 10, 20, 60, 180, 360], &[]).unwrap();
        }
        drop(file);
        assert_names(&copy, criterion);
    }
    let mut bytes = fs::read(&path).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&copy, bytes).unwrap();
    assert_names(&copy, "cog-tile-bytes");
    patch(&path, b"EDITION=NO\n ", b"EDITION=YES\n");
    assert_eq!(failures(&path), ["cog-directories"]);
}

#[test]
fn what_lies_beside_a_file_counts() {
    let folder = tempdir().unwrap();
    let [path, area, sidecar, misnamed] =
        ["a.tif", "seen.tif", "a.tif.aux.xml", "a_3600sec_0N_0E_10_10.tif"].map(|name| folder.path().join(name));
    let mut pog = globe("3600", Float32, WEIGHTED);
    write(&globe("3600", Float64, Class::Extensive), &area);
    (pog.metadata.denominator, pog.metadata.observed_area) = (Some(area.clone()), Some(area.clone()));
    write(&pog, &path);
    assert!(FULL.run(&path).unwrap().passes());
    fs::copy(&path, &misnamed).unwrap();
    assert_eq!(failures(&misnamed), ["name"]);
    write_area(pog.rung, pog.extent, &Destination { path: area.clone(), overwrite: false }).unwrap();
    assert_eq!(failures(&path), ["overview-values"]);
    fs::remove_file(area).unwrap();
    assert_eq!(failures(&path), ["companions"]);
    fs::write(sidecar, "<PAMDataset><Metadata><MDI key=\"STATISTICS_MEAN\">1</MDI></Metadata></PAMDataset>").unwrap();
    assert_eq!(failures(&path), ["companions", "sidecars"]);
}

#[test]
fn a_full_check_reads_what_a_sample_passes_over() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.tif");
    let extent = Extent { row: 0, col: 0, rows: 70 * 512, cols: 2 };
    let pog = Pog { extent, ..globe("1", Int16, Class::Covariate) };
    pog.write(&path, &ByRow(|row| if row == 600 { 777 } else { row / 512 })).unwrap();
    patch(&path, b">777<", b">776<");
    assert!(failures(&path).is_empty());
    assert_eq!(FULL.run(&path).unwrap().failures(), ["statistics"]);
}

#[test]
fn a_tile_set_fails_the_criterion_that_it_breaks() {
    let (folder, path) = sound(Float32, Class::Covariate);
    let to = Destination { path: folder.path().into(), overwrite: false };
    let index = write_tile_set(&path, Some(90), &to).unwrap().index;
    let text = fs::read(&index).unwrap();
    assert!(FULL.run(&index.with_extension("")).unwrap().passes());
    let cases = [
        ("vrt-frame", "rasterYSize=\"360\"", "rasterYSize=\"180\""),
        ("vrt-frame", "EPSG:4326", "EPSG:4269"),
        ("vrt-sources", "xOff=\"360\"", "xOff=\"361\""),
        ("vrt-band", "<NoDataValue>-9999</NoDataValue>", ""),
    ];
    for (criterion, old, new) in cases {
        patch(&index, old.as_bytes(), new.as_bytes());
        assert_eq!(failures(&index), [criterion]);
        fs::write(&index, &text).unwrap();
    }
    let tile = index.with_extension("").join("a_1800sec_0N_90W_90_90.tif");
    patch(&tile, b"covariate", b"extensive");
    assert_eq!(failures(&index), ["tiles-alike", "overview-values"]);
    fs::remove_file(tile).unwrap();
    assert_eq!(failures(&index), ["tiles-present"]);
}

#[test]
fn no_bytes_make_the_layout_check_panic_and_a_truncated_file_never_passes() {
    let bytes = fs::read(&sound(Int16, Class::Covariate).1).unwrap();
    let changes =
        prop::collection::vec((0..3000_usize, prop_oneof![Just(0), Just(255), any::<u8>()], 1..9_usize), 1..6);
    let config = ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() };
    proptest!(config, |(changes in changes, length in 0..bytes.len())| {
        let mut changed = bytes.clone();
        changes.into_iter().for_each(|(at, byte, count)| changed[at..at + count].fill(byte));
        prop_assert!(!check_layout(Cursor::new(changed)).is_empty());
        prop_assert!(check_layout(Cursor::new(&bytes[..length])).iter().any(|line| line.outcome == Outcome::Fail));
    });
}

//! The writer, read back through GDAL.

use std::path::Path;

use gdal::raster::GdalDataType::{self, Float32, Float64, Int16, Int64, UInt8};
use gdal::{Dataset, Metadata as _};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rasputin_pog::{ByRow, Cells, Class, Extent, Metadata, Pog, Rung, Value, Weighting, WriteError};
use rasputin_raster::{Window, read_window};

fn pog(arcseconds: &str, data_type: GdalDataType, class: Class) -> Pog {
    Pog::global(arcseconds.parse().unwrap(), data_type, Metadata::new(class))
}

fn cells<V: Value>(value: impl Fn(i64, i64) -> V + Sync) -> impl Cells<V> {
    move |window: Extent| {
        let places =
            (window.row..window.end()[1]).flat_map(|row| (window.col..window.end()[0]).map(move |col| (row, col)));
        Ok(places.map(|(row, col)| value(row, col)).collect())
    }
}

fn noise(row: i64, col: i64) -> i64 {
    (((row << 32 | col) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20) as i64 % 1_000_003
}

/// The columns and the cells of each level, base first.
fn levels<T: Copy + gdal::raster::GdalType>(path: &Path) -> Vec<(usize, Vec<T>)> {
    let file = Dataset::open(path).unwrap();
    let base = file.rasterband(1).unwrap();
    let overviews: Vec<_> = (0..).map_while(|level| base.overview(level).ok()).collect();
    let read = |band: gdal::raster::RasterBand| {
        let (cols, rows) = band.size();
        (cols, read_window(&band, Window { row: 0, col: 0, rows, cols }).unwrap())
    };
    [base].into_iter().chain(overviews).map(read).collect()
}

fn bytes<V: Value>(pog: &Pog, cells: &dyn Cells<V>) -> Result<Vec<u8>, WriteError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tif");
    pog.write(&path, cells).map(|()| std::fs::read(path).unwrap())
}

#[test]
fn every_overview_cell_follows_its_class_across_the_edges_of_tiles() {
    let rung: Rung = "300".parse().unwrap();
    let extent = Extent { row: 120, col: 360, rows: 600, cols: 1080 };
    for class in [Class::Extensive, Class::Intensive(Weighting::Area), Class::Categorical { none: 7 }, Class::Covariate]
    {
        let value = |row, col| if noise(row, col) % 5 == 0 { f64::NAN } else { (noise(row, col) % 9) as f64 };
        let file = tempfile::NamedTempFile::new().unwrap();
        Pog { extent, ..pog("300", Float64, class) }.write(file.path(), &cells(value)).unwrap();
        let levels = levels::<f64>(file.path());
        assert_eq!(levels.iter().map(|level| 1080 / level.0).collect::<Vec<_>>(), [1, 3, 6, 12, 60, 120]);
        let stored = |value: f64| if value.is_nan() { class.empty_value().unwrap_or(-9999) as f64 } else { value };
        assert!(levels[0].1.iter().copied().eq(cells(value).read(extent).unwrap().into_iter().map(stored)));
        for ((wide, below), (cols, above)) in levels.iter().zip(&levels[1..]) {
            let (step, factor) = (wide / cols, 1080 / wide);
            let area = |row| (0..factor).map(|k| rung.hectares(120 + (row * factor + k) as i64)).sum::<f64>();
            let areas: Vec<_> = (0..600 / factor).map(area).collect();
            for (index, &found) in above.iter().enumerate() {
                let places = (0..step * step).map(|k| (index / cols * step + k / step, index % cols * step + k % step));
                let children =
                    places.map(|(row, col)| (below[row * wide + col], areas[row])).filter(|c| c.0 != -9999.0);
                let sum = |term: &dyn Fn((f64, f64)) -> f64| children.clone().map(term).sum::<f64>();
                let expected = match class {
                    Class::Extensive => sum(&|c| c.0),
                    Class::Intensive(_) => sum(&|c| c.0 * c.1) / sum(&|c| c.1),
                    Class::Covariate => stored(sum(&|c| c.0) / sum(&|_| 1.0)),
                    _ => (0..9).rev().max_by_key(|&v| children.clone().filter(|c| c.0 == v as f64).count()).unwrap()
                        as f64,
                };
                assert!((found - expected).abs() < 1e-11, "{class} at {cols} columns, {index}: {found}, {expected}");
            }
        }
    }
}

#[test]
fn bytes_depend_neither_on_threads_nor_on_knowing_that_rows_repeat() {
    for class in [Class::Extensive, Class::Intensive(Weighting::Area), Class::Categorical { none: 0 }, Class::Covariate]
    {
        let (pog, value) = (pog("900", Float32, class), |row: i64| if row < 512 { 0.1 } else { row as f64 / 7.0 });
        let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let read = on(1).install(|| bytes(&pog, &cells(|row, _| value(row))).unwrap());
        assert!(read == on(3).install(|| bytes(&pog, &ByRow(value)).unwrap()), "{class}");
    }
}

#[test]
fn statistics_are_those_of_the_valid_cells() {
    let value = |row, col| if col < 600 { i64::MISSING } else { noise(row, col) % 3000 - 200 };
    let (pog, file) = (pog("900", Int16, Class::Covariate), tempfile::NamedTempFile::new().unwrap());
    pog.write(file.path(), &cells(value)).unwrap();
    let valid: Vec<_> = levels::<f64>(file.path()).remove(0).1.into_iter().filter(|&value| value != -9999.0).collect();
    let mean = valid.iter().sum::<f64>() / valid.len() as f64;
    let spread = (valid.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / valid.len() as f64).sqrt();
    let dataset = Dataset::open(file.path()).unwrap();
    assert_eq!(dataset.metadata_item("LAYOUT", "IMAGE_STRUCTURE").unwrap(), "COG");
    assert_eq!(dataset.geo_transform().unwrap(), [-180.0, 0.25, 0.0, 90.0, 0.0, -0.25]);
    for (name, expected) in
        [("MINIMUM", -200.0), ("MAXIMUM", 2799.0), ("MEAN", mean), ("STDDEV", spread), ("VALID_PERCENT", 84.0 / 1.44)]
    {
        let item = dataset.rasterband(1).unwrap().metadata_item(&format!("STATISTICS_{name}"), "").unwrap();
        assert!((item.parse::<f64>().unwrap() - expected).abs() < 1e-8, "{name} is {item}, not {expected}");
    }
}

#[test]
fn what_a_file_cannot_hold_is_refused() {
    let refusal = |pog: Pog, value: i64| bytes(&pog, &ByRow(|_| value)).unwrap_err().to_string();
    assert!(refusal(pog("3600", UInt8, Class::Covariate), 255).contains("NoData value of Byte"));
    assert!(refusal(pog("3600", UInt8, Class::Covariate), -1).contains("does not fit"));
    assert!(refusal(pog("3600", Int64, Class::Extensive), 1 << 60).contains("64 bits"));
    assert!(refusal(pog("1/9", UInt8, Class::Covariate), 0).contains("--subpog"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, max_shrink_iters: 8, failure_persistence: None, rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn the_top_rung_holds_the_total(
        arcseconds in prop::sample::select(vec!["600", "900", "1800", "18000"]),
        seed in 0..1_000_000_i64,
        scale in 1..4_000_000_i64,
    ) {
        let value = |row, col| noise(row + seed, col) * scale;
        let file = tempfile::NamedTempFile::new().unwrap();
        let whole = pog(arcseconds, Int64, Class::Extensive);
        let total: i64 = cells(value).read(whole.extent).unwrap().iter().sum();
        whole.write(file.path(), &cells(value)).unwrap();
        let (cols, top) = levels::<i64>(file.path()).pop().unwrap();
        prop_assert_eq!((cols, top.iter().sum::<i64>()), (2, total));

        Pog { data_type: Float64, ..whole }.write(file.path(), &cells(|row, col| value(row, col) as f64 / 3.0)).unwrap();
        let top: f64 = levels::<f64>(file.path()).pop().unwrap().1.iter().sum();
        prop_assert!((top * 3.0 / total as f64 - 1.0).abs() < 1e-13);
    }
}

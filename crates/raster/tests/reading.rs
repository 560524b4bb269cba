//! Stored values of each type become heights without loss, and every kind of NoData becomes NaN.

use gdal::DriverManager;
use gdal::raster::{Buffer, GdalType, RasterBand};
use rasputin_raster::{HeightSource, RasterFile, Window};

/// Writes a row of values to a GeoTIFF, and reads all but the first of them back.
fn read_back<T: Copy + GdalType>(stored: &[T], declare: impl FnOnce(&mut RasterBand)) -> Vec<Option<f64>> {
    let folder = tempfile::tempdir().unwrap();
    let (path, size) = (folder.path().join("dem.tif"), (stored.len(), 1));
    let driver = DriverManager::get_driver_by_name("GTiff").unwrap();
    let mut dataset = driver.create_with_band_type::<T, _>(&path, size.0, size.1, 1).unwrap();
    dataset.set_geo_transform(&[100.0, 10.0, 0.0, 200.0, 0.0, -10.0]).unwrap();
    let mut band = dataset.rasterband(1).unwrap();
    declare(&mut band);
    band.write((0, 0), size, &mut Buffer::new(size, stored.to_vec())).unwrap();
    dataset.close().unwrap();

    let cols = stored.len() - 1;
    let heights =
        RasterFile::open(&path, &Default::default()).unwrap().read(Window { row: 0, col: 1, rows: 1, cols }).unwrap();
    (0..cols).map(|col| Some(heights.get(col)).filter(|height| !height.is_nan())).collect()
}

fn nodata(value: f64) -> impl FnOnce(&mut RasterBand) {
    move |band| band.set_no_data_value(Some(value)).unwrap()
}

#[test]
fn nodata_is_compared_in_the_bands_own_type() {
    assert_eq!(read_back(&[0.0, -9999.9f32, 1.5], nodata(-9999.9)), [None, Some(1.5)]);
    assert_eq!(read_back(&[0, -32768i16, -32766], nodata(-32768.0)), [None, Some(-32766.0)]);
    assert_eq!(read_back(&[9, 0u8, 255], nodata(-1.0)), [Some(0.0), Some(255.0)]);
    assert_eq!(read_back(&[0, i32::MAX, i32::MAX - 1], nodata(i32::MAX.into())), [None, Some(2_147_483_646.0)]);
    assert_eq!(read_back(&[0.0, 0.1, 0.1f64.next_up()], nodata(0.1)), [None, Some(0.1f64.next_up())]);
}

#[test]
fn impossible_heights_are_nodata_undeclared() {
    assert_eq!(read_back(&[0.0, f32::NAN, f32::MIN, f32::INFINITY, 8848.0], |_| {}), [None, None, None, Some(8848.0)]);
    assert_eq!(read_back(&[0.0, f64::NAN, 2e30, -11e3], |_| {}), [None, None, Some(-11e3)]);
}

#[test]
fn a_mask_adds_to_the_declared_nodata() {
    let masked = |band: &mut RasterBand| {
        nodata(7.0)(band);
        band.create_mask_band(true).unwrap();
        let mut mask = Buffer::new((4, 1), vec![255u8, 0, 255, 255]);
        band.open_mask_band().unwrap().write((0, 0), (4, 1), &mut mask).unwrap();
    };
    assert_eq!(read_back(&[4, 5, 6, 7i16], masked), [None, Some(6.0), None]);
}

#[test]
fn scale_and_offset_apply_after_nodata() {
    let scaled = |band: &mut RasterBand| {
        nodata(-0.1)(band);
        band.set_scale(0.1).unwrap();
        band.set_offset(-100.0).unwrap();
    };
    assert_eq!(read_back(&[0.0, -0.1, 12345.0f32], scaled), [None, Some(12345.0 * 0.1 - 100.0)]);
}

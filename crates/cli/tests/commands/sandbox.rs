//! A temporary folder with a made-up `dem.tif`, and the binary run inside it.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use gdal::raster::{Buffer, RasterCreationOptions};
use gdal::spatial_ref::SpatialRef;
use gdal::{DriverManager, Metadata};
use serde_json::Value;
use tempfile::TempDir;

pub const NODATA: f32 = -9999.0;

pub struct TestDem {
    pub rows: usize,
    pub cols: usize,
    /// Empty for none.
    pub crs: &'static str,
    pub first_node: [f64; 2],
    pub cell: f64,
    pub metadata: &'static [(&'static str, &'static str)],
    pub height: fn(usize, usize) -> f32,
}

pub const HILLS: TestDem = TestDem {
    rows: 40,
    cols: 50,
    crs: "EPSG:25833",
    first_node: [500_000.0, 7_000_000.0],
    cell: 10.0,
    metadata: &[],
    height: |row, col| 100.0 + 20.0 * (row as f32 / 5.0).sin() + col as f32 * (col as f32 / 7.0).cos(),
};

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new(dem: TestDem) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.add("dem.tif", &dem, dem.cell, dem.height);
        sandbox
    }

    /// Another raster, with cells of this width and these heights.
    pub fn add(&self, name: &str, dem: &TestDem, width: f64, height: impl Fn(usize, usize) -> f32) {
        let &TestDem { rows, cols, first_node: [x, y], cell, .. } = dem;
        let tiled = RasterCreationOptions::from_iter(["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]);
        let driver = DriverManager::get_driver_by_name("GTiff").unwrap();
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = driver.create_with_band_type_with_options::<f32, _>(path, cols, rows, 1, &tiled).unwrap();
        file.set_geo_transform(&[x - width / 2.0, width, 0.0, y + cell / 2.0, 0.0, -cell]).unwrap();
        if !dem.crs.is_empty() {
            file.set_spatial_ref(&SpatialRef::from_definition(dem.crs).unwrap()).unwrap();
        }
        for (key, value) in dem.metadata {
            file.set_metadata_item(key, value, "").unwrap();
        }
        let mut band = file.rasterband(1).unwrap();
        band.set_no_data_value(Some(NODATA.into())).unwrap();
        let heights = (0..rows * cols).map(|index| height(index / cols, index % cols)).collect();
        band.write((0, 0), (cols, rows), &mut Buffer::new((cols, rows), heights)).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// Names and contents, sorted.
    pub fn files(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let paths = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path());
        let mut files: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).ok())).collect();
        files.sort();
        files
    }

    /// Returns stdout and stderr.
    pub fn run(&self, arguments: &str, exit_code: i32) -> (String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rasputin"));
        command.env("no_proxy", "127.0.0.1");
        let outcome = command.current_dir(&self.0).args(arguments.split_whitespace()).assert().code(exit_code);
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        (text(&outcome.get_output().stdout), text(&outcome.get_output().stderr))
    }

    /// Meshes `dem.tif` into `dem.vtk`, and returns the record.
    pub fn mesh(&self, flags: &str) -> Value {
        self.run(&format!("mesh --dem dem.tif --record record.json {flags}"), 0);
        serde_json::from_slice(&self.read("record.json")).unwrap()
    }

    /// Asserts that the run fails, says all of `words`, and changes no file.
    pub fn refuses(&self, arguments: &str, exit_code: i32, words: &[&str]) {
        let before = self.files();
        let (stdout, stderr) = self.run(arguments, exit_code);
        assert!(words.iter().all(|word| stderr.contains(word)), "`{arguments}` should say {words:?}: {stderr}");
        assert!(stdout.is_empty() && self.files() == before, "`{arguments}` left output behind");
    }

    /// The vertices of `dem.vtk`.
    pub fn points(&self) -> Vec<[f64; 3]> {
        self.tin().points
    }

    pub fn title(&self) -> String {
        String::from_utf8_lossy(&self.read("dem.vtk")).lines().nth(1).unwrap().into()
    }
}

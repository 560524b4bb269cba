//! Formats that can only be read from their start are decoded once, into a scratch file that can be read anywhere.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use gdal::{Dataset, Metadata};
use tempfile::SpooledTempFile;

use crate::stored::with_values;
use crate::{Header, Heights, Shape, Window};

/// A smaller spool stays in memory.
const BYTES_IN_MEMORY: usize = 4 << 20;
/// One strip of up to this many nodes costs little to decode again.
const SMALL_STRIP: usize = 1 << 18;
const SEQUENTIAL_DRIVERS: [&str; 11] =
    ["AAIGrid", "GIF", "GRASSASCIIGrid", "GSAG", "GXF", "ISG", "JPEG", "PNG", "USGSDEM", "XYZ", "ZMap"];

/// Whether reading one window may mean decoding all that comes before it.
pub(crate) fn is_sequential(name: &Path, dataset: &Dataset, header: &Header) -> bool {
    let (name, driver) = (name.to_string_lossy().to_lowercase(), dataset.driver().short_name());
    let is_packed =
        ["/vsizip/", "/vsigzip/", ".zip", ".gz"].iter().any(|&mark| name.starts_with(mark) || name.ends_with(mark));
    let Shape { rows, cols } = header.geometry.shape;
    // GDAL may present one strip as many blocks, but only the first has an offset.
    let lacks_second_strip =
        || dataset.rasterband(header.band).is_ok_and(|band| band.metadata_item("BLOCK_OFFSET_0_1", "TIFF").is_none());
    let is_one_strip =
        || driver == "GTiff" && header.block.cols == cols && rows * cols > SMALL_STRIP && lacks_second_strip();
    is_packed || SEQUENTIAL_DRIVERS.contains(&driver.as_str()) || is_one_strip()
}

/// Stored values, row by row. The scratch file has no name, so nothing is left behind.
#[derive(Debug)]
pub(crate) struct Spool {
    bytes: Mutex<SpooledTempFile>,
    cols: usize,
    singles: bool,
}

impl Spool {
    pub fn new(header: &Header) -> Self {
        let bytes = Mutex::new(SpooledTempFile::new(BYTES_IN_MEMORY));
        Self { bytes, cols: header.geometry.shape.cols, singles: header.fits_singles() }
    }

    pub fn append(&mut self, stored: &Heights) -> Result<(), String> {
        let bytes = self.bytes.get_mut().expect("no panic under this lock");
        with_values!(stored, values => bytes.write_all(cast_slice(values))).map_err(failure)
    }

    pub fn read(&self, window: Window) -> Result<Heights, String> {
        let stored = match self.singles {
            true => self.values(window).map(Heights::Single),
            false => self.values(window).map(Heights::Double),
        };
        stored.map_err(failure)
    }

    fn values<T: Pod>(&self, window: Window) -> io::Result<Vec<T>> {
        let mut values = vec![T::zeroed(); window.rows * window.cols];
        let mut bytes = self.bytes.lock().expect("no panic under this lock");
        for (row, line) in (window.row..).zip(values.chunks_mut(window.cols)) {
            bytes.seek(SeekFrom::Start(((row * self.cols + window.col) * size_of::<T>()) as u64))?;
            bytes.read_exact(cast_slice_mut(line))?;
        }
        Ok(values)
    }
}

fn failure(error: io::Error) -> String {
    format!("it cannot be unpacked into {} ({error}); set TMPDIR to another folder", std::env::temp_dir().display())
}

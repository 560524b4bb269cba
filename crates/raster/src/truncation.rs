//! Checks the length of files whose missing end GDAL would read as zeros.

use std::io::{self, BufReader, Read};

use gdal::{Dataset, Metadata};

use crate::ffi::VirtualFile;
use crate::{Header, Shape};

pub(crate) fn check(dataset: &Dataset, header: &Header) -> Result<(), String> {
    let driver = dataset.driver().short_name();
    let Some(path) = header.files.first().filter(|_| driver == "ENVI" || driver == "netCDF") else { return Ok(()) };
    let lengths = VirtualFile::open(path).and_then(|file| {
        let needed = if driver == "ENVI" { envi_length(dataset, header) } else { netcdf_length(BufReader::new(file))? };
        Ok((VirtualFile::open(path)?.length(), needed))
    });
    match lengths.map_err(|error| format!("the file is truncated or damaged ({error})"))? {
        (length, needed) if length < needed => Err(format!("the file is truncated: it has {length} of {needed} bytes")),
        _ => Ok(()),
    }
}

/// 0 for a compressed file.
fn envi_length(dataset: &Dataset, header: &Header) -> u64 {
    let item = |key| dataset.metadata_item(key, "ENVI").and_then(|text| text.trim().parse().ok()).unwrap_or(0u64);
    let Shape { rows, cols } = header.geometry.shape;
    let factors = [rows, cols, dataset.raster_count(), header.data_type.bytes().into()];
    let values = factors.into_iter().fold(1u64, |product, factor| product.saturating_mul(factor as u64));
    if item("file_compression") == 0 { values.saturating_add(item("header_offset")) } else { 0 }
}

/// Where the last variable of a classic NetCDF file ends; 0 for NetCDF-4, which notices a cut by itself.
fn netcdf_length(mut input: impl Read) -> io::Result<u64> {
    let mut magic = [0; 4];
    input.read_exact(&mut magic)?;
    let (count_bytes, offset_bytes) = match &magic {
        b"CDF\x01" => (4, 4),
        b"CDF\x02" => (4, 8),
        b"CDF\x05" => (8, 8),
        _ => return Ok(0),
    };
    let mut header = ClassicHeader { input, count_bytes };
    let records = header.count()?;
    let dimensions = header.list(ClassicHeader::count)?;
    header.skip_attributes()?;
    let variables = header.list(|header| {
        let length_of = |id: u64| dimensions.get(id as usize).copied().unwrap_or(1);
        let lengths = (0..header.count()?).map(|_| header.count().map(length_of)).collect::<io::Result<Vec<_>>>()?;
        header.skip_attributes()?;
        // The dimension that grows has the length 0.
        let bytes = lengths.iter().fold(header.type_size()?, |bytes, &length| bytes.saturating_mul(length.max(1)));
        header.count()?;
        Ok((header.integer(offset_bytes)?, bytes, lengths.first() == Some(&0)))
    })?;
    let in_record: Vec<_> = variables.iter().filter(|variable| variable.2).map(|variable| variable.1).collect();
    let record_bytes = match in_record[..] {
        [only] => only,
        _ => in_record.iter().fold(0, |sum: u64, &bytes| sum.saturating_add(padded(bytes))),
    };
    let is_counted = records != u64::MAX >> (64 - 8 * count_bytes);
    let ends = variables.into_iter().map(|(start, bytes, grows)| match grows {
        false => start.saturating_add(bytes),
        true if records == 0 || !is_counted => 0,
        true => start.saturating_add(bytes).saturating_add(record_bytes.saturating_mul(records - 1)),
    });
    Ok(ends.max().unwrap_or(0))
}

fn padded(bytes: u64) -> u64 {
    bytes.saturating_add(3) & !3
}

struct ClassicHeader<R> {
    input: R,
    count_bytes: usize,
}

impl<R: Read> ClassicHeader<R> {
    fn integer(&mut self, bytes: usize) -> io::Result<u64> {
        let mut digits = [0; 8];
        self.input.read_exact(&mut digits[8 - bytes..])?;
        Ok(u64::from_be_bytes(digits))
    }

    fn count(&mut self) -> io::Result<u64> {
        self.integer(self.count_bytes)
    }

    fn type_size(&mut self) -> io::Result<u64> {
        Ok(match self.integer(4)? {
            1 | 2 | 7 => 1,
            3 | 8 => 2,
            4 | 5 | 9 => 4,
            _ => 8,
        })
    }

    fn skip_array(&mut self, item_bytes: u64) -> io::Result<()> {
        let bytes = padded(self.count()?.saturating_mul(item_bytes));
        io::copy(&mut self.input.by_ref().take(bytes), &mut io::sink()).map(drop)
    }

    /// A tag, a count, and that many named items.
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> io::Result<T>) -> io::Result<Vec<T>> {
        self.integer(4)?;
        (0..self.count()?).map(|_| self.skip_array(1).and_then(|()| item(self))).collect()
    }

    fn skip_attributes(&mut self) -> io::Result<()> {
        self.list(|header| header.type_size().and_then(|size| header.skip_array(size))).map(drop)
    }
}

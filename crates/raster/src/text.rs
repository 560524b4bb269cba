//! The numbers in ESRI ASCII grids and XYZ files. GDAL takes any other word for 0, and ignores values left over.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use crate::ffi::VirtualFile;
use crate::spool::Spool;
use crate::{Header, Heights, Shape};

const VALUES_PER_BATCH: usize = 1 << 16;
const HEADER_KEYS: [&str; 11] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "byteorder",
];

/// Reads the values of an ASCII grid whose header GDAL has read.
pub(crate) fn spool_ascii_grid(path: &Path, header: &Header) -> Result<Spool, String> {
    let (mut spool, mut batch, mut count) = (Spool::new(header), Vec::new(), 0);
    let mut store = |batch: &mut Vec<f64>| {
        let mut stored = match header.fits_singles() {
            true => Heights::Single(batch.drain(..).map(|value| value as f32).collect()),
            false => Heights::Double(std::mem::take(batch)),
        };
        header.blank_nodata(&mut stored);
        spool.append(&stored)
    };
    each_line(path, |line| {
        let mut words = line.split_ascii_whitespace().peekable();
        let is_key = |word: &&str| HEADER_KEYS.iter().any(|key| key.eq_ignore_ascii_case(word));
        if count == 0 && words.peek().is_some_and(is_key) {
            return check_header_line(words);
        }
        for word in words {
            batch.push(number(word)?);
            count += 1;
        }
        if batch.len() >= VALUES_PER_BATCH { store(&mut batch) } else { Ok(()) }
    })?;
    store(&mut batch)?;
    let Shape { rows, cols } = header.geometry.shape;
    if count != rows * cols {
        return Err(format!("the file is truncated or damaged (it has {count} values for {rows} rows of {cols})"));
    }
    Ok(spool)
}

fn check_header_line<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<(), String> {
    while let Some(key) = words.next() {
        let value = words.next().ok_or_else(|| format!("{key} has no value"))?;
        if !key.eq_ignore_ascii_case("byteorder") {
            number(value)?;
        }
    }
    Ok(())
}

/// Checks that every line after the heading holds as many numbers as the first.
pub(crate) fn check_xyz(path: &Path, header: &Header) -> Result<(), String> {
    let mut width = None;
    each_line(path, |line| {
        let line = line.trim();
        let is_heading = width.is_none() && !line.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
        if line.is_empty() || is_heading {
            return Ok(());
        }
        // Between other separators, a comma is a decimal mark.
        let commas_part = line.contains('.') || line.contains(", ") || !line.contains([' ', '\t', ';']);
        let parts = |c: char| matches!(c, ' ' | '\t' | ';') || (commas_part && c == ',');
        let mut count = 0;
        for word in line.split(parts).filter(|word| !word.is_empty()) {
            count += 1;
            // GDAL reads these as numbers only into a band of floats.
            let is_readable = header.data_type.is_floating() && word.eq_ignore_ascii_case("nan");
            if !number(word)?.is_finite() && !is_readable {
                return Err(not_a_number(word));
            }
        }
        match *width.get_or_insert(count) {
            width if width == count => Ok(()),
            width => Err(format!("it has {count} numbers, and the lines before have {width}")),
        }
    })
}

/// Takes a decimal comma too, and the words that stand for no value.
fn number(word: &str) -> Result<f64, String> {
    word.parse().or_else(|_| match word {
        "null" | "NULL" | "NA" => Ok(f64::NAN),
        _ => word.replace(',', ".").parse().map_err(|_| not_a_number(word)),
    })
}

fn not_a_number(word: &str) -> String {
    format!("{:?} is not a number", word.chars().take(40).collect::<String>())
}

fn each_line(path: &Path, mut take: impl FnMut(&str) -> Result<(), String>) -> Result<(), String> {
    let failure = |error: io::Error| error.to_string();
    let mut file = BufReader::with_capacity(1 << 16, VirtualFile::open(path).map_err(failure)?);
    let (mut bytes, mut number) = (Vec::new(), 0);
    while file.read_until(b'\n', &mut bytes).map_err(failure)? > 0 {
        // Old editors end a file with Ctrl-Z, or a line with a carriage return alone.
        let text = String::from_utf8_lossy(&bytes);
        for line in text.trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r', '\x1a']).split('\r') {
            number += 1;
            take(line).map_err(|cause| format!("line {number}: {cause}"))?;
        }
        bytes.clear();
    }
    Ok(())
}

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

/// Checks that an XYZ file has a number wherever GDAL reads one, and that GDAL leaves no gap as 0.
pub(crate) fn check_xyz(path: &Path, header: &Header) -> Result<(), String> {
    let Shape { rows, cols } = header.geometry.shape;
    match count_points(path, header.data_type.is_floating())? {
        points if points < rows * cols && header.nodata.is_none() => Err(format!(
            "it has {points} points for {rows} rows of {cols}; give the missing ones a height of -9999, and add --nodata -9999"
        )),
        _ => Ok(()),
    }
}

/// What is wrong with a text file that GDAL does not take for a grid.
pub(crate) fn why_no_grid(path: &Path) -> Option<String> {
    let suffix = path.extension()?.to_ascii_lowercase();
    if !path.is_file() || !(suffix == "xyz" || suffix == "csv") {
        return None;
    }
    let rule = "an XYZ file lists x, y and z of a regular grid, row by row, under at most one line of names";
    Some(count_points(path, false).err().map_or(rule.into(), |fault| format!("{fault}; {rule}")))
}

/// The columns that hold numbers in the first point must do so in all.
fn count_points(path: &Path, nan_is_read: bool) -> Result<usize, String> {
    let (mut numeric, mut points, mut has_names) = (Vec::new(), 0, false);
    each_line(path, |line| {
        let line = line.trim();
        if line.is_empty() || line.starts_with(['#', '/']) {
            return Ok(());
        }
        // Between other separators, a comma is a decimal mark.
        let holds = |marks: &[u8]| line.bytes().any(|byte| marks.contains(&byte));
        let commas_part = holds(b".") || !holds(b" \t;") || line.contains(", ");
        let words = line.split(|c| matches!(c, ' ' | '\t' | ';') || (commas_part && c == ','));
        let mut words = words.filter(|word| !word.is_empty());
        let is_number =
            |word: &str| number(word).is_ok_and(f64::is_finite) || (nan_is_read && word.eq_ignore_ascii_case("nan"));
        if points == 0 {
            numeric = words.clone().map(is_number).collect();
            if numeric.iter().filter(|&&is| is).count() < 3 {
                if !has_names && numeric.first() != Some(&true) {
                    has_names = true;
                    return Ok(());
                }
                numeric = vec![true; 3];
            }
        }
        points += 1;
        numeric.iter().try_for_each(|&is_needed| match words.next() {
            Some(word) if is_needed && !is_number(word) => Err(not_a_number(word)),
            None if is_needed => Err("a number is missing".into()),
            _ => Ok(()),
        })
    })?;
    Ok(points)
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

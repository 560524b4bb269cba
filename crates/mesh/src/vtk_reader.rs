//! Reads the triangles of a legacy VTK unstructured grid. It trusts no count, since the file may be damaged.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read};
use std::str::FromStr;

use crate::Tin;
use crate::vtk::TRIANGLE_CELL;

/// The format allows no longer line of text.
const LONGEST_LINE: u64 = 258;
const LINE_CELL: u32 = 3;

/// A mesh, and the `key=value` words of its title line.
#[derive(Clone, Debug, PartialEq)]
pub struct VtkFile {
    pub tin: Tin,
    pub facts: BTreeMap<String, String>,
}

impl VtkFile {
    /// Takes binary and ASCII. Line cells are passed over.
    pub fn read(input: impl BufRead) -> io::Result<Self> {
        let mut file = Reader { input, is_binary: false, word: Vec::new() };
        match file.line()?.strip_prefix("# vtk DataFile Version ") {
            Some(version) if version < "5" => {}
            Some(version) => return Err(damage(format!("it is VTK {version}, and only 4.2 and older can be read"))),
            None => return Err(damage("it is not a legacy VTK file")),
        }
        let title = file.line()?;
        let facts = title.split_whitespace().filter_map(|word| word.split_once('='));
        let facts = facts.map(|(key, value)| (key.into(), value.into())).collect();
        file.is_binary = match file.line()?.as_str() {
            "BINARY" => true,
            "ASCII" => false,
            _ => return Err(damage("its third line is neither BINARY nor ASCII")),
        };
        file.expect(&["DATASET", "UNSTRUCTURED_GRID"])?;

        let points = file.points()?;
        let triangles = file.triangles()?;
        if title.starts_with("rasputin mesh") {
            file.check_elevation(&points)?;
        }
        Ok(Self { tin: Tin { points, triangles, ..Tin::default() }, facts })
    }
}

struct Reader<R> {
    input: R,
    is_binary: bool,
    word: Vec<u8>,
}

impl<R: BufRead> Reader<R> {
    fn points(&mut self) -> io::Result<Vec<[f64; 3]>> {
        self.expect(&["POINTS"])?;
        let count: u32 = self.text()?;
        self.expect(&["double"])?;
        (0..count).map(|_| Ok([self.double()?, self.double()?, self.double()?])).collect()
    }

    fn triangles(&mut self) -> io::Result<Vec<[u32; 3]>> {
        self.expect(&["CELLS"])?;
        let (count, _numbers): (u32, u64) = (self.text()?, self.text()?);
        let (mut triangles, mut types) = (Vec::new(), Vec::new());
        for cell in 0..count {
            match (self.integer()?, self.integer()?, self.integer()?) {
                (2, ..) => types.push(LINE_CELL),
                (3, a, b) => {
                    triangles.push([a, b, self.integer()?]);
                    types.push(TRIANGLE_CELL);
                }
                _ => return Err(damage(format!("cell {cell} is neither a triangle nor a line"))),
            }
        }
        self.expect(&["CELL_TYPES", &count.to_string()])?;
        for (cell, expected) in types.into_iter().enumerate() {
            if self.integer()? != expected {
                return Err(damage(format!("the type of cell {cell} does not fit its number of points")));
            }
        }
        Ok(triangles)
    }

    /// Viewers colour by this copy of the heights, so it must be the same.
    fn check_elevation(&mut self, points: &[[f64; 3]]) -> io::Result<()> {
        self.expect(&["POINT_DATA", &points.len().to_string()])?;
        self.expect(&["SCALARS", "elevation", "double", "1", "LOOKUP_TABLE", "default"])?;
        for (index, point) in points.iter().enumerate() {
            if self.double()?.to_bits() != point[2].to_bits() {
                return Err(damage(format!("point {index} has one height in POINTS and another in elevation")));
            }
        }
        Ok(())
    }

    fn double(&mut self) -> io::Result<f64> {
        if self.is_binary { self.bytes().map(f64::from_be_bytes) } else { self.text() }
    }

    fn integer(&mut self) -> io::Result<u32> {
        if self.is_binary { self.bytes().map(u32::from_be_bytes) } else { self.text() }
    }

    fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        match self.input.read_exact(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(damage("it is cut short")),
            outcome => outcome.map(|()| bytes),
        }
    }

    fn line(&mut self) -> io::Result<String> {
        let mut line = Vec::new();
        self.input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)?;
        Ok(String::from_utf8_lossy(line.trim_ascii()).into())
    }

    /// Also takes the one blank that ends the word; after a heading, binary data starts there.
    fn word(&mut self) -> io::Result<&[u8]> {
        self.word.clear();
        while self.word.len() < LONGEST_LINE as usize {
            match self.bytes()? {
                [byte] if !byte.is_ascii_whitespace() => self.word.push(byte),
                _ if self.word.is_empty() => {}
                _ => break,
            }
        }
        Ok(&self.word)
    }

    fn text<T: FromStr>(&mut self) -> io::Result<T> {
        let word = self.word()?;
        str::from_utf8(word).ok().and_then(|word| word.parse().ok()).ok_or_else(|| misplaced(word, "a number"))
    }

    fn expect(&mut self, words: &[&str]) -> io::Result<()> {
        words.iter().try_for_each(|expected| match self.word()? {
            word if word.eq_ignore_ascii_case(expected.as_bytes()) => Ok(()),
            word => Err(misplaced(word, expected)),
        })
    }
}

fn misplaced(word: &[u8], expected: &str) -> io::Error {
    damage(format!("it has \"{}\" where {expected} belongs", word[..word.len().min(24)].escape_ascii()))
}

fn damage(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vtk::{Encoding, write};

    fn square() -> Tin {
        // The first byte of the first number is a blank in ASCII, which a reader must not skip.
        let x = f64::from_be_bytes(*b"\n \t 1234");
        Tin {
            points: vec![[x, 0.0, -1.5], [1.0, 0.0, 0.1], [1.0, 1.0, 1e300], [0.0, 1.0, 7.0]],
            triangles: vec![[0, 1, 2], [0, 2, 3]],
            ..Tin::default()
        }
    }

    fn written(encoding: Encoding) -> Vec<u8> {
        let mut bytes = Vec::new();
        write(&mut bytes, &square(), &[("crs", "EPSG:25833".into())], encoding).unwrap();
        bytes
    }

    #[test]
    fn both_encodings_come_back_exactly() {
        for encoding in [Encoding::Binary, Encoding::Ascii] {
            let expected = VtkFile { tin: square(), facts: [("crs".into(), "EPSG:25833".into())].into() };
            assert_eq!(VtkFile::read(&written(encoding)[..]).unwrap(), expected);
        }
    }

    #[test]
    fn a_file_cut_anywhere_is_refused() {
        for bytes in [Encoding::Binary, Encoding::Ascii].map(written) {
            for length in 0..bytes.trim_ascii_end().len() {
                assert!(VtkFile::read(&bytes[..length]).is_err(), "{length} bytes");
            }
        }
    }

    #[test]
    fn damage_is_named() {
        let text = String::from_utf8(written(Encoding::Ascii)).unwrap();
        for (sound, damaged, cause) in [
            ("POINTS 4", "POINTS 4000000000", "\"CELLS\" where a number belongs"),
            ("CELLS 2", "CELLS -2", "\"-2\" where a number belongs"),
            ("3 0 2 3", "4 0 2 3", "cell 1 is neither"),
            ("5\n5", "5\n9", "the type of cell 1"),
            ("\n7.0", "\n7.5", "point 3 has one height"),
            ("UNSTRUCTURED_GRID", "POLYDATA", "where UNSTRUCTURED_GRID belongs"),
            ("Version 4.2", "Version 5.1", "it is VTK 5.1"),
        ] {
            let error = VtkFile::read(text.replace(sound, damaged).as_bytes()).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}

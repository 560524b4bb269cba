//! Reads the triangles and lines of a legacy VTK unstructured grid. It trusts no count, since the file may be damaged.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read};
use std::str::FromStr;

use crate::vtk::{LINE_CELL, TRIANGLE_CELL};
use crate::{Line, Tin};

/// The format allows no longer line of text.
const LONGEST_LINE: u64 = 258;

/// A mesh, and the `key=value` words of its title line.
#[derive(Clone, Debug, PartialEq)]
pub struct VtkFile {
    pub tin: Tin,
    pub facts: BTreeMap<String, String>,
}

impl VtkFile {
    /// Takes binary and ASCII. The lines and arrays of a file that rasputin did not write are passed over.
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

        let mut tin = Tin { points: file.points()?, ..Tin::default() };
        let types = file.cells(&mut tin)?;
        if title.starts_with(crate::export::MARK) {
            if !types.is_sorted_by_key(|&cell| cell == LINE_CELL) {
                return Err(damage("a line cell comes before a triangle"));
            }
            file.check_elevation(&tin.points)?;
            file.cell_arrays(&mut tin)?;
        } else {
            tin.lines.clear();
        }
        Ok(Self { tin, facts })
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

    /// Returns the type of each cell.
    fn cells(&mut self, tin: &mut Tin) -> io::Result<Vec<u32>> {
        self.expect(&["CELLS"])?;
        let (count, _numbers): (u32, u64) = (self.text()?, self.text()?);
        let mut types = Vec::new();
        for cell in 0..count {
            match (self.integer()?, self.integer()?, self.integer()?) {
                (2, a, b) => {
                    tin.lines.push(Line { ends: [a, b], mask: 0 });
                    types.push(LINE_CELL);
                }
                (3, a, b) => {
                    tin.triangles.push([a, b, self.integer()?]);
                    types.push(TRIANGLE_CELL);
                }
                _ => return Err(damage(format!("cell {cell} is neither a triangle nor a line"))),
            }
        }
        self.expect(&["CELL_TYPES", &count.to_string()])?;
        for (cell, &expected) in types.iter().enumerate() {
            if self.integer()? != expected {
                return Err(damage(format!("the type of cell {cell} does not fit its number of points")));
            }
        }
        Ok(types)
    }

    /// Viewers colour by this copy of the heights, so it must be the same.
    fn check_elevation(&mut self, points: &[[f64; 3]]) -> io::Result<()> {
        match self.word()? {
            // The names of classes.
            b"FIELD" => {
                self.expect(&["FieldData"])?;
                for _ in 0..self.text::<u32>()? {
                    self.word()?;
                    self.ids(1)?;
                }
                self.expect(&["POINT_DATA"])?;
            }
            b"POINT_DATA" => {}
            word => return Err(misplaced(word, "POINT_DATA")),
        }
        self.expect(&[&points.len().to_string()])?;
        self.expect(&["SCALARS", "elevation", "double", "1", "LOOKUP_TABLE", "default"])?;
        for (index, point) in points.iter().enumerate() {
            if self.double()?.to_bits() != point[2].to_bits() {
                return Err(damage(format!("point {index} has one height in POINTS and another in elevation")));
            }
        }
        Ok(())
    }

    fn cell_arrays(&mut self, tin: &mut Tin) -> io::Result<()> {
        if tin.lines.is_empty() && self.is_at_end()? {
            return Ok(());
        }
        let (triangles, cells) = (tin.triangles.len(), tin.triangles.len() + tin.lines.len());
        self.expect(&["CELL_DATA", &cells.to_string()])?;
        if !tin.lines.is_empty() {
            self.expect(&["SCALARS", "feature_mask", "unsigned_int", "1", "LOOKUP_TABLE", "default"])?;
            for cell in 0..triangles {
                if self.integer()? != 0 {
                    return Err(damage(format!("triangle {cell} has a feature_mask")));
                }
            }
            for line in &mut tin.lines {
                line.mask = self.integer()?;
            }
            if self.is_at_end()? {
                return Ok(());
            }
        }
        self.expect(&["FIELD", "FieldData"])?;
        for _ in 0..self.text::<u32>()? {
            match self.word()? {
                b"catchment_id" => tin.catchment_ids = self.ids(cells)?[..triangles].into(),
                b"reach_id" => tin.reach_ids = self.ids(cells)?.split_off(triangles),
                _attribute => drop(self.ids(cells)?),
            }
        }
        Ok(())
    }

    fn ids(&mut self, cells: usize) -> io::Result<Vec<i64>> {
        self.expect(&["1", &cells.to_string()])?;
        let id: fn(&mut Self) -> io::Result<i64> = match (self.is_binary, self.word()?) {
            (_, b"double") => |file| file.double().map(|id| id as i64),
            (true, b"int") => |file| file.bytes().map(|bytes| i32::from_be_bytes(bytes).into()),
            (true, b"vtktypeint64") => |file| file.bytes().map(i64::from_be_bytes),
            (false, b"int" | b"vtktypeint64") => Self::text,
            (_, word) => return Err(misplaced(word, "the type of an array")),
        };
        (0..cells).map(|_| id(self)).collect()
    }

    /// Passes over blanks, so it belongs before a heading only.
    fn is_at_end(&mut self) -> io::Result<bool> {
        while self.input.fill_buf()?.first().is_some_and(u8::is_ascii_whitespace) {
            self.input.consume(1);
        }
        Ok(self.input.fill_buf()?.is_empty())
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
    use crate::vtk::write;
    use crate::{Encoding, Export};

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
        write(&mut bytes, &Export { facts: &[("crs", "EPSG:25833".into())], encoding, ..Export::new(&square()) })
            .unwrap();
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
    fn lines_and_ids_of_any_size_come_back_exactly() {
        let lines = [Line { ends: [0, 2], mask: 0x201 }, Line { ends: [1, 0], mask: 0x400 }];
        for ids in [vec![], vec![7, -3], vec![2_120_000_010, 9_120_000_010], vec![i64::MIN, (1 << 53) + 1]] {
            for (lines, encoding) in
                [&lines[..], &[]].into_iter().flat_map(|l| [(l, Encoding::Binary), (l, Encoding::Ascii)])
            {
                let (tin, mut bytes) =
                    (Tin { lines: lines.into(), catchment_ids: ids.clone(), ..square() }, Vec::new());
                write(&mut bytes, &Export { encoding, ..Export::new(&tin) }).unwrap();
                assert_eq!(VtkFile::read(&bytes[..]).unwrap().tin, tin);
                assert!(VtkFile::read(&bytes[..bytes.len() - 3]).is_err());
            }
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

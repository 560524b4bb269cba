//! Where a TIFF keeps its directories and tiles. No input makes this panic, or hold more than a multiple of its length.

use std::collections::HashMap;
use std::io::{BufReader, Read, Seek, SeekFrom};

use rasputin_raster::{Shape, Window};

/// The longest chain of overviews has 15, and each may have a mask.
const MOST_DIRECTORIES: usize = 64;
const MOST_TAGS: u64 = 4096;
const NOTES_KEY: &str = "GDAL_STRUCTURAL_METADATA_SIZE=";

const SUBFILE_TYPE: u64 = 254;
const WIDTH: u64 = 256;
const HEIGHT: u64 = 257;
const COMPRESSION: u64 = 259;
const STRIP_OFFSETS: u64 = 273;
const SAMPLES: u64 = 277;
const ROWS_PER_STRIP: u64 = 278;
const STRIP_LENGTHS: u64 = 279;
const TILE_WIDTH: u64 = 322;
const TILE_HEIGHT: u64 = 323;
const TILE_OFFSETS: u64 = 324;
const TILE_LENGTHS: u64 = 325;

#[derive(Debug)]
pub struct Tiff {
    pub length: u64,
    pub is_big: bool,
    /// GDAL's promises about the layout, which stand before the first directory.
    pub notes: String,
    /// Where the header and those notes end.
    pub header_end: u64,
    /// There is at least one.
    pub images: Vec<Image>,
}

/// The base, an overview or a mask. Strips count as tiles.
#[derive(Debug)]
pub struct Image {
    pub directory_at: u64,
    pub subfile_type: u64,
    pub shape: Shape,
    pub tile: Shape,
    pub is_tiled: bool,
    pub compression: u64,
    pub bands: u64,
    /// Of the first band's tiles, row by row. Both are 0 for a tile that is not stored.
    pub offsets: Vec<u64>,
    pub lengths: Vec<u64>,
}

impl Image {
    fn is_mask(&self) -> bool {
        self.subfile_type & 4 != 0
    }

    pub fn tiles_across(&self) -> usize {
        self.shape.cols.div_ceil(self.tile.cols)
    }

    /// The cells of a tile, without its padding.
    pub fn window(&self, index: usize) -> Window {
        let (row, col) = (index / self.tiles_across() * self.tile.rows, index % self.tiles_across() * self.tile.cols);
        let (rows, cols) = (self.tile.rows.min(self.shape.rows - row), self.tile.cols.min(self.shape.cols - col));
        Window { row, col, rows, cols }
    }
}

impl Tiff {
    pub fn read(mut file: impl Read + Seek) -> Result<Self, String> {
        let length = file.seek(SeekFrom::End(0)).map_err(|error| error.to_string())?;
        let mut reader = Reader { file: BufReader::new(file), length, big_endian: false, word: 4, budget: length };
        (reader.big_endian, reader.word) = match &reader.bytes(0, 4).unwrap_or_default()[..] {
            b"II*\0" => (false, 4),
            b"MM\0*" => (true, 4),
            b"II+\0" => (false, 8),
            b"MM\0+" => (true, 8),
            _ => return Err("it is not a TIFF".into()),
        };
        let (notes, header_end) = reader.notes().unwrap_or((String::new(), 2 * reader.word));
        let (mut images, mut next) = (Vec::new(), reader.number_at(reader.word, reader.word)?);
        while next != 0 || images.is_empty() {
            if next == 0 || images.len() == MOST_DIRECTORIES {
                return Err(format!("it has no directory, more than {MOST_DIRECTORIES}, or a loop of them"));
            }
            let (tags, after) = reader.directory(next)?;
            images.push(reader.image(next, &tags)?);
            next = after;
        }
        Ok(Self { length, is_big: reader.word == 8, notes, header_end, images })
    }

    /// The base, then its overviews.
    pub fn levels(&self) -> Vec<&Image> {
        let overviews = self.images.iter().skip(1).filter(|image| !image.is_mask());
        self.images.first().into_iter().chain(overviews).collect()
    }
}

struct Tag {
    kind: u64,
    count: u64,
    /// Of the values, or of their offset if they do not fit there.
    field_at: u64,
}

struct Reader<R> {
    file: BufReader<R>,
    length: u64,
    big_endian: bool,
    /// Bytes in an offset.
    word: u64,
    /// Bytes left for arrays. Directories that share one cannot multiply it.
    budget: u64,
}

impl<R: Read + Seek> Reader<R> {
    fn seek(&mut self, at: u64, count: u64) -> Result<(), String> {
        if at.checked_add(count).is_none_or(|end| end > self.length) {
            return Err(format!("it is truncated: it has {} bytes, and refers to {count} at {at}", self.length));
        }
        self.file.seek(SeekFrom::Start(at)).map(drop).map_err(|error| error.to_string())
    }

    fn bytes(&mut self, at: u64, count: u64) -> Result<Vec<u8>, String> {
        self.seek(at, count)?;
        let mut bytes = vec![0; count as usize];
        self.file.read_exact(&mut bytes).map_err(|error| error.to_string())?;
        Ok(bytes)
    }

    fn number(&self, bytes: &[u8]) -> u64 {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
    }

    fn number_at(&mut self, at: u64, size: u64) -> Result<u64, String> {
        self.bytes(at, size).map(|bytes| self.number(&bytes))
    }

    fn notes(&mut self) -> Option<(String, u64)> {
        let (start, line) = (2 * self.word, (NOTES_KEY.len() + "000000 bytes\n".len()) as u64);
        let first = String::from_utf8(self.bytes(start, line).ok()?).ok()?;
        let size: u64 = first.strip_prefix(NOTES_KEY)?.get(..6)?.parse().ok()?;
        let notes = String::from_utf8_lossy(&self.bytes(start + line, size).ok()?).into_owned();
        Some((notes, (start + line + size).next_multiple_of(2)))
    }

    /// Its tags, and where the next one starts.
    fn directory(&mut self, at: u64) -> Result<(HashMap<u64, Tag>, u64), String> {
        let (counter, size) = (if self.word == 8 { 8 } else { 2 }, 4 + 2 * self.word);
        let count = self.number_at(at, counter)?;
        if count > MOST_TAGS {
            return Err(format!("the directory at byte {at} claims {count} tags"));
        }
        let (entries, word) = (self.bytes(at + counter, count * size)?, self.word);
        let tag = |(entry, index): (&[u8], u64)| {
            let (kind, count) = (self.number(&entry[2..4]), self.number(&entry[4..4 + word as usize]));
            (self.number(&entry[..2]), Tag { kind, count, field_at: at + counter + index * size + 4 + word })
        };
        // Of two with one number, libtiff takes the first.
        let tags: Vec<_> = entries.chunks_exact(size as usize).zip(0..).map(tag).collect();
        Ok((tags.into_iter().rev().collect(), self.number_at(at + counter + count * size, word)?))
    }

    /// The first `wanted` values of a tag.
    fn values(&mut self, tags: &HashMap<u64, Tag>, id: u64, wanted: u64) -> Result<Vec<u64>, String> {
        let tag = tags.get(&id).ok_or_else(|| format!("a directory lacks tag {id}"))?;
        let size = match tag.kind {
            3 => 2,
            4 => 4,
            16 => 8,
            other => return Err(format!("tag {id} is of type {other}, which is no count")),
        };
        if tag.count < wanted {
            return Err(format!("tag {id} has {} values, and needs {wanted}", tag.count));
        }
        let is_inline = tag.count.saturating_mul(size) <= self.word;
        let at = if is_inline { tag.field_at } else { self.number_at(tag.field_at, self.word)? };
        let mut left = wanted.saturating_mul(size);
        self.seek(at, left)?;
        self.budget = self.budget.checked_sub(left).ok_or("its directories list more tiles than it has room for")?;
        let (mut values, mut buffer) = (Vec::with_capacity(wanted as usize), vec![0; left.min(1 << 16) as usize]);
        while left > 0 {
            let part = &mut buffer[..left.min(1 << 16) as usize];
            self.file.read_exact(part).map_err(|error| error.to_string())?;
            values.extend(part.chunks_exact(size as usize).map(|bytes| self.number(bytes)));
            left -= part.len() as u64;
        }
        Ok(values)
    }

    fn image(&mut self, directory_at: u64, tags: &HashMap<u64, Tag>) -> Result<Image, String> {
        let mut one = |id, default: Option<u64>| match default {
            Some(default) if !tags.contains_key(&id) => Ok(default),
            _ => self.values(tags, id, 1).map(|values| values[0]),
        };
        let (cols, rows, is_tiled) = (one(WIDTH, None)?, one(HEIGHT, None)?, tags.contains_key(&TILE_WIDTH));
        let (tile_cols, tile_rows, arrays) = match is_tiled {
            true => (one(TILE_WIDTH, None)?, one(TILE_HEIGHT, None)?, [TILE_OFFSETS, TILE_LENGTHS]),
            false => (cols, one(ROWS_PER_STRIP, Some(rows))?.min(rows), [STRIP_OFFSETS, STRIP_LENGTHS]),
        };
        if [cols, rows, tile_cols, tile_rows].iter().any(|side| !(1..=i32::MAX as u64).contains(side)) {
            return Err(format!("it claims {rows} x {cols} cells in tiles of {tile_rows} x {tile_cols}"));
        }
        let tiles = cols.div_ceil(tile_cols) * rows.div_ceil(tile_rows);
        Ok(Image {
            directory_at,
            subfile_type: one(SUBFILE_TYPE, Some(0))?,
            shape: Shape { rows: rows as usize, cols: cols as usize },
            tile: Shape { rows: tile_rows as usize, cols: tile_cols as usize },
            is_tiled,
            compression: one(COMPRESSION, Some(1))?,
            bands: one(SAMPLES, Some(1))?,
            offsets: self.values(tags, arrays[0], tiles)?,
            lengths: self.values(tags, arrays[1], tiles)?,
        })
    }
}

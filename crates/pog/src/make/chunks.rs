//! Reads an input in any order, in bounded memory, without decoding its blocks over and over.

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use bytemuck::{cast_slice, cast_slice_mut};
use libdeflater::Decompressor;
use rasputin_raster::{ReadError, Shape, Window};

use super::input::{Input, Part};
use super::unreadable;
use crate::write::{Blob, Scratch, deflate, paste};
use crate::{CellSource, Class, Extent, Value};

/// The cells that are kept decoded.
const KEPT: usize = 16 << 20;
const SIDE: usize = 512;
/// The cells in a chunk of strips.
const STRIPS: usize = 1 << 19;

type Once<T> = OnceLock<Result<T, ReadError>>;

pub(super) struct Chunks<'a, V> {
    input: &'a Input,
    clean: &'a (dyn Fn(&mut [V]) + Sync),
    /// Its class was guessed, and the guess would fill voids with 0.
    refuses_nodata: bool,
    /// What lies where there is no part.
    outside: V,
    tallest: usize,
    /// Oldest first.
    kept: Mutex<VecDeque<Kept<V>>>,
    /// Strips that are too many to keep are cut up into a scratch file. For each chunk, its pieces from the west.
    cut: Vec<Once<Vec<Blob>>>,
    scratch: Scratch,
}

struct Kept<V> {
    key: (usize, Extent),
    /// It is let go once as many cells were read as it holds.
    unread: usize,
    values: Arc<Once<Vec<V>>>,
}

impl<'a, V: Value> Chunks<'a, V> {
    pub fn new(
        input: &'a Input,
        clean: &'a (dyn Fn(&mut [V]) + Sync),
        refuses_nodata: bool,
        output: &Path,
    ) -> io::Result<Self> {
        let holds_zero = input.is_tile_set && input.metadata.as_ref().is_some_and(|own| own.class != Class::Covariate);
        let mut outside = [if holds_zero { V::from_i64(0) } else { V::MISSING }];
        clean(&mut outside);
        let cut = match &input.parts[..] {
            [only] if only.block.cols >= only.frame.cols && only.frame.nodes() > KEPT => {
                only.frame.rows.div_ceil(only.chunk().rows)
            }
            _ => 0,
        };
        let (cut, scratch) = ((0..cut).map(|_| Once::new()).collect(), Scratch::beside(output)?);
        let tallest = input.parts.iter().map(|part| part.place.rows).max().unwrap_or(0);
        Ok(Self { input, clean, refuses_nodata, outside: outside[0], tallest, kept: Mutex::default(), cut, scratch })
    }

    /// The value of every cell in a window that no part reaches.
    pub fn bare(&self, window: Window) -> Option<V> {
        self.parts_in(window).next().is_none().then_some(self.outside)
    }

    fn parts_in(&self, window: Window) -> impl Iterator<Item = (usize, Window)> {
        let parts = &self.input.parts;
        let first = parts.partition_point(|part| part.place.row + self.tallest <= window.row);
        let near = (first..parts.len()).take_while(move |&index| parts[index].place.row < window.row + window.rows);
        near.filter_map(move |index| Some((index, parts[index].place.shared_with(window)?)))
    }

    /// `place` is counted on the part's band.
    fn decode(&self, part: &Part, place: Extent) -> Result<Vec<V>, ReadError> {
        let mut values = V::read(&part.band, place.window())?;
        if self.input.is_tile_set {
            part.band.close();
        }
        if self.refuses_nodata && values.iter().any(|value| value.is_missing()) {
            let cause =
                "it holds integers with NoData and declares no class; give --class, such as covariate for a DEM";
            return Err(unreadable(&self.input.file.name, cause));
        }
        (self.clean)(&mut values);
        Ok(values)
    }

    fn slot(&self, key: (usize, Extent), reading: usize) -> Arc<Once<Vec<V>>> {
        let (mut kept, size) = (self.kept.lock().expect("no panic under this lock"), |at: Extent| at.rows * at.cols);
        let known = kept.iter().rposition(|chunk| chunk.key == key).and_then(|index| kept.remove(index));
        let Kept { unread, values, .. } = known.unwrap_or(Kept { key, unread: size(key.1), values: Arc::default() });
        if unread > reading {
            kept.push_back(Kept { key, unread: unread - reading, values: values.clone() });
        }
        while kept.len() > 1 && kept.iter().map(|chunk| size(chunk.key.1)).sum::<usize>() > KEPT {
            kept.pop_front();
        }
        values
    }

    fn paste_cut(&self, part: &Part, chunk: Extent, to: &mut [V], own: Extent) -> Result<(), ReadError> {
        let failure = |error: &dyn ToString| {
            unreadable(&self.input.file.name, format!("no room to unpack it: {}", error.to_string()))
        };
        let pieces = chunk.pieces(Shape { cols: SIDE, ..part.chunk() });
        let pieces: Vec<_> = pieces.map(|piece| (piece, piece.rows * piece.cols)).collect();
        let blobs = self.cut[chunk.row as usize / part.chunk().rows].get_or_init(|| {
            let values = self.decode(part, chunk)?;
            let put = |&(piece, count): &(Extent, usize)| {
                let mut cells = vec![V::MISSING; count];
                paste(&mut cells, piece, &values, chunk);
                self.scratch.put(&deflate(cast_slice(&cells), true)).map_err(|error| failure(&error))
            };
            pieces.iter().map(put).collect()
        });
        let stored = pieces.iter().zip(blobs.as_ref().map_err(Clone::clone)?);
        for (&(piece, count), &blob) in stored.filter(|((piece, _), _)| piece.shared_with(own).is_some()) {
            let (packed, mut cells) =
                (self.scratch.get(blob).map_err(|error| failure(&error))?, vec![V::MISSING; count]);
            Decompressor::new()
                .zlib_decompress(&packed, cast_slice_mut(&mut cells))
                .map_err(|error| failure(&error))?;
            paste(to, own, &cells, piece);
        }
        Ok(())
    }
}

impl<V: Value> CellSource<V> for Chunks<'_, V> {
    fn cells(&self, window: Window) -> Result<Vec<V>, ReadError> {
        let mut values = Vec::new();
        for (index, shared) in self.parts_in(window) {
            let part = &self.input.parts[index];
            let (size, own, wanted) = (part.chunk(), part.on_band(window), part.on_band(shared));
            for piece in wanted.pieces(size) {
                let (row, col) = (piece.row - piece.row % size.rows as i64, piece.col - piece.col % size.cols as i64);
                let chunk = Extent { row, col, rows: size.rows, cols: size.cols }.shared_with(part.on_band(part.place));
                let chunk = chunk.expect("it holds the piece");
                if chunk == own {
                    return self.decode(part, chunk);
                }
                values.resize(window.nodes(), self.outside);
                if self.cut.is_empty() {
                    let slot = self.slot((index, chunk), piece.rows * piece.cols);
                    let decoded = slot.get_or_init(|| self.decode(part, chunk));
                    paste(&mut values, own, decoded.as_ref().map_err(Clone::clone)?, chunk);
                } else {
                    self.paste_cut(part, chunk, &mut values, own)?;
                }
            }
        }
        values.resize(window.nodes(), self.outside);
        Ok(values)
    }
}

impl Part {
    /// Whole blocks, which are decoded together.
    fn chunk(&self) -> Shape {
        let cols = SIDE.next_multiple_of(self.block.cols);
        let rows = if self.block.cols >= self.frame.cols { (STRIPS / cols).clamp(16, SIDE) } else { SIDE };
        Shape { rows: (1_usize << rows.ilog2()).next_multiple_of(self.block.rows), cols }
    }

    fn on_band(&self, window: Window) -> Extent {
        let origin = Extent { row: -(self.frame.row as i64), col: -(self.frame.col as i64), rows: 0, cols: 0 };
        origin.part(window)
    }
}

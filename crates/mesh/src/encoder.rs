//! Streams long arrays to a writer: other threads encode the next chunks while one writes.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use crate::number::Number;

const ITEMS_PER_CHUNK: usize = 1 << 14;
const CHUNKS_PER_THREAD: usize = 2;

/// Where a file goes.
pub type Sink<'a> = dyn Write + Send + 'a;

/// Whether numbers are written as text, in a format that has both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Binary,
    Ascii,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    BigEndian,
    LittleEndian,
    /// One item to a line.
    Text,
}

impl Encoding {
    pub(crate) fn layout(self, binary: Layout) -> Layout {
        if self == Self::Ascii { Layout::Text } else { binary }
    }
}

/// Writes what `encode` appends for each run of `count` items, in order, holding only a few chunks at a time.
fn write_array(out: &mut Sink, count: usize, encode: &(dyn Fn(Range<usize>, &mut Vec<u8>) + Sync)) -> io::Result<()> {
    let items_per_batch = CHUNKS_PER_THREAD * rayon::current_num_threads() * ITEMS_PER_CHUNK;
    let (mut ready, mut next) = (Vec::<Vec<u8>>::new(), Vec::new());
    // The empty batch at the end sees the last real one written.
    for first in (0..count).step_by(items_per_batch).chain([count]) {
        next.resize((count - first).min(items_per_batch).div_ceil(ITEMS_PER_CHUNK), Vec::new());
        let write = || ready.iter().try_for_each(|bytes| out.write_all(bytes));
        let encode_next = || {
            next.par_iter_mut().enumerate().for_each(|(chunk, slot)| {
                // Out of the list, where the threads' lengths would share a cache line.
                let (start, mut bytes) = (first + chunk * ITEMS_PER_CHUNK, std::mem::take(slot));
                bytes.clear();
                encode(start..count.min(start + ITEMS_PER_CHUNK), &mut bytes);
                *slot = bytes;
            });
        };
        rayon::join(write, encode_next).0?;
        std::mem::swap(&mut ready, &mut next);
    }
    Ok(())
}

/// Writes what `encode` appends for each index.
pub(crate) fn write_rows(out: &mut Sink, count: usize, encode: impl Fn(usize, &mut Vec<u8>) + Sync) -> io::Result<()> {
    write_array(out, count, &|rows, bytes| rows.for_each(|row| encode(row, bytes)))
}

/// Writes the numbers of each index.
pub(crate) fn write_numbers<V: Number, const N: usize>(
    out: &mut Sink,
    layout: Layout,
    count: usize,
    numbers: impl Fn(usize) -> [V; N] + Sync,
) -> io::Result<()> {
    if layout == Layout::Text {
        return write_rows(out, count, |item, text| {
            for (index, number) in numbers(item).into_iter().enumerate() {
                number.push_text(text);
                text.push(if index + 1 < N { b' ' } else { b'\n' });
            }
        });
    }
    write_array(out, count, &|items, bytes| {
        let width = size_of::<V>();
        bytes.resize(items.len() * N * width, 0);
        for (item, slots) in items.zip(bytes.chunks_exact_mut(N * width)) {
            for (number, slot) in numbers(item).into_iter().zip(slots.chunks_exact_mut(width)) {
                slot.copy_from_slice(number.bytes(layout == Layout::BigEndian).as_ref());
            }
        }
    })
}

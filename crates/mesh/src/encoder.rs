//! Streams long arrays to a writer: other threads encode the next chunks while one writes.

use std::io::{self, Write};

use rayon::prelude::*;

const ITEMS_PER_CHUNK: usize = 1 << 14;
const CHUNKS_PER_THREAD: usize = 2;

/// Writes what `encode` appends for each run of `items`, in order, holding only a few chunks at a time.
pub(crate) fn write_array<T: Sync>(
    out: &mut (impl Write + Send),
    items: &[T],
    encode: impl Fn(&[T], &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let chunks_per_batch = CHUNKS_PER_THREAD * rayon::current_num_threads();
    let (mut ready, mut next) = (Vec::<Vec<u8>>::new(), Vec::new());
    // The empty batch at the end sees the last real one written.
    for batch in items.chunks(chunks_per_batch * ITEMS_PER_CHUNK).chain([&[][..]]) {
        next.resize(batch.len().div_ceil(ITEMS_PER_CHUNK), Vec::new());
        let write = || ready.iter().try_for_each(|bytes| out.write_all(bytes));
        let encode_next = || {
            batch.par_chunks(ITEMS_PER_CHUNK).zip(&mut next).for_each(|(chunk, bytes)| {
                bytes.clear();
                encode(chunk, bytes);
            });
        };
        rayon::join(write, encode_next).0?;
        std::mem::swap(&mut ready, &mut next);
    }
    Ok(())
}

//! The file beside a plan that holds each piece's edges, so that a piece reads only its own.
//!
//! After its first line come six little-endian 64-bit words for each edge: x and y of both ends, the mask, and the
//! two sides in 32 bits each, with 0 for outside, 1 for no catchment and 2 for the first.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use rasputin_noding::Cover;
use rasputin_refinement::pieces::Edge;
use serde::{Deserialize, Serialize};

pub(super) const FIRST_LINE: &[u8] = b"rasputin pieces lines\n";
const EDGE_BYTES: usize = 48;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Stretch {
    first: usize,
    pub count: usize,
    crc32: u32,
}

pub(super) fn is_ours(path: &Path) -> bool {
    let mut start = [0; FIRST_LINE.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == FIRST_LINE
}

impl Stretch {
    /// Appends edges to a file that has `first` already.
    pub fn write(out: &mut impl Write, first: usize, edges: &[Edge]) -> io::Result<Self> {
        let words = edges.iter().flat_map(|&Edge { ends: [a, b], mask, sides }| {
            let [left, right] = sides.map(|side| match side {
                Cover::Outside => 0,
                Cover::Inside(unit) => unit.map_or(1, |unit| i64::from(unit) + 2),
            });
            [a[0], a[1], b[0], b[1], mask.into(), left | right << 32].map(i64::to_le_bytes)
        });
        let bytes = words.collect::<Vec<_>>().into_flattened();
        out.write_all(&bytes)?;
        Ok(Self { first, count: edges.len(), crc32: crc32fast::hash(&bytes) })
    }

    pub fn read(self, path: &Path) -> io::Result<Vec<Edge>> {
        let (file, damaged) = (File::open(path)?, || io::Error::other("it is damaged, or belongs to another plan"));
        if self.first.saturating_add(self.count) as u64 > file.metadata()?.len() / EDGE_BYTES as u64 {
            return Err(damaged());
        }
        let mut bytes = vec![0; self.count * EDGE_BYTES];
        file.read_exact_at(&mut bytes, (FIRST_LINE.len() + self.first * EDGE_BYTES) as u64)?;
        let edge = |words: &[[u8; 8]; 6]| {
            let [ax, ay, bx, by, mask, sides] = words.map(i64::from_le_bytes);
            let side = |code: u32| if code == 0 { Cover::Outside } else { Cover::Inside(code.checked_sub(2)) };
            Edge {
                ends: [[ax, ay], [bx, by]],
                mask: mask as u32,
                sides: [sides as u32, (sides >> 32) as u32].map(side),
            }
        };
        let edges = bytes.as_chunks().0.as_chunks().0.iter().map(edge);
        (crc32fast::hash(&bytes) == self.crc32).then(|| edges.collect()).ok_or_else(damaged)
    }
}

//! Nodes by height: the lowest first, and of equals the oldest, so that ways across a flat are short.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// The bits of an entry below those that pick its band. A band is under 1 % of its height deep.
const BAND_SHIFT: u32 = 48;

/// An entry has the height in its upper half, and a place in `nodes` in its lower.
///
/// One heap of a whole flood front would miss the cache at every level, so entries wait unsorted until their band is due.
#[derive(Default)]
pub struct Queue {
    nodes: Vec<u32>,
    bands: Vec<Vec<u64>>,
    next_band: usize,
    /// The last band that came due, highest first.
    sorted: Vec<u64>,
    /// What came after its band was due: entries of one height, and the rest.
    flat: VecDeque<u64>,
    late: BinaryHeap<Reverse<u64>>,
    current: u64,
}

impl Queue {
    pub fn push(&mut self, node: usize, height: f64) {
        let bits = (height as f32 + 0.0).to_bits();
        let rank = u64::from(if bits >> 31 == 1 { !bits } else { bits | 1 << 31 });
        let entry = rank << 32 | self.nodes.len() as u64;
        self.nodes.push(node as u32);
        let band = (entry >> BAND_SHIFT) as usize;
        if band >= self.next_band {
            self.bands.resize_with(self.bands.len().max(band + 1), Vec::new);
            self.bands[band].push(entry);
        } else if rank == self.flat.back().unwrap_or(&self.current) >> 32 {
            self.flat.push_back(entry);
        } else {
            self.late.push(Reverse(entry));
        }
    }

    pub fn pop(&mut self) -> Option<usize> {
        while self.sorted.is_empty() && self.flat.is_empty() && self.late.is_empty() {
            self.sorted = std::mem::take(self.bands.get_mut(self.next_band)?);
            self.sorted.sort_unstable_by_key(|&entry| Reverse(entry));
            self.next_band += 1;
        }
        let firsts = [self.sorted.last(), self.flat.front(), self.late.peek().map(|late| &late.0)];
        let [sorted, flat, late] = firsts.map(|first| first.copied().unwrap_or(u64::MAX));
        self.current = sorted.min(flat).min(late);
        match self.current {
            entry if entry == sorted => self.sorted.pop(),
            entry if entry == flat => self.flat.pop_front(),
            _ => self.late.pop().map(|late| late.0),
        }
        .map(|entry| self.nodes[entry as u32 as usize] as usize)
    }
}

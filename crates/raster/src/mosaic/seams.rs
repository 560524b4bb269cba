//! Where overlapping tiles disagree. A node counts once, however often and in whichever order it is read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Among the nodes that have been read.
#[derive(Clone, Debug, PartialEq)]
pub struct Disagreement {
    pub nodes: usize,
    pub largest_m: f64,
    /// The two tiles that differ the most.
    pub between: [PathBuf; 2],
}

/// A bit for each node, in words of 64 columns.
type Nodes = HashMap<(usize, usize), u64>;

#[derive(Default)]
pub struct Seams {
    mosaics: AtomicUsize,
    noted: Mutex<(HashMap<usize, Nodes>, Option<Disagreement>)>,
}

/// Between two tiles, in one read.
#[derive(Default)]
pub(super) struct Found {
    nodes: Nodes,
    largest_m: f64,
}

impl Found {
    pub fn add(&mut self, row: usize, col: usize, difference: f64) {
        *self.nodes.entry((row, col / 64)).or_default() |= 1 << (col % 64);
        self.largest_m = self.largest_m.max(difference);
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }
}

impl Seams {
    pub fn disagreement(&self) -> Option<Disagreement> {
        let (mosaics, worst) = &*self.noted.lock().expect("no panic under this lock");
        let nodes = mosaics.values().flat_map(Nodes::values).map(|word| word.count_ones() as usize).sum();
        worst.clone().map(|worst| Disagreement { nodes, ..worst })
    }

    pub(super) fn enrol(&self) -> usize {
        self.mosaics.fetch_add(1, Relaxed)
    }

    pub(super) fn note(&self, mosaic: usize, Found { nodes, largest_m }: Found, between: [&Path; 2]) {
        let (mosaics, worst) = &mut *self.noted.lock().expect("no panic under this lock");
        let known = mosaics.entry(mosaic).or_default();
        nodes.into_iter().for_each(|(at, word)| *known.entry(at).or_default() |= word);
        let between = between.map(PathBuf::from);
        if worst.as_ref().is_none_or(|worst| (largest_m, &between) > (worst.largest_m, &worst.between)) {
            *worst = Some(Disagreement { nodes: 0, largest_m, between });
        }
    }
}

//! A packed R-tree in the layout of SQLite's `rtree` module, which is slow to build one by insertion.

use rayon::prelude::*;
use rusqlite::{Connection, Result};

use super::rows::insert;

/// The tree's depth, which counts only in the root, and the number of entries.
const HEADER_BYTES: usize = 4;
const ENTRY_BYTES: usize = 24;
/// The size that SQLite gives the nodes of a tree in two dimensions.
const FANOUT: usize = 51;
const ROOT: usize = 1;

#[derive(Clone, Copy)]
struct Entry {
    /// A feature's `fid`, or a node's number.
    id: u32,
    /// The least and greatest x, then y.
    ranges: [[f32; 2]; 2],
}

pub(super) struct Index {
    /// The entries of each level, from the root's down to the features. Each run of [`FANOUT`] is a node.
    levels: Vec<Vec<Entry>>,
    /// The leaf that holds each feature.
    leaves: Vec<u32>,
}

/// The least and greatest x, then y.
pub(super) fn ranges(points: impl Iterator<Item = [f64; 3]>) -> [[f64; 2]; 2] {
    points.fold([[f64::INFINITY, f64::NEG_INFINITY]; 2], |ranges, point| {
        [0, 1].map(|axis| [ranges[axis][0].min(point[axis]), ranges[axis][1].max(point[axis])])
    })
}

impl Index {
    /// There must be fewer than 2^32 features.
    pub fn new(features: usize, ranges_of: impl Fn(usize) -> [[f64; 2]; 2] + Sync) -> Self {
        let entry = |row| Entry { id: row as u32 + 1, ranges: ranges_of(row).map(round_outwards) };
        let mut entries: Vec<_> = (0..features).into_par_iter().map(entry).collect();
        pack(&mut entries);
        let mut levels = vec![entries];
        while levels[0].len() > FANOUT {
            levels
                .insert(0, levels[0].chunks(FANOUT).map(|node| Entry { id: 0, ranges: union(node.iter()) }).collect());
        }
        let (lowest, upper) = levels.split_last_mut().expect("there is a level");
        let mut nodes = ROOT as u32;
        for entry in upper.iter_mut().flatten() {
            nodes += 1;
            entry.id = nodes;
        }
        let mut leaves = vec![ROOT as u32; features];
        for (leaf, entries) in upper.last().into_iter().flatten().zip(lowest.chunks(FANOUT)) {
            entries.iter().for_each(|entry| leaves[entry.id as usize - 1] = leaf.id);
        }
        Self { levels, leaves }
    }

    /// Fills the three tables behind the empty virtual table `name`.
    pub fn store(&self, database: &Connection, name: &str) -> Result<()> {
        if self.leaves.is_empty() {
            return Ok(());
        }
        database.execute(&format!("DELETE FROM {name}_node"), [])?;
        let nodes: Vec<_> = self.levels.iter().flat_map(|level| level.chunks(FANOUT)).collect();
        let mut bytes = Vec::new();
        insert(database, &format!("{name}_node"), nodes.len(), 1, |row, values| {
            let depth = if row == 0 { self.levels.len() - 1 } else { 0 };
            bytes.clear();
            bytes.extend([depth, nodes[row].len()].iter().flat_map(|&number| (number as u16).to_be_bytes()));
            for entry in nodes[row] {
                bytes.extend(i64::from(entry.id).to_be_bytes());
                entry.ranges.as_flattened().iter().for_each(|side| bytes.extend(side.to_be_bytes()));
            }
            bytes.resize(HEADER_BYTES + FANOUT * ENTRY_BYTES, 0);
            values.push(&bytes[..])
        })?;
        insert(database, &format!("{name}_rowid"), self.leaves.len(), 1, |row, values| values.push(self.leaves[row]))?;
        let mut link = database.prepare(&format!("INSERT INTO {name}_parent VALUES (?, ?)"))?;
        let branches = nodes.len() - self.leaves.len().div_ceil(FANOUT);
        for (parent, children) in (ROOT as u32..).zip(&nodes[..branches]) {
            children.iter().try_for_each(|child| link.execute([child.id, parent]).map(drop))?;
        }
        Ok(())
    }
}

fn round_outwards([low, high]: [f64; 2]) -> [f32; 2] {
    let (near_low, near_high) = (low as f32, high as f32);
    [
        if f64::from(near_low) > low { near_low.next_down() } else { near_low },
        if f64::from(near_high) < high { near_high.next_up() } else { near_high },
    ]
}

fn union<'a>(entries: impl Iterator<Item = &'a Entry>) -> [[f32; 2]; 2] {
    entries.fold([[f32::INFINITY, f32::NEG_INFINITY]; 2], |all, Entry { ranges, .. }| {
        [0, 1].map(|axis| [all[axis][0].min(ranges[axis][0]), all[axis][1].max(ranges[axis][1])])
    })
}

/// Halves the entries across their longer side, always between whole subtrees, so that each node is compact.
fn pack(entries: &mut [Entry]) {
    const SAMPLES: usize = 32;
    if entries.len() <= FANOUT {
        return;
    }
    let subtree = FANOUT.pow((entries.len() - 1).ilog(FANOUT));
    let middle = entries.len().div_ceil(subtree) / 2 * subtree;
    let [width, height] = union(entries.iter().step_by(entries.len() / SAMPLES)).map(|[low, high]| high - low);
    let axis = usize::from(height > width);
    let centre = |entry: &Entry| entry.ranges[axis][0] + entry.ranges[axis][1];
    entries.select_nth_unstable_by(middle, |a, b| centre(a).total_cmp(&centre(b)));
    let (first, second) = entries.split_at_mut(middle);
    rayon::join(|| pack(first), || pack(second));
}

//! A priority flood over whole hollows. Each spills at its lowest pass, and the path from there to its pit is turned
//! round, so that a stream keeps to the valley floor.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::{Flow, NOWHERE};

const ROWS_PER_TASK: usize = 32;

/// Two neighbours in different hollows. Hollow 0 is all that drains already.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pass {
    hollows: [u32; 2],
    /// The height, then whether it is diagonal.
    rank: (i32, bool),
    /// In the first hollow.
    node: u32,
    direction: u8,
}

pub(super) fn drain(flow: &mut Flow, pits: &[u32]) {
    let mut hollows = flow.blank();
    pits.iter().zip(1..).for_each(|(&pit, hollow)| hollows[pit as usize] = hollow);
    let passes = lowest_passes(flow, flow.spread_upstream(hollows));
    let ends = (0..).zip(&passes).flat_map(|(index, pass)| pass.hollows.map(|hollow| (hollow, index)));
    let mut ends: Vec<(u32, u32)> = ends.collect();
    ends.par_sort_unstable();
    let passes_of = |hollow: u32| {
        let own = ends[ends.partition_point(|end| end.0 < hollow)..].iter().take_while(move |end| end.0 == hollow);
        own.map(|&(_, index)| Reverse((passes[index as usize].rank, index)))
    };

    let mut levels = vec![None; pits.len() + 1];
    levels[0] = Some(f32::NEG_INFINITY);
    let mut shore: BinaryHeap<_> = passes_of(0).collect();
    while let Some(Reverse((_, index))) = shore.pop() {
        let Pass { hollows, node, direction, .. } = passes[index as usize];
        let (near, far) = (node as usize, flow.surface.step(node as usize, direction));
        let (hollow, below, mut node, mut direction) = match hollows.map(|hollow| levels[hollow as usize]) {
            [None, Some(below)] => (hollows[0], below, near, direction),
            [Some(below), None] => (hollows[1], below, far, direction ^ 4),
            _ => continue,
        };
        let level = below.max(flow.surface.heights[near]).max(flow.surface.heights[far]);
        levels[hollow as usize] = Some(level);
        loop {
            let old = std::mem::replace(&mut flow.directions[node], direction);
            if old == NOWHERE {
                break;
            }
            (node, direction) = (flow.surface.step(node, old), old ^ 4);
        }
        flow.deepest_depression = flow.deepest_depression.max(level - flow.surface.heights[node]);
        let is_open = |pass: &Pass| pass.hollows.iter().any(|&hollow| levels[hollow as usize].is_none());
        shore.extend(passes_of(hollow).filter(|Reverse((_, index))| is_open(&passes[*index as usize])));
    }
}

/// The lowest pass between each two hollows, in each band of rows.
fn lowest_passes(flow: &Flow, hollows: Vec<u32>) -> Vec<Pass> {
    let surface = &flow.surface;
    let (band, end) = (ROWS_PER_TASK * surface.stride, hollows.len() - surface.stride - 1);
    let bands = (0..end.div_ceil(band)).into_par_iter().flat_map_iter(|index| {
        let mut passes: Vec<Pass> = Vec::new();
        for node in index * band..end.min((index + 1) * band) {
            for direction in 0..4 {
                let next = surface.step(node, direction);
                let (own, other) = (hollows[node], hollows[next]);
                if own == other {
                    continue;
                }
                // Beside a void, the pass is as high as the node that has a height.
                let rank = (ordered(surface.heights[node].max(surface.heights[next])), direction % 2 == 1);
                let pass = match own < other {
                    true => Pass { hollows: [own, other], rank, node: node as u32, direction },
                    false => Pass { hollows: [other, own], rank, node: next as u32, direction: direction ^ 4 },
                };
                match passes.last_mut() {
                    Some(last) if last.hollows == pass.hollows => *last = pass.min(*last),
                    _ => passes.push(pass),
                }
            }
        }
        passes.sort_unstable();
        passes.dedup_by_key(|pass| pass.hollows);
        passes
    });
    bands.collect()
}

/// An integer that sorts as the height does.
fn ordered(height: f32) -> i32 {
    let bits = (height + 0.0).to_bits() as i32;
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

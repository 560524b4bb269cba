//! Gives every node one neighbour that its water goes to, so that all water leaves the data.

mod depressions;
mod flats;
mod surface;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use surface::SIDES_FIRST;
pub use surface::{CellSizes, Surface};

/// The direction of NoData, and of a node that has none yet.
const NOWHERE: u8 = 8;
/// A label that is to be taken from downstream.
pub(crate) const UNSET: u32 = u32::MAX;

/// Flow directions. They form trees whose roots are NoData.
pub struct Flow {
    pub surface: Surface,
    pub(crate) directions: Vec<u8>,
    /// In metres, from its floor to where it spills.
    pub(crate) deepest_depression: f32,
}

impl Flow {
    pub fn new(surface: Surface) -> Self {
        let mut flow = Self { directions: steepest(&surface), surface, deepest_depression: 0.0 };
        let pits = flats::drain(&mut flow);
        depressions::drain(&mut flow, &pits);
        flow
    }

    /// Where the water of a node with a height goes. That is a void if it leaves the data.
    #[inline]
    pub fn receiver(&self, node: usize) -> usize {
        self.surface.step(node, self.directions[node])
    }

    /// For any two nodes, voids too.
    #[inline]
    pub(crate) fn flows(&self, from: usize, to: usize) -> bool {
        self.directions[from] != NOWHERE && self.receiver(from) == to
    }

    /// The neighbours that drain to a node.
    #[inline]
    pub(crate) fn donors(&self, node: usize) -> impl Iterator<Item = usize> {
        let towards = move |direction: u8| (self.surface.step(node, direction), direction ^ 4);
        (0..8).map(towards).filter(|&(next, back)| self.directions[next] == back).map(|(next, _)| next)
    }

    /// The square metres that drain through each node, its own cell included.
    pub fn contributing_areas(&self) -> Vec<f32> {
        const DONE: u8 = u8::MAX;
        let (surface, count) = (&self.surface, self.directions.len());
        let (mut areas, mut waiting) = (vec![0.0; count], vec![DONE; count]);
        let rows = areas.par_chunks_mut(surface.stride).zip(waiting.par_chunks_mut(surface.stride));
        rows.enumerate().for_each(|(row, (areas, waiting))| {
            let first = row * surface.stride;
            let cell = surface.cell_area(first) as f32;
            for col in (0..surface.stride).filter(|col| !surface.is_void(first + col)) {
                (areas[col], waiting[col]) = (cell, self.donors(first + col).count() as u8);
            }
        });
        for mut node in 0..count {
            while waiting[node] == 0 {
                waiting[node] = DONE;
                let next = self.receiver(node);
                if waiting[next] != DONE {
                    areas[next] += areas[node];
                    waiting[next] -= 1;
                }
                node = next;
            }
        }
        areas
    }

    /// For each node, the last one that its water passes; 0 for a void.
    pub fn exits(&self) -> Vec<u32> {
        let is_exit = |node| self.directions[node] != NOWHERE && self.surface.is_void(self.receiver(node));
        let seeds = (0..self.directions.len()).into_par_iter();
        self.spread_upstream(seeds.map(|node| if is_exit(node) { node as u32 } else { UNSET }).collect())
    }

    /// Gives each unset node the first label downstream of it, or else 0.
    pub(crate) fn spread_upstream(&self, labels: Vec<u32>) -> Vec<u32> {
        // Threads that meet write the same label.
        let labels: Vec<_> = labels.into_iter().map(AtomicU32::new).collect();
        labels.par_chunks(self.surface.stride).enumerate().for_each(|(row, own)| {
            for start in (row * self.surface.stride..).take(own.len()) {
                let mut end = start;
                let label = loop {
                    match labels[end].load(Relaxed) {
                        UNSET if self.directions[end] == NOWHERE => {
                            labels[end].store(0, Relaxed);
                            break 0;
                        }
                        UNSET => end = self.receiver(end),
                        label => break label,
                    }
                };
                let mut node = start;
                while node != end {
                    labels[node].store(label, Relaxed);
                    node = self.receiver(node);
                }
            }
        });
        labels.into_iter().map(AtomicU32::into_inner).collect()
    }

    /// Labels that are all unset.
    pub(crate) fn blank(&self) -> Vec<u32> {
        vec![UNSET; self.directions.len()]
    }
}

/// The steepest way down on the ground, where there is one.
fn steepest(surface: &Surface) -> Vec<u8> {
    let mut directions = vec![NOWHERE; surface.heights.len()];
    let (stride, rows) = (surface.stride, surface.heights.len() / surface.stride);
    let inner = directions.par_chunks_mut(stride).enumerate().take(rows - 1).skip(1);
    inner.for_each_with(Vec::new(), |slopes, (row, directions)| {
        let (first, count) = (row * stride + 1, stride - 2);
        let [width, height] = surface.cell(first);
        slopes.clear();
        slopes.resize(count, 0.0f32);
        for direction in SIDES_FIRST {
            let [across, down] = rasputin_raster::FLOW_STEPS[usize::from(direction)];
            let per_metre = (across as f64 * width).hypot(down as f64 * height).max(1e-9).recip() as f32;
            let pairs =
                surface.heights[first..][..count].iter().zip(&surface.heights[surface.step(first, direction)..]);
            for ((own, other), (best, chosen)) in pairs.zip(slopes.iter_mut().zip(&mut directions[1..])) {
                let slope = (own - other) * per_metre;
                (*best, *chosen) = if slope > *best { (slope, direction) } else { (*best, *chosen) };
            }
        }
    });
    directions
}

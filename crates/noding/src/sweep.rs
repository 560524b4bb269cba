//! Finds the edge below each of many points, among edges that do not cross.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::Pixel;
use crate::exact::{Segment, side};

/// An edge from left to right, ordered from below among those that share a stretch of x with it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Level(Segment);

impl Ord for Level {
    fn cmp(&self, other: &Self) -> Ordering {
        let height_over =
            |base: Segment, [start, end]: Segment| side(base, start).cmp(&0).then_with(|| side(base, end).cmp(&0));
        if self.0[0] >= other.0[0] { height_over(other.0, self.0) } else { height_over(self.0, other.0).reverse() }
    }
}

impl PartialOrd for Level {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The label of the first edge that a ray meets on its way down from just left of each point. The points are sorted, each
/// edge runs from left to right, and no edge reaches a point from the left.
pub(crate) fn edges_below(points: &[Pixel], edges: &[(Segment, u32)]) -> Vec<Option<u32>> {
    let share = points.len().div_ceil(rayon::current_num_threads()).max(1);
    points.par_chunks(share).flat_map_iter(|points| sweep(points, edges)).collect()
}

fn sweep(points: &[Pixel], edges: &[(Segment, u32)]) -> Vec<Option<u32>> {
    let mut columns: Vec<_> = points.iter().map(|point| point[0]).collect();
    columns.dedup();
    // An edge is in the way from one column up to another. Most short ones are in the way of none.
    let (mut arrivals, mut departures) = (Vec::new(), Vec::new());
    for ((segment, _), index) in edges.iter().zip(0u32..) {
        let [from, to] = segment.map(|end| columns.partition_point(|&x| x <= end[0]) as u32);
        if from < to {
            arrivals.push((from, index));
            departures.push((to, index));
        }
    }
    let [mut arrivals, mut departures] = [arrivals, departures].map(|mut events| {
        events.sort_unstable_by_key(|event| event.0);
        events.into_iter().peekable()
    });

    let mut in_the_way = BTreeMap::new();
    let mut found = Vec::with_capacity(points.len());
    for (points, column) in points.chunk_by(|a, b| a[0] == b[0]).zip(0..) {
        while let Some((_, index)) = departures.next_if(|event| event.0 == column) {
            in_the_way.remove(&Level(edges[index as usize].0));
        }
        while let Some((_, index)) = arrivals.next_if(|event| event.0 == column) {
            let (segment, label) = edges[index as usize];
            in_the_way.insert(Level(segment), label);
        }
        found.extend(
            points.iter().map(|&point| in_the_way.range(..Level([point; 2])).next_back().map(|(_, &label)| label)),
        );
    }
    found
}

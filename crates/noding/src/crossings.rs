//! Finds the pixels where segments cross, by halving the plane until few segments share a cell.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::FREE_CROSSINGS;
use crate::exact::{Bounds, Segment, crossing, side};
use crate::soup::Soup;
use crate::{NodingError, Pixel};

/// So many segments are quicker to try in pairs than to divide.
const FEW: usize = 32;
const WORTH_A_TASK: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Crossing {
    pub pixel: Pixel,
    /// One of the two segments is the data's outline.
    pub with_data: bool,
}

/// A pixel may be listed more than once.
pub(crate) fn find(soup: &Soup) -> Result<Vec<Crossing>, NodingError> {
    let segments = soup.paths().flat_map(|path| path.start as u32..path.end.saturating_sub(1) as u32).collect();
    let (mut found, count) = (Vec::new(), Count { so_far: 0.into(), limit: FREE_CROSSINGS + soup.points.len() });
    Cell { soup, count: &count, bounds: Bounds::GRID, segments }.search(&mut found);
    if count.is_past_limit(0) { Err(NodingError::TooManyCrossings(count.limit)) } else { Ok(found) }
}

/// The crossings of all cells that are done. The search stops only if its whole count would pass the limit.
struct Count {
    so_far: AtomicUsize,
    limit: usize,
}

impl Count {
    fn is_past_limit(&self, more: usize) -> bool {
        self.so_far.load(Relaxed) + more > self.limit
    }
}

/// Answers for the crossings of its segments within its bounds.
struct Cell<'a> {
    soup: &'a Soup,
    count: &'a Count,
    bounds: Bounds,
    segments: Vec<u32>,
}

impl Cell<'_> {
    fn search(mut self, found: &mut Vec<Crossing>) {
        if self.count.is_past_limit(0) {
            return;
        }
        let Some([first, second]) = self.divide() else {
            return self.try_pairs(found);
        };
        drop(self);
        if first.segments.len().min(second.segments.len()) < WORTH_A_TASK {
            first.search(found);
            second.search(found);
        } else {
            let mut more = Vec::new();
            rayon::join(|| first.search(found), || second.search(&mut more));
            found.append(&mut more);
        }
    }

    fn divide(&mut self) -> Option<[Self; 2]> {
        if self.segments.len() <= FEW {
            return None;
        }
        let is_even = |parts: &[Self; 2]| parts.iter().all(|part| 8 * part.segments.len() > self.segments.len());
        if let Some(parts) = self.halve(self.bounds.longer_axis()).filter(is_even) {
            return Some(parts);
        }
        // Shrinking the cell to its segments skips the empty space round a cluster.
        let used = self.segments.iter().map(|&id| Bounds::of(self.soup.segment(id))).fold(Bounds::EMPTY, Bounds::union);
        self.bounds = self.bounds.intersection(used);
        let longer = self.bounds.longer_axis();
        self.halve(longer).or_else(|| self.halve(1 - longer)).or_else(|| {
            let count = self.segments.len();
            self.drop_duplicates();
            match self.segments.len() {
                left if left <= count / 2 => self.divide(),
                left => {
                    [4, 2, 6, 1, 7].into_iter().find_map(|eighths| self.cut_along(self.segments[left * eighths / 8]))
                }
            }
        })
    }

    /// Two parts with over √2 times the segments between them have more pairs than the whole.
    fn saves_work(&self, parts: &[Self; 2]) -> bool {
        3 * (parts[0].segments.len() + parts[1].segments.len()) <= 4 * self.segments.len()
    }

    fn halve(&self, axis: usize) -> Option<[Self; 2]> {
        let Bounds { low, high } = self.bounds;
        if low[axis] >= high[axis] {
            return None;
        }
        let middle = (low[axis] + high[axis]) >> 1;
        let mut halves = [self.bounds; 2];
        (halves[0].high[axis], halves[1].low[axis]) = (middle, middle + 1);
        let parts = self.share_out(halves, |segment| match segment.map(|end| end[axis] > middle) {
            [a, b] if a == b => [!a, a],
            _ => halves.map(|half| half.meets_line(segment)),
        });
        self.saves_work(&parts).then_some(parts)
    }

    /// Parts long slanting segments that run side by side, which no cut along an axis can.
    fn cut_along(&self, id: u32) -> Option<[Self; 2]> {
        let line = self.soup.segment(id);
        let parts = self.share_out([self.bounds; 2], |segment| {
            let [a, b] = segment.map(|end| side(line, end));
            [a.max(b) > 0 || (a == 0 && b == 0), a.min(b) < 0]
        });
        let shrinks = parts.iter().all(|part| 16 * part.segments.len() <= 15 * self.segments.len());
        (shrinks && self.saves_work(&parts)).then_some(parts)
    }

    fn share_out(&self, bounds: [Bounds; 2], belongs: impl Fn(Segment) -> [bool; 2]) -> [Self; 2] {
        let mut parts = bounds.map(|bounds| Self { bounds, segments: vec![0; self.segments.len()], ..*self });
        let mut counts = [0; 2];
        for &id in &self.segments {
            for (side, belongs) in belongs(self.soup.segment(id)).into_iter().enumerate() {
                parts[side].segments[counts[side]] = id;
                counts[side] += usize::from(belongs);
            }
        }
        parts[0].segments.truncate(counts[0]);
        parts[1].segments.truncate(counts[1]);
        parts
    }

    fn drop_duplicates(&mut self) {
        let key = |id: u32| {
            let [a, b] = self.soup.segment(id);
            (a.min(b), a.max(b), self.soup.is_data(id))
        };
        self.segments.sort_unstable_by_key(|&id| key(id));
        self.segments.dedup_by_key(|id| key(*id));
    }

    fn try_pairs(&self, found: &mut Vec<Crossing>) {
        let soup = self.soup;
        let boxes: Vec<_> = self.segments.iter().map(|&id| Bounds::of(soup.segment(id))).collect();
        let mut here = Vec::new();
        let mut distinct = FEW;
        for (index, (&first, bounds)) in self.segments.iter().zip(&boxes).enumerate() {
            for (&second, other) in self.segments[..index].iter().zip(&boxes) {
                if bounds.overlaps(other)
                    && let Some(pixel) = crossing(soup.segment(first), soup.segment(second))
                    && self.bounds.holds(pixel)
                {
                    here.push(Crossing { pixel, with_data: soup.is_data(first) || soup.is_data(second) });
                }
            }
            // Many lines through one point must not take memory for each pair.
            if here.len() > distinct + (3 * distinct).min(self.count.limit) {
                here.sort_unstable();
                here.dedup();
                distinct = distinct.max(here.len());
                if self.count.is_past_limit(here.len()) {
                    break;
                }
            }
        }
        if !here.is_empty() {
            self.count.so_far.fetch_add(here.len(), Relaxed);
        }
        found.append(&mut here);
    }
}

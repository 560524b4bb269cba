//! Decides whether an edge stands in the way of a shortcut.

use super::plane::{cosine, distance_to_chain, distance_to_edge, jumps, length};
use super::shortcut::NEEDLE;
use crate::Pixel;
use crate::exact::{Bounds, crossing};

/// An edge this far from a vertex misses its pixel, so noding will not join them.
const CLEAR_OF_PIXEL: f64 = 1.0;

/// The ground between a chain and its replacement.
pub struct Sweep<'a> {
    old: &'a [Pixel],
    new: &'a [Pixel],
    /// Gaps under this would force small triangles, and may not shrink by much.
    room: f64,
    pub bounds: Bounds,
}

impl<'a> Sweep<'a> {
    pub fn new(old: &'a [Pixel], new: &'a [Pixel], limit: f64) -> Self {
        let room = (limit.min(length(old[0], old[old.len() - 1])) / 3.0).max(CLEAR_OF_PIXEL);
        Self { old, new, room, bounds: Bounds::around(old.iter().chain(new).copied()).grown(room) }
    }

    /// The edge is not one of the old chain.
    pub fn is_blocked_by(&self, p: Pixel, q: Pixel) -> bool {
        if !self.bounds.meets(p, q) {
            return false;
        }
        let (old, new) = (self.old, self.new);
        let (start, end) = (old[0], old[old.len() - 1]);
        if [p, q] == [start, end] || [q, p] == [start, end] {
            if new.len() == 2 || jumps([p, q], old, new) {
                return true;
            }
        } else if new.windows(2).any(|edge| crossing([edge[0], edge[1]], [p, q]).is_some()) {
            return true;
        }
        let pinches =
            |gap: f64, old_gap: &dyn Fn() -> f64| gap < CLEAR_OF_PIXEL || (gap < self.room && gap < 0.7 * old_gap());
        let sharpens = |corner: Pixel, far: Pixel, old_next: Pixel, new_next: Pixel| {
            let after = cosine(corner, far, new_next);
            after > NEEDLE && after > cosine(corner, far, old_next) + 1e-9
        };
        let blocks = |vertex: Pixel, far: Pixel| match vertex {
            _ if vertex == start => sharpens(start, far, old[1], new[1]),
            _ if vertex == end => sharpens(end, far, old[old.len() - 2], new[new.len() - 2]),
            _ => {
                jumps([vertex; 2], old, new)
                    || pinches(distance_to_chain(vertex, new), &|| distance_to_chain(vertex, old))
            }
        };
        let old_gap = || old[1..old.len() - 1].iter().map(|&v| distance_to_edge(v, p, q)).fold(f64::INFINITY, f64::min);
        blocks(p, q) || blocks(q, p) || (new.len() == 3 && pinches(distance_to_edge(new[1], p, q), &old_gap))
    }
}

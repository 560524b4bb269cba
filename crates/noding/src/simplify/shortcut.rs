//! Replaces a few edges of an arc by one or two, within the limits of distance and area.

use super::network::Arc;
use super::plane::{between, cosine, distance_to_chain, dot, length, minus, pixel, point, swept};
use crate::Pixel;
use crate::exact::side;

/// The cosine of 25 degrees. No angle is made sharper than that.
pub const NEEDLE: f64 = 0.906;

/// A way to change an arc: how many vertices go, and what comes in their place.
#[derive(Clone, Copy)]
pub enum Move {
    Drop(usize),
    /// One vertex, placed so that the areas on both sides stay, less the stretch's share of the arc's debt.
    Collapse(usize),
    /// One vertex, placed so as to pay debt, by stepping aside at most this share of the limit.
    Pay(usize, f64),
}

pub struct Shortcut {
    /// The vertices that stay at either end.
    pub span: [usize; 2],
    chain: [Pixel; 3],
    /// For each trail, the mark of the new vertex. Empty if there is none.
    pub marks: Vec<f64>,
    /// The area that goes to the left side.
    pub paid: f64,
}

impl Shortcut {
    /// The new vertices, with both ends.
    pub fn chain(&self) -> &[Pixel] {
        &self.chain[..if self.marks.is_empty() { 2 } else { 3 }]
    }

    pub fn is_affordable(&self, arc: &Arc) -> bool {
        (arc.debt - self.paid).abs() <= arc.allowance.max(arc.debt.abs())
    }

    /// Tries the move on the vertices that follow `first`.
    pub fn new(arc: &Arc, first: usize, way: Move, limit: f64) -> Option<Self> {
        let (Move::Drop(count) | Move::Collapse(count) | Move::Pay(count, _)) = way;
        let span = [first, first + count + 1];
        let old = arc.pixels.get(first..=span[1])?;
        let (start, end) = (old[0], old[count + 1]);
        if start == end {
            return None;
        }
        let bulge = swept(start, old) as f64 / 2.0;
        let payment = match way {
            Move::Drop(_) => {
                let shortcut = Self { span, chain: [start, end, end], marks: Vec::new(), paid: -bulge };
                let is_near = || arc.trails.iter().all(|trail| trail.allows_edge(span, [start, end], limit));
                return (shortcut.is_affordable(arc) && is_near()).then_some(shortcut);
            }
            Move::Collapse(_) => arc.debt * (count + 1) as f64 / (arc.pixels.len() - 1) as f64,
            Move::Pay(_, step) => arc.debt.abs().min(step * limit * length(start, end) / 2.0).copysign(arc.debt),
        };
        bends(old, bulge + payment, limit).find_map(|bend| {
            let chain = [start, bend, end];
            let mut shortcut =
                Self { span, chain, marks: Vec::new(), paid: side([start, bend], end) as f64 / 2.0 - bulge };
            if !shortcut.is_affordable(arc) || !is_well_shaped(old, chain, limit) {
                return None;
            }
            shortcut.marks =
                arc.trails.iter().map(|trail| trail.mark_bend(span, chain, limit)).collect::<Option<_>>()?;
            Some(shortcut)
        })
    }
}

/// Good places, the best first, for a vertex that makes a triangle of this signed area with the ends of `old`.
fn bends(old: &[Pixel], area: f64, limit: f64) -> impl Iterator<Item = Pixel> {
    let (start, end, inner) = (old[0], old[old.len() - 1], &old[1..old.len() - 1]);
    let base = minus(point(end), point(start));
    let square = dot(base, base);
    // Along the base and to its right, in lengths of the base.
    let place = |p: Pixel| (dot(minus(point(p), point(start)), base) / square, side([start, p], end) as f64 / square);
    let height = 2.0 * area / square;
    let (second, last_but_one) = (place(old[1]), place(old[old.len() - 2]));
    let peak = inner.iter().map(|&p| place(p)).max_by(|a, b| (a.1 * height).total_cmp(&(b.1 * height)));
    let on_first_edge = second.0 * height / second.1;
    let on_last_edge = 1.0 + (last_but_one.0 - 1.0) * height / last_but_one.1;
    let mut bends = [on_first_edge, on_last_edge, peak.map_or(f64::NAN, |peak| peak.0), 0.5].map(|along| {
        if !(-2.0..=3.0).contains(&along) {
            return (f64::INFINITY, start);
        }
        let [x, y] = between(point(start), point(end), along);
        let bend = pixel([x + height * base[1], y - height * base[0]]);
        // Most places are out of reach, and one vertex shows it.
        let worst = |worst: f64, &p: &Pixel| {
            Some(worst.max(distance_to_chain(p, &[start, bend, end]))).filter(|&far| far <= 2.0 * limit)
        };
        (inner.iter().try_fold(0.0, worst).map_or(f64::INFINITY, |far| far.max(distance_to_chain(bend, old))), bend)
    });
    bends.sort_by(|a, b| a.0.total_cmp(&b.0));
    bends.into_iter().take_while(move |&(moved, _)| moved <= 2.0 * limit).map(|(_, bend)| bend)
}

fn is_well_shaped(old: &[Pixel], [start, bend, end]: [Pixel; 3], limit: f64) -> bool {
    let shortest = old.windows(2).map(|edge| length(edge[0], edge[1])).fold(limit, f64::min);
    length(start, bend).min(length(bend, end)) >= (shortest / 2.0).max(2.0) && cosine(bend, start, end) <= NEEDLE
}

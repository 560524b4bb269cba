//! Triangles that need a vertex, roughly worst first.

use crate::geometry::Node;
use crate::mesh::Triangle;

/// The leading bits of an error choose its bucket: eight to a doubling, from 2⁻²⁰ up.
const SHIFT: u32 = 20;
const FLOOR: u32 = (127 - 20) << (23 - SHIFT);
const BUCKETS: usize = 40 << (23 - SHIFT);

/// A triangle as it was when queued.
#[derive(Clone, Copy, Debug)]
pub struct Ticket {
    pub triangle: Triangle,
    pub stamp: u32,
    pub node: Node,
}

pub enum Fault {
    /// The ticket's node is beyond the tolerance.
    Height,
    Shape,
}

/// Bucket 0 holds faults of shape, which mostly vanish while heights are mended.
pub struct Queue {
    buckets: Vec<Vec<Ticket>>,
    top: usize,
}

impl Queue {
    pub fn new() -> Self {
        Self { buckets: vec![Vec::new(); BUCKETS], top: 0 }
    }

    #[inline]
    pub fn push_height(&mut self, error: f32, ticket: Ticket) {
        let bucket = ((error.max(0.0).to_bits() >> SHIFT).saturating_sub(FLOOR) as usize).clamp(1, BUCKETS - 1);
        self.buckets[bucket].push(ticket);
        self.top = self.top.max(bucket);
    }

    pub fn push_shape(&mut self, ticket: Ticket) {
        self.buckets[0].push(ticket);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(Fault, Ticket)> {
        loop {
            match (self.buckets[self.top].pop(), self.top) {
                (ticket, 0) => return ticket.map(|ticket| (Fault::Shape, ticket)),
                (Some(ticket), _) => return Some((Fault::Height, ticket)),
                (None, _) => self.top -= 1,
            }
        }
    }
}

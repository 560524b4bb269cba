//! Triangles that need a vertex, roughly worst first.

use crate::geometry::Node;
use crate::mesh::Triangle;

/// The leading bits of an error choose its bucket: two to a doubling, from 2⁻²⁰ up.
const SHIFT: u32 = 22;
const FLOOR: u32 = (127 - 20) << (23 - SHIFT);
const BUCKETS: usize = 40 << (23 - SHIFT);

/// A triangle as it was when queued.
#[derive(Clone, Copy, Debug)]
pub struct Ticket {
    pub triangle: Triangle,
    pub stamp: u32,
    pub node: Node,
}

pub struct Queue {
    /// Triangles whose ticket names a node beyond the tolerance, least error first.
    pub by_error: [Vec<Ticket>; BUCKETS],
    /// Triangles with a fixed side that is beyond the tolerance.
    pub straying: Vec<Ticket>,
    pub ill_shaped: Vec<Ticket>,
}

impl Default for Queue {
    fn default() -> Self {
        Self { by_error: std::array::from_fn(|_| Vec::new()), straying: Vec::new(), ill_shaped: Vec::new() }
    }
}

impl Queue {
    #[inline]
    pub fn push(&mut self, error: f32, ticket: Ticket) {
        let bucket = (error.to_bits() >> SHIFT).saturating_sub(FLOOR) as usize;
        self.by_error[bucket.min(BUCKETS - 1)].push(ticket);
    }
}

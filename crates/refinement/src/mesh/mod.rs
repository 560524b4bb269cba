//! The one triangulation that all workers share.
//!
//! Fields are relaxed atomics, which compile to plain loads and stores. No two workers touch one field in a round:
//! each changes only triangles whose three corners lie in its own window, and the links that point at those.

mod arena;
mod snapshot;
mod walks;

use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

use zerocopy::{FromBytes, IntoBytes, KnownLayout};

use crate::geometry::Point;
pub use arena::{Arena, Chunk, Layout, Supply};
pub use snapshot::Snapshot;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Vertex(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Triangle(pub u32);

/// Side `i` of a triangle, which runs from corner `i` to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Side(u32);

/// What lies across a side: another side or nothing, and whether the edge is fixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Link(u32);

/// What may become of a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Vacant,
    Free,
    /// Added within a straight fixed edge, which is whole again without it.
    OnEdge,
    Pinned,
}

/// A vertex with its position at hand.
#[derive(Clone, Copy, Debug, Default)]
pub struct Corner {
    pub vertex: Vertex,
    pub at: Point,
}

impl Triangle {
    #[inline(always)]
    pub fn side(self, index: usize) -> Side {
        Side(self.0 << 2 | index as u32)
    }
}

impl Side {
    #[inline(always)]
    pub fn triangle(self) -> Triangle {
        Triangle(self.0 >> 2)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize & 3
    }

    #[inline(always)]
    pub fn next(self) -> Self {
        self.triangle().side(0b00_10_01 >> (2 * self.index()) & 3)
    }

    #[inline(always)]
    pub fn previous(self) -> Self {
        self.triangle().side(0b01_00_10 >> (2 * self.index()) & 3)
    }

    #[inline(always)]
    pub fn link(self) -> Link {
        Link(self.0)
    }

    pub fn fixed_link(self) -> Link {
        Link(self.0 | Link::FIXED)
    }
}

impl Link {
    const FIXED: u32 = 1 << 31;
    /// Leads to a side of the unused triangle 0.
    pub const OUTSIDE: Self = Self(Self::FIXED);

    #[inline(always)]
    pub fn is_fixed(self) -> bool {
        self.0 & Self::FIXED != 0
    }

    #[inline(always)]
    pub fn side(self) -> Option<Side> {
        (self != Self::OUTSIDE).then_some(Side(self.0 & !Self::FIXED))
    }

    /// The side across an edge that may be flipped.
    #[inline(always)]
    pub fn open_side(self) -> Option<Side> {
        (!self.is_fixed()).then_some(Side(self.0))
    }
}

/// The fourth word of each half lets a side's two bits index it unchecked, and makes a slot half a cache line.
#[derive(FromBytes, IntoBytes, KnownLayout)]
#[repr(C)]
struct TriangleSlot {
    /// Three vertices, then a count of the slot's changes.
    corners: [AtomicU32; 4],
    /// Three links, then 1 while the triangle waits for a later round.
    links: [AtomicU32; 4],
}

#[derive(FromBytes, IntoBytes, KnownLayout)]
#[repr(C)]
struct VertexSlot {
    position: [AtomicU64; 3],
    /// A side that starts here, and the `UNDISTURBED` bit.
    side: AtomicU32,
    role: AtomicU32,
}

const UNDISTURBED: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Mesh<'a> {
    triangles: &'a [TriangleSlot],
    vertices: &'a [VertexSlot],
    claimed: &'a [AtomicUsize; 2],
}

impl Mesh<'_> {
    #[inline(always)]
    fn slot(&self, triangle: Triangle) -> &TriangleSlot {
        &self.triangles[triangle.0 as usize]
    }

    #[inline(always)]
    fn vertex_slot(&self, vertex: Vertex) -> &VertexSlot {
        &self.vertices[vertex.0 as usize]
    }

    #[inline(always)]
    pub fn start_of(&self, side: Side) -> Vertex {
        Vertex(self.slot(side.triangle()).corners[side.index()].load(Relaxed))
    }

    #[inline(always)]
    pub fn point(&self, vertex: Vertex) -> Point {
        let [x, y, z] = &self.vertex_slot(vertex).position;
        let read = |coordinate: &AtomicU64| f64::from_bits(coordinate.load(Relaxed));
        Point { x: read(x), y: read(y), z: read(z) }
    }

    /// Where a side starts.
    #[inline(always)]
    pub fn corner(&self, side: Side) -> Corner {
        let vertex = self.start_of(side);
        Corner { vertex, at: self.point(vertex) }
    }

    #[inline(always)]
    pub fn points(&self, triangle: Triangle) -> [Point; 3] {
        [self.corner(triangle.side(0)).at, self.corner(triangle.side(1)).at, self.corner(triangle.side(2)).at]
    }

    #[inline(always)]
    pub fn across(&self, side: Side) -> Link {
        Link(self.slot(side.triangle()).links[side.index()].load(Relaxed))
    }

    pub fn ends(&self, side: Side) -> [Point; 2] {
        [self.corner(side).at, self.corner(side.next()).at]
    }

    #[inline(always)]
    pub fn has_fixed_side(&self, triangle: Triangle) -> bool {
        (0..3).fold(false, |any, index| any | self.across(triangle.side(index)).is_fixed())
    }

    pub fn fixed_sides(&self, triangle: Triangle) -> impl Iterator<Item = Side> {
        (0..3).map(move |index| triangle.side(index)).filter(|&side| self.across(side).is_fixed())
    }

    /// Differs from all that the slot had before, so a queued triangle can be told from its successors.
    #[inline(always)]
    pub fn stamp(&self, triangle: Triangle) -> u32 {
        self.slot(triangle).corners[3].load(Relaxed)
    }

    #[inline(always)]
    pub fn is_vacant(&self, triangle: Triangle) -> bool {
        self.start_of(triangle.side(0)) == Vertex(0)
    }

    #[inline(always)]
    pub fn is_waiting(&self, triangle: Triangle) -> bool {
        self.slot(triangle).links[3].load(Relaxed) != 0
    }

    #[inline(always)]
    pub fn set_waiting(&self, triangle: Triangle, waiting: bool) {
        self.slot(triangle).links[3].store(waiting.into(), Relaxed);
    }

    #[inline(always)]
    pub fn set_corners(&self, triangle: Triangle, vertices: [Vertex; 3]) {
        let slot = self.slot(triangle);
        for (corner, vertex) in slot.corners.iter().zip(vertices) {
            corner.store(vertex.0, Relaxed);
        }
        slot.corners[3].store(slot.corners[3].load(Relaxed).wrapping_add(1), Relaxed);
        slot.links[3].store(0, Relaxed);
    }

    pub fn vacate(&self, triangle: Triangle) {
        self.set_corners(triangle, [Vertex(0); 3]);
    }

    /// Links a side and what lies across it to each other.
    #[inline(always)]
    pub fn join(&self, side: Side, across: Link) {
        self.slot(side.triangle()).links[side.index()].store(across.0, Relaxed);
        if let Some(other) = across.side() {
            self.slot(other.triangle()).links[other.index()].store(side.0 | across.0 & Link::FIXED, Relaxed);
        }
    }

    #[inline(always)]
    pub fn side_from(&self, vertex: Vertex) -> Side {
        Side(self.vertex_slot(vertex).side.load(Relaxed) & !UNDISTURBED)
    }

    /// Whether a vertex still has the triangles that it was inserted with, so that it is needed as it was then.
    #[inline(always)]
    pub fn is_undisturbed(&self, vertex: Vertex) -> bool {
        self.vertex_slot(vertex).side.load(Relaxed) & UNDISTURBED != 0
    }

    #[inline(always)]
    pub fn set_first_side_from(&self, vertex: Vertex, side: Side) {
        self.vertex_slot(vertex).side.store(side.0 | UNDISTURBED, Relaxed);
    }

    #[inline(always)]
    pub fn set_side_from(&self, vertex: Vertex, side: Side) {
        self.vertex_slot(vertex).side.store(side.0, Relaxed);
    }

    #[inline(always)]
    pub fn role(&self, vertex: Vertex) -> Role {
        [Role::Vacant, Role::Free, Role::OnEdge, Role::Pinned][self.vertex_slot(vertex).role.load(Relaxed) as usize & 3]
    }

    #[inline(always)]
    pub fn set_role(&self, vertex: Vertex, role: Role) {
        self.vertex_slot(vertex).role.store(role as u32, Relaxed);
    }

    #[inline(always)]
    pub fn place(&self, vertex: Vertex, at: Point, role: Role) {
        for (coordinate, value) in self.vertex_slot(vertex).position.iter().zip([at.x, at.y, at.z]) {
            coordinate.store(value.to_bits(), Relaxed);
        }
        self.set_role(vertex, role);
    }

    /// Gives a vertex its index in the output. This takes the place of its side, so the mesh can no longer change.
    pub fn set_number(&self, vertex: Vertex, number: u32) {
        self.vertex_slot(vertex).side.store(number, Relaxed);
    }

    /// Takes the place of the mark of waiting, so it too is for the finished mesh.
    pub fn set_unit(&self, triangle: Triangle, unit: u32) {
        self.slot(triangle).links[3].store(unit + 1, Relaxed);
    }

    pub fn unit(&self, triangle: Triangle) -> Option<u32> {
        self.slot(triangle).links[3].load(Relaxed).checked_sub(1)
    }

    pub fn number(&self, vertex: Vertex) -> u32 {
        self.vertex_slot(vertex).side.load(Relaxed)
    }
}

//! The memory of the mesh, and the order in which its slots were handed out.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::MmapMut;
use zerocopy::FromBytes;

use super::{Mesh, Triangle, TriangleSlot, Vertex, VertexSlot};
use crate::RefineError;

/// Slots are claimed this many at a time, so that one worker's triangles lie together.
const CHUNK: usize = 32;
/// A link has 31 bits for a triangle and one of its sides.
const MAX_TRIANGLES: usize = (1 << 29) - CHUNK;

/// Address space for the largest mesh that the job can need. Pages cost nothing until they are written.
pub struct Arena {
    triangles: Option<MmapMut>,
    vertices: MmapMut,
    claimed: [AtomicUsize; 2],
}

impl Arena {
    /// `extra` is the most vertices that may lie off the nodes.
    pub fn reserve(nodes: usize, extra: usize, max_triangles: usize) -> Result<Self, RefineError> {
        // Two triangles a node at most; the rest is for slots that are freed or left in part-used chunks.
        let triangles = (3 * (nodes + extra) + (1 << 20)).min(max_triangles).clamp(2 * CHUNK, MAX_TRIANGLES);
        let map = |bytes| {
            let map = MmapMut::map_anon(bytes).map_err(RefineError::Memory)?;
            #[cfg(target_os = "linux")]
            if nodes > 1 << 18 {
                // Only a hint: a kernel without huge pages is slower, not wrong.
                map.advise(memmap2::Advice::HugePage).ok();
            }
            Ok::<_, RefineError>(map)
        };
        Ok(Self {
            triangles: Some(map(triangles * size_of::<TriangleSlot>())?),
            vertices: map((triangles / 2 + CHUNK) * size_of::<VertexSlot>())?,
            // Chunk 0 is never used, so that zeroed memory reads as vacant.
            claimed: [CHUNK, CHUNK].map(AtomicUsize::new),
        })
    }

    /// Gives back the pages before the first of these chunks. Their triangles then read as vacant.
    pub fn free_triangles_before(&mut self, needed: &[Chunk]) {
        const HUGE_PAGE: usize = 2 << 20;
        let Some((map, first)) = self.triangles.as_mut().zip(needed.iter().map(|chunk| chunk.0).min()) else { return };
        let bytes = first as usize * size_of::<TriangleSlot>() / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: `&mut self` shows that nothing borrows the mapping, and zeros are valid slots.
        // It lowers a run's peak by 12 bytes a triangle. Only a hint: if it fails, the pages go later.
        #[expect(unsafe_code)]
        unsafe { map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, 0, bytes) }.ok();
    }

    pub fn free_triangles(&mut self) {
        self.triangles = None;
    }

    pub fn mesh(&mut self) -> Mesh<'_> {
        const ALIGNED: &str = "a mapping starts on a page and holds whole slots";
        Mesh {
            triangles: self.triangles.as_mut().map_or(&[], |map| <[TriangleSlot]>::mut_from_bytes(map).expect(ALIGNED)),
            vertices: <[VertexSlot]>::mut_from_bytes(&mut self.vertices).expect(ALIGNED),
            claimed: &self.claimed,
        }
    }
}

/// Chunks in an order that depends on the job alone. Their addresses depend on the threads' timing, so no
/// decision may rest on the value of a [`Triangle`] or a [`Vertex`].
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub triangles: Vec<Chunk>,
    pub vertices: Vec<Chunk>,
}

#[derive(Clone, Copy, Debug)]
pub struct Chunk(u32);

impl Chunk {
    pub fn slots(self) -> std::ops::Range<u32> {
        self.0..self.0 + CHUNK as u32
    }
}

impl Layout {
    pub fn append(&mut self, later: Self) {
        self.triangles.extend(later.triangles);
        self.vertices.extend(later.vertices);
    }
}

/// One worker's vacant slots.
#[derive(Default)]
pub struct Supply {
    pub layout: Layout,
    pub triangles: Vec<Triangle>,
    pub vertices: Vec<Vertex>,
}

impl Supply {
    #[inline]
    pub fn triangle(&mut self, mesh: &Mesh) -> Result<Triangle, RefineError> {
        loop {
            match self.triangles.pop() {
                Some(triangle) => return Ok(triangle),
                None => self.triangles.extend(claim(mesh, 0, &mut self.layout.triangles)?.rev().map(Triangle)),
            }
        }
    }

    #[inline]
    pub fn vertex(&mut self, mesh: &Mesh) -> Result<Vertex, RefineError> {
        loop {
            match self.vertices.pop() {
                Some(vertex) => return Ok(vertex),
                None => self.vertices.extend(claim(mesh, 1, &mut self.layout.vertices)?.rev().map(Vertex)),
            }
        }
    }
}

#[cold]
fn claim(mesh: &Mesh, kind: usize, log: &mut Vec<Chunk>) -> Result<std::ops::Range<u32>, RefineError> {
    let first = mesh.claimed[kind].fetch_add(CHUNK, Relaxed);
    if first + CHUNK > [mesh.triangles.len(), mesh.vertices.len()][kind] {
        return Err(RefineError::TooManyTriangles { limit: mesh.triangles.len() });
    }
    log.push(Chunk(first as u32));
    Ok(Chunk(first as u32).slots())
}

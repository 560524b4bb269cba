//! A copy of the mesh to go back to.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::{Layout, Mesh, TriangleSlot, VertexSlot};

const SLOTS_PER_TASK: usize = 1 << 14;

#[derive(Default)]
pub struct Snapshot {
    triangles: Vec<[[u32; 4]; 2]>,
    vertices: Vec<([u64; 3], u32, u32)>,
    layout: Layout,
}

impl Mesh<'_> {
    fn claimed_slots(&self) -> (&[TriangleSlot], &[VertexSlot]) {
        // A claim that failed is counted too.
        let [triangles, vertices] = self.claimed.each_ref().map(|count| count.load(Relaxed));
        (&self.triangles[..triangles.min(self.triangles.len())], &self.vertices[..vertices.min(self.vertices.len())])
    }

    pub fn save(&self, layout: &Layout, copy: &mut Snapshot) {
        let (triangles, vertices) = self.claimed_slots();
        (triangles.par_iter().with_min_len(SLOTS_PER_TASK))
            .map(|TriangleSlot { corners, links }| {
                [corners, links].map(|half| half.each_ref().map(|word| word.load(Relaxed)))
            })
            .collect_into_vec(&mut copy.triangles);
        (vertices.par_iter().with_min_len(SLOTS_PER_TASK))
            .map(|VertexSlot { position, side, role }| {
                (position.each_ref().map(|word| word.load(Relaxed)), side.load(Relaxed), role.load(Relaxed))
            })
            .collect_into_vec(&mut copy.vertices);
        copy.layout = layout.clone();
    }

    /// Slots that were claimed since the copy become vacant and unclaimed.
    pub fn restore(&self, copy: &Snapshot) -> Layout {
        let (triangles, vertices) = self.claimed_slots();
        triangles.par_iter().with_min_len(SLOTS_PER_TASK).enumerate().for_each(|(index, slot)| {
            let words = copy.triangles.get(index).copied().unwrap_or_default();
            let fields = slot.corners.iter().chain(&slot.links);
            fields.zip(words.as_flattened()).for_each(|(field, &word)| field.store(word, Relaxed));
        });
        vertices.par_iter().with_min_len(SLOTS_PER_TASK).enumerate().for_each(|(index, slot)| {
            let (position, side, role) = copy.vertices.get(index).copied().unwrap_or_default();
            slot.position.iter().zip(position).for_each(|(field, word)| field.store(word, Relaxed));
            slot.side.store(side, Relaxed);
            slot.role.store(role, Relaxed);
        });
        self.claimed[0].store(copy.triangles.len(), Relaxed);
        self.claimed[1].store(copy.vertices.len(), Relaxed);
        copy.layout.clone()
    }
}

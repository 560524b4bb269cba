//! Gathers the mesh into flat arrays, in an order that does not depend on the threads.

use rasputin_mesh::Tin;
use rayon::prelude::*;

use crate::geometry::Point;
use crate::mesh::{Arena, Chunk, Layout, Mesh, Role, Triangle, Vertex};

const CHUNKS_PER_TASK: usize = 256;

pub fn to_tin(mut arena: Arena, layout: &Layout) -> Tin {
    let mesh = arena.mesh();
    let is_vertex = |mesh: &Mesh, slot| mesh.role(Vertex(slot)) != Role::Vacant;
    gather(
        &layout.vertices,
        |slot| is_vertex(&mesh, slot),
        |slot, number| mesh.set_number(Vertex(slot), number as u32),
    );
    let triangles = gather(
        &layout.triangles,
        |slot| !mesh.is_vacant(Triangle(slot)),
        // Rows run south, so the positive order of the lattice is clockwise on the map.
        |slot, _| [0, 2, 1].map(|corner| mesh.number(mesh.start_of(Triangle(slot).side(corner)))),
    );
    arena.free_triangles();
    let mesh = arena.mesh();
    let position = |Point { x, y, z }| [x, y, z];
    let points = gather(&layout.vertices, |slot| is_vertex(&mesh, slot), |slot, _| position(mesh.point(Vertex(slot))));
    Tin { points, triangles, ..Tin::default() }
}

/// Converts each slot in use, given the index that it gets.
fn gather<T: bytemuck::Zeroable + Send>(
    chunks: &[Chunk],
    in_use: impl Fn(u32) -> bool + Sync,
    convert: impl Fn(u32, usize) -> T + Sync,
) -> Vec<T> {
    let used = |task: usize| {
        let chunks = chunks[task * CHUNKS_PER_TASK..].iter().take(CHUNKS_PER_TASK);
        chunks.flat_map(|chunk| chunk.slots()).filter(|&slot| in_use(slot))
    };
    let counts: Vec<usize> =
        (0..chunks.len().div_ceil(CHUNKS_PER_TASK)).into_par_iter().map(|task| used(task).count()).collect();
    let mut items = bytemuck::zeroed_vec(counts.iter().sum());
    let (mut rest, mut first) = (&mut items[..], 0);
    let mut parts = Vec::new();
    for count in counts {
        let (part, after) = rest.split_at_mut(count);
        parts.push((first, part));
        (rest, first) = (after, first + count);
    }
    parts.into_par_iter().enumerate().for_each(|(task, (first, part))| {
        used(task).enumerate().for_each(|(index, slot)| part[index] = convert(slot, first + index));
    });
    items
}

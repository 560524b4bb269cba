//! Gathers the mesh into flat arrays, in an order that does not depend on the threads.

use rasputin_mesh::Tin;
use rasputin_noding::Border;
use rayon::prelude::*;

use crate::geometry::Point;
use crate::mesh::{Arena, Chunk, Layout, Mesh, Role, Triangle, Vertex};

const CHUNKS_PER_TASK: usize = 256;

/// Also returns the unit of each triangle, if `has_units`.
pub fn to_tin(
    mut arena: Arena,
    layout: &Layout,
    borders: Option<Vec<Border>>,
    has_units: bool,
) -> (Tin, Vec<Option<u32>>) {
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
    let lines = borders.map_or(Vec::new(), |borders| crate::borders::trace(&mesh, layout, borders));
    let chunks = layout.triangles.par_iter().filter(|_| has_units);
    let slots = chunks.flat_map_iter(|chunk| chunk.slots()).map(Triangle).filter(|&slot| !mesh.is_vacant(slot));
    let units = slots.map(|triangle| mesh.unit(triangle)).collect();
    arena.free_triangles();
    let mesh = arena.mesh();
    let position = |Point { x, y, z }| [x, y, z];
    let points = gather(&layout.vertices, |slot| is_vertex(&mesh, slot), |slot, _| position(mesh.point(Vertex(slot))));
    (Tin { points, triangles, lines, ..Tin::default() }, units)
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

//! Gathers the mesh into flat arrays, in an order that does not depend on the threads.

use rasputin_mesh::Tin;
use rasputin_noding::Border;
use rayon::prelude::*;

use crate::geometry::Point;
use crate::mesh::{Arena, Chunk, Layout, Mesh, Role, Triangle, Vertex};

const CHUNKS_PER_TASK: usize = 1024;
/// After each stage, the arena gives back what has been gathered.
const TASKS_PER_STAGE: usize = 64;

/// Also returns the unit of each triangle, if `has_units`.
pub fn to_tin(
    mut arena: Arena,
    layout: &Layout,
    borders: Option<Vec<Border>>,
    has_units: bool,
) -> (Tin, Vec<Option<u32>>) {
    let mesh = arena.mesh();
    let is_vertex = |mesh: &Mesh, slot| mesh.role(Vertex(slot)) != Role::Vacant;
    let is_triangle = |mesh: &Mesh, slot| !mesh.is_vacant(Triangle(slot));
    let vertex_counts = count(&layout.vertices, |slot| is_vertex(&mesh, slot));
    let vertices = vertex_counts.iter().sum();
    let number = |slot, number| mesh.set_number(Vertex(slot), number as u32);
    gather(&layout.vertices, &vertex_counts, |slot| is_vertex(&mesh, slot), number, &mut vec![(); vertices]);

    let lines = borders.map_or(Vec::new(), |borders| crate::borders::trace(&mesh, layout, borders));
    let counts = count(&layout.triangles, |slot| is_triangle(&mesh, slot));
    let mut units = vec![None; if has_units { counts.iter().sum() } else { 0 }];
    if has_units {
        let unit = |slot, _| mesh.unit(Triangle(slot));
        gather(&layout.triangles, &counts, |slot| is_triangle(&mesh, slot), unit, &mut units);
    }

    let mut triangles = bytemuck::zeroed_vec(counts.iter().sum());
    let (mut chunks, mut rest) = (&layout.triangles[..], &mut triangles[..]);
    for counts in counts.chunks(TASKS_PER_STAGE) {
        let mesh = arena.mesh();
        let stage = rest.split_off_mut(..counts.iter().sum()).expect("the counts sum to the whole");
        // Rows run south, so the positive order of the lattice is clockwise on the map.
        let corners = |slot, _| [0, 2, 1].map(|corner| mesh.number(mesh.start_of(Triangle(slot).side(corner))));
        gather(chunks, counts, |slot| is_triangle(&mesh, slot), corners, stage);
        chunks = chunks.get(counts.len() * CHUNKS_PER_TASK..).unwrap_or_default();
        arena.free_triangles_before(chunks);
    }
    arena.free_triangles();

    let (mesh, mut points) = (arena.mesh(), bytemuck::zeroed_vec(vertices));
    let position = |slot, _| {
        let Point { x, y, z } = mesh.point(Vertex(slot));
        [x, y, z]
    };
    gather(&layout.vertices, &vertex_counts, |slot| is_vertex(&mesh, slot), position, &mut points);
    (Tin { points, triangles, lines, ..Tin::default() }, units)
}

fn slots_of(task: &[Chunk]) -> impl Iterator<Item = u32> {
    task.iter().flat_map(|chunk| chunk.slots())
}

/// The slots in use in each task.
fn count(chunks: &[Chunk], in_use: impl Fn(u32) -> bool + Sync) -> Vec<usize> {
    chunks.par_chunks(CHUNKS_PER_TASK).map(|task| slots_of(task).filter(|&slot| in_use(slot)).count()).collect()
}

/// Converts each slot in use in as many tasks as there are counts, given the index that it gets.
fn gather<T: Send>(
    chunks: &[Chunk],
    counts: &[usize],
    in_use: impl Fn(u32) -> bool + Sync,
    convert: impl Fn(u32, usize) -> T + Sync,
    mut items: &mut [T],
) {
    let (mut parts, mut first) = (Vec::new(), 0);
    for &count in counts {
        parts.push((first, items.split_off_mut(..count).expect("the counts sum to the whole")));
        first += count;
    }
    parts.into_par_iter().zip(chunks.par_chunks(CHUNKS_PER_TASK)).for_each(|((first, part), task)| {
        let used = slots_of(task).filter(|&slot| in_use(slot));
        used.enumerate().for_each(|(index, slot)| part[index] = convert(slot, first + index));
    });
}

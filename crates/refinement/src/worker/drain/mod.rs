//! Gives every vertex a way out along edges that never rise, on a DEM where every node has one.

mod paths;
mod rivers;
mod thin;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::{Depth, Job, Region, Work, Worker};
use crate::geometry::Point;
use crate::mesh::{Layout, Mesh, Role, Triangle, Vertex};
use crate::{Effort, RefineError};

/// Each round mends what the vertices of the last one broke, which is far less.
const MOST_ROUNDS: usize = 300;

/// How water runs on a conditioned DEM.
#[derive(Clone, Debug)]
pub struct Drainage {
    /// Row by row, the neighbour that each node drains to, which is no higher: 0 to 7 are E, SE, S, SW, W, NW, N and
    /// NE, and 8 is none. There is no cycle, diagonal steps do not cross each other, and none is near a line.
    pub directions: Arc<[u8]>,
    /// Infinite if water leaves anywhere on the outline. Else it leaves no higher than this, beside the one node with no
    /// direction.
    pub exit_height: f64,
}

impl Drainage {
    /// For a point of the outline. A flat may reach the outline elsewhere too, and is no way out there.
    fn leaves_at(&self, at: Point, cols: usize) -> bool {
        let is_last = |col: f64, row: f64| self.directions.get(row as usize * cols + col as usize) == Some(&8);
        let is_last_in = |row: f64| is_last(at.x.floor(), row) || is_last(at.x.ceil(), row);
        self.exit_height == f64::INFINITY
            || (at.z <= self.exit_height && (is_last_in(at.y.floor()) || is_last_in(at.y.ceil())))
    }
}

/// `rivers` are borders, by the numbers of their ends among the pinned vertices.
pub fn drain(job: &Job, drainage: &Drainage, rivers: &[[u32; 2]], layout: &mut Layout) -> Result<(), RefineError> {
    let mesh = job.mesh;
    give_pinned_vertices_sides(&mesh, layout);
    let first_slots: Vec<_> = layout.vertices.iter().flat_map(|chunk| chunk.slots()).map(Vertex).collect();
    let rivers: Vec<_> = rivers.iter().map(|ends| ends.map(|end| first_slots[end as usize])).collect();
    let mut worker = Worker::new(job, Region::EVERYWHERE, Depth::Full, Work::default());
    let mut vertices = first_slots;
    vertices.retain(|&vertex| mesh.role(vertex) != Role::Vacant);
    vertices.iter().for_each(|&vertex| mesh.set_side_from(vertex, mesh.side_from(vertex)));

    let (mut pits, before) = (Vec::new(), vertices.len());
    for _ in 0..MOST_ROUNDS {
        worker.tend_rivers(&rivers)?;
        let is_changed = !worker.fresh.is_empty();
        worker.refine(Vec::new())?;
        for (vertex, _) in worker.left.vertices.drain(..) {
            mesh.set_side_from(vertex, mesh.side_from(vertex));
            vertices.push(vertex);
        }
        pits = find_pits(&mesh, &vertices, drainage, job.terrain.shape.cols);
        let mut stuck: HashSet<_> = pits.iter().flatten().copied().collect();
        for pit in &pits {
            for &vertex in pit {
                if worker.lead_out(vertex, drainage, &mut stuck)? {
                    break;
                }
            }
        }
        job.terrain.check()?;
        if !is_changed && worker.fresh.is_empty() {
            break;
        }
    }
    if pits.is_empty() && worker.fresh.is_empty() && job.goal.effort != Effort::Fast {
        worker.thin_around(&vertices[before..], &rivers::Network::of(&mesh, &rivers));
        job.terrain.check()?;
    }
    layout.append(worker.supply.layout);
    let unmended =
        pits.first().map(|pit| pit[0]).or(worker.fresh.last().map(|ticket| mesh.start_of(ticket.triangle.side(0))));
    unmended.map(|vertex| mesh.point(vertex)).map_or(Ok(()), |at| Err(RefineError::Undrained { col: at.x, row: at.y }))
}

/// Refinement needs none for them, and leaves some without.
fn give_pinned_vertices_sides(mesh: &Mesh, layout: &Layout) {
    for triangle in layout.triangles.iter().flat_map(|chunk| chunk.slots()).map(Triangle) {
        if mesh.has_fixed_side(triangle) && !mesh.is_vacant(triangle) {
            mesh.fixed_sides(triangle).for_each(|side| mesh.set_side_from(mesh.start_of(side), side));
        }
    }
}

fn neighbours(mesh: &Mesh, vertex: Vertex) -> impl Iterator<Item = Vertex> {
    mesh.spokes(vertex).flat_map(|side| [side.next(), side.previous()].map(|side| mesh.start_of(side)))
}

/// Whether water leaves a vertex, downhill or out of the mesh.
fn sheds(mesh: &Mesh, vertex: Vertex, drainage: &Drainage, cols: usize) -> bool {
    let height = mesh.point(vertex).z;
    mesh.any_neighbour(vertex, |other| mesh.point(other).z < height)
        || (drainage.leaves_at(mesh.point(vertex), cols)
            && mesh.spokes(vertex).any(|side| mesh.across(side).side().is_none()))
}

/// The level groups of vertices that water cannot leave. One that drains is not looked at again until it is disturbed.
fn find_pits(mesh: &Mesh, vertices: &[Vertex], drainage: &Drainage, cols: usize) -> Vec<Vec<Vertex>> {
    let sheds = |vertex| sheds(mesh, vertex, drainage, cols);
    let disturbed = vertices.par_iter().copied().filter(|&vertex| !mesh.is_undisturbed(vertex));
    let looked_at = disturbed.inspect(|&vertex| mesh.set_first_side_from(vertex, mesh.side_from(vertex)));
    let flats: Vec<Vertex> = looked_at.filter(|&vertex| !sheds(vertex)).collect();

    // By the vertex that its search began at. A pit is searched to its end, so meeting an earlier search is a way out.
    let (mut seen, mut pits) = (HashMap::new(), Vec::new());
    for first in flats {
        let mut is_drained = *seen.entry(first).or_insert(first) != first;
        let (height, mut group, mut next) = (mesh.point(first).z, vec![first], 0);
        while !is_drained && let Some(&vertex) = group.get(next) {
            for other in neighbours(mesh, vertex).filter(|&other| mesh.point(other).z == height) {
                match seen.try_insert(other, first) {
                    Ok(_) => {
                        group.push(other);
                        is_drained |= sheds(other);
                    }
                    Err(earlier) => is_drained |= *earlier.entry.get() != first,
                }
            }
            next += 1;
        }
        if !is_drained {
            group.iter().for_each(|&vertex| mesh.set_side_from(vertex, mesh.side_from(vertex)));
            pits.push(group);
        }
    }
    pits
}

//! Takes out what the vertices for drainage made needless, wherever no pit can come of it.

use hashbrown::HashSet;

use super::neighbours;
use super::rivers::Network;
use crate::mesh::{Role, Vertex};
use crate::worker::Worker;

impl Worker<'_> {
    pub(super) fn thin_around(&mut self, added: &[Vertex], rivers: &Network) {
        let (mesh, mut seen) = (self.mesh, HashSet::new());
        let near = added.iter().flat_map(|&vertex| neighbours(&mesh, vertex).chain([vertex]));
        for vertex in near.filter(|&vertex| mesh.role(vertex) == Role::Free && seen.insert(vertex)).collect::<Vec<_>>()
        {
            if self.open_star(mesh.side_from(vertex)).is_ok()
                && self.can_fill(mesh.point(vertex))
                && self.filling_drains(vertex, rivers)
            {
                self.close_star();
                mesh.set_role(vertex, Role::Vacant);
            }
        }
    }

    /// Whether each vertex that may have drained through `removed` has a lower neighbour without it.
    fn filling_drains(&self, removed: Vertex, rivers: &Network) -> bool {
        let (mesh, triangles) = (self.mesh, &self.filling.triangles);
        let corner = |index: usize| self.rim[index].start;
        let sheds = |index: usize| {
            let own = corner(index);
            let is_lower = |other| other != removed && mesh.point(other).z < own.at.z;
            let mut joined = triangles
                .iter()
                .filter(|triangle| triangle.contains(&index))
                .flatten()
                .map(|&other| corner(other).vertex);
            own.at.z < mesh.point(removed).z || joined.any(is_lower) || mesh.any_neighbour(own.vertex, is_lower)
        };
        (0..self.rim.len()).all(sheds)
            && !triangles.iter().any(|triangle| triangle.iter().all(|&index| rivers.holds(corner(index).vertex)))
    }
}

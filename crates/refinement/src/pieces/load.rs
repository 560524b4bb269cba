//! Takes a finished mesh back into the kernel.

use rasputin_mesh::Tin;
use rayon::prelude::*;

use crate::RefineError;
use crate::geometry::Point;
use crate::mesh::{Layout, Link, Mesh, Role, Side, Supply, Triangle, Vertex};

/// The corners of a `Tin` in the kernel's order.
const ORDER: [usize; 3] = [0, 2, 1];

/// Where the vertices and the triangles of a `Tin` went.
pub struct Loaded {
    pub layout: Layout,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<Triangle>,
}

/// The ends of side `index` of a triangle, as the kernel counts its sides.
pub fn ends_of(tin: &Tin, triangle: usize, index: usize) -> [u32; 2] {
    [index, (index + 1) % 3].map(|corner| tin.triangles[triangle][ORDER[corner]])
}

/// What lies across that side, given the `Tin`'s neighbours.
pub fn across(neighbours: &[Vec<i64>; 3], triangle: usize, index: usize) -> Option<usize> {
    neighbours[ORDER[(index + 2) % 3]][triangle].try_into().ok()
}

/// The pinned vertices take the first slots, in their order.
pub fn load(
    mesh: &Mesh,
    (tin, neighbours): (&Tin, &[Vec<i64>; 3]),
    roles: &[Role],
    is_fixed: impl Fn([u32; 2]) -> bool + Sync,
) -> Result<Loaded, RefineError> {
    let (mut supply, mut vertices) = (Supply::default(), vec![Vertex::default(); tin.points.len()]);
    for pinned in [true, false] {
        for (index, &role) in roles.iter().enumerate().filter(|&(_, &role)| (role == Role::Pinned) == pinned) {
            let [x, y, z] = tin.points[index];
            vertices[index] = supply.vertex(mesh)?;
            mesh.place(vertices[index], Point { x, y, z }, role);
        }
    }
    let triangles = tin.triangles.iter().map(|_| supply.triangle(mesh)).collect::<Result<Vec<_>, _>>()?;
    triangles.par_iter().enumerate().for_each(|(number, &triangle)| {
        mesh.set_corners(triangle, ORDER.map(|corner| vertices[tin.triangles[number][corner] as usize]));
        for index in 0..3 {
            let ends = ends_of(tin, number, index);
            let twin = across(neighbours, number, index).and_then(|other| {
                Some(triangles[other].side((0..3).find(|&own| ends_of(tin, other, own)[0] == ends[1])?))
            });
            let link = if is_fixed(ends) { Side::fixed_link } else { Side::link };
            mesh.join(triangle.side(index), twin.map_or(Link::OUTSIDE, link));
        }
    });
    Ok(Loaded { layout: supply.layout, vertices, triangles })
}

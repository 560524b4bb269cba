//! Finds the arrangement's borders again in the finished mesh: the edges that each became, and the units between them.

use rasputin_mesh::Line;
use rasputin_noding::{Border, Cover};
use rayon::prelude::*;

use crate::mesh::{Layout, Mesh, Role, Side, Triangle};

/// Needs the vertices numbered, with the pinned ones first as in the arrangement. Labels each triangle in a unit.
pub fn trace(mesh: &Mesh, layout: &Layout, mut borders: Vec<Border>) -> Vec<Line> {
    let in_order = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    borders.par_sort_unstable_by_key(|border| in_order(border.ends));
    let ends_of = |side: Side| [side, side.next()].map(|side| mesh.number(mesh.start_of(side)));

    let follow = |first: Side| {
        let chain = || std::iter::successors(Some(first), |&side| onward(mesh, side));
        let ends = [ends_of(first)[0], ends_of(chain().last().unwrap_or(first))[1]];
        let index = borders.binary_search_by_key(&in_order(ends), |border| in_order(border.ends));
        let border = borders[index.expect("fixed edges join pinned vertices only along borders")];
        let is_forward = border.ends == ends;
        if let Cover::Inside(Some(unit)) = border.sides[usize::from(!is_forward)] {
            flood(mesh, first.triangle(), unit);
        }
        // An inner border is met from both sides.
        let is_listed = is_forward || border.sides[0] == Cover::Outside;
        std::iter::successors(is_listed.then_some(first), |&side| onward(mesh, side)).map(move |side| {
            let [start, end] = ends_of(side);
            Line { ends: if is_forward { [start, end] } else { [end, start] }, mask: border.mask }
        })
    };
    let on_borders: Vec<Triangle> = (layout.triangles.par_iter())
        .flat_map_iter(|chunk| chunk.slots().map(Triangle).filter(|&triangle| mesh.has_fixed_side(triangle)))
        .filter(|&triangle| !mesh.is_vacant(triangle))
        .collect();
    let sides = on_borders.par_iter().flat_map_iter(|&triangle| mesh.fixed_sides(triangle));
    sides.filter(|&side| mesh.role(mesh.start_of(side)) == Role::Pinned).flat_map_iter(follow).collect()
}

/// The next fixed side of the same border.
pub fn onward(mesh: &Mesh, side: Side) -> Option<Side> {
    let mut next = side.next();
    if mesh.role(mesh.start_of(next)) == Role::Pinned {
        return None;
    }
    while let Some(across) = mesh.across(next).open_side() {
        next = across.next();
    }
    Some(next)
}

/// Threads that meet in one face write the same label, so they need no lock.
fn flood(mesh: &Mesh, seed: Triangle, unit: u32) {
    let mut waiting = vec![seed];
    while let Some(triangle) = waiting.pop() {
        if mesh.unit(triangle).is_none() {
            mesh.set_unit(triangle, unit);
            waiting.extend((0..3).filter_map(|side| mesh.across(triangle.side(side)).open_side()).map(Side::triangle));
        }
    }
}

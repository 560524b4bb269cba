//! The first mesh: the constrained Delaunay triangulation of the outline and the lines.

use rayon::prelude::*;
use spade::handles::{FixedDirectedEdgeHandle, FixedVertexHandle};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use crate::RefineError;
use crate::geometry::{Node, Point, double_area};
use crate::mesh::{Layout, Link, Role, Side, Supply, Triangle};
use crate::outline::Outline;
use crate::worker::Job;

const BAND_SHIFT: u32 = 6;

type Cdt = ConstrainedDelaunayTriangulation<Point2<f64>>;

/// Vertex i of the result is the outline's point i.
pub fn constrained(outline: &Outline) -> Result<Cdt, RefineError> {
    // In whole pixels, points that are in line are exactly so.
    let [across, down] = outline.pixels_per_cell.map(f64::from);
    let positions = outline.points.iter().map(|at| Point2::new((at.x * across).round(), (at.y * down).round()));
    let mut conflict = None;
    let edges = [&outline.segments[..], &outline.lines[..]].concat();
    let cdt = Cdt::try_bulk_load_cdt(positions.collect(), edges, |[start, _]| conflict = Some(start));
    cdt.ok()
        .filter(|_| conflict.is_none())
        .ok_or_else(|| RefineError::degenerate(outline.points[conflict.unwrap_or(0)]))
}

pub fn triangulate(job: &Job, outline: &Outline) -> Result<Layout, RefineError> {
    let (mesh, cdt) = (&job.mesh, constrained(outline)?);
    let degenerate = |point: usize| RefineError::degenerate(outline.points[point]);
    let mut is_outline = vec![false; cdt.num_undirected_edges()];
    for &segment in &outline.segments {
        let [start, end] = segment.map(FixedVertexHandle::from_index);
        let edge = cdt.get_edge_from_neighbors(start, end).ok_or_else(|| degenerate(segment[0]))?;
        is_outline[edge.as_undirected().index()] = true;
    }

    let mut supply = Supply::default();
    let mut vertices = Vec::with_capacity(outline.points.len());
    for &point in &outline.points {
        vertices.push(supply.vertex(mesh)?);
        mesh.place(vertices[vertices.len() - 1], point, Role::Pinned);
    }
    let inside = faces_inside(&cdt, &is_outline);
    // Spade's faces come in rings about the centre. In bands of rows, a window's slots lie together.
    let mut faces: Vec<_> = cdt.fixed_inner_faces().filter(|face| inside[face.index()]).map(|face| (0, face)).collect();
    faces.par_iter_mut().for_each(|(place, face)| {
        let Node { col, row } = outline.points[cdt.face(*face).vertices()[0].index()].node();
        *place = u64::from(row >> BAND_SHIFT) << 32 | u64::from(col);
    });
    faces.par_sort_by_key(|&(place, _)| place);
    let mut by_face = vec![None; cdt.num_all_faces()];
    let mut triangles = Vec::with_capacity(faces.len());
    for (_, face) in &faces {
        triangles.push(supply.triangle(mesh)?);
        by_face[face.index()] = triangles.last().copied();
    }
    faces.par_iter().zip(&triangles).for_each(|(&(_, face), &triangle)| {
        let edges = cdt.face(face).adjacent_edges();
        mesh.set_corners(triangle, edges.map(|edge| vertices[edge.from().index()]));
        for (index, edge) in edges.into_iter().enumerate() {
            let twin = edge.rev().face().as_inner().and_then(|other| {
                Some(by_face[other.index()]?.side(other.adjacent_edges().iter().position(|&own| own == edge.rev())?))
            });
            let link = if edge.is_constraint_edge() { Side::fixed_link } else { Side::link };
            mesh.join(triangle.side(index), twin.map_or(Link::OUTSIDE, link));
        }
    });
    if outline.pixels_per_cell[0] != outline.pixels_per_cell[1] || !job.ground.is_square() {
        flip_to_metric(job, &triangles);
    }
    Ok(supply.layout)
}

/// Whether each face is an odd number of outline crossings away from the outer one.
fn faces_inside(cdt: &Cdt, is_outline: &[bool]) -> Vec<bool> {
    let mut inside = vec![None; cdt.num_all_faces()];
    let mut entries: Vec<(FixedDirectedEdgeHandle, bool)> =
        cdt.convex_hull().map(|edge| (edge.rev().fix(), false)).collect();
    while let Some((edge, from_inside)) = entries.pop() {
        let edge = cdt.directed_edge(edge);
        if !edge.face().is_outer() && inside[edge.face().index()].is_none() {
            let is_inside = from_inside != is_outline[edge.as_undirected().index()];
            inside[edge.face().index()] = Some(is_inside);
            entries.extend([edge.next(), edge.prev()].map(|exit| (exit.rev().fix(), is_inside)));
        }
    }
    inside.into_iter().map(|face| face == Some(true)).collect()
}

/// Flips edges, starting with those of `triangles`, until they are Delaunay on the ground. Spade knows only square cells.
pub fn flip_to_metric(job: &Job, triangles: &[Triangle]) {
    let mesh = &job.mesh;
    let mut suspects: Vec<Side> = triangles.iter().flat_map(|triangle| [0, 1, 2].map(|i| triangle.side(i))).collect();
    // Under a metric that varies, a ring of near ties could flip for ever.
    let mut flips_left = 64 * suspects.len();
    while let Some(ab) = suspects.pop()
        && flips_left > 0
    {
        let Some(ba) = mesh.across(ab).open_side() else { continue };
        let [a, b, c, d] = [ab, ba, ab.previous(), ba.previous()].map(|side| mesh.corner(side));
        let mean = |of: fn(Point) -> f64| ((of(a.at) + of(b.at)) + (of(c.at) + of(d.at))) / 4.0;
        let metric = job.ground.metric_at(Point { x: mean(|p| p.x), y: mean(|p| p.y), z: 0.0 });
        let rounding = 1e-13 * metric.square(a.at - b.at) * metric.square(c.at - d.at);
        if metric.in_circle(a.at - d.at, b.at - d.at, c.at - d.at) <= rounding
            || double_area(a.at, d.at, c.at).min(double_area(b.at, c.at, d.at)) <= 0.0
        {
            continue;
        }
        suspects.extend(mesh.flip(ab).into_iter().flat_map(|triangle| [triangle.side(0), triangle.side(1)]));
        flips_left -= 1;
    }
}

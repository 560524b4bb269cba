//! How far the finished mesh is from the DEM.

use std::collections::BTreeMap;

use rasputin_raster::ReadError;
use rayon::prelude::*;

use crate::geometry::{Node, ON_EDGE, greater};
use crate::mesh::{Layout, Link, Mesh, Role, Triangle, Vertex};
use crate::scan::{Facet, for_each_node};
use crate::terrain::Nearby;
use crate::worker::{Job, Ticket};

const CHUNKS_PER_TASK: usize = 256;
const BAND_ROWS: u32 = 512;

/// Mesh less DEM, over the nodes that the mesh covers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Errors {
    /// On a projected grid, this includes the most that the projection can add.
    pub max: f64,
    pub mean: f64,
    pub rms: f64,
    pub nodes: f64,
}

#[derive(Default)]
struct Sums {
    nodes: f64,
    errors: f64,
    squares: f64,
    max: f64,
}

pub fn measure(job: &Job, layout: &Layout) -> Result<Errors, ReadError> {
    let sum = |triangles: &[Triangle]| {
        let (mut sums, mut nearby) = (Sums::default(), Nearby::new(job.terrain));
        job.goal.instructions.run(
            #[inline(always)]
            || {
                for &triangle in triangles {
                    add(job, triangle, &mut nearby, &mut sums);
                }
            },
        );
        sums
    };
    let parts = sweep(job, layout, sum)?;
    let vertices = layout.vertices.par_iter().flat_map_iter(|chunk| chunk.slots());
    let is_on_node = |&vertex: &Vertex| job.mesh.role(vertex) != Role::Vacant && job.mesh.point(vertex).is_node();
    let vertices = vertices.map(Vertex).filter(is_on_node).count();
    // Summed in order, so that the last digit does not depend on the threads.
    let total = |of: fn(&Sums) -> f64| parts.iter().map(of).sum::<f64>();
    let nodes = (total(|sums| sums.nodes) + vertices as f64).max(1.0);
    Ok(Errors {
        max: parts.iter().map(|sums| sums.max).fold(0.0, f64::max),
        mean: total(|sums| sums.errors) / nodes,
        rms: (total(|sums| sums.squares) / nodes).sqrt(),
        nodes,
    })
}

/// The worst node of each triangle that has an error, with the worst of all last.
pub fn ranked(job: &Job, layout: &Layout) -> Result<Vec<(f64, Ticket)>, ReadError> {
    let list = |triangles: &[Triangle]| {
        let mut nearby = Nearby::new(job.terrain);
        let worst_of = |&triangle: &Triangle| {
            let facet = Facet::new(&job.mesh.points(triangle), job.ground).bare();
            let (mut largest, mut node) = (f64::NEG_INFINITY, Node::default());
            for_each_node(
                &facet,
                &mut nearby,
                |_| true,
                |covered| {
                    if covered.scaled_error.abs() > largest {
                        (largest, node) = (covered.scaled_error.abs(), covered.node);
                    }
                },
            );
            (largest / facet.double_area + facet.allowance, Ticket { triangle, stamp: job.mesh.stamp(triangle), node })
        };
        triangles.iter().map(worst_of).filter(|&(error, _)| error > 0.0).collect::<Vec<_>>()
    };
    let mut faults = sweep(job, layout, list)?.concat();
    faults.par_sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(faults)
}

/// The result of each task, in an order that does not depend on the threads.
fn sweep<T: Send>(job: &Job, layout: &Layout, work: impl Fn(&[Triangle]) -> T + Sync) -> Result<Vec<T>, ReadError> {
    let (tasks, mut parts) = (in_bands(&job.mesh, layout), Vec::new());
    job.terrain.sweeping(|| {
        for band in tasks.chunk_by(|a, b| a.0 == b.0) {
            parts.par_extend(band.par_iter().map(|(_, triangles)| work(triangles)));
        }
    });
    job.terrain.check().map(|()| parts)
}

/// The triangles in tasks, sorted by the band of rows that each starts in, so that the cache is passed over once.
fn in_bands(mesh: &Mesh, layout: &Layout) -> Vec<(u32, Vec<Triangle>)> {
    let mut tasks: Vec<_> = (layout.triangles.par_chunks(CHUNKS_PER_TASK))
        .flat_map_iter(|chunks| {
            let mut bands = BTreeMap::<_, Vec<_>>::new();
            for triangle in chunks.iter().flat_map(|chunk| chunk.slots()).map(Triangle) {
                if !mesh.is_vacant(triangle) {
                    bands.entry(mesh.corner(triangle.side(0)).at.node().row / BAND_ROWS).or_default().push(triangle);
                }
            }
            bands
        })
        .collect();
    tasks.sort_by_key(|&(band, _)| band);
    tasks
}

#[inline(always)]
fn add(job: &Job, triangle: Triangle, nearby: &mut Nearby, sums: &mut Sums) {
    let facet = Facet::new(&job.mesh.points(triangle), job.ground).bare();
    // A node on an inner edge is met from both sides.
    let shared_within = [0, 1, 2].map(|corner| match job.mesh.across(triangle.side(corner).next()) {
        Link::OUTSIDE => f64::MIN,
        _ => ON_EDGE * facet.sides[corner].reach(),
    });
    for_each_node(
        &facet,
        nearby,
        |_| true,
        |covered| {
            let share = if (0..3).fold(false, |any, corner| any | (covered.weights[corner] <= shared_within[corner])) {
                0.5
            } else {
                1.0
            };
            let error = covered.scaled_error / facet.double_area;
            sums.nodes += share;
            sums.errors += share * error;
            sums.squares += share * error * error;
            sums.max = greater(sums.max, error.abs() + facet.allowance);
        },
    );
}

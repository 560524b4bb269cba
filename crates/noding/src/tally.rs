//! Measures what the features cover, and counts what was mended in them.

use rayon::prelude::*;

use crate::exact::by_angle;
use crate::faces::{Face, Faces};
use crate::graph::Origin;
use crate::{Feature, Graph, Role, Tally};

#[derive(Clone, Copy, Default)]
struct Fate {
    kept: bool,
    lost: bool,
    runs_back: bool,
}

pub(crate) fn tally(graph: &Graph, features: &[Feature], faces: &Faces) -> Tally {
    let mut tally = areas(features, faces);
    tally.crossings = graph.origins.iter().filter(|&&origin| origin == Origin::Crossing).count();

    let mut fates = vec![Fate::default(); features.len()];
    let mut degrees = vec![0u8; graph.vertices.len()];
    for (index, edge) in graph.edges.iter().enumerate() {
        let is_inside = faces.beside(index).iter().any(Face::is_inside);
        let mut layers = 0;
        for pass in graph.passes(edge).iter().filter(|pass| !features[pass.feature as usize].role.is_of_grid()) {
            let fate = &mut fates[pass.feature as usize];
            fate.kept |= is_inside;
            fate.lost |= !is_inside;
            fate.runs_back |= pass.count() > 1;
            layers += pass.count() as usize;
        }
        tally.merged_edges += layers.saturating_sub(1);
        for end in edge.ends {
            degrees[end as usize] = degrees[end as usize].saturating_add(1);
        }
    }

    for ((feature, fate), extent) in features.iter().zip(&fates).zip(&faces.extents) {
        if feature.role.is_constraint() && (fate.lost || extent.inside < extent.whole) {
            // A unit that only touches the outline has no part in the mesh.
            if extent.inside > 0 || (fate.kept && extent.whole == 0) {
                tally.clipped += 1;
            } else {
                tally.wholly_outside += 1;
            }
        }
    }
    tally.self_intersecting = (0..features.len())
        .into_par_iter()
        .filter(|&index| {
            features[index].role.has_rings() && (fates[index].runs_back || rings_cross(graph, index, &degrees))
        })
        .count();
    tally
}

fn areas(features: &[Feature], faces: &Faces) -> Tally {
    let has = |role| features.iter().any(|feature| feature.role == role);
    let has_domain = has(Role::Domain);
    let endless = if has_domain || has(Role::Data) { 0.0 } else { f64::INFINITY };
    Tally {
        domain_area: endless + faces.area(|face| if has_domain { face.in_domain } else { face.in_data }),
        meshed_area: endless + faces.area(Face::is_inside),
        area_in_no_unit: endless + faces.area(|face| face.is_inside() && face.unit.is_none()),
        area_in_several_units: faces.area(|face| face.is_inside() && face.in_several_units),
        ..Tally::default()
    }
}

/// Rings may touch at a vertex. They cross there if the edges of two visits alternate around it.
fn rings_cross(graph: &Graph, feature: usize, degrees: &[u8]) -> bool {
    let mut spokes = Vec::new();
    for ring in graph.paths(feature).filter(|ring| !ring.is_empty()) {
        let mut before = ring[ring.len() - 2];
        for link in ring.windows(2) {
            if degrees[link[0] as usize] >= 4 {
                let visit = spokes.len();
                spokes.extend([before, link[1]].map(|tip| (link[0], graph.pixel(tip), visit)));
            }
            before = link[0];
        }
    }
    spokes.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| by_angle(graph.pixel(a.0), a.1, b.1)));
    let mut open = Vec::new();
    for (_, _, visit) in spokes {
        if open.pop_if(|last| *last == visit).is_none() {
            open.push(visit);
        }
    }
    !open.is_empty()
}

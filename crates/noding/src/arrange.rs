//! From features to the borders that a mesh must have.

use crate::faces::Faces;
use crate::joints::join_borders;
use crate::tally::tally;
use crate::{Arrangement, Border, Feature, Graph, NodingError, Pixel, Role, node};

/// Nodes the features, and keeps the outline of where domain and data overlap, with the constraints inside it.
///
/// Where units overlap the smallest wins, and of equals the first. With neither domain nor data the whole plane is inside,
/// and its area is infinite.
pub fn arrange(features: &[Feature]) -> Result<Arrangement, NodingError> {
    let graph = node(features)?;
    let faces = Faces::new(&graph, features);
    let ((vertices, borders), tally) = rayon::join(
        || {
            let mut borders = Vec::with_capacity(graph.edges.len());
            borders.extend((0..graph.edges.len()).filter_map(|edge| border(&graph, features, &faces, edge)));
            let mut borders = join_borders(borders, &graph, features);
            (keep_used(&graph.vertices, &mut borders), borders)
        },
        || tally(&graph, features, &faces),
    );
    Ok(Arrangement { vertices, borders, tally })
}

fn border(graph: &Graph, features: &[Feature], faces: &Faces, index: usize) -> Option<Border> {
    let [left, right] = faces.beside(index);
    if !left.is_inside() && !right.is_inside() {
        return None;
    }
    let edge = &graph.edges[index];
    let mask = (graph.passes(edge).iter().map(|pass| &features[pass.feature as usize]))
        .filter(|feature| match feature.role {
            Role::Domain => left.in_domain != right.in_domain,
            Role::Data => left.in_data != right.in_data,
            Role::Line | Role::Shore | Role::Unit(_) | Role::Seam => true,
        })
        .map(|feature| feature.mask)
        .reduce(|a, b| a | b)?;
    Some(Border { ends: edge.ends, mask, sides: [left.cover(), right.cover()] })
}

/// Gives the vertices that the borders end on, and renumbers the ends to match.
fn keep_used(vertices: &[Pixel], borders: &mut [Border]) -> Vec<Pixel> {
    let mut numbers = vec![0; vertices.len()];
    for end in borders.iter().flat_map(|border| border.ends) {
        numbers[end as usize] = 1;
    }
    let mut used = Vec::with_capacity(vertices.len());
    for (number, &pixel) in numbers.iter_mut().zip(vertices).filter(|(number, _)| **number == 1) {
        *number = used.len() as u32;
        used.push(pixel);
    }
    for border in borders {
        border.ends = border.ends.map(|end| numbers[end as usize]);
    }
    used
}

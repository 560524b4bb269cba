//! Leaves out of the data's outline every void that data encloses, so that triangles span it.

use spade::Triangulation;

use crate::RefineError;
use crate::outline::Outline;
use crate::start::constrained;

/// Keeps the edges that can be reached from beyond the grid without crossing data.
pub fn without_enclosed(outline: Outline) -> Result<Outline, RefineError> {
    let cdt = constrained(&outline)?;
    let mut is_outside = vec![false; cdt.num_all_faces()];
    let mut entries: Vec<_> = cdt.convex_hull().map(|edge| edge.rev()).collect();
    let mut kept = Vec::new();
    while let Some(edge) = entries.pop() {
        if edge.is_constraint_edge() {
            kept.push(edge.vertices().map(|vertex| vertex.index()));
        } else if !edge.face().is_outer() && !std::mem::replace(&mut is_outside[edge.face().index()], true) {
            entries.extend([edge.next().rev(), edge.prev().rev()]);
        }
    }
    let mut used = kept.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    let renumber = |point| used.partition_point(|&earlier| earlier < point);
    Ok(Outline {
        points: used.iter().map(|&point| outline.points[point]).collect(),
        segments: kept.into_iter().map(|ends| ends.map(renumber)).collect(),
        ..outline
    })
}

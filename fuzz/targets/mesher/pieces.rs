//! The steps of `rasputin pieces`, in memory.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rasputin_mesh::{Line, Tin};
use rasputin_raster::{Cropped, SharedHeights, Window};
use rasputin_refinement::pieces::{Cuts, Edge, Frame, Spacing, heal};
use rasputin_refinement::{Constraints, Goal, Ground, RefineError, refine};

use crate::scene::Scene;

/// Each axis has one seam.
pub fn mesh(scene: &Scene, cuts: &Cuts, ground: &Ground) -> Result<Tin, RefineError> {
    let (dem, has_lines): (SharedHeights, _) = (Arc::new(scene.dem.clone()), scene.constraints.is_some());
    let none = Constraints { pixels_per_cell: [1; 2], features: Vec::new(), start_min_angle_deg: 0.0, feet: false };
    let all = scene.constraints.clone().unwrap_or(none);
    let (seams, pixels) = (cuts.0.each_ref().map(|cuts| cuts[1]), i64::from(all.pixels_per_cell[0]));
    let spacing = Spacing::new(scene.goal.tolerance, f64::MAX, ground);
    let (mut tin, mut shared, mut lines) = (Tin::default(), HashMap::new(), BTreeMap::new());
    let mut on_seams = Vec::new();
    for ([row, col], edges) in cuts.deal(all.features.clone(), all.pixels_per_cell)?.0 {
        let [(col, cols, across), (row, rows, down)] = [(0, col), (1, row)].map(|(axis, index)| match index {
            0 => (0, seams[axis] + 2, [None, Some(seams[axis])]),
            _ => (seams[axis] - 1, cuts.0[axis][2] + 2 - seams[axis], [Some(1), None]),
        });
        let origin = [col, row].map(|first| first as i64 * pixels);
        let stations = edges.iter().flat_map(|edge| edge.ends).map(|[x, y]| [x - origin[0], y - origin[1]]).collect();
        let frame = Some(Frame { seams: [across, down], stations, spacing, has_lines });
        let own = Constraints { features: Edge::features(&edges, origin), ..all.clone() };
        let window = Cropped { source: dem.clone(), window: Window { row, col, rows, cols } };
        let piece = match refine(&window, ground, Some(own), &Goal { frame, ..scene.goal.clone() }, &|_| ()) {
            Err(RefineError::NoValidCell | RefineError::NoOverlap) => continue,
            outcome => outcome?.tin,
        };
        let number = |&[x, y, z]: &[f64; 3]| {
            let (point, next) = ([x + col as f64, y + row as f64, z], tin.points.len() as u32);
            let is_on_seam = (0..2).any(|axis| (point[axis] - seams[axis] as f64).abs() < 1e-8);
            let pixel = [0, 1].map(|axis| (point[axis] * pixels as f64 * 16.0).round() as i64);
            let number = if is_on_seam { *shared.entry(pixel).or_insert(next) } else { next };
            if number == next {
                tin.points.push(point);
                on_seams.extend(is_on_seam.then_some(next));
            }
            assert_eq!(tin.points[number as usize], point, "pieces disagree in {scene:?}");
            number
        };
        let numbers: Vec<_> = piece.points.iter().map(number).collect();
        tin.triangles.extend(piece.triangles.iter().map(|corners| corners.map(|corner| numbers[corner as usize])));
        for Line { ends, mask } in piece.lines {
            let ends @ [a, b] = ends.map(|end| numbers[end as usize]);
            lines.entry([a.min(b), a.max(b)]).or_insert(Line { ends, mask }).mask |= mask;
        }
    }
    if tin.triangles.is_empty() {
        return Err(RefineError::NoOverlap);
    }
    tin.lines = lines.into_values().collect();
    heal(&dem, ground, &scene.goal, (&mut tin, &on_seams), has_lines.then_some(1.0 / pixels as f64))?;
    Ok(tin)
}

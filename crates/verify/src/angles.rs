//! Measures the shape of triangles: their winding, their smallest angle and the Delaunay condition.

use rayon::prelude::*;

use crate::edges::Edges;
use crate::fault::{Fault, Findings};
use crate::lines::Lines;
use crate::subject::{RUN, Subject, distance, turn};
use crate::{Figures, PlacementError};

/// In degrees: what rounding the written coordinates can do to an angle.
const ROUNDING: f64 = 1e-5;

/// The limit on two opposite angles where the lattice and the ground differ by more than a linear map.
const REPROJECTED_LIMIT: f64 = 181.0;

/// An angle as its sine and cosine times a common length, so that angles add without trigonometry.
#[derive(Clone, Copy)]
struct Angle {
    sine: f64,
    cosine: f64,
}

impl Angle {
    fn at(subject: &Subject, apex: u32, ends: [u32; 2]) -> Self {
        let [x, y] = subject.written(apex);
        let [u, v] = ends.map(|end| subject.written(end)).map(|end| [end[0] - x, end[1] - y]);
        Self { sine: (u[0] * v[1] - u[1] * v[0]).abs(), cosine: u[0] * v[0] + u[1] * v[1] }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            sine: self.sine * other.cosine + self.cosine * other.sine,
            cosine: self.cosine * other.cosine - self.sine * other.sine,
        }
    }

    fn degrees(self) -> f64 {
        self.sine.atan2(self.cosine).to_degrees().rem_euclid(360.0)
    }
}

pub fn check_triangles(subject: &Subject, figures: &mut Figures, findings: &mut Findings) {
    let check_run = |triangles: &[[u32; 3]]| {
        let (mut min_angle, mut area, mut findings) = (f64::INFINITY, 0.0, Findings::default());
        for &triangle @ [a, b, c] in triangles {
            let lattice_area = subject.handedness * turn(triangle.map(|vertex| subject.on_lattice(vertex))) / 2.0;
            area += lattice_area.abs();
            // Only nodes come back to the lattice exactly.
            let is_wrong_on_lattice = lattice_area <= 0.0 && triangle.iter().all(|&vertex| subject.is_node(vertex));
            if is_wrong_on_lattice || turn(triangle.map(|vertex| subject.written(vertex))) <= 0.0 {
                findings.note(Fault::Clockwise, subject.centre(triangle));
            }
            // The sines are all twice the area, so the largest cosine marks the smallest angle.
            let angles = [(a, [b, c]), (b, [c, a]), (c, [a, b])].map(|(apex, ends)| Angle::at(subject, apex, ends));
            let sharper = |one: Angle, other: Angle| if other.cosine > one.cosine { other } else { one };
            let smallest = sharper(sharper(angles[0], angles[1]), angles[2]).degrees();
            min_angle = min_angle.min(smallest);
            if smallest < subject.claims.min_angle - ROUNDING {
                findings.note_amount(Fault::ThinTriangle, subject.centre(triangle), smallest);
            }
        }
        (min_angle, area, findings)
    };
    figures.min_angle = f64::INFINITY;
    for (min_angle, area, found) in subject.tin.triangles.par_chunks(RUN).map(check_run).collect::<Vec<_>>() {
        figures.min_angle = figures.min_angle.min(min_angle);
        figures.area_in_cells += area;
        findings.absorb(found);
    }
}

/// Whether the mesh has lines or spanned voids, or cells whose halves are about as thin as the claimed angle.
pub fn may_be_forced(subject: &Subject) -> Result<bool, PlacementError> {
    const STEPS: usize = 8;
    let along = |step: usize, nodes: usize| (step * (nodes - 2) / STEPS) as f64;
    let nodes = (0..=STEPS)
        .flat_map(|i| (0..=STEPS).map(move |j| [along(i, subject.shape.cols), along(j, subject.shape.rows)]));
    let mut cells: Vec<_> = nodes.map(|[x, y]| [[x, y], [x + 1.0, y], [x, y + 1.0], [x + 1.0, y + 1.0]]).collect();
    subject.placement.to_written(cells.as_flattened_mut())?;
    let margin = if subject.placement.is_affine() { 0.0 } else { REPROJECTED_LIMIT - 180.0 };
    let is_thin = |corners: [[f64; 2]; 3]| {
        let mut sides = [0, 1, 2].map(|side| distance(corners[side], corners[(side + 1) % 3]));
        sides.sort_by(f64::total_cmp);
        (turn(corners).abs() / (sides[1] * sides[2])).asin().to_degrees() < subject.claims.min_angle + margin
    };
    let has_thin_cells = cells.iter().any(|&[a, b, c, d]| is_thin([a, b, c]) || is_thin([a, b, d]));
    Ok(subject.is_constrained() || subject.claims.bridged || has_thin_cells)
}

/// In degrees: how far the play in their ends can turn the four sides around an edge. It matters for tiny sides only.
fn swing(subject: &Subject, edge: [u32; 2], apexes: [u32; 2]) -> f64 {
    let of_side = |end, apex| subject.written_play() / distance(subject.written(end), subject.written(apex));
    edge.iter().flat_map(|&end| apexes.map(|apex| of_side(end, apex))).sum::<f64>().to_degrees()
}

pub fn check_delaunay(subject: &Subject, edges: &Edges, lines: &Lines, figures: &mut Figures, findings: &mut Findings) {
    let limit = if subject.placement.is_affine() { 180.0 + ROUNDING } else { REPROJECTED_LIMIT };
    let check_run = |starts: Vec<u32>| {
        let (mut largest, mut findings) = (0.0, Findings::default());
        for start in starts {
            for spoke in edges.from(start).iter().filter(|spoke| start < spoke.end) {
                let Some(opposite) = edges.apex(spoke.end, start) else { continue };
                let edge = [start, spoke.end];
                let sum = Angle::at(subject, spoke.apex, edge).plus(Angle::at(subject, opposite, edge)).degrees();
                if sum <= limit.min(largest) || lines.mask(edge) != 0 {
                    continue;
                }
                largest = sum.max(largest);
                if sum > limit + swing(subject, edge, [spoke.apex, opposite]) {
                    findings.note_amount(Fault::NotDelaunay, subject.centre(edge), sum);
                }
            }
        }
        (largest, findings)
    };
    let starts = (0..subject.tin.points.len() as u32).into_par_iter();
    for (largest, found) in starts.chunks(RUN).map(check_run).collect::<Vec<_>>() {
        figures.largest_opposite_angle_sum = figures.largest_opposite_angle_sum.max(largest);
        findings.absorb(found);
    }
}

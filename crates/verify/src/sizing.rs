//! Local sizing: the largest area, and the tolerance that each place has from the shapes near it.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;
use rstar::primitives::Line;
use rstar::{PointDistance, RTree};

use crate::Figures;
use crate::fault::{Fault, Findings};
use crate::segments::Segments;
use crate::sources::{Paths, rings_of, segments_of};
use crate::subject::{Point, Subject, between, distance};

/// The share by which rounding can move an area.
const AREA_ROUNDING: f64 = 1e-6;
/// In cells: a piece this long is straight on the ground too.
const STRAIGHT: f64 = 8.0;

/// Shapes on the lattice, with the tolerance on them and the metres over which it grows to the mesh's.
#[derive(Clone, Debug)]
pub struct Near {
    /// A point is a line from itself to itself.
    pub lines: Paths,
    pub polygons: Vec<Paths>,
    pub tolerance: f64,
    pub distance: f64,
}

/// What was asked of a mesh besides one tolerance.
#[derive(Clone)]
pub struct Sizing {
    /// Takes `[col, row]` to metres on the ground, in a plane or in space.
    pub on_ground: Arc<dyn Fn(Point) -> [f64; 3] + Send + Sync>,
    /// In square metres.
    pub max_area: Option<f64>,
    pub near: Vec<Near>,
}

impl fmt::Debug for Sizing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Sizing").field("max_area", &self.max_area).field("near", &self.near).finish_non_exhaustive()
    }
}

pub fn check_areas(subject: &Subject, sizing: &Sizing, figures: &mut Figures, findings: &mut Findings) {
    let Some(limit) = sizing.max_area else { return };
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| (sizing.on_ground)(subject.on_lattice(vertex)));
        let shadow = |i: usize, j: usize| (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]);
        shadow(0, 1).hypot(shadow(1, 2)).hypot(shadow(2, 0)) / 2.0
    };
    let triangles = &subject.tin.triangles;
    let areas: Vec<_> = triangles.par_iter().map(area).collect();
    for (&triangle, &area) in triangles.iter().zip(&areas).filter(|&(_, &area)| area > limit * (1.0 + AREA_ROUNDING)) {
        findings.note_amount(Fault::TooLarge, subject.centre(triangle), area);
    }
    figures.max_area = areas.into_iter().reduce(f64::max);
}

struct Zone<'a> {
    near: &'a Near,
    on_ground: &'a (dyn Fn(Point) -> [f64; 3] + Send + Sync),
    pieces: RTree<Line<[f64; 3]>>,
    rings: Segments,
}

/// The tolerance at any place.
pub struct Tolerances<'a> {
    far: f64,
    zones: Vec<Zone<'a>>,
}

impl<'a> Tolerances<'a> {
    pub fn new(far: Option<f64>, sizing: Option<&'a Sizing>) -> Self {
        let zone = |sizing: &'a Sizing, near: &'a Near| {
            let segments = near.polygons.iter().chain([&near.lines]).flat_map(segments_of);
            let pieces = segments.flat_map(|[from, to]| {
                let count = (distance(from, to) / STRAIGHT).ceil().max(1.0);
                let at = move |end: usize| (sizing.on_ground)(between(from, to, end as f64 / count));
                (0..count as usize).map(move |piece| Line::new(at(piece), at(piece + 1)))
            });
            let (pieces, rings) = (RTree::bulk_load(pieces.collect()), rings_of(near.polygons.iter()));
            Zone { near, on_ground: &*sizing.on_ground, pieces, rings }
        };
        let zones = sizing.iter().flat_map(|sizing| sizing.near.iter().map(|near| zone(sizing, near))).collect();
        Self { far: far.unwrap_or(f64::INFINITY), zones }
    }

    /// Whether `error` is more than a position on the lattice allows.
    pub fn are_exceeded(&self, position: Point, error: f64) -> bool {
        let exceeds = |zone: &Zone| {
            let Near { tolerance, distance, .. } = *zone.near;
            if error <= tolerance {
                return false;
            }
            // Nearer than this, the tolerance has not yet grown to the error.
            let reach = distance * (error - tolerance) / (self.far - tolerance);
            let at = (zone.on_ground)(position);
            let is_near =
                |piece: &Line<[f64; 3]>| piece.distance_2(&at) < reach * reach || piece.distance_2(&at) == 0.0;
            zone.pieces.locate_within_distance(at, reach * reach).any(is_near)
                || !zone.rings.around(position).is_empty()
        };
        error > self.far || self.zones.iter().any(exceeds)
    }

    /// No place has less.
    pub fn least(&self) -> f64 {
        self.zones.iter().map(|zone| zone.near.tolerance).fold(self.far, f64::min)
    }
}

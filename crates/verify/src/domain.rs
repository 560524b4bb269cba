//! Compares the mesh with its domain. The two may differ only near the domain's rings and where there is no data.

use rayon::prelude::*;

use crate::PlacementError;
use crate::edges::MAX_OUTLINE_BEND;
use crate::fault::{Fault, Findings};
use crate::footprint::extent;
use crate::segments::{Segment, Segments, Stretch, clip, remainder};
use crate::sources::{Paths, rings_of};
use crate::subject::{Point, Subject, between, distance};

/// In reaches: how far to either side of a border the probes lie.
const PROBE_OFFSETS: [f64; 4] = [-1.5, -0.01, 0.01, 1.5];

pub struct Domain<'a> {
    subject: &'a Subject<'a>,
    rings: Segments,
    outline: &'a Segments,
    reach: f64,
}

impl<'a> Domain<'a> {
    pub fn new(subject: &'a Subject, polygons: &[Paths], outline: &'a Segments, reach: f64) -> Self {
        Self { subject, rings: rings_of(polygons.iter()), outline, reach }
    }

    /// Notes where the mesh lies outside the domain, and returns points that it should cover if they have data.
    ///
    /// A region that only one of the two holds ends at a ring or at the outline, so it probes beside both.
    pub fn check(&self, findings: &mut Findings) -> Result<Vec<Point>, PlacementError> {
        let dem = self.box_around_dem()?;
        let beside_ring = |ring: Segment| {
            let on_dem = clip(ring, dem, 0.0).map(|stretch| stretch.map(|share| between(ring[0], ring[1], share)));
            on_dem.map(|ring| self.differences(ring, self.away_from(self.outline, ring))).unwrap_or_default()
        };
        let beside_edge = |edge: Segment| {
            // The middle too, as a mesh can follow a ring and lie on its wrong side.
            self.differences(edge, [self.away_from(&self.rings, edge), vec![[0.5; 2]]].concat())
        };
        let by_rings = self.rings.all().into_par_iter().flat_map_iter(beside_ring);
        let by_outline = self.outline.all().into_par_iter().flat_map_iter(beside_edge);
        let (outside, left_out): (Vec<_>, Vec<_>) =
            by_rings.chain(by_outline).partition(|&(_, fault)| fault == Fault::OutsideDomain);
        outside.into_iter().for_each(|(point, fault)| findings.note(fault, point));
        Ok(left_out.into_iter().map(|(point, _)| point).collect())
    }

    /// What is wrong at a point, if the DEM has data there.
    pub fn fault_at(&self, point: Point) -> Option<Fault> {
        if self.rings.is_within(self.reach, point) {
            return None;
        }
        let bend = if self.subject.placement.is_affine() { 0.0 } else { MAX_OUTLINE_BEND * self.subject.cell };
        match [&self.rings, self.outline].map(|border| !border.around(point).is_empty()) {
            [false, true] => Some(Fault::OutsideDomain),
            [true, false] if !self.outline.is_within(bend + self.subject.play * self.subject.cell, point) => {
                Some(Fault::DomainUncovered)
            }
            _ => None,
        }
    }

    fn away_from(&self, border: &Segments, segment: Segment) -> Vec<Stretch> {
        remainder(border.stretches_near(segment, self.reach).map(|(stretch, _)| stretch))
    }

    /// Probes each stretch about once to a cell.
    fn differences(&self, [from, to]: Segment, stretches: Vec<Stretch>) -> Vec<(Point, Fault)> {
        let length = distance(from, to);
        if length == 0.0 {
            return Vec::new();
        }
        let across = [from[1] - to[1], to[0] - from[0]].map(|run| run * self.reach / length);
        let shares = stretches.into_iter().flat_map(|[start, end]| {
            let count = ((end - start) * length / self.subject.cell) as usize + 1;
            let count = count.min(self.subject.shape.rows + self.subject.shape.cols);
            (0..count).map(move |step| start + (end - start) * (step as f64 + 0.5) / count as f64)
        });
        let faults_beside = |[x, y]: Point| {
            let probes = PROBE_OFFSETS.into_iter().map(move |offset| [x + offset * across[0], y + offset * across[1]]);
            probes.filter_map(|probe| Some((probe, self.fault_at(probe)?)))
        };
        shares.flat_map(|share| faults_beside(between(from, to, share))).collect()
    }

    fn box_around_dem(&self) -> Result<[Point; 2], PlacementError> {
        let [last_col, last_row] = [self.subject.shape.cols - 1, self.subject.shape.rows - 1];
        let north_and_south = (0..=last_col).flat_map(|col| [[col, 0], [col, last_row]]);
        let west_and_east = (0..=last_row).flat_map(|row| [[0, row], [last_col, row]]);
        let mut border: Vec<_> =
            north_and_south.chain(west_and_east).map(|node| node.map(|index| index as f64)).collect();
        self.subject.placement.to_written(&mut border)?;
        let [x, y] = [0, 1].map(|axis| extent(&border, axis));
        Ok([[x[0], y[0]], [x[1], y[1]]])
    }
}

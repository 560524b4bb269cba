//! Compares single points of the mesh with the DEM: its vertices, and stations along its lines.

use rasputin_raster::{Geometry, bilinear};

use super::Band;
use crate::fault::Fault;
use crate::profile::Station;
use crate::subject::Point;

/// In metres: what a vertex between nodes may lose on its way back to the lattice.
const OFF_NODE_ROUNDING: f64 = 1e-6;

/// In metres: the tightest bound that is promised along a line.
const LEAST_TOLERANCE_ALONG_LINES: f64 = 1e-3;

impl Band<'_> {
    pub fn add_vertex(&mut self, vertex: u32) {
        let [col, row] = self.subject.on_lattice(vertex);
        let height = self.subject.tin.points[vertex as usize][2];
        let is_node = self.subject.is_node(vertex);
        if is_node {
            let node = self.index(row as usize, col as usize);
            self.marks[node].is_vertex = true;
        }
        let is_exact = is_node && !self.subject.is_constrained();
        // Heights written in feet come back to metres within a few ulps.
        let (play, rounding) =
            if is_exact { (0.0, 4.0 * f64::EPSILON * height.abs()) } else { (self.subject.play, OFF_NODE_ROUNDING) };
        match self.height_off_dem([col, row], play, height) {
            None if self.subject.claims.bridged && self.subject.is_on_line[vertex as usize] => {}
            None => self.findings.note(Fault::VertexWithoutHeight, self.subject.written(vertex)),
            Some(off) if off > rounding && !self.is_lowered_river(vertex, off) => {
                self.findings.note_amount(Fault::WrongHeight, self.subject.written(vertex), off)
            }
            Some(_) => {}
        }
    }

    fn is_lowered_river(&self, vertex: u32, off: f64) -> bool {
        let (at, height) = (self.subject.on_lattice(vertex), self.subject.tin.points[vertex as usize][2]);
        self.subject.may_lie_low.get(vertex as usize) == Some(&true)
            && self.height_off_dem(at, self.subject.play, height + off).is_some_and(|left| left <= OFF_NODE_ROUNDING)
            && (off <= LEAST_TOLERANCE_ALONG_LINES || !self.tolerances.are_exceeded(at, off))
    }

    pub fn add_station(&mut self, Station { on_lattice, written: [x, y, height] }: Station) {
        let Some(error) = self.height_off_dem(on_lattice, self.subject.play, height) else { return };
        self.max_error_along_lines = Some(error.max(self.max_error_along_lines.unwrap_or(0.0)));
        let sure = error - OFF_NODE_ROUNDING;
        if sure > LEAST_TOLERANCE_ALONG_LINES && self.tolerances.are_exceeded(on_lattice, sure) {
            self.findings.note_amount(Fault::LineOverTolerance, [x, y], error);
        }
    }

    /// How far `height` is from every height that the DEM has around a position known only to within `play`.
    pub(super) fn height_off_dem(&self, [col, row]: Point, play: f64, height: f64) -> Option<f64> {
        let lattice = Geometry::new(self.block.shape, [0.0, -(self.window.row as f64)], [1.0; 2]);
        let steps = [[0.0, 0.0], [-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
        // The short steps find the height at a NoData outline itself, where the sampler has none.
        let around = steps.into_iter().chain(steps.map(|step| step.map(|part| part / 64.0)));
        let around = around.take(if play > 0.0 { usize::MAX } else { 1 });
        let heights = around
            .filter_map(|[east, south]| bilinear(&lattice, &self.block, [col + east * play, -row - south * play]));
        let [low, high] = heights.map(|height| [height; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        // Beside NoData only one side of the position has heights, so the other side is given as much.
        let spread = high - low;
        Some((height - height.clamp(low - spread, high + spread)).abs())
    }
}

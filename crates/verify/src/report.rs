//! The outcome of a measurement, and its text for a person.

use std::fmt;

use crate::fault::{Fault, Finding, Findings};
use crate::{Claims, Drains};

/// Lengths are in metres and angles in degrees.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures {
    pub triangles: usize,
    pub vertices: usize,
    pub lines: usize,
    pub outline_edges: usize,
    /// Level groups of inner vertices with no lower neighbour.
    pub pits: usize,
    /// Valid nodes under the mesh: those that the errors are taken over.
    pub nodes_measured: usize,
    pub max_error: f64,
    /// Where lines cross grid lines, and midway between. `None` if no line is held to the bound.
    pub max_error_along_lines: Option<f64>,
    pub rms_error: f64,
    /// Mesh minus DEM.
    pub mean_error: f64,
    pub min_angle: f64,
    /// In square metres. Measured only if a largest area is claimed.
    pub max_area: Option<f64>,
    /// Over the inner edges that are no lines.
    pub largest_opposite_angle_sum: f64,
    /// The sum of the triangles' areas on the lattice.
    pub area_in_cells: f64,
    /// Cells with four valid corners.
    pub valid_cells: usize,
    /// The largest share of an inner row or column that edges run along. A block seam would bring it near 1.
    pub straightest_inner_line: f64,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub claims: Claims,
    pub drains: Option<Drains>,
    pub figures: Figures,
    /// Empty if the mesh keeps every promise that it makes.
    pub broken: Vec<Finding>,
    pub thin_triangles: Option<Finding>,
}

impl Report {
    pub(crate) fn new(claims: Claims, figures: Figures, findings: Findings, angle_binds: bool) -> Self {
        let (mut thin, mut broken): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|finding| finding.fault == Fault::ThinTriangle && !angle_binds);
        broken.retain(|finding| claims.tolerance.is_some() || finding.fault.binds_every_mesh());
        Self { claims, drains: None, figures, broken, thin_triangles: thin.pop() }
    }

    pub fn passed(&self) -> bool {
        self.broken.is_empty()
    }
}

impl Finding {
    /// The count, and a line for each of the worst places.
    fn details(&self) -> String {
        let (counted, unit) = self.fault.wording();
        self.places.iter().fold(format!("{counted}: {}\n", self.count), |text, place| {
            let amount = unit.map(|unit| format!("{:.6} {unit} ", place.amount)).unwrap_or_default();
            format!("{text}    {amount}at {:.6} {:.6}\n", place.at[0], place.at[1])
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.fault.promise(), self.details())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let figures = &self.figures;
        let tolerance = self.claims.tolerance.map_or("none claimed".into(), |metres| format!("{metres} m"));
        let rows = [
            ("triangles", figures.triangles.to_string()),
            ("vertices", figures.vertices.to_string()),
            ("outline edges", figures.outline_edges.to_string()),
            ("pits", figures.pits.to_string()),
            ("heights compared", figures.nodes_measured.to_string()),
            ("tolerance", tolerance),
            ("max error", format!("{:.6} m", figures.max_error)),
            ("rms error", format!("{:.6} m", figures.rms_error)),
            ("mean error", format!("{:.6} m", figures.mean_error)),
            ("min angle", format!("{:.3} degrees", figures.min_angle)),
            ("opposite angles", format!("{:.3} degrees at most", figures.largest_opposite_angle_sum)),
            ("area", format!("{:.3} cells, of {} with heights", figures.area_in_cells, figures.valid_cells)),
            ("straightest line", format!("{:.3} of an inner row or column", figures.straightest_inner_line)),
        ];
        let along_lines =
            figures.max_error_along_lines.map(|metres| format!(", with a max error of {metres:.6} m along them"));
        let lines =
            (figures.lines > 0).then(|| ("lines", format!("{}{}", figures.lines, along_lines.unwrap_or_default())));
        let largest = figures.max_area.map(|area| ("largest triangle", format!("{area:.3} square metres")));
        for (name, value) in rows.into_iter().chain(lines).chain(largest) {
            writeln!(f, "{name:<18}{value}")?;
        }
        if let Some(thin) = &self.thin_triangles {
            write!(f, "note: {}", thin.details())?;
        }
        self.broken.iter().try_for_each(|finding| write!(f, "BROKEN {finding}"))
    }
}

//! Measures a mesh against its DEM. It shares no scan code with the mesher, so that one mistake cannot hide itself.

mod angles;
mod band;
mod domain;
mod drainage;
mod edges;
mod facet;
mod fault;
mod footprint;
mod lines;
mod placement;
mod profile;
mod report;
mod segments;
mod sizing;
mod sources;
mod subject;
mod surface;
mod vertices;
mod voids;

use rasputin_mesh::Tin;
use rasputin_raster::{HeightSource, ReadError};

pub use drainage::{Drains, count_pits, drainage_faults};
pub use fault::{Fault, Finding, Place};
pub use placement::{Affine, Placement, PlacementError};
pub use report::{Figures, Report};
pub use sizing::{Near, Sizing};
pub use sources::{Feature, Paths, Sources};
pub use surface::bytes_for_heights;

use domain::Domain;
use edges::Edges;
use fault::Findings;
use lines::Lines;
use segments::Segments;
use subject::Subject;

/// What the maker of a mesh says of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Claims {
    /// In metres. `None` is a stride mesh, which promises only its heights and a valid topology.
    pub tolerance: Option<f64>,
    /// In degrees. Thinner triangles are reported; see [`Sources::angle_is_known`] for when they break a promise.
    pub min_angle: f64,
    /// Whether voids that data encloses are spanned.
    pub bridged: bool,
}

/// A reason why nothing could be measured.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the mesh has no triangle")]
    Empty,
    #[error("point {0} is not finite")]
    NotFinite(usize),
    #[error("triangle {0} names a point that the mesh lacks")]
    MissingPoint(usize),
    #[error("line {0} names a point that the mesh lacks")]
    MissingLineEnd(usize),
    #[error("the mesh has {0} catchment ids, which is not one for each triangle")]
    IdCount(usize),
    #[error("a tolerance of {0} m makes no sense")]
    Tolerance(f64),
    #[error("no vertex lies on the DEM, so it is the wrong DEM or the mesh names the wrong CRS")]
    Elsewhere,
    #[error("the DEM has fewer than 2 rows or columns")]
    NoCell,
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Placement(#[from] PlacementError),
}

/// Measures `tin`, whose x and y are as written and whose heights are in metres.
pub fn verify(tin: &Tin, dem: &dyn HeightSource, placement: &dyn Placement, claims: Claims) -> Result<Report, Error> {
    verify_with_sources(tin, dem, placement, claims, &Sources::default())
}

/// As [`verify`], and also compares the mesh with the domain and features that it was made from.
pub fn verify_with_sources(
    tin: &Tin,
    dem: &dyn HeightSource,
    placement: &dyn Placement,
    claims: Claims,
    sources: &Sources,
) -> Result<Report, Error> {
    let mut subject = Subject::new(tin, dem.shape(), placement, claims)?;
    subject.may_lie_low = sources.drains.map(|_| drainage::on_rivers(tin)).unwrap_or_default();
    let (triangles, vertices, lines) = (tin.triangles.len(), tin.points.len(), tin.lines.len());
    let mut figures = Figures { triangles, vertices, lines, ..Figures::default() };
    let mut findings = Findings::default();

    vertices::check(&subject, &mut findings);
    angles::check_triangles(&subject, &mut figures, &mut findings);
    sources.sizing.iter().for_each(|sizing| sizing::check_areas(&subject, sizing, &mut figures, &mut findings));
    let (edges, lines) = (Edges::of(tin), Lines::of(tin));
    angles::check_delaunay(&subject, &edges, &lines, &mut figures, &mut findings);
    let mut outline = edges.check(&subject, &mut figures, &mut findings)?;
    lines.check(&subject, &edges, &outline, &mut findings);
    sources.drains.into_iter().for_each(|drains| drainage::check(tin, &edges, drains, &mut findings));
    figures.pits = drainage::pits(tin, &edges);
    drop(edges);
    if claims.bridged {
        voids::check(&subject, &outline, &lines, &mut findings);
    }

    let written_outline = Segments::new(outline.iter().map(|edge| (edge.map(|vertex| subject.written(vertex)), 0)));
    if !sources.features.is_empty() {
        sources::check_features(&subject, sources, &written_outline, &mut findings);
        sources::check_ids(&subject, sources, &mut findings);
    }
    let domain =
        sources.domain.as_ref().map(|polygons| Domain::new(&subject, polygons, &written_outline, sources.reach));
    outline.retain(|&edge| !lines.may_end_in_data(edge));
    let tolerances = sizing::Tolerances::new(claims.tolerance, sources.sizing.as_ref());
    surface::check(&subject, dem, &tolerances, &outline, domain.as_ref(), &mut figures, &mut findings)?;

    let angle_binds = sources.angle_is_known && !angles::may_be_forced(&subject)?;
    Ok(Report { drains: sources.drains, ..Report::new(claims, figures, findings, angle_binds) })
}

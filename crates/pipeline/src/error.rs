//! Why a run failed, in words that tell its user what to do.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use rasputin_noding::NodingError;
use rasputin_raster::{CrsError, ReadError};
use rasputin_refinement::RefineError;
use rasputin_vector::Source;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("cannot mesh {}: {cause}", dem.display())]
    Mesh { dem: PathBuf, cause: Unmeshable },
    #[error("cannot route water on {}: {cause}", dem.display())]
    Routing { dem: PathBuf, cause: String },
    #[error("cannot use {name}: {cause}")]
    Vector { name: String, cause: Unusable },
    #[error(transparent)]
    Attribute(#[from] crate::AttributeError),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot cut the run into pieces: {0}")]
    Pieces(String),
    #[error("cannot go on with {}: {cause}", plan.display())]
    Plan { plan: PathBuf, cause: String },
    #[error("cannot verify {}: {cause}", mesh.display())]
    Verify { mesh: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
}

/// What keeps a DEM from becoming a mesh.
#[derive(Debug, thiserror::Error)]
pub enum Unmeshable {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("it has {rows} x {cols} cells, and a triangle needs at least 2 rows and 2 columns")]
    TooSmall { rows: usize, cols: usize },
    #[error("it is a POG of class {0}, and heights are a covariate")]
    NotHeights(String),
    #[error("its CRS is not in metres and its heights have no unit; give it with --z-unit m, ft or us-ft")]
    NoHeightUnit,
    #[error("its values are in \"{0}\", not metres or feet; if that is wrong, give --z-unit")]
    UnknownHeightUnit(String),
    #[error(
        "it has no CRS, and its coordinates look like degrees; give --dem-crs, such as EPSG:4326, or `local` for metres"
    )]
    LooksLikeDegrees,
    #[error("its CRS is in degrees, and its coordinates lie off the globe; give the right one with --dem-crs")]
    NotDegrees,
    #[error("NoData leaves no cell with heights at its corners")]
    NoValidCell,
    #[error("the domain has no part with heights")]
    NoOverlap,
    #[error("it has no CRS to convert from; give --dem-crs, or leave out --out-crs")]
    NoCrs,
    #[error("it covers too much of the globe for a local projection; choose a CRS with --out-crs, such as EPSG:4326")]
    TooWide,
    #[error("it holds a pole, which a map in degrees tears apart; give a projection with --out-crs")]
    PoleInDegrees,
    #[error("{0}; choose another CRS with --out-crs")]
    Crs(#[from] CrsError),
    #[error("{0} triangles turn over in the output CRS; choose another with --out-crs")]
    TurnedOver(usize),
    #[error(
        "NoData leaves no triangle at --stride {0}; if the DEM has any heights, use --tolerance or a smaller --stride"
    )]
    NoTriangleAtStride(usize),
    #[error(
        "the mesh would pass the {limit} triangles that memory can hold; raise {flag}, or make it with `rasputin pieces`"
    )]
    TooManyTriangles { limit: usize, flag: &'static str },
    #[error(
        "the mesh would have about {:.1} million triangles, and memory holds {:.1} million; use {}, or a part with --bbox or --domain, or make it with `rasputin pieces`",
        *estimate as f64 / 1e6,
        *limit as f64 / 1e6,
        tolerance_that_fits.map_or("a larger --tolerance".into(), |metres| format!("--tolerance {metres}"))
    )]
    WouldNotFit { estimate: usize, limit: usize, tolerance_that_fits: Option<f64> },
    #[error(
        "{} {needed} triangles whatever the heights, and --triangles is {budget}; raise it, or {}",
        if *has_lines { "the outline and the lines need" } else { "the outline of its data needs" },
        if *has_lines { "use a larger --simplify or a smaller --min-angle" } else { "use a --domain, --voids bridge or a smaller --min-angle" }
    )]
    OverBudget { needed: usize, budget: usize, has_lines: bool },
    #[error(
        "the smallest mesh found that drains has {needed} triangles, and --triangles is {budget}; raise it, mesh less with --domain or --outlet, or leave out --drain"
    )]
    DrainOverBudget { needed: usize, budget: usize },
    #[error(
        "--tolerance {tolerance} takes {needed} triangles, and --triangles is {cap}; raise either, or leave out --tolerance for the least error that fits"
    )]
    OverCap { tolerance: f64, needed: usize, cap: NonZeroUsize },
    #[error("{0}; lower --triangles, or free memory by taking a part with --bbox or --domain")]
    BudgetTooLarge(RefineError),
    #[error("half of one of its cells has {0} square metres; give --max-area at least that, or use a finer DEM")]
    AreaTooSmall(f64),
    #[error("a void that is spanned has no vertex to keep triangles small; use --max-area with --voids hole")]
    AreaOverVoids,
    #[error("{0}; raise --max-area, take a part with --bbox or --domain, or use `rasputin pieces`")]
    AreaWouldNotFit(RefineError),
    #[error("--max-area needs --tolerance or --triangles as well")]
    AreaAtStride,
    #[error("with this --max-area it needs {needed} triangles or more, and --triangles is {budget}; raise either")]
    AreaOverBudget { needed: usize, budget: usize },
    #[error("{0}; take a part with --bbox or --domain, or a coarser grid with --arcseconds, or use `rasputin pieces`")]
    TooManyNodes(RefineError),
    #[error("{0}")]
    TooManyCells(String),
    #[error("--drain needs --tolerance or --triangles as well")]
    DrainAtStride,
    #[error(
        "--drain holds all of its {:.1} million cells in memory, which has room for {:.1} million; take a part with --bbox or --domain, or a coarser grid with --arcseconds",
        *nodes as f64 / 1e6,
        *limit as f64 / 1e6
    )]
    TooLargeToDrain { nodes: usize, limit: usize },
    #[error("the mesh breaks the promise of {0}\nlook at the lines and voids there, or leave out --drain")]
    Undrained(String),
    #[error(transparent)]
    Noding(#[from] NodingError),
    #[error(transparent)]
    Refine(RefineError),
}

impl From<RefineError> for Unmeshable {
    fn from(error: RefineError) -> Self {
        match error {
            RefineError::Read(error) => Self::Read(error),
            RefineError::NoValidCell => Self::NoValidCell,
            RefineError::NoOverlap => Self::NoOverlap,
            RefineError::TooManyTriangles { limit } => Self::TooManyTriangles { limit, flag: "--tolerance" },
            RefineError::WouldNotFit { estimate, limit, tolerance_that_fits } => {
                Self::WouldNotFit { estimate, limit, tolerance_that_fits }
            }
            RefineError::BudgetTooLarge { .. } => Self::BudgetTooLarge(error),
            RefineError::AreaTooSmall { least } => Self::AreaTooSmall((least * 1e4).ceil() / 1e4),
            RefineError::AreaWouldNotFit { .. } => Self::AreaWouldNotFit(error),
            RefineError::TooManyNodes { .. } => Self::TooManyNodes(error),
            other => Self::Refine(other),
        }
    }
}

impl Unmeshable {
    pub(crate) fn of(self, dem: impl Into<PathBuf>) -> Error {
        match self {
            Self::Read(error) => Error::Read(error),
            cause => Error::Mesh { dem: dem.into(), cause },
        }
    }
}

/// What keeps a layer from serving as a domain or as features.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unusable {
    #[error("it holds no line or polygon")]
    Empty,
    #[error("its catchment holds no cell with heights at all corners; move it, or raise --outlet-radius")]
    NoWholeCell,
    #[error("it holds only points, and lines or polygons are needed")]
    OnlyPoints,
    #[error("it holds only open lines, and polygons or closed lines are needed")]
    OnlyOpenLines,
    #[error("it does not overlap the DEM's heights; {advice}\n  it spans      {own}\n  the DEM spans {dem}")]
    NoOverlap { own: String, dem: String, advice: &'static str },
    #[error("a polygon at the DEM has corners with no place in the DEM's CRS; cut it down with ogr2ogr -clipsrc")]
    NoPlace,
    #[error("the id {id} is also in {other}; give each catchment its own, or put both in one layer")]
    SharedId { id: String, other: String },
    #[error(transparent)]
    Crs(#[from] CrsError),
    #[error("a regular grid cannot follow it; use --tolerance or --triangles")]
    AtStride,
    #[error("--tolerance-near can only tighten the bound, so it needs a --tolerance of {0} or more")]
    NotTighter(f64),
}

impl Unusable {
    pub(crate) fn of(self, source: &Source) -> Error {
        Error::Vector { name: source.to_string(), cause: self }
    }
}

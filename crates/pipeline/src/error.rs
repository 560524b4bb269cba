//! Why a run failed, in words that tell its user what to do.

use std::io;
use std::path::PathBuf;

use rasputin_raster::{CrsError, ReadError};
use rasputin_refinement::RefineError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("cannot mesh {}: {cause}", dem.display())]
    Mesh { dem: PathBuf, cause: Unmeshable },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot verify {}: {cause}", mesh.display())]
    Verify { mesh: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
}

/// What keeps a DEM from becoming a mesh.
#[derive(Debug, thiserror::Error)]
pub enum Unmeshable {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("it has {rows} x {cols} nodes, and a triangle needs at least 2 rows and 2 columns")]
    TooSmall { rows: usize, cols: usize },
    #[error("it is a POG of class {0}, and heights are a covariate")]
    NotHeights(String),
    #[error("its CRS is not in metres and its heights have no unit; declare one with gdal_edit.py -units")]
    NoHeightUnit,
    #[error("its values are in \"{0}\", not metres or feet; if that is wrong, correct it with gdal_edit.py -units")]
    UnknownHeightUnit(String),
    #[error("NoData leaves no cell with heights at its corners")]
    NoValidCell,
    #[error("it has no CRS to convert from; leave out --out-crs")]
    NoCrs,
    #[error("it covers too much of the globe for a local projection; choose a CRS with --out-crs")]
    TooWide,
    #[error("{0}; choose another CRS with --out-crs")]
    Crs(#[from] CrsError),
    #[error("{0} triangles turn over in the output CRS; choose another with --out-crs")]
    TurnedOver(usize),
    #[error(
        "NoData leaves no triangle at stride {0}; if the DEM has any heights, use --tolerance or a smaller --stride"
    )]
    NoTriangleAtStride(usize),
    #[error("the mesh would pass the {limit} triangles that memory can hold; raise {flag}")]
    TooManyTriangles { limit: usize, flag: &'static str },
    #[error(transparent)]
    Refine(RefineError),
}

impl From<RefineError> for Unmeshable {
    fn from(error: RefineError) -> Self {
        match error {
            RefineError::Read(error) => Self::Read(error),
            RefineError::NoValidCell => Self::NoValidCell,
            RefineError::TooManyTriangles { limit } => Self::TooManyTriangles { limit, flag: "--tolerance" },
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

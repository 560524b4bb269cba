//! The file formats, and what sets each apart.

use std::io::{self, Read};
use std::path::Path;

use crate::encoder::Sink;
use crate::{Export, csv, vtk};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Vtk,
    Csv,
    /// Needs GDAL and SQLite, so `rasputin-vector` writes and recognises it.
    Gpkg,
}

impl Format {
    pub const SUFFIXES: &[(&str, Self)] = &[("vtk", Self::Vtk), ("gpkg", Self::Gpkg), ("csv", Self::Csv)];

    pub fn of(path: &Path) -> Option<Self> {
        let suffix = path.extension()?;
        Self::SUFFIXES.iter().find(|(own, _)| suffix.eq_ignore_ascii_case(own)).map(|&(_, format)| format)
    }

    /// A table always has the columns of [`crate::cell_geometry`] and `catchment_id`.
    pub fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Gpkg)
    }

    /// Whether a file of this kind is likely to be someone's data, and so is replaced only if it is ours.
    pub fn is_guarded(self) -> bool {
        matches!(self, Self::Gpkg)
    }

    /// Known only for VTK and the guarded formats.
    pub fn is_ours(self, file: impl Read) -> bool {
        match self {
            Self::Vtk => vtk::is_ours(file),
            _ => false,
        }
    }

    /// Whether the CRS goes into a file of its own.
    pub fn needs_sidecar(self, crs_has_code: bool) -> bool {
        match self {
            Self::Vtk => !crs_has_code,
            Self::Csv => true,
            Self::Gpkg => false,
        }
    }

    pub fn write(self, out: &mut Sink, export: &Export) -> io::Result<()> {
        match self {
            Self::Vtk => vtk::write(out, export),
            Self::Csv => csv::write(out, export),
            Self::Gpkg => Err(io::Error::other("a GeoPackage cannot be written to a stream")),
        }
    }
}

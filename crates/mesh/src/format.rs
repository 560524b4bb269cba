//! The file formats, and what sets each apart.

use std::io::{self, Read};
use std::path::Path;

use crate::encoder::Sink;
use crate::field::Width;
use crate::text::one_line;
use crate::{Export, Kind, Tin, csv, gmsh, netcdf, ply, sms, ugrid, vtk, vtu};

#[derive(Clone, Copy, Debug)]
pub struct Counts {
    pub points: usize,
    pub triangles: usize,
    pub lines: usize,
}

impl Counts {
    pub fn of(tin: &Tin) -> Self {
        Self { points: tin.points.len(), triangles: tin.triangles.len(), lines: tin.lines.len() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Vtk,
    Vtu,
    Ugrid,
    Sms,
    Gmsh,
    Ply,
    Csv,
    /// Needs GDAL and SQLite, so `rasputin-vector` writes and recognises it.
    Gpkg,
}

impl Format {
    pub const SUFFIXES: &[(&str, Self)] = &[
        ("vtk", Self::Vtk),
        ("vtu", Self::Vtu),
        ("nc", Self::Ugrid),
        ("2dm", Self::Sms),
        ("msh", Self::Gmsh),
        ("ply", Self::Ply),
        ("gpkg", Self::Gpkg),
        ("csv", Self::Csv),
    ];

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
        matches!(self, Self::Ugrid | Self::Gpkg)
    }

    /// Known only for VTK and the guarded formats.
    pub fn is_ours(self, file: impl Read) -> bool {
        match self {
            Self::Vtk => vtk::is_ours(file),
            Self::Ugrid => ugrid::is_ours(file),
            _ => false,
        }
    }

    /// Whether the CRS goes into a file of its own.
    pub fn needs_sidecar(self, crs_has_code: bool) -> bool {
        match self {
            Self::Vtk | Self::Ply => !crs_has_code,
            _ => self.shares_sidecar(),
        }
    }

    /// Whether its readers look for the CRS under the file's stem, as those of a shapefile do.
    pub fn shares_sidecar(self) -> bool {
        matches!(self, Self::Sms | Self::Csv)
    }

    /// Fails if the format cannot number so much.
    pub fn check(self, Counts { points, triangles, lines }: Counts) -> io::Result<()> {
        let fits_int = |count: usize| i32::try_from(count).is_ok();
        let fits = match self {
            Self::Vtk => fits_int(4 * triangles + 3 * lines),
            Self::Ugrid => {
                let edges = if lines > 0 { points + triangles } else { 0 };
                (12 * triangles).max(8 * points.max(edges)) <= netcdf::LARGEST_VARIABLE
            }
            Self::Gmsh => fits_int(points) && fits_int(triangles + lines * Kind::in_mask(u32::MAX).count()),
            Self::Sms | Self::Ply => fits_int(points),
            _ => true,
        };
        let cause = match (fits, u32::try_from(3 * triangles)) {
            (true, Ok(_)) => return Ok(()),
            (false, Ok(_)) => "this format; write .vtu, or raise --tolerance",
            (_, Err(_)) => "one file; raise --tolerance",
        };
        Err(io::Error::other(format!("{triangles} triangles are too many for the 32-bit counts of {cause}")))
    }

    /// What the file will lack, in words.
    pub fn left_out(self, export: &Export) -> Vec<String> {
        match self {
            Self::Csv if !export.tin.lines.is_empty() => vec!["lines, such as rivers and the outline".into()],
            Self::Ugrid | Self::Ply => {
                let long = export.fields(&[], one_line).into_iter().filter(|field| field.width == Width::Long);
                long.map(|field| format!("{}, whose numbers pass 2⁵³", field.name)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn write(self, out: &mut Sink, export: &Export) -> io::Result<()> {
        self.check(Counts::of(export.tin))?;
        match self {
            Self::Vtk => vtk::write(out, export),
            Self::Vtu => vtu::write(out, export),
            Self::Ugrid => ugrid::write(out, export),
            Self::Sms => sms::write(out, export),
            Self::Gmsh => gmsh::write(out, export),
            Self::Ply => ply::write(out, export),
            Self::Csv => csv::write(out, export),
            Self::Gpkg => Err(io::Error::other("a GeoPackage cannot be written to a stream")),
        }
    }
}

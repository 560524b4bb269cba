//! The figures of a run. They hold no time and no folder, so a repeated run gives the same bytes.

use serde::Serialize;

/// Units are suffixes of the names.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Record {
    pub triangles: usize,
    pub vertices: usize,
    /// The code of the mesh's CRS, or its WKT if it has none.
    pub crs: Option<String>,
    pub tolerance_m: Option<f64>,
    pub effort: Option<&'static str>,
    pub stride: Option<usize>,
    /// Errors are over the valid nodes under the mesh, and are measured only on request, with a tolerance.
    pub max_error_m: Option<f64>,
    pub mean_error_m: Option<f64>,
    pub rms_error_m: Option<f64>,
    /// The smallest angle in the mesh.
    pub min_angle_deg: f64,
    pub min_angle_asked_deg: f64,
    /// How many triangles have a smaller angle than was asked for.
    pub thin_triangles: usize,
    pub thinnest: Vec<ThinTriangle>,
    /// The nodes that the stride picked and that are NoData.
    pub nodata_vertices_removed: usize,
    pub rung: Option<String>,
    pub registration_shift: Option<&'static str>,
    /// The rung at which the shift was applied.
    pub registration_shift_arcseconds: Option<String>,
    /// Where the vertices of a shifted grid lie: `surveyed` or `cell`.
    pub registration: Option<&'static str>,
    pub outputs: Vec<WrittenFile>,
}

/// A triangle's index in the mesh, its smallest angle and its centroid.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ThinTriangle {
    pub triangle: usize,
    pub angle_deg: f64,
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WrittenFile {
    pub file: String,
    pub sha256: String,
}

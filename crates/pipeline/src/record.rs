//! The figures of a run. They hold no time and no folder, so a repeated run gives the same bytes.

use std::path::PathBuf;

use rasputin_pog::Tiling;
use rasputin_raster::short_name;
use serde::Serialize;

/// Units are suffixes of the names.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Record {
    pub triangles: usize,
    pub vertices: usize,
    /// The code of the mesh's CRS, or its WKT if it has none.
    pub crs: Option<String>,
    /// The declared unit of the DEM's heights. With none, they were taken as metres.
    pub dem_z_unit: Option<String>,
    /// The most triangles that were allowed.
    pub triangles_asked: Option<usize>,
    /// The bound on the error: the one asked for, or else the least found for `triangles_asked`.
    pub tolerance_m: Option<f64>,
    pub tolerance_near: Vec<crate::NearRecord>,
    pub max_area_m2: Option<f64>,
    pub effort: Option<&'static str>,
    pub stride: Option<usize>,
    /// What became of NoData that data encloses: `hole` or `bridge`.
    pub voids: Option<&'static str>,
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
    /// Rows of a grid in degrees that lie on a pole, where a projection would make all their nodes one.
    pub pole_rows_left_out: usize,
    /// Whether the DEM goes right round the globe. The mesh does not join its two ends.
    pub open_at_meridian: bool,
    pub rung: Option<String>,
    /// The rung that was asked for, and how the DEM came to it.
    pub arcseconds: Option<String>,
    pub rung_entry: Option<String>,
    pub registration_shift: Option<&'static str>,
    /// The rung at which the shift was applied.
    pub registration_shift_arcseconds: Option<String>,
    /// Where the vertices of a shifted grid lie: `surveyed` or `cell`.
    pub registration: Option<&'static str>,
    /// West, south, east and north of the box that was asked for, in the DEM's CRS.
    pub bbox: Option<[f64; 4]>,
    /// Present if the DEM is in several files.
    pub mosaic: Option<MosaicRecord>,
    /// Present with an outlet or streams.
    pub routing: Option<crate::RoutingRecord>,
    /// Present with a domain or features.
    pub vectors: Option<VectorRecord>,
    /// Level groups of inner vertices with no lower neighbour. Counted on request, as the errors are.
    pub pits: Option<usize>,
    /// Present if the DEM was conditioned.
    pub drain: Option<crate::DrainRecord>,
    pub attributes: Vec<crate::AttributeRecord>,
    pub outputs: Vec<WrittenFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MosaicRecord {
    pub tiles: usize,
    /// The tiles that lie on another lattice than the mosaic.
    pub resampled: Vec<String>,
    pub disagreement: Option<SeamRecord>,
}

/// Where overlapping tiles differ, among the nodes that were read.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SeamRecord {
    pub nodes: usize,
    pub largest_m: f64,
    /// The two tiles that differ the most.
    pub between: [String; 2],
}

impl MosaicRecord {
    pub fn of(tiling: &Tiling) -> Self {
        let name = |path: &PathBuf| short_name(path).unwrap_or_default().display().to_string();
        let disagreement = tiling.seams.disagreement().map(|found| SeamRecord {
            nodes: found.nodes,
            largest_m: found.largest_m,
            between: found.between.each_ref().map(name),
        });
        Self { tiles: tiling.tiles, resampled: tiling.resampled.iter().map(name).collect(), disagreement }
    }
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

/// What became of the domain and the features.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct VectorRecord {
    pub layers: Vec<LayerRead>,
    /// The width and height of the noder's pixels, at the DEM's centre.
    pub snap_spacing_m: [f64; 2],
    pub simplify_m: f64,
    pub start_min_angle_deg: f64,
    pub constraint_feet: bool,
    pub constraint_edges: usize,
    pub meshed_area_m2: f64,
    pub domain: Option<Domain>,
    pub catchments: Option<Catchments>,
    pub mended: Mended,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LayerRead {
    pub kind: &'static str,
    pub source: String,
    /// None if its numbers were taken as the DEM's own.
    pub crs: Option<String>,
}

/// Both are none if part of the domain is beyond the DEM and has no place on the globe.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Domain {
    pub area_m2: Option<f64>,
    /// From 0 to 1: what lies beyond the DEM or in NoData.
    pub share_lost: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Catchments {
    /// Those that have a triangle.
    pub count: usize,
    pub area_in_none_m2: f64,
    pub area_in_several_m2: f64,
    pub polygons_without_id: usize,
    /// Empty if the field's values are the ids.
    pub names: Vec<CatchmentName>,
}

#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct CatchmentName {
    pub id: i64,
    pub name: String,
}

/// Counts over all layers.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mended {
    pub self_intersecting_polygons: usize,
    pub unclosed_rings: usize,
    pub repeated_points: usize,
    pub non_finite_points: usize,
    pub zero_length_reaches: usize,
    pub empty_geometries: usize,
    pub ignored_points: usize,
    /// Open lines in the domain's layer.
    pub ignored_lines: usize,
    pub crossings: usize,
    pub merged_edges: usize,
    pub clipped_features: usize,
    pub features_outside: usize,
}

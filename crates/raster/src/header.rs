//! What a raster says of itself, and what its user adds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gdal::raster::{ColorInterpretation, GdalDataType};
use gdal::{Dataset, Metadata};

use crate::declared::metres_in;
use crate::limits::check_block;
use crate::{Crs, Declared, Geometry, Shape, ffi};

/// What is known of a raster before any height is read.
#[derive(Clone, Debug)]
pub struct Header {
    /// The cell centres, by the geotransform, once any mirroring is undone.
    pub geometry: Geometry,
    /// Whether the file's columns, and its rows, run the other way.
    pub reversed: [bool; 2],
    pub crs: Option<Crs>,
    /// The dataset's items in the default domain.
    pub metadata: BTreeMap<String, String>,
    /// Counted from 1.
    pub band: usize,
    pub data_type: GdalDataType,
    /// GDAL 3.6 hands these over as unsigned.
    pub signed_bytes: bool,
    /// The file's own, rounded to the band's type.
    pub nodata: Option<f64>,
    /// The user's, rounded likewise.
    pub more_nodata: Vec<f64>,
    /// Whether a mask marks NoData.
    pub masked: bool,
    /// The band that marks NoData by being transparent.
    pub alpha: Option<usize>,
    /// The declared unit of the heights.
    pub unit: Option<String>,
    /// Metres in that unit; none if it is not a length that is known here.
    pub metres_per_unit: Option<f64>,
    /// A height in metres is `stored * scale + offset`.
    pub scale: f64,
    pub offset: f64,
    pub block: Shape,
    /// The file and its sidecars.
    pub files: Vec<PathBuf>,
}

impl Header {
    pub(crate) fn of(dataset: &Dataset, declared: &Declared) -> Result<Self, String> {
        let (index, alpha) = pick_bands(dataset, declared)?;
        let band = dataset.rasterband(index).map_err(ffi::cause)?;
        let data_type = ffi::real_type(&band).ok_or("its values are complex numbers, not heights")?;
        let (geometry, reversed) = cell_centres(dataset)?;
        let own_crs = || dataset.spatial_ref().ok().map(Crs::new);
        let crs = declared.crs.clone().map(Ok).or_else(own_crs).transpose();
        let crs = crs.map_err(|error| format!("{error}; give another with --dem-crs"))?;

        let own_unit = Some(band.unit().trim().to_owned())
            .filter(|unit| !["", "unknown", "unspecified"].contains(&unit.to_lowercase().as_str()));
        let [given_by_crs, own_by_crs] = [&declared.crs, &crs].map(|crs| crs.as_ref()?.height_unit.clone());
        let unit = declared.z_unit.map(|unit| unit.name().into()).or(given_by_crs).or(own_unit).or(own_by_crs);
        let metres_per_unit = unit.as_deref().and_then(metres_in);
        let [scale, offset] = [band.scale().unwrap_or(1.0), band.offset().unwrap_or(0.0)];
        if !(scale.is_normal() && offset.is_finite()) {
            return Err(format!("its scale is {scale} and its offset {offset}; correct them with gdal_edit.py"));
        }

        let signed_bytes = band.metadata_item("PIXELTYPE", "IMAGE_STRUCTURE").is_some_and(|kind| kind == "SIGNEDBYTE");
        let as_stored = |value: f64| match data_type {
            GdalDataType::Float32 => (value as f32).into(),
            _ if signed_bytes && value > 127.0 => value - 256.0,
            _ => value,
        };
        let items = dataset.metadata_domain("").unwrap_or_default();
        let pairs = items.iter().filter_map(|item| item.split_once('='));
        let mask = band.mask_flags().map_err(ffi::cause)?;
        let (cols, rows) = band.block_size();
        check_block(Shape { rows, cols }, usize::from(data_type.bytes()).max(size_of::<f32>()))?;
        Ok(Self {
            geometry,
            reversed,
            crs,
            metadata: pairs.map(|(key, value)| (key.into(), value.into())).collect(),
            band: index,
            data_type,
            signed_bytes,
            nodata: band.no_data_value().map(as_stored),
            more_nodata: declared.nodata.iter().copied().map(as_stored).collect(),
            masked: mask.is_per_dataset() || !(mask.is_all_valid() || mask.is_nodata()),
            alpha: alpha.filter(|_| !mask.is_alpha()),
            unit,
            metres_per_unit,
            scale: scale * metres_per_unit.unwrap_or(1.0),
            offset: offset * metres_per_unit.unwrap_or(1.0),
            block: Shape { rows, cols },
            files: ffi::files_of(dataset),
        })
    }
}

/// The band of heights and the alpha band. GDAL's own mask ignores an alpha band of floats, as gdalwarp writes them.
fn pick_bands(dataset: &Dataset, declared: &Declared) -> Result<(usize, Option<usize>), String> {
    let count = dataset.raster_count();
    let is_alpha = |&index: &usize| {
        count > 1
            && dataset.rasterband(index).is_ok_and(|band| band.color_interpretation() == ColorInterpretation::AlphaBand)
    };
    let (alphas, others): (Vec<_>, Vec<_>) = (1..=count).partition(is_alpha);
    let heights = match (declared.band, &others[..]) {
        (_, []) => return Err("it has no band of heights".into()),
        (Some(band), _) if band.get() > count => {
            return Err(format!("it has no band {band}; --band goes up to {count}"));
        }
        (Some(band), _) => band.get(),
        (None, &[only]) => only,
        (None, _) => return Err(format!("it has {count} bands; pick the one with heights with --band")),
    };
    Ok((heights, alphas.into_iter().find(|&alpha| alpha != heights)))
}

/// Also returns which axes were turned round, so that columns run eastwards and the map is not mirrored.
fn cell_centres(dataset: &Dataset) -> Result<(Geometry, [bool; 2]), String> {
    let cross = |a: [f64; 2], b: [f64; 2]| a[0] * b[1] - a[1] * b[0];
    let is_sound = |t: &[f64; 6]| t.iter().all(|term| term.is_finite()) && cross([t[1], t[4]], [t[2], t[5]]) != 0.0;
    // Some drivers give the transform of a plain picture where the file has none.
    let is_stand_in = |t: &[f64; 6]| *t == [0.0, 1.0, 0.0, 0.0, 0.0, 1.0] && dataset.driver().short_name() != "XYZ";
    let transform = dataset.geo_transform().ok().filter(|t| is_sound(t) && !is_stand_in(t));
    let [x, x_per_col, x_per_row, y, y_per_col, y_per_row] =
        transform.ok_or("it does not say where its cells lie; set that with gdal_translate -a_ullr")?;
    let (cols, rows) = dataset.raster_size();
    let (mut corner, mut steps) = ([x, y], [[x_per_col, y_per_col], [x_per_row, y_per_row]]);
    let runs_west = x_per_col < 0.0;
    let reversed = [runs_west, (cross(steps[0], steps[1]) > 0.0) != runs_west];
    for (axis, count) in [cols, rows].into_iter().enumerate().filter(|&(axis, _)| reversed[axis]) {
        corner = [0, 1].map(|k| corner[k] + count as f64 * steps[axis][k]);
        steps[axis] = steps[axis].map(|part| -part);
    }
    let origin = [0, 1].map(|k| corner[k] + (steps[0][k] + steps[1][k]) / 2.0);
    let spacing = steps.map(|[x, y]| x.hypot(y));
    let axes = [steps[0].map(|part| part / spacing[0]), steps[1].map(|part| -part / spacing[1])];
    let is_slanted = x_per_row != 0.0 || y_per_col != 0.0;
    let geometry = Geometry::new(Shape { rows, cols }, origin, spacing);
    Ok((Geometry { axes: is_slanted.then_some(axes), ..geometry }, reversed))
}

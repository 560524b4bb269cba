//! Finds the layer and field that a source names, and reads them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gdal::vector::{Feature, LayerAccess, OGRFieldType, OwnedLayer};
use gdal::{Dataset, GdalOpenFlags};
use rasputin_raster::{Crs, ReadError, files_of, open_dataset};

use crate::{Contents, Extent, Point, Source, ffi};

/// A smaller layer is read whole, so that its flaws are all counted.
const FEATURES_WORTH_A_FILTER: u64 = 10_000;

/// An open layer.
pub struct Layer {
    /// As the file claims it. GDAL claims WGS 84 for any GeoJSON that names none.
    pub crs: Option<Crs>,
    /// The file and its sidecars.
    pub files: Vec<PathBuf>,
    /// False if numbers come as text, as in a CSV file.
    pub has_types: bool,
    source: Source,
    layer: OwnedLayer,
    field: Option<(usize, OGRFieldType::Type)>,
    /// A shapefile tells holes from shells by their winding alone, and GDAL takes a miswound hole for another part.
    pool_rings: bool,
}

impl Layer {
    pub fn open(source: &Source) -> Result<Self, ReadError> {
        let failure = |cause| ReadError { name: source.file.display().to_string(), cause };
        let dataset = open_dataset(&inside_zip(&source.file), GdalOpenFlags::GDAL_OF_VECTOR).map_err(|error| {
            let is_raster = source.file.is_file() && open_dataset(&source.file, GdalOpenFlags::GDAL_OF_RASTER).is_ok();
            failure(if is_raster { "it is a raster, and lines or polygons are needed".into() } else { error.cause })
        })?;
        let index = find_layer(&dataset, source).map_err(failure)?;
        let pool_rings = dataset.driver().short_name() == "ESRI Shapefile";
        let has_types = !is_csv(&dataset);
        let files = files_of(&dataset).into_iter().chain([source.file.clone()]).collect();
        let mut layer = dataset.into_layer(index).map_err(|error| failure(error.to_string()))?;

        let (names, types): (Vec<_>, Vec<_>) =
            layer.defn().fields().map(|field| (field.name(), field.field_type())).unzip();
        let field = source.field.as_ref().map(|name| find("field", name, &names)).transpose().map_err(failure)?;
        // A CSV file keeps its geometry in a field, and a VRT may.
        if layer.has_capability(gdal::vector::LayerCaps::OLCFastGetExtent) {
            let unused = names.into_iter().enumerate().filter(|&(index, _)| Some(index) != field);
            ffi::ignore_fields(&mut layer, unused.map(|(_, name)| name));
        }

        // GeoPackage has stand-ins for a missing CRS.
        let definition =
            layer.spatial_ref().filter(|crs| !crs.name().is_some_and(|name| name.starts_with("Undefined")));
        let crs = definition.map(Crs::new).transpose().map_err(|error| failure(error.to_string()))?;
        let field = field.map(|index| (index, types[index]));
        Ok(Self { crs, files, has_types, source: source.clone(), layer, field, pool_rings })
    }

    /// Whether the source's field is of a type that holds fractions.
    pub fn has_real_field(&self) -> bool {
        self.field.is_some_and(|(_, kind)| kind == OGRFieldType::OFTReal)
    }

    /// The extent in the file's header, if the layer is so large that a window is worth giving.
    pub fn extent_if_large(&self) -> Option<Extent> {
        self.layer.try_feature_count().filter(|&count| count >= FEATURES_WORTH_A_FILTER)?;
        let envelope = self.layer.try_get_extent().ok()??;
        Some(Extent { min: [envelope.MinX, envelope.MinY], max: [envelope.MaxX, envelope.MaxY] })
    }

    /// Reads at least the features that reach the window.
    pub fn read(mut self, window: Option<Extent>) -> Result<Contents, ReadError> {
        if let Some((Extent { min, max }, count)) = window.zip(self.layer.try_feature_count()) {
            self.layer.set_spatial_filter_rect(min[0], min[1], max[0], max[1]);
            // The filter fails on flaws that can be mended, such as an unclosed ring.
            if let Ok(contents) = self.read_features() {
                return Ok(Contents { skipped: (count as usize).saturating_sub(contents.values.len()), ..contents });
            }
            self.layer.clear_spatial_filter();
        }
        self.read_features().map_err(|cause| ReadError { name: self.source.file.display().to_string(), cause })
    }

    fn read_features(&mut self) -> Result<Contents, String> {
        let damage = || ffi::take_failure().map(|cause| format!("the file is truncated or damaged ({cause})"));
        let mut contents = Contents::default();
        ffi::take_failure();
        let wkt = self.layer.defn().field_index("WKT").ok().filter(|_| !self.has_types);
        let mut features = ffi::features(&mut self.layer);
        loop {
            let feature = features.next();
            // GDAL takes text that it cannot parse for no geometry, and often says nothing.
            let is_broken = |feature: &Feature| {
                ffi::geometry(feature).is_none()
                    && wkt.is_some_and(|index| text_of(feature, (index, OGRFieldType::OFTString)).is_some())
            };
            if feature.as_ref().is_some_and(is_broken) {
                let row = contents.values.len() + 2;
                return Err(format!(
                    "the WKT in row {row} is broken; a spreadsheet cuts long text, so use a GeoPackage"
                ));
            }
            damage().map_or(Ok(()), Err)?;
            let Some(feature) = feature else { return Ok(contents) };
            let value = self.field.and_then(|field| text_of(&feature, field));
            contents.push(ffi::geometry(&feature), value, self.pool_rings)?;
        }
    }
}

/// False if the CRS is in degrees and most of the points cannot be.
pub fn could_be_in(crs: &Crs, points: &[Point]) -> bool {
    let Some(turn) = crs.full_turn() else { return true };
    // Twice the range of latitudes, so that degrees with swapped axes still count as degrees.
    let strays = points.iter().filter(|[x, y]| x.abs() > 1.5 * turn || y.abs() > turn / 2.0).count();
    2 * strays < points.len().max(1)
}

/// Where GDAL finds the contents of a zip file: at its top, or in the one folder that holds shapefiles.
fn inside_zip(file: &Path) -> PathBuf {
    let has_suffix = |path: &Path, suffix| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(suffix));
    if !has_suffix(file, "zip") || !file.is_file() {
        return file.into();
    }
    let top = PathBuf::from(format!("/vsizip/{}", file.display()));
    let members = gdal::vsi::read_dir(&top, true).unwrap_or_default();
    let shapefiles = members.iter().filter(|member| has_suffix(member, "shp") && !member.starts_with("__MACOSX"));
    match Vec::from_iter(shapefiles.filter_map(|member| member.parent()).collect::<BTreeSet<_>>())[..] {
        [folder] if folder != Path::new("") => top.join(folder),
        _ => top,
    }
}

fn is_csv(dataset: &Dataset) -> bool {
    dataset.driver().short_name() == "CSV"
}

fn find_layer(dataset: &Dataset, source: &Source) -> Result<usize, String> {
    let spatial = dataset.layers().enumerate().filter(|(_, layer)| layer.defn().geom_fields().next().is_some());
    let (indices, names): (Vec<_>, Vec<_>) = spatial.map(|(index, layer)| (index, layer.name())).unzip();
    match (&source.layer, &names[..]) {
        (_, []) if is_csv(dataset) => {
            Err("it has no geometries; a CSV file needs a column named WKT, with the names in its first line".into())
        }
        (_, []) => Err("it has no layer with geometries".into()),
        (Some(name), _) => Ok(indices[find("layer", name, &names)?]),
        (None, [_]) => Ok(indices[0]),
        (None, [first, ..]) => {
            Err(format!("it has the layers {}; name one, as in {}@{first}", names.join(", "), source.file.display()))
        }
    }
}

/// Case counts only where it tells two names apart.
fn find(what: &str, name: &str, names: &[String]) -> Result<usize, String> {
    let exact = names.iter().position(|own| own == name);
    exact.or_else(|| names.iter().position(|own| own.eq_ignore_ascii_case(name))).ok_or_else(|| match names {
        [] => format!("it has no {what} \"{name}\", nor any other"),
        _ => format!("it has no {what} \"{name}\"; choose from {}", names.join(", ")),
    })
}

fn text_of(feature: &Feature, (index, kind): (usize, OGRFieldType::Type)) -> Option<String> {
    // GDAL's own text for a real has only 15 digits, and may end in zeros.
    if kind == OGRFieldType::OFTReal {
        return Some(feature.field_as_double(index).ok()?.filter(|value| !value.is_nan())?.to_string());
    }
    Some(feature.field_as_string(index).ok()??.trim().to_owned()).filter(|text| !text.is_empty())
}

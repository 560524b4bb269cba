//! Writes layers as a GeoPackage or GeoJSON, with the same bytes on every run.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use gdal::errors::Result;
use gdal::raster::RasterCreationOptions;
use gdal::spatial_ref::{AxisMappingStrategy, SpatialRef};
use gdal::vector::{Feature, FieldValue, Geometry, LayerAccess, LayerOptions, OGRFieldType, OGRwkbGeometryType};
use gdal::{Dataset, DriverManager, GdalOpenFlags, Metadata};
use rasputin_raster::{Crs, open_dataset};

use crate::Point;

/// The description of each layer that we write.
const MARK: &str = "Written by rasputin";
/// With no CRS at all, a GeoPackage would say that its coordinates are degrees.
const UNKNOWN_PLANE: &str = r#"LOCAL_CS["Undefined Cartesian SRS"]"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    GeoPackage,
    /// Holds one layer.
    GeoJson,
}

/// A geometry for each feature.
pub enum Figures {
    Lines(Vec<Vec<Point>>),
    /// Parts, each of which is a shell and its holes.
    Areas(Vec<Vec<Vec<Vec<Point>>>>),
    /// No feature yet; they will be of this type.
    Awaited(OGRwkbGeometryType::Type),
}

/// A value for each feature.
pub enum Column {
    Whole(Vec<Option<i64>>),
    Real(Vec<f64>),
    Text(Vec<String>),
}

pub struct Table<'a> {
    pub name: &'static str,
    pub figures: Figures,
    pub columns: Vec<(&'a str, Column)>,
}

/// The bytes of a file.
pub fn encode(tables: &[Table], crs: Option<&Crs>, container: Container) -> Result<Vec<u8>> {
    static FILES: AtomicUsize = AtomicUsize::new(0);
    let (driver, suffix) = match container {
        Container::GeoPackage => ("GPKG", "gpkg"),
        Container::GeoJson => ("GeoJSON", "geojson"),
    };
    let name = format!("/vsimem/rasputin-layers-{}.{suffix}", FILES.fetch_add(1, Ordering::Relaxed));
    let text = crs.map(|crs| crs.code.as_deref().unwrap_or(&crs.wkt));
    let text = text.or((container == Container::GeoPackage).then_some(UNKNOWN_PLANE));
    let mut definition = text.map(SpatialRef::from_definition).transpose()?;
    definition.iter_mut().for_each(|crs| crs.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder));
    gdal::config::set_thread_local_config_option("OGR_CURRENT_DATE", "2000-01-01T00:00:00.000Z")?;
    // A newer GDAL would choose 1.4, which older readers warn about.
    let options = RasterCreationOptions::from_iter((container == Container::GeoPackage).then_some("VERSION=1.2"));
    let driver = DriverManager::get_driver_by_name(driver)?;
    let mut dataset = driver.create_with_band_type_with_options::<u8, _>(&name, 0, 0, 0, &options)?;
    if container == Container::GeoPackage {
        let mut transaction = dataset.start_transaction()?;
        tables.iter().try_for_each(|table| add(&mut transaction, table, definition.as_ref()))?;
        transaction.commit()?;
    } else {
        tables.iter().try_for_each(|table| add(&mut dataset, table, definition.as_ref()))?;
    }
    dataset.close()?;
    gdal::config::clear_thread_local_config_option("OGR_CURRENT_DATE")?;
    gdal::vsi::get_vsi_mem_file_bytes_owned(&name)
}

/// Whether [`encode`] made every layer of a file.
pub fn is_ours(file: &Path) -> bool {
    open_dataset(file, GdalOpenFlags::GDAL_OF_VECTOR).is_ok_and(|dataset| {
        let is_marked =
            |layer: gdal::vector::Layer| layer.metadata_item("DESCRIPTION", "").is_some_and(|text| text == MARK);
        dataset.layer_count() > 0 && dataset.layers().all(is_marked)
    })
}

fn add(dataset: &mut Dataset, table: &Table, srs: Option<&SpatialRef>) -> Result<()> {
    use OGRwkbGeometryType::{wkbLineString, wkbLinearRing, wkbMultiPolygon, wkbPolygon};
    let path = |kind, points: &[Point]| {
        let mut path = Geometry::empty(kind)?;
        points.iter().for_each(|&[x, y]| path.add_point_2d((x, y)));
        Ok(path)
    };
    let group = |kind, parts: &mut dyn Iterator<Item = Result<Geometry>>| {
        let mut group = Geometry::empty(kind)?;
        for part in parts {
            group.add_geometry(part?)?;
        }
        Result::Ok(group)
    };
    let polygon = |rings: &Vec<Vec<Point>>| group(wkbPolygon, &mut rings.iter().map(|ring| path(wkbLinearRing, ring)));
    let (ty, geometries): (_, Result<Vec<_>>) = match &table.figures {
        Figures::Lines(lines) => (wkbLineString, lines.iter().map(|line| path(wkbLineString, line)).collect()),
        Figures::Areas(areas) => (
            wkbMultiPolygon,
            areas.iter().map(|parts| group(wkbMultiPolygon, &mut parts.iter().map(polygon))).collect(),
        ),
        Figures::Awaited(ty) => (*ty, Ok(Vec::new())),
    };
    let description = format!("DESCRIPTION={MARK}");
    let layer = dataset.create_layer(LayerOptions { name: table.name, srs, ty, options: Some(&[&description]) })?;
    let kind = |column: &Column| match column {
        Column::Whole(_) => OGRFieldType::OFTInteger64,
        Column::Real(_) => OGRFieldType::OFTReal,
        Column::Text(_) => OGRFieldType::OFTString,
    };
    layer.create_defn_fields(&table.columns.iter().map(|(name, column)| (*name, kind(column))).collect::<Vec<_>>())?;
    for (row, geometry) in geometries?.into_iter().enumerate() {
        let mut feature = Feature::new(layer.defn())?;
        feature.set_geometry(geometry)?;
        for (index, (_, column)) in table.columns.iter().enumerate() {
            let value = match column {
                Column::Whole(values) => values[row].map(FieldValue::Integer64Value),
                Column::Real(values) => Some(FieldValue::RealValue(values[row])),
                Column::Text(values) => Some(FieldValue::StringValue(values[row].clone())),
            };
            match value {
                Some(value) => feature.set_field(index, &value)?,
                None => feature.set_field_null(index)?,
            }
        }
        feature.create(&layer)?;
    }
    Ok(())
}

//! A horizontal coordinate reference system, in a form that threads can share.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Mutex;

use gdal::errors::GdalError;
use gdal::spatial_ref::{AxisMappingStrategy, CoordTransform, SpatialRef};

use crate::ffi;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct CrsError(pub(crate) String);

impl From<GdalError> for CrsError {
    fn from(error: GdalError) -> Self {
        Self(ffi::cause(error))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrsKind {
    Geographic,
    Projected,
    /// A site grid, with no tie to the globe.
    Local,
}

/// x is always the easting or longitude, whatever order the authority gives its axes.
#[derive(Clone, Debug)]
pub struct Crs {
    pub name: String,
    /// Such as `EPSG:25833`.
    pub code: Option<String>,
    pub wkt: String,
    pub kind: CrsKind,
    /// Degrees in one unit of a geographic CRS; metres in one unit of any other.
    pub unit: f64,
    /// The unit that the vertical part named, if there was one.
    pub height_unit: Option<String>,
}

impl Crs {
    /// Keeps the horizontal part.
    pub fn new(mut definition: SpatialRef) -> Result<Self, CrsError> {
        let height_unit = definition.get_attr_value("VERT_CS|UNIT", 0).ok().flatten();
        if definition.axes_count() > 2 && !definition.is_geocentric() {
            ffi::drop_vertical_axis(&mut definition);
        }
        let name = definition.name().unwrap_or_default();
        let (kind, unit) = if definition.is_geographic() {
            // Definitions give the degree to varying numbers of digits.
            (CrsKind::Geographic, (definition.angular_units().to_degrees() * 1e9).round() / 1e9)
        } else if definition.is_projected() {
            (CrsKind::Projected, definition.linear_units())
        } else if definition.is_local() {
            (CrsKind::Local, definition.linear_units())
        } else {
            return Err(CrsError(format!("{name} is not a CRS for maps")));
        };
        let wkt = definition.to_wkt()?;
        let code = definition.authority().ok().or_else(|| code_of_twin(&definition, &wkt));
        Ok(Self { name, code, wkt, kind, unit, height_unit })
    }

    /// Unlike parsing, this never takes the text for the name of a file.
    pub fn from_wkt(wkt: &str) -> Result<Self, CrsError> {
        Self::new(SpatialRef::from_wkt(wkt)?)
    }

    /// Whether coordinates mean the same in both.
    pub fn is_same(&self, other: &Self) -> bool {
        self.wkt == other.wkt || (self.code.is_some() && self.code == other.code)
    }

    /// 360° in the unit of a geographic CRS.
    pub fn full_turn(&self) -> Option<f64> {
        (self.kind == CrsKind::Geographic).then(|| 360.0 / self.unit)
    }

    /// Longitude and latitude on this CRS's datum.
    pub fn geographic(&self) -> Result<Self, CrsError> {
        Self::new(self.definition()?.geog_cs()?)
    }

    /// The equatorial and polar radius of the ellipsoid, in metres.
    pub fn radii(&self) -> Result<[f64; 2], CrsError> {
        let definition = self.definition()?;
        Ok([definition.semi_major()?, definition.semi_minor()?])
    }

    pub(crate) fn transform_to(&self, target: &Self) -> Result<CoordTransform, CrsError> {
        Ok(CoordTransform::new(&self.definition()?, &target.definition()?)?)
    }

    fn definition(&self) -> Result<SpatialRef, CrsError> {
        let mut definition = SpatialRef::from_wkt(&self.wkt)?;
        definition.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
        Ok(definition)
    }
}

/// The search takes long, and every tile of a mosaic asks for the same.
fn code_of_twin(definition: &SpatialRef, wkt: &str) -> Option<String> {
    static KNOWN: Mutex<BTreeMap<String, Option<String>>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().expect("no panic under this lock");
    known.entry(wkt.into()).or_insert_with(|| ffi::registered_twin(definition)?.authority().ok()).clone()
}

impl FromStr for Crs {
    type Err = CrsError;

    /// Takes a code, WKT, a PROJ string, or the name of a file that holds one. `local` is a site grid in metres,
    /// and a bare number is an EPSG code.
    fn from_str(text: &str) -> Result<Self, CrsError> {
        let text = if text.eq_ignore_ascii_case("local") { r#"LOCAL_CS["local",UNIT["metre",1]]"# } else { text };
        let code = text.parse::<u32>().map(|number| format!("EPSG:{number}"));
        let text = code.as_deref().unwrap_or(text);
        let unknown = |_| CrsError("not a known CRS: give a code such as EPSG:25833, WKT or a PROJ string".into());
        Self::new(SpatialRef::from_definition(text).map_err(unknown)?)
    }
}

impl fmt::Display for Crs {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.code.as_ref().unwrap_or(&self.name))
    }
}

//! Local sizing: what the user asks for, and the same as the kernel and the verifier take it.

use std::path::PathBuf;

use rasputin_mesh::Kind;
use rasputin_pog::Dem;
use rasputin_raster::Crs;
use rasputin_refinement::{AreaLimit, LocalTolerance, Near};
use rasputin_vector::Source;
use serde::Serialize;

use crate::ruler::ruler;
use crate::settings::check_field;
use crate::{Distance, Error, InvalidSetting, LayerRead, Tolerance, Unmeshable, Unusable, vectors};

/// In metres. Shapes any farther from the DEM may have no place in its CRS.
const LONGEST_DISTANCE: f64 = 100_000.0;

/// Limits that make a mesh finer than its tolerance alone would. They need a tolerance.
#[derive(Clone, Debug, Default)]
pub struct Sizing {
    pub max_area: Option<Area>,
    pub near: Vec<ToleranceNear>,
}

/// An area on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area(f64);

impl Area {
    pub fn new(square_metres: f64) -> Result<Self, InvalidSetting> {
        let valid = square_metres > 0.0 && square_metres.is_finite();
        valid
            .then_some(Self(square_metres))
            .ok_or(InvalidSetting::new("the area must be over 0 square metres, and finite"))
    }

    pub fn square_metres(self) -> f64 {
        self.0
    }
}

/// A tolerance on points, lines and polygons, which grows linearly to the mesh's own at a distance from them.
#[derive(Clone, Debug)]
pub struct ToleranceNear {
    source: Source,
    tolerance: Tolerance,
    distance: Distance,
}

impl ToleranceNear {
    pub fn new(source: Source, tolerance: Tolerance, distance: Distance) -> Result<Self, InvalidSetting> {
        check_field(&source, Kind::Breakline)?;
        let valid = distance.metres() <= LONGEST_DISTANCE;
        valid
            .then_some(Self { source, tolerance, distance })
            .ok_or(InvalidSetting::new("the distance must be 100000 m at most"))
    }
}

/// One `--tolerance-near` in the record.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NearRecord {
    pub source: String,
    /// None if the numbers were taken as the DEM's own.
    pub crs: Option<String>,
    pub tolerance_m: f64,
    pub distance_m: f64,
}

/// The sizing of one DEM.
#[derive(Default)]
pub(crate) struct Limits {
    pub max_area: Option<AreaLimit>,
    pub local_tolerance: Option<LocalTolerance>,
    pub files: Vec<PathBuf>,
    pub near: Vec<NearRecord>,
}

impl Sizing {
    fn is_empty(&self) -> bool {
        self.max_area.is_none() && self.near.is_empty()
    }

    /// `crs` is the mesh's, and `far` its tolerance.
    pub(crate) fn limits(&self, dem: &Dem, crs: Option<&Crs>, far: Option<f64>) -> Result<Limits, Error> {
        let mut limits = Limits::default();
        if self.is_empty() {
            return Ok(limits);
        }
        let unmeshable = |cause: Unmeshable| cause.of(&dem.name);
        let (ruler, shape) = (ruler(dem, crs).map_err(|error| unmeshable(error.into()))?, dem.geometry.shape);
        let area = self.max_area.map(|area| AreaLimit::new(area.0, ruler.clone(), shape));
        limits.max_area = area.transpose().map_err(|error| unmeshable(error.into()))?;
        let mut all = Vec::new();
        for asked in &self.near {
            let (near, LayerRead { source, crs, .. }, files) = asked.read(dem, crs, far)?;
            limits.near.push(NearRecord { source, crs, tolerance_m: near.tolerance, distance_m: near.distance });
            limits.files.extend(files);
            all.push(near);
        }
        limits.local_tolerance =
            far.filter(|_| !all.is_empty()).map(|far| LocalTolerance::new(&all, far, ruler, shape));
        Ok(limits)
    }

    pub(crate) fn expected(
        &self,
        dem: &Dem,
        crs: Option<&Crs>,
        far: Option<f64>,
    ) -> Result<Option<rasputin_verify::Sizing>, Error> {
        if self.is_empty() {
            return Ok(None);
        }
        let read = |asked: &ToleranceNear| {
            let (Near { lines, polygons, tolerance, distance }, ..) = asked.read(dem, crs, far)?;
            Ok(rasputin_verify::Near { lines, polygons, tolerance, distance })
        };
        Ok(Some(rasputin_verify::Sizing {
            on_ground: ruler(dem, crs).map_err(|error| Unmeshable::from(error).of(&dem.name))?.place,
            max_area: self.max_area.map(Area::square_metres),
            near: self.near.iter().map(read).collect::<Result<_, Error>>()?,
        }))
    }
}

impl ToleranceNear {
    fn read(&self, dem: &Dem, crs: Option<&Crs>, far: Option<f64>) -> Result<(Near, LayerRead, Vec<PathBuf>), Error> {
        let (tolerance, distance) = (self.tolerance.metres(), self.distance.metres());
        if far.is_none_or(|far| far < tolerance) {
            return Err(Unusable::NotTighter(tolerance).of(&self.source));
        }
        let (shapes, layer, files) = vectors::around(&self.source, distance, dem, crs)?;
        let (polygons, lines): (Vec<_>, Vec<_>) = shapes.into_iter().partition(|shape| shape.is_polygon);
        let lines = lines.into_iter().flat_map(|shape| shape.paths).collect();
        let polygons = polygons.into_iter().map(|shape| shape.paths).collect();
        Ok((Near { lines, polygons, tolerance, distance }, layer, files))
    }
}

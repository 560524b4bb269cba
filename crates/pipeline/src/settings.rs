//! What to mesh and how. Each type admits only values that make sense.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use rasputin_pog::Registration;
use rasputin_raster::Crs;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSetting(pub(crate) &'static str);

#[derive(Clone, Debug)]
pub struct Settings {
    pub dem: PathBuf,
    pub registration: Registration,
    pub size: Size,
    pub min_angle: MinAngle,
    /// Without one, the DEM's own CRS if that is true to scale, or else a local projection.
    pub out_crs: Option<Crs>,
}

impl Settings {
    /// Defaults for all the rest.
    pub fn new(dem: impl Into<PathBuf>, size: Size) -> Self {
        Self {
            dem: dem.into(),
            registration: Registration::default(),
            size,
            min_angle: MinAngle::default(),
            out_crs: None,
        }
    }
}

/// What decides the number of triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// Every Nth row and column. Without N, at most 256 of either.
    Stride(Option<NonZeroUsize>),
}

/// The smallest angle that a triangle should have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MinAngle(f64);

impl MinAngle {
    /// Half a square cell has angles of 45°, so no grid can promise more.
    pub fn new(degrees: f64) -> Result<Self, InvalidSetting> {
        let valid = (0.0..=45.0).contains(&degrees);
        valid.then_some(Self(degrees.abs())).ok_or(InvalidSetting("the angle must be from 0 to 45 degrees"))
    }

    pub fn degrees(self) -> f64 {
        self.0
    }
}

impl Default for MinAngle {
    fn default() -> Self {
        Self(10.0)
    }
}

//! What to mesh and how. Each type admits only values that make sense.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use rasputin_pog::Registration;
use rasputin_raster::Crs;
use rasputin_refinement::{Effort, Instructions};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSetting(pub(crate) &'static str);

#[derive(Clone, Debug)]
pub struct Settings {
    pub dem: PathBuf,
    pub registration: Registration,
    pub size: Size,
    pub effort: Effort,
    pub min_angle: MinAngle,
    /// Without one, the DEM's own CRS if that is true to scale, or else a local projection.
    pub out_crs: Option<Crs>,
    /// Fills in the record's errors, at the cost of one more pass over the nodes.
    pub measure_errors: bool,
    pub instructions: Instructions,
}

impl Settings {
    /// Defaults for all the rest.
    pub fn new(dem: impl Into<PathBuf>, size: Size) -> Self {
        Self {
            dem: dem.into(),
            registration: Registration::default(),
            size,
            effort: Effort::default(),
            min_angle: MinAngle::default(),
            out_crs: None,
            measure_errors: false,
            instructions: Instructions::default(),
        }
    }
}

/// What decides the number of triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// Every Nth row and column. Without N, at most 256 of either.
    Stride(Option<NonZeroUsize>),
    Tolerance(Tolerance),
}

/// The largest vertical distance between the mesh and any node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance(f64);

impl Tolerance {
    pub fn new(metres: f64) -> Result<Self, InvalidSetting> {
        let valid = (0.0..f64::INFINITY).contains(&metres);
        valid.then_some(Self(metres.abs())).ok_or(InvalidSetting("the tolerance must be 0 or more metres, and finite"))
    }

    pub fn metres(self) -> f64 {
        self.0
    }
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

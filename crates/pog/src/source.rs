//! What the user says about a DEM: where it is, and how to take it.

use std::path::PathBuf;

use rasputin_raster::Declared;

use crate::{BoundingBox, Registration, Rung};

#[derive(Clone, Debug, Default)]
pub struct DemSource {
    /// Files, folders, zips and http(s) addresses, in any order.
    pub paths: Vec<PathBuf>,
    /// What the files do not say.
    pub declared: Declared,
    /// Surveyed, unless given here or in the title of a mesh that is verified.
    pub registration: Option<Registration>,
    /// The rung to read it at. Without one, nothing is resampled.
    pub arcseconds: Option<Rung>,
    pub bbox: Option<BoundingBox>,
}

impl DemSource {
    /// One path, and defaults for all the rest.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { paths: vec![path.into()], ..Self::default() }
    }
}

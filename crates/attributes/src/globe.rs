//! How much ground a patch of longitude and latitude holds.

use rasputin_raster::Crs;

/// Of WGS 84. Only ratios of areas count here, and other ellipsoids give the same.
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

/// The angles of a geographic CRS.
#[derive(Clone, Copy)]
pub struct Globe {
    /// 360° in the CRS's unit.
    pub turn: f64,
}

impl Globe {
    pub fn of(crs: Option<&Crs>) -> Option<Self> {
        crs?.full_turn().map(|turn| Self { turn })
    }

    pub fn radians(self, angle: f64) -> f64 {
        angle * std::f64::consts::TAU / self.turn
    }

    /// In proportion to the ground in a square unit at this latitude.
    pub fn density(self, latitude: f64) -> f64 {
        let cos = self.radians(latitude).cos();
        cos / (1.0 - ECCENTRICITY_SQUARED * (1.0 - cos * cos)).powi(2)
    }
}

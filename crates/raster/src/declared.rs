//! What a user says of a raster that the file does not say, or says wrongly.

use std::num::NonZeroUsize;

use crate::Crs;

/// The default believes the file.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// Replaces the file's.
    pub crs: Option<Crs>,
    /// Replaces the file's.
    pub z_unit: Option<HeightUnit>,
    /// Stored values that are NoData, besides the file's own.
    pub nodata: Vec<f64>,
    /// Counted from 1.
    pub band: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightUnit {
    Metre,
    Foot,
    UsSurveyFoot,
}

impl HeightUnit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Metre => "metre",
            Self::Foot => "foot",
            Self::UsSurveyFoot => "US survey foot",
        }
    }
}

/// Metres in a unit, however its name is spelled.
pub(crate) fn metres_in(unit: &str) -> Option<f64> {
    let words = unit.to_lowercase().replace(['_', '-'], " ").replace('.', "").replace("meter", "metre");
    let length = words.split(" above ").next()?.trim_end_matches("asl").trim_end_matches("amsl").trim();
    match length.replace("feet", "foot").replace("metres", "metre").as_str() {
        "m" | "metre" => Some(1.0),
        "dm" | "decimetre" => Some(0.1),
        "cm" | "centimetre" => Some(0.01),
        "mm" | "millimetre" => Some(0.001),
        "km" | "kilometre" => Some(1000.0),
        "ft" | "foot" | "international foot" => Some(0.3048),
        "us ft" | "ftus" | "foot us" | "us foot" | "us survey foot" => Some(1200.0 / 3937.0),
        _ => None,
    }
}

//! The flags of local sizing, which `mesh` and `verify` share.

use clap::error::ErrorKind;
use rasputin::{Area, Sizing, ToleranceNear};

use crate::numbers::{area, distance, tolerance};

#[derive(clap::Args)]
pub struct SizingFlags {
    /// The largest area of a triangle, in m² or as in 20ha
    #[arg(long, value_name = "A", value_parser = area, help_heading = "Size")]
    max_area: Option<Area>,
    /// A tolerance of T on the points, lines and polygons of FILE[@LAYER], which grows to --tolerance at DISTANCE
    /// metres from them; may be repeated
    #[arg(long, num_args = 3, value_names = ["SOURCE", "T", "DISTANCE"], help_heading = "Size", hide_short_help = true)]
    tolerance_near: Vec<String>,
}

impl SizingFlags {
    /// Exits as the parser does on wrong usage.
    pub fn sizing(&self) -> Sizing {
        let near = |words @ [source, metres, reach]: &[String; 3]| {
            let parse =
                || anyhow::Ok(ToleranceNear::new(source.as_str().into(), tolerance(metres)?, distance(reach)?)?);
            parse().unwrap_or_else(|cause| {
                let words = words.join(" ");
                let message =
                    format!("invalid value '{words}' for '--tolerance-near <SOURCE> <T> <DISTANCE>': {cause}\n");
                clap::Error::raw(ErrorKind::InvalidValue, message).exit()
            })
        };
        Sizing { max_area: self.max_area, near: self.tolerance_near.as_chunks().0.iter().map(near).collect() }
    }
}

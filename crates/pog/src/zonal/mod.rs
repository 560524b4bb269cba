//! Exact statistics of a POG within zones, read from its overviews wherever a zone is wide enough.

mod levels;
mod polygons;
mod raster_zones;
mod tally;

use std::path::Path;

use rasputin_raster::{CellLimit, ReadError, Shape, Span};
use rasputin_vector::Source;
use rayon::prelude::*;

use crate::Class;
use levels::Levels;
pub use levels::metadata_of;
pub use tally::{Amount, Statistic};

/// The figures of one zone, for the part of it that the raster's extent holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    /// None for the polygons whose field is empty.
    pub name: Option<String>,
    pub hectares: f64,
    /// The observed share of those hectares, if the POG has an observed area.
    pub coverage: Option<f64>,
    pub statistic: Statistic,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Zonal {
    pub class: Class,
    pub has_observed_area: bool,
    pub zones: Vec<Zone>,
    /// Whether part of some zone lies beyond the raster.
    pub is_cut: bool,
}

/// Zones, each as spans on every level.
struct Outlines {
    names: Vec<Option<String>>,
    spans: Vec<Vec<Vec<Span>>>,
    is_cut: bool,
}

/// `zones` names polygons, or a categorical POG. `class` is for a raster that lies on a rung and is not yet a POG.
pub fn zonal(values: &Path, class: Option<Class>, zones: &Source) -> Result<Zonal, ReadError> {
    let levels = Levels::open(values, class)?;
    let Outlines { names, spans, is_cut } = match raster_zones::is_raster(zones) {
        true => raster_zones::read(&zones.file, &levels)?,
        false => polygons::read(zones, &levels)?,
    };
    let spans: Vec<_> = spans.into_par_iter().map(|spans| levels.lift(spans)).collect();
    let read = spans.iter().flatten().flatten().map(|span| Shape { rows: 1, cols: span.cols.len() });
    check_cells(read, &zones.file)?;
    let has_observed_area = levels.observed.is_some();
    let zones = names.into_iter().zip(tally::of_zones(&levels, spans)?).map(|(name, tally)| Zone {
        name,
        hectares: tally.hectares,
        coverage: (has_observed_area && tally.hectares > 0.0).then(|| tally.observed / tally.hectares),
        statistic: tally.statistic(&levels),
    });
    Ok(Zonal { class: levels.class, has_observed_area, zones: zones.collect(), is_cut })
}

fn check_cells(parts: impl IntoIterator<Item = Shape>, zones: &Path) -> Result<(), ReadError> {
    CellLimit::PASS
        .check(parts, "give smaller zones, or values at a coarser rung")
        .map_err(|cause| refusal(zones, cause))
}

fn refusal(path: &Path, cause: impl Into<String>) -> ReadError {
    ReadError { name: path.display().to_string(), cause: cause.into() }
}

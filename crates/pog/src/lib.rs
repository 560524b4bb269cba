//! Pyramidal Cloud-Optimized GeoTIFFs (POGs): the ladder of global grids, and how a DEM enters it.

mod ingest;
mod ladder;
mod source;

pub use ingest::{Dem, Registration, Shift};
pub use ladder::Rung;
pub use source::DemSource;

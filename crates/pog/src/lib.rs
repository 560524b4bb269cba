//! Pyramidal Cloud-Optimized GeoTIFFs (POGs): the ladder of global grids, and how a DEM enters it.

mod ingest;
mod ladder;

pub use ingest::{Dem, Registration, Shift};
pub use ladder::Rung;

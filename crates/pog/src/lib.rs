//! Pyramidal Cloud-Optimized GeoTIFFs (POGs): the ladder of global grids, and how a DEM enters it.

mod area;
mod at_rung;
mod band;
mod bbox;
mod cell_extent;
mod cells;
mod check;
mod class;
mod derive;
mod entry;
mod ingest;
mod ladder;
mod lattices;
mod metadata;
mod mosaic;
mod source;
mod tiles;
mod write;
mod zonal;

pub use at_rung::Entrance;
pub use band::Band;
pub use bbox::BoundingBox;
pub use cell_extent::Extent;
pub use cells::{CellSource, Value, cleaned};
pub use check::{Check, Criterion, Kind, Outcome, Report, check_layout};
pub use class::{Class, Weighting, nodata_of};
pub use derive::{Constant, DeriveError, Destination, TileSet, cells_under, write_area, write_tile_set, write_window};
pub use entry::{Entered, Entry, EntryError, Grid, Method};
pub use ingest::{Dem, Registration, Shift};
pub use ladder::Rung;
pub use metadata::{Metadata, relative_to_folder_of};
pub use mosaic::Tiling;
pub use source::DemSource;
pub use tiles::{DegreeBox, TileIndex, TileName, tile_matrix_set};
pub use write::{ByRow, Cells, Legend, Placed, Pog, WriteError, commit_pogs, is_foreign};
pub use zonal::{Amount, Statistic, Zonal, Zone, zonal};

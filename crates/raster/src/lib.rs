//! Elevation grids: where their nodes lie, and how their heights are read and sampled.

mod bounds;
mod crs;
mod declared;
mod ffi;
mod file;
mod geometry;
mod header;
mod locate;
mod mosaic;
mod overlap;
mod placement;
mod sampler;
mod sentinel;
mod source;
mod spool;
mod stored;
mod text;
mod truncation;
mod vrt;
mod window;

pub use bounds::Bounds;
pub use crs::{Crs, CrsError, CrsKind};
pub use declared::{Declared, HeightUnit};
pub use ffi::files_of;
pub use file::{RasterFile, open_dataset};
pub use geometry::Geometry;
pub use header::Header;
pub use locate::{archive_of, rasters_at, short_name};
pub use mosaic::{Disagreement, Mosaic, Pool, Regridded, Seams, Tile};
pub use overlap::{Overlap, Span};
pub use placement::{Placement, Reprojection, reproject_where_possible, turned_towards};
pub use sampler::{bilinear, blend};
pub use source::{Block, HeightSource, Heights, ReadError, Shape, Window};
pub use stored::read_window;
pub use vrt::Vrt;
pub use window::{Cropped, SharedHeights, Sparse};

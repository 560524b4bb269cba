//! Elevation grids: where their nodes lie, and how their heights are read and sampled.

mod crs;
mod ffi;
mod file;
mod geometry;
mod placement;
mod sampler;
mod source;

pub use crs::{Crs, CrsError, CrsKind};
pub use ffi::files_of;
pub use file::{Header, RasterFile, open_dataset};
pub use geometry::Geometry;
pub use placement::{Placement, reproject_where_possible};
pub use sampler::{bilinear, blend};
pub use source::{Block, HeightSource, Heights, ReadError, Shape, Window};

//! Values for the triangles of a mesh, from rasters and polygons, by the exact area of each overlap.
//!
//! Triangles are carried to the source's CRS, so no source is resampled. A triangle's values depend on no other triangle.

mod columns;
mod globe;
mod grid;
mod names;
mod opened;
mod polygons;
mod request;
mod rings;
mod tally;

pub use columns::{AttributeRecord, ClassRecord};
pub use opened::{Attributes, Region};
pub use request::Attribute;

#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot take the attribute {name} from {origin}: {cause}")]
pub struct AttributeError {
    pub name: String,
    pub origin: String,
    pub cause: String,
}

//! Lines and polygons from any vector format that GDAL reads, with their CRS and the values of one field.

mod extent;
mod ffi;
mod layer;
mod shapes;
mod source;

pub use extent::Extent;
pub use layer::Layer;
pub use shapes::{Contents, Flaws, Point, Shape};
pub use source::Source;

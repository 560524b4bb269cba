//! Lines and polygons from any vector format that GDAL reads, with their CRS and the values of one field.

mod extent;
mod ffi;
mod layer;
pub mod mesh_package;
mod paths;
mod shapes;
mod source;
mod writing;

pub use extent::Extent;
pub use layer::{Layer, could_be_in};
pub use paths::{between, subdivide, unroll};
pub use shapes::{Contents, Flaws, Point, Shape};
pub use source::Source;
pub use writing::{Column, Container, Figures, Table, encode, is_ours};

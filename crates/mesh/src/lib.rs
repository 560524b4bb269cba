//! A finished triangle mesh, its measures and its file formats.

mod angles;
mod column;
mod encoder;
mod text;
mod tin;
pub mod vtk;
mod vtk_reader;

pub use angles::{Angles, Sliver};
pub use column::{Column, Values};
pub use text::csv_text;
pub use tin::{Kind, Line, Tin};
pub use vtk_reader::VtkFile;

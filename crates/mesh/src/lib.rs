//! A finished triangle mesh, its measures and its file formats.

mod angles;
mod cell_geometry;
mod column;
mod csv;
mod encoder;
mod export;
mod format;
mod neighbours;
mod number;
mod text;
mod tin;
pub mod vtk;
mod vtk_reader;

pub use angles::{Angles, Sliver};
pub use cell_geometry::{Ground, cell_geometry};
pub use column::{Column, Values};
pub use encoder::{Encoding, Sink};
pub use export::{Export, MapCrs};
pub use format::Format;
pub use text::csv_text;
pub use tin::{Kind, Line, Tin};
pub use vtk_reader::VtkFile;

//! A finished triangle mesh, its measures and its file formats.

mod angles;
mod cell_geometry;
mod chains;
mod column;
mod csv;
mod encoder;
mod export;
mod field;
mod format;
mod gmsh;
mod groups;
mod neighbours;
mod netcdf;
mod number;
mod piece;
mod ply;
mod sms;
mod text;
mod tin;
mod ugrid;
mod vtk;
mod vtk_reader;
mod vtu;

pub use angles::{Angles, Sliver};
pub use cell_geometry::{Ground, cell_geometry};
pub use column::{Column, Values};
pub use encoder::{Encoding, Sink};
pub use export::{Export, MapCrs};
pub use format::{Counts, Format};
pub use piece::{Positions, StoredPiece, piece_index};
pub use text::csv_text;
pub use tin::{Kind, Line, Tin};
pub use vtk_reader::VtkFile;

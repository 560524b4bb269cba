//! Parts of the globe: boxes snapped to cells, tiles and their names, and the index of a tile set.

mod index;
mod matrix;
mod name;
mod snap;

pub(crate) use index::{Index, index_of, index_text};
pub use matrix::{TileIndex, tile_matrix_set};
pub use name::{DegreeBox, TileName};

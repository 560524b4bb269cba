//! Elevation grids: where their nodes lie, and how their heights are read and sampled.

mod source;

pub use source::{Block, HeightSource, Heights, ReadError, Shape, Window};

//! A finished triangle mesh, its measures and its file formats.

mod tin;

pub use tin::Tin;

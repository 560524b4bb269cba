//! Turns dirty lines and polygons into a clean planar graph, in exact integer arithmetic. It knows no file and no CRS.

mod arrangement;
mod feature;

pub use arrangement::{Arrangement, Border, Cover, Tally};
pub use feature::{Feature, Pixel, Role};

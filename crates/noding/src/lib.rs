//! Turns dirty lines and polygons into a clean planar graph, in exact integer arithmetic. It knows no file and no CRS.

mod arrange;
mod arrangement;
mod crossings;
mod cycles;
mod error;
mod exact;
mod faces;
mod feature;
mod graph;
mod hot_pixels;
mod joints;
mod simplify;
mod snap;
mod soup;
mod sweep;
mod tally;

pub use arrange::arrange;
pub use arrangement::{Arrangement, Border, Cover, Tally};
pub use error::NodingError;
pub use exact::MAX_COORDINATE;
pub use feature::{Feature, Pixel, Role};
pub use graph::{Edge, Graph, Pass};
pub use simplify::{simplify, smooth};
pub use snap::node;

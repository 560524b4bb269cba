//! Where water goes on a DEM: flow routing, catchments and streams.

mod basin;
pub mod condition;
mod flow;

pub use basin::{BasinError, Catchment, Cut, Land, Polygon, Position, Reach};
pub use flow::{CellSizes, Flow, Surface};

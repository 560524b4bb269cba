//! Where water goes on a DEM: flow routing, catchments and streams.

pub mod condition;
mod basin;
mod flow;

pub use basin::{BasinError, Catchment, Cut, Land, Polygon, Position, Reach};
pub use flow::{CellSizes, Flow, Surface};

//! Where water goes on a DEM: flow routing, catchments and streams.

pub mod condition;

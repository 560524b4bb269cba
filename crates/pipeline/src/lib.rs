//! Turns a digital elevation model into a triangle mesh: validated settings in, mesh and record out.
//!
//! All work runs on the current rayon pool.
//!
//! ```no_run
//! use rasputin::{Settings, Size, Tolerance};
//!
//! let settings = Settings::new("dem.tif", Size::Tolerance(Tolerance::new(1.0)?));
//! let mesh = rasputin::mesh(&settings, &|_share_done| {})?;
//! println!("{} triangles", mesh.tin.triangles.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `examples/mesh_and_verify.rs` also writes the mesh, and checks the file.

mod drain;
mod error;
mod ground;
mod map_crs;
mod memory;
mod meshable;
mod meshing;
mod opened;
mod outputs;
pub mod pieces;
mod poles;
mod preview;
mod record;
mod routing;
mod ruler;
mod settings;
mod sizing;
mod stride;
mod tolerance;
mod vectors;
mod verification;

pub use drain::{Change, Changed, ConditionedDem, DrainRecord};
pub use error::{Error, Unmeshable, Unusable};
pub use meshing::{Mesh, Phases, mesh, run};
pub use outputs::{MeshFile, Outputs};
pub use rasputin_attributes::{Attribute, AttributeError, AttributeRecord, ClassRecord};
pub use rasputin_mesh::{Column, Encoding, Format, Tin, Values};
pub use rasputin_pog::{BoundingBox, Dem, DemSource, Registration, Rung};
pub use rasputin_raster::{Crs, Declared, HeightUnit, Placement};
pub use rasputin_refinement::{Effort, Instructions};
pub use rasputin_vector::Source;
pub use rasputin_verify::{Fault, Report};
pub use record::{
    CatchmentName, Catchments, Domain, LayerRead, Mended, MosaicRecord, Record, SeamRecord, ThinTriangle, VectorRecord,
    WrittenFile,
};
pub use routing::{CatchmentFile, Outlet, OutletRecord, Routing, RoutingRecord, StreamsRecord, catchment};
pub use settings::{
    Distance, DomainSource, FeatureSource, InvalidSetting, MinAngle, Settings, Size, Tolerance, Vectors, Voids,
};
pub use sizing::{Area, NearRecord, Sizing, ToleranceNear};
pub use verification::Verification;

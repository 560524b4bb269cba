//! A run cut up for a cluster: [`plan`] once, [`run`] each piece anywhere and in any order, then [`stitch`] or [`index`].
//!
//! Each step takes the [`Settings`](crate::Settings) that the plan was made with, and gives the same bytes when repeated.

mod grid;
mod ids;
mod index;
mod inputs;
mod lines;
mod plan;
mod planning;
mod receipt;
mod run;
mod stitch;

pub use index::{Index, index};
pub use plan::{Piece, Plan};
pub use planning::{PieceSize, plan};
pub use run::run;
pub use stitch::stitch;

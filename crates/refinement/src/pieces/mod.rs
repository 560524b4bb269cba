//! A mesh made in rectangular pieces that never hear of each other, and then made whole.
//!
//! Pieces meet on grid lines. Both neighbours derive a seam's vertices from what they share, the lines that were cut
//! once for all and the heights on the seam, and neither may change them. Healing later dissolves them again.

mod band;
mod cut;
mod heal;
mod load;
mod seams;

pub use cut::{Cuts, Edge};
pub use heal::{heal, measure};
pub(crate) use seams::Seams;
pub use seams::{Frame, Spacing};

//! POGs whose cells need no resampling: a window or the tiles of another, areas, and constants.

mod gaps;
mod generated;
mod original;
mod tile_set;
mod window;

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub use generated::{Constant, cells_under, write_area};
pub use tile_set::{TileSet, write_tile_set};
pub use window::write_window;

use crate::{WriteError, is_foreign};

#[derive(Debug, thiserror::Error)]
pub enum DeriveError {
    #[error(transparent)]
    Read(#[from] rasputin_raster::ReadError),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: String },
}

/// A file to write, or the folder to write a tile set in.
#[derive(Clone, Debug)]
pub struct Destination {
    pub path: PathBuf,
    /// Whether a file that another program wrote may be replaced.
    pub overwrite: bool,
}

impl Destination {
    fn refusal(&self, cause: impl Display) -> DeriveError {
        DeriveError::Write { path: self.path.clone(), cause: cause.to_string() }
    }

    /// The writer's own advice names the flags of `pog make`.
    fn failure(&self, error: WriteError) -> DeriveError {
        match error {
            WriteError::IndexTooLarge(size) => {
                self.refusal(format!("its index of tiles alone would take {size:.1} GB; write a part with --bbox"))
            }
            WriteError::HoldsNoData(value, kind) => self.refusal(format!("{value} is the NoData value of {kind}")),
            other => self.refusal(other),
        }
    }

    fn with_path(&self, path: PathBuf) -> Self {
        Self { path, overwrite: self.overwrite }
    }

    fn ensure_free(&self, inputs: &[PathBuf]) -> Result<(), DeriveError> {
        let real = |path: &Path| path.canonicalize().ok();
        if real(&self.path).is_some_and(|own| inputs.iter().any(|input| real(input).as_ref() == Some(&own))) {
            return Err(self.refusal("it is an input; give another name"));
        }
        if !self.overwrite && is_foreign(&self.path) {
            return Err(self.refusal("rasputin did not write the file that is there; replace it with --overwrite"));
        }
        Ok(())
    }
}

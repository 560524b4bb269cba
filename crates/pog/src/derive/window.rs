//! One window of a POG, as a subpog.

use std::path::{Path, PathBuf};

use rasputin_raster::Bounds;
use rasputin_staging::Staged;

use super::original::Original;
use super::{DeriveError, Destination};
use crate::{Cells, Extent, Metadata, Pog, commit_pogs};

/// Snaps the box outward, and keeps what the POG covers. Companions are cut too, since a window's overviews need not
/// lie on theirs. Returns the files written.
pub fn write_window(pog: &Path, bounds: Bounds, to: &Destination) -> Result<Vec<PathBuf>, DeriveError> {
    let original = Original::open(pog)?;
    let Pog { rung, extent: whole, ref metadata, .. } = original.pog;
    let asked = rung.snap_box(bounds).map_err(|cause| to.refusal(format!("--bbox {cause}")))?;
    let beside = || to.refusal(format!("--bbox lies beside {}, which spans {}", pog.display(), rung.bounds(whole)));
    let extent = asked.shared_with(whole).ok_or_else(beside)?;

    let (inputs, mut staged, mut written) = (original.files(), Vec::new(), vec![to.path.clone()]);
    to.ensure_free(&inputs)?;
    let mut cut = |companion: &PathBuf, role: &str| {
        let stem = to.path.file_stem().unwrap_or_default().to_string_lossy();
        let to = to.with_path(to.path.with_file_name(format!("{stem}_{role}.tif")));
        to.ensure_free(&inputs)?;
        let companion = Original::open(companion)?;
        if companion.pog.rung != rung {
            return Err(to.refusal(format!("{} is not at {rung}", companion.path.display())));
        }
        staged.push(stage(&companion, extent, companion.pog.metadata.clone(), &to)?);
        written.push(to.path.clone());
        Ok(to.path)
    };
    let observed_area = metadata.observed_area.as_ref().map(|path| cut(path, "observed_area")).transpose()?;
    let denominator = match &metadata.denominator {
        same if *same == metadata.observed_area => observed_area.clone(),
        other => other.as_ref().map(|path| cut(path, "denominator")).transpose()?,
    };
    staged.push(stage(&original, extent, Metadata { observed_area, denominator, ..metadata.clone() }, to)?);
    commit_pogs(staged).map_err(|error| to.refusal(error))?;
    Ok(written)
}

fn stage(original: &Original, extent: Extent, metadata: Metadata, to: &Destination) -> Result<Staged, DeriveError> {
    let (part, weights) = (Pog { extent, metadata, ..original.pog.clone() }, original.weights()?);
    let weights = weights.as_ref().map(|weights| weights as &dyn Cells<f64>);
    let staged = match part.data_type.is_integer() {
        true => part.stage_weighted(&to.path, &original.cells::<i64>(), weights),
        false => part.stage_weighted(&to.path, &original.cells::<f64>(), weights),
    };
    staged.map_err(|error| to.failure(error))
}

//! Which file becomes which, and whether that would lose anything.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gdal::Dataset;
use rasputin_raster::short_name;
use rasputin_staging::Staged;

use super::input::Input;
use super::observed::companion_of;
use super::{Make, MakeError, ObservedArea};
use crate::{Pog, is_foreign};

#[derive(Clone, Debug)]
pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
    pub(super) in_place: bool,
}

impl Job {
    pub fn new(input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self { input: input.into(), output: output.into(), in_place: false }
    }

    /// The only kind of job that replaces its input.
    pub fn in_place(file: &Path) -> Self {
        Self { in_place: true, ..Self::new(file, file) }
    }

    /// The output has the input's stem.
    pub fn into_folder(input: &Path, folder: &Path) -> Self {
        Self::new(input, folder.join(short_name(input).unwrap_or("pog".into()).with_extension("tif")))
    }

    /// Fails if the job would replace something that must stay.
    pub(super) fn check(
        &self,
        make: &Make,
        input: &Input,
        pog: &Pog,
        companion: Option<&Path>,
    ) -> Result<(), MakeError> {
        let refusal = |path: &Path, why: &str| Err(MakeError::Refused(format!("{} {why}", path.display())));
        let is_plain = |file: Dataset| file.driver().short_name() == "GTiff" && file.raster_count() == 1;
        if self.in_place && !(self.input.is_file() && Dataset::open(&self.input).is_ok_and(is_plain)) {
            return refusal(&self.input, "is no GeoTIFF of one band, so --in-place would lose it; name an output");
        }
        let attached = match &make.observed_area {
            Some(ObservedArea::Attach(path)) => Some(path),
            _ => input.metadata.as_ref().and_then(|own| own.observed_area.as_ref()).filter(|_| !self.in_place),
        };
        let attached = attached.or(pog.metadata.observed_area.as_ref().filter(|_| companion.is_none()));
        for path in (!self.in_place).then_some(&*self.output).into_iter().chain(companion) {
            let is_same = |file: &PathBuf| same_file::is_same_file(file, path).unwrap_or(false);
            if path.exists() && input.files().iter().chain(attached).any(is_same) {
                return refusal(path, "is an input; name another output, or give only the input and --in-place");
            }
            Staged::create(path, false)
                .map(drop)
                .or_else(|error| refusal(path, &format!("cannot be written: {error}")))?;
            if !make.overwrite && is_foreign(path) {
                return refusal(path, "exists, and rasputin did not write it; name another output, or add --overwrite");
            }
        }
        Ok(())
    }
}

impl Make {
    /// Fails if jobs that run together would write one file twice, or write one that another reads.
    pub fn check_apart(&self, jobs: &[Job]) -> Result<(), MakeError> {
        let real = |path: &Path| path.canonicalize().unwrap_or(path.into());
        let inputs = jobs.iter().filter(|job| jobs.len() > 1 && !job.in_place).map(|job| real(&job.input));
        let mut taken: HashSet<_> = inputs.collect();
        let is_derived = self.observed_area == Some(ObservedArea::Derive);
        let outputs =
            jobs.iter().flat_map(|job| [Some(job.output.clone()), is_derived.then(|| companion_of(&job.output))]);
        outputs.flatten().find(|path| !taken.insert(real(path))).map_or(Ok(()), |path| {
            let why = "would be written twice, or is an input; make the files one by one, or use --in-place";
            Err(MakeError::Refused(format!("{} {why}", path.display())))
        })
    }
}

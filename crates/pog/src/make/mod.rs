//! Turns any raster into a POG or a subpog.

mod chunks;
mod cleaning;
mod entering;
mod input;
mod jobs;
mod observed;
mod plan;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use gdal::raster::GdalDataType;
use rasputin_raster::{CellLimit, Declared, ReadError};
use rasputin_staging::Staged;

use self::chunks::Chunks;
pub use self::cleaning::Cleaning;
use self::entering::{Entering, Rounded};
use self::input::Input;
pub use self::jobs::Job;
use self::observed::Observation;
use crate::{Cells, Check, Class, EntryError, Kind, Method, Pog, Rung, Value, Weighting, WriteError, commit_pogs};

/// What the user asks for. The default takes all from the input.
#[derive(Clone, Debug, Default)]
pub struct Make {
    /// Only its kind counts.
    pub class: Option<Class>,
    pub weighting: Option<Weighting>,
    pub none_class: Option<i64>,
    pub data_type: Option<GdalDataType>,
    pub arcseconds: Option<Rung>,
    pub subpog: bool,
    /// Resample a point-registered grid instead of shifting it.
    pub no_shift: bool,
    pub cleaning: Cleaning,
    pub observed_area: Option<ObservedArea>,
    pub declared: Declared,
    /// Rewrite a file that already conforms.
    pub force: bool,
    /// Replace files that another program wrote.
    pub overwrite: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ObservedArea {
    /// From the input's NoData, into a POG beside the output.
    Derive,
    Attach(PathBuf),
}

#[derive(Clone, Debug)]
pub struct Made {
    pub pog: Pog,
    /// None if the input already conformed.
    pub method: Option<Method>,
    /// What was guessed or decided for the user.
    pub notes: Vec<String>,
}

/// Of these, only a failed read names its file.
#[derive(Debug, thiserror::Error)]
pub enum MakeError {
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Write(WriteError),
}

impl<E: Into<WriteError>> From<E> for MakeError {
    fn from(error: E) -> Self {
        match error.into() {
            WriteError::Entry(error @ (EntryError::NoCrs | EntryError::OffTheGlobe)) => {
                Self::Refused(format!("{error}; give its CRS with --crs"))
            }
            other => Self::Write(other),
        }
    }
}

impl Make {
    /// Either all of the job's files appear, or none changes.
    pub fn run(&self, job: &Job) -> Result<Made, MakeError> {
        let input = Input::open(&job.input, &self.declared)?;
        if input.is_whole() && self.data_type.is_none_or(|kind| kind.is_integer()) && !self.unscales(&input)? {
            self.make::<i64>(job, &input, |pog, cells, weights| pog.stage_weighted(&job.output, cells, weights))
        } else {
            self.make::<f64>(job, &input, |pog, cells, weights| stage_doubles(pog, &job.output, cells, weights))
        }
    }

    fn make<V: Value>(
        &self,
        job: &Job,
        input: &Input,
        stage: impl Fn(&Pog, &dyn Cells<V>, Option<&dyn Cells<f64>>) -> Result<Staged, WriteError>,
    ) -> Result<Made, MakeError> {
        let parts = || input.parts.iter().map(|part| part.place.shape());
        let advice = "cut it up, and give each part with --subpog";
        let check_cells = || CellLimit::PASS.check(parts(), advice).map_err(MakeError::Refused);
        // A POG may be kept as it is, at any size.
        if input.metadata.is_none() {
            check_cells()?;
        }
        let mut notes = Vec::new();
        let (mut pog, entry) = self.plan::<V>(input, &mut notes)?;
        let observation = Observation::plan(self, input, &mut pog, &job.output)?;
        let companion = observation.written(&pog);
        job.check(self, input, &pog, companion)?;
        if companion.is_none() && self.changes_nothing(input, &pog) && self.keep(job, input, &pog)? {
            return Ok(Made { pog, method: None, notes });
        }
        pog.check_size()?;
        check_cells()?;

        let clean = self.cleaning.for_band::<V>(input, self.unscales(input)?)?;
        let is_guessed = self.class.is_none() && input.metadata.is_none() && input.is_whole();
        let source = Chunks::new(input, &clean, is_guessed, &job.output)?;
        let is_bare = |window| source.bare(window);
        let cells = Entering { entry: &entry, source: &source, bare: &is_bare };
        let (companion, weights) = observation.stage(&pog, &cells)?;
        let weights = weights.as_ref().map(|weights| weights as &dyn Cells<f64>);
        let file = match (&observation, weights) {
            (Observation::Carried(finer), Some(weights)) => {
                let grid = input.grid(self.no_shift);
                observed::with_weighted_means(grid, &source, finer, weights, pog.rung, |means| {
                    stage_doubles(&pog, &job.output, means, Some(weights))
                })?
            }
            _ => stage(&pog, &cells, weights)?,
        };
        commit_pogs(companion.into_iter().chain([file]))?;
        Ok(Made { pog, method: Some(entry.method), notes })
    }

    /// Whether the input, if it is sound, is the POG that is asked for.
    fn changes_nothing(&self, input: &Input, pog: &Pog) -> bool {
        let is_as_read = self.cleaning == Cleaning::default() && self.declared.nodata.is_empty();
        let (file, is_alike) = (&input.file, input.metadata.as_ref() == Some(&pog.metadata));
        let is_same = is_alike && file.rung == Some(pog.rung) && file.header.data_type == pog.data_type;
        !self.force && is_as_read && is_same && !input.is_index
    }

    /// Leaves a file that conforms, or copies it. False if it has to be written anew.
    fn keep(&self, job: &Job, input: &Input, pog: &Pog) -> Result<bool, MakeError> {
        let check = Check { kind: (!self.subpog).then_some(Kind::Pog), ..Check::default() };
        // Paths to companions are relative, and may not hold from the new place.
        let is_portable = pog.metadata.items(&job.input) == pog.metadata.items(&job.output);
        if !is_portable || !check.run(&input.file.name).is_ok_and(|report| report.passes()) {
            return Ok(false);
        }
        if !job.in_place {
            let mut copy = Staged::create(&job.output, false)?;
            io::copy(&mut File::open(&input.file.name)?, &mut copy)?;
            commit_pogs([copy])?;
        }
        Ok(true)
    }
}

fn stage_doubles(
    pog: &Pog,
    path: &Path,
    cells: &dyn Cells<f64>,
    weights: Option<&dyn Cells<f64>>,
) -> Result<Staged, WriteError> {
    match pog.data_type.is_integer() {
        true => pog.stage_weighted(path, &Rounded(cells, pog.data_type), weights),
        false => pog.stage_weighted(path, cells, weights),
    }
}

fn unreadable(path: &Path, cause: impl ToString) -> ReadError {
    ReadError { name: path.display().to_string(), cause: cause.to_string() }
}

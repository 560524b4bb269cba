//! The POG of observed hectares that goes with another: derived, attached, or carried to a new rung.

use std::path::{Path, PathBuf};

use gdal::raster::GdalDataType;
use rasputin_raster::{Declared, Window};
use rasputin_staging::Staged;

use super::entering::{Covered, Entering};
use super::input::Input;
use super::{Make, MakeError, ObservedArea};
use crate::{Band, CellSource, Cells, Class, Entry, Extent, Grid, Legend, Metadata, Placed, Pog, Rung, Value};
use crate::{Weighting, WriteError};

type Weights = Placed<Band, f64>;

pub(super) enum Observation {
    /// There is none, or it is on the output's rung already.
    AsItIs,
    Derived,
    /// This one, on the input's rung, is summed onto the output's.
    Carried(Box<Input>),
}

/// Where the observed area of a POG is written.
pub(super) fn companion_of(pog: &Path) -> PathBuf {
    let mut name = pog.file_stem().unwrap_or_default().to_owned();
    name.push("_observed_area.tif");
    pog.with_file_name(name)
}

impl Observation {
    /// Names the companions in the POG's metadata.
    pub fn plan(make: &Make, input: &Input, pog: &mut Pog, output: &Path) -> Result<Self, MakeError> {
        let inherited = input.metadata.clone().and_then(|own| own.observed_area.or(own.denominator));
        let (observation, path) = match make.observed_area.clone().or(inherited.map(ObservedArea::Attach)) {
            None => return Ok(Self::AsItIs),
            Some(ObservedArea::Derive) => (Self::Derived, companion_of(output)),
            Some(ObservedArea::Attach(path)) => {
                let area = Input::open(&path, &Declared::default())?;
                let is_extensive = area.metadata.as_ref().is_some_and(|own| own.class == Class::Extensive);
                match area.grid(false).aligned.filter(|_| is_extensive && !area.is_index) {
                    Some(rung) if rung == pog.rung => (Self::AsItIs, path),
                    Some(rung) if Some(rung) == input.grid(make.no_shift).aligned => {
                        (Self::Carried(Box::new(area)), companion_of(output))
                    }
                    _ => {
                        return Err(MakeError::Refused(format!(
                            "its observed area {} is no extensive POG at {}; give another with --observed-area",
                            path.display(),
                            pog.rung
                        )));
                    }
                }
            }
        };
        // A file that names an observed area and yet weights by whole cells goes on doing so.
        let own = input.metadata.as_ref().filter(|own| make.observed_area.is_none() && own.class == pog.metadata.class);
        let is_weighted = pog.metadata.class == Class::Intensive(Weighting::Area);
        pog.metadata.denominator =
            (is_weighted && own.is_none_or(|own| own.denominator.is_some())).then(|| path.clone());
        pog.metadata.observed_area = Some(path);
        Ok(observation)
    }

    /// The file that has to be written, if any.
    pub fn written<'a>(&self, pog: &'a Pog) -> Option<&'a Path> {
        pog.metadata.observed_area.as_deref().filter(|_| !matches!(self, Self::AsItIs))
    }

    /// That file, and the weights of an intensive.
    pub fn stage<V: Value>(
        &self,
        pog: &Pog,
        cells: &Entering<V>,
    ) -> Result<(Option<Staged>, Option<Weights>), WriteError> {
        let metadata = Metadata { shift: pog.metadata.shift, ..Metadata::new(Class::Extensive) };
        let area = Pog { data_type: GdalDataType::Float64, metadata, legend: Legend::default(), ..*pog };
        let file = match (self, self.written(pog)) {
            (Self::Derived, Some(path)) => Some(area.stage(path, &Covered(cells))?),
            (Self::Carried(finer), Some(path)) => {
                let entry = Entry::new::<f64>(finer.grid(false), pog.rung, Class::Extensive)?;
                let cells = Entering::<f64> { entry: &entry, source: &*finer.parts[0].band, bare: &|_| None };
                Some(area.stage(path, &cells)?)
            }
            _ => None,
        };
        let path = pog.metadata.denominator.as_deref().map(|named| file.as_ref().map_or(named, Staged::path));
        let weights = path.map(|path| Placed::open(path, pog.rung, 0.0)).transpose()?;
        Ok((file, weights))
    }
}

/// Calls `then` with an intensive on a new rung: the sum of its amounts over that of its observed hectares.
pub(super) fn with_weighted_means<V: Value, T>(
    grid: Grid,
    source: &dyn CellSource<V>,
    finer: &Input,
    weights: &dyn Cells<f64>,
    rung: Rung,
    then: impl FnOnce(&dyn Cells<f64>) -> Result<T, WriteError>,
) -> Result<T, WriteError> {
    let own = grid.aligned.expect("an area is carried only from the input's rung");
    let (hectares, [col, row]) = (Placed::open(&finer.file.name, own, 0.0)?, grid.geometry.first.map(|at| at as i64));
    let amounts = |window: Window| {
        let hectares = hectares.read(Extent { row, col, rows: 0, cols: 0 }.part(window));
        let hectares = hectares.map_err(|error| super::unreadable(&finer.file.name, error))?;
        let amount = |(value, area): (V, f64)| if value.is_missing() { 0.0 } else { value.to_f64() * area.max(0.0) };
        Ok(source.cells(window)?.into_iter().zip(hectares).map(amount).collect())
    };
    let entry = Entry::new::<f64>(grid, rung, Class::Extensive)?;
    then(&Quotients(&Entering { entry: &entry, source: &amounts, bare: &|_| None }, weights))
}

struct Quotients<'a>(&'a dyn Cells<f64>, &'a dyn Cells<f64>);

impl Cells<f64> for Quotients<'_> {
    fn read(&self, window: Extent) -> Result<Vec<f64>, WriteError> {
        let pairs = self.0.read(window)?.into_iter().zip(self.1.read(window)?);
        Ok(pairs.map(|(amount, area)| if area > 0.0 { amount / area } else { 0.0 }).collect())
    }

    /// Amounts are known unread only where there are none.
    fn column(&self, window: Extent) -> Option<Vec<f64>> {
        self.0.column(window)
    }
}

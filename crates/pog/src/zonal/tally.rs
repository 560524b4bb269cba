//! Reads the tiles that the zones' spans lie in, once each, and adds up by the class.

use std::collections::BTreeMap;

use rasputin_raster::{ReadError, Span, Window};
use rayon::prelude::*;

use super::levels::Levels;
use crate::{CellSource, Class, Value};

const TILE: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub enum Statistic {
    /// Of an extensive POG.
    Sum(Amount),
    /// Of an intensive POG, weighted by area. None where there is no area.
    Mean(Option<f64>),
    /// Of a categorical POG, by class.
    Hectares(BTreeMap<i64, f64>),
    /// Of a covariate's valid cells: mean, minimum and maximum.
    Spread(Option<[f64; 3]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    /// Of integers in whole cells.
    Exact(i128),
    Real(f64),
}

#[derive(Clone, Default)]
pub struct Tally {
    pub hectares: f64,
    pub observed: f64,
    whole: i128,
    sum: f64,
    weight: f64,
    range: Option<[f64; 2]>,
    classes: BTreeMap<i64, f64>,
}

impl Tally {
    fn absorb(&mut self, other: Self) {
        self.hectares += other.hectares;
        self.observed += other.observed;
        self.whole += other.whole;
        self.sum += other.sum;
        self.weight += other.weight;
        self.range = self.range.into_iter().chain(other.range).reduce(widest);
        other.classes.into_iter().for_each(|(class, hectares)| *self.classes.entry(class).or_default() += hectares);
    }

    pub fn statistic(self, levels: &Levels) -> Statistic {
        let [scale, offset] = levels.scaling;
        let mean = (self.weight > 0.0).then(|| self.sum / self.weight * scale + offset);
        match levels.class {
            Class::Extensive if levels.is_integer && self.sum == 0.0 => Statistic::Sum(Amount::Exact(self.whole)),
            Class::Extensive => {
                Statistic::Sum(Amount::Real((self.whole as f64 + self.sum) * scale + self.weight * offset))
            }
            Class::Intensive(_) => Statistic::Mean(mean),
            Class::Categorical { .. } => Statistic::Hectares(self.classes),
            Class::Covariate => Statistic::Spread(mean.zip(self.range).map(|(mean, range)| {
                let [a, b] = range.map(|value| value * scale + offset);
                [mean, a.min(b), a.max(b)]
            })),
        }
    }

    /// `observed` is given only if it weighs the mean.
    fn add_reals(&mut self, class: Class, values: &[f64], observed: Option<&[f64]>, share: f64, hectares: f64) {
        let valid = || values.iter().copied().filter(|value| !value.is_nan());
        let (sum, weight) = match (class, observed) {
            (Class::Intensive(_), Some(observed)) => {
                let cells = values.iter().zip(observed).filter(|(value, _)| !value.is_nan());
                cells.fold((0.0, 0.0), |(sum, weight), (value, area)| (sum + value * area, weight + area))
            }
            // An empty cell is a zero, as in the POG that would be made of it.
            (Class::Intensive(_), None) => (valid().sum::<f64>() * hectares, values.len() as f64 * hectares),
            _ => (valid().sum(), valid().count() as f64),
        };
        (self.sum, self.weight) = (self.sum + share * sum, self.weight + share * weight);
        if class == Class::Covariate && share > LEAST_SHARE {
            self.range = self.range.into_iter().chain(valid().map(|value| [value; 2])).reduce(widest);
        }
    }

    fn add_integers(&mut self, class: Class, values: &[i64], share: f64, hectares: f64) {
        if let Class::Categorical { none } = class {
            for run in values.chunk_by(|a, b| a == b).filter(|_| share > LEAST_SHARE) {
                let class = if run[0].is_missing() { none } else { run[0] };
                *self.classes.entry(class).or_default() += share * hectares * run.len() as f64;
            }
            return;
        }
        let sum: i128 = values.iter().filter(|value| !value.is_missing()).map(|&value| i128::from(value)).sum();
        if share == 1.0 { self.whole += sum } else { self.sum += share * sum as f64 }
    }
}

/// A cell with less than this in a zone is only touched by it.
const LEAST_SHARE: f64 = 1e-10;

fn widest(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// `spans` are by zone and level.
pub fn of_zones(levels: &Levels, spans: Vec<Vec<Vec<Span>>>) -> Result<Vec<Tally>, ReadError> {
    let mut tallies = vec![Tally::default(); spans.len()];
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for (zone, by_level) in spans.into_iter().enumerate() {
        for (level, spans) in by_level.into_iter().enumerate() {
            spans.into_iter().for_each(|span| rows.entry((level, span.row / TILE)).or_default().push((zone, span)));
        }
    }
    let rows: Vec<_> = rows.into_iter().collect();
    let parts = rows.into_par_iter().with_max_len(1).map(|((level, _), spans)| of_row(levels, level, spans));
    for (zone, tally) in parts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
        tallies[zone].absorb(tally);
    }
    Ok(tallies)
}

/// Spans are cut at tiles for one row of them at a time, so that memory does not grow with the area.
fn of_row(levels: &Levels, level: usize, spans: Vec<(usize, Span)>) -> Result<BTreeMap<usize, Tally>, ReadError> {
    let mut tiles = BTreeMap::<_, Vec<_>>::new();
    for (zone, span) in spans {
        for tile in span.cols.start / TILE..span.cols.end.div_ceil(TILE) {
            let cols = span.cols.start.max(tile * TILE)..span.cols.end.min((tile + 1) * TILE);
            tiles.entry(tile).or_default().push((zone, Span { cols, ..span }));
        }
    }
    let tiles: Vec<_> = tiles.into_values().collect();
    let parts = tiles.into_par_iter().with_max_len(1).map(|spans| of_tile(levels, level, &spans));
    let mut tallies = BTreeMap::<_, Tally>::new();
    for (zone, tally) in parts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
        tallies.entry(zone).or_default().absorb(tally);
    }
    Ok(tallies)
}

fn of_tile(levels: &Levels, index: usize, spans: &[(usize, Span)]) -> Result<Vec<(usize, Tally)>, ReadError> {
    let bounds = spans.iter().map(|(_, span)| [span.row, span.cols.start, span.row + 1, span.cols.end]);
    let [row, col, south, east] = bounds
        .fold([usize::MAX, usize::MAX, 0, 0], |a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
    let (window, level, class) =
        (Window { row, col, rows: south - row, cols: east - col }, &levels.all[index], levels.class);
    let in_integers = levels.is_integer && class == Class::Extensive;
    let (mut reals, mut integers): (Vec<f64>, Vec<i64>) = Default::default();
    match class {
        Class::Categorical { .. } if !levels.is_integer => {
            let labels: Vec<f64> = level.band.cells(window)?;
            if let Some(label) = labels.iter().find(|label| label.fract().abs() > 0.0) {
                return Err(ReadError { name: "the classes".into(), cause: format!("{label} is not a whole number") });
            }
            integers =
                labels.into_iter().map(|label| if label.is_nan() { i64::MISSING } else { label as i64 }).collect();
        }
        Class::Categorical { .. } => integers = level.band.cells(window)?,
        _ if in_integers => integers = level.band.cells(window)?,
        _ => reals = level.band.cells(window)?,
    }
    let observed: Option<Vec<f64>> = levels.observed.as_ref().map(|all| all[index].band.cells(window)).transpose()?;
    let hectares: Vec<_> = (row..south).map(|row| level.rung.hectares(level.extent.row + row as i64)).collect();

    let of_zone = |spans: &[(usize, Span)]| {
        let mut tally = Tally::default();
        for (_, span) in spans {
            let first = (span.row - row) * window.cols + span.cols.start - col;
            let (cells, hectares) = (first..first + span.cols.len(), hectares[span.row - row]);
            let observed = observed.as_ref().map(|observed| &observed[cells.clone()]);
            tally.hectares += span.share * hectares * cells.len() as f64;
            tally.observed += span.share * observed.map_or(0.0, |observed| observed.iter().sum());
            if integers.is_empty() {
                let weights = observed.filter(|_| levels.is_weighted_by_observed);
                tally.add_reals(class, &reals[cells], weights, span.share, hectares);
            } else {
                tally.add_integers(class, &integers[cells], span.share, hectares);
            }
        }
        (spans[0].0, tally)
    };
    Ok(spans.chunk_by(|a, b| a.0 == b.0).map(of_zone).collect())
}

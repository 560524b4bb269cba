//! The criteria of the base's cells: true statistics, and no NoData outside a covariate.

use rasputin_raster::Window;
use rayon::prelude::*;

use super::report::{Finding, ensure};
use super::subject::{Subject, spread};
use super::{Effort, SAMPLES};
use crate::{CellSource, Class, nodata_of};

const TOLERANCE: f64 = 1e-6;
/// GDAL writes the valid share with four digits.
const PERCENT_TOLERANCE: f64 = 1e-3;

#[derive(Clone, Copy)]
pub(super) struct Stated {
    min: f64,
    max: f64,
    mean: f64,
    deviation: f64,
    percent: f64,
}

/// What some of the base's cells hold.
#[derive(Clone, Copy)]
pub(super) struct Survey {
    valid: f64,
    missing: f64,
    min: f64,
    max: f64,
    mean: f64,
    squares: f64,
    is_whole: bool,
}

impl Survey {
    fn of(values: &[f64], copies: f64) -> Self {
        let valid = || values.iter().copied().filter(|value| !value.is_nan());
        let start = (0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY);
        let (count, sum, min, max) =
            valid().fold(start, |(n, sum, min, max), value| (n + 1.0, sum + value, value.min(min), value.max(max)));
        let mean = if min == max { min } else { sum / f64::max(count, 1.0) };
        let squares = valid().map(|value| (value - mean).powi(2)).sum::<f64>() * copies;
        let missing = (values.len() as f64 - count) * copies;
        Self { valid: count * copies, missing, min, max, mean, squares, is_whole: false }
    }

    fn with(self, other: Self) -> Self {
        let (valid, step) = (self.valid + other.valid, other.mean - self.mean);
        let share = other.valid / valid.max(1.0);
        Self {
            valid,
            missing: self.missing + other.missing,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            mean: self.mean + step * share,
            squares: self.squares + other.squares + step * step * self.valid * share,
            ..self
        }
    }
}

impl Subject {
    pub fn stated(&self) -> Result<Stated, String> {
        let item = |key: &str| self.band_items.get(&format!("STATISTICS_{key}")).map(String::as_str);
        let number = |key: &str| {
            let number = item(key).and_then(|text| text.trim().parse::<f64>().ok()).filter(|number| !number.is_nan());
            number.ok_or_else(|| format!("STATISTICS_{key} is missing, or no number"))
        };
        let percent = number("VALID_PERCENT")?;
        let approximate = item("APPROXIMATE").unwrap_or("missing");
        ensure!(approximate == "NO", "STATISTICS_APPROXIMATE is {approximate}; it must be NO");
        // A covariate may have no value at all.
        let number = |key| number(key).or_else(|fault| if percent == 0.0 { Ok(0.0) } else { Err(fault) });
        let (min, max, mean, deviation) = (number("MINIMUM")?, number("MAXIMUM")?, number("MEAN")?, number("STDDEV")?);
        let slack = TOLERANCE * min.abs().max(max.abs());
        let is_possible = (min - slack..=max + slack).contains(&mean)
            && (0.0..=(max - min) / 2.0 + slack).contains(&deviation)
            && (0.0..=100.0).contains(&percent);
        ensure!(is_possible, "no cells have the range {min} to {max}, the mean {mean} and the deviation {deviation}");
        Ok(Stated { min, max, mean, deviation, percent })
    }

    pub fn survey(&self, class: Class, effort: Effort) -> Result<Survey, String> {
        let (tiles, band) = (self.tiff.images[0].distinct_tiles(), self.band(0));
        let nodata = nodata_of(self.header.data_type) as f64;
        let may_hide = |stated: Stated| class != Class::Covariate && (stated.min..=stated.max).contains(&nodata);
        let is_whole = effort.allows(tiles.len()) || self.stated().is_ok_and(may_hide);
        let tiles = if is_whole { tiles } else { spread(&tiles, SAMPLES) };
        let read = |&(window, copies): &(Window, u64)| {
            band.cells(window).map(|values: Vec<f64>| Survey::of(&values, copies as f64)).map_err(|error| error.cause)
        };
        let parts: Vec<_> = tiles.par_iter().map(read).collect();
        let all = parts.into_iter().try_fold(Survey::of(&[], 0.0), |all, part| part.map(|part| all.with(part)))?;
        Ok(Survey { is_whole, ..all })
    }

    pub fn nodata_cells(&self, class: Class, survey: Survey) -> Finding {
        if class == Class::Covariate {
            return Ok("allowed in a covariate".into());
        }
        let is_sparse = self.tiff.images[0].offsets.contains(&0);
        ensure!(!is_sparse, "some tiles are not stored and read as NoData, which only a covariate may hold");
        ensure!(survey.missing == 0.0, "{} cells hold NoData or no number, as only a covariate's may", survey.missing);
        let percent = self.stated().map_or(100.0, |stated| stated.percent);
        ensure!(survey.is_whole || percent == 100.0, "its statistics call only {percent} % of the cells valid");
        Ok(if survey.is_whole { "none" } else { "none, by the statistics and a sample" }.into())
    }

    pub fn statistics(&self, class: Class, survey: Survey) -> Finding {
        let stated = self.stated()?;
        let agree = |what: &str, stated: f64, found: f64, slack: f64| {
            ensure!((stated - found).abs() <= slack, "it states the {what} {stated}, and the cells give {found}");
            Ok(())
        };
        let slack = |size: f64| TOLERANCE * size.abs();
        let mean_slack = slack(stated.mean) + 1e-3 * slack(stated.deviation);
        if !survey.is_whole {
            agree("minimum", stated.min, survey.min.min(stated.min), slack(stated.min))?;
            agree("maximum", stated.max, survey.max.max(stated.max), slack(stated.max))?;
            if let Some(mean) = self.mean_by_top_level().filter(|_| class == Class::Extensive) {
                agree("mean", stated.mean, mean, 10.0 * slack(stated.mean.abs() + stated.deviation))?;
            }
            return Ok("declared exact, and true of a sample; --full recomputes them".into());
        }
        let percent = 100.0 * survey.valid / (survey.valid + survey.missing);
        agree("valid percentage", stated.percent, percent, PERCENT_TOLERANCE * percent)?;
        if survey.valid > 0.0 {
            let deviation = (survey.squares / survey.valid).sqrt();
            agree("minimum", stated.min, survey.min, slack(survey.min))?;
            agree("maximum", stated.max, survey.max, slack(survey.max))?;
            agree("mean", stated.mean, survey.mean, mean_slack)?;
            agree("standard deviation", stated.deviation, deviation, slack(deviation) + 0.1 * slack(survey.mean))?;
        }
        Ok("exact, and recomputed".into())
    }

    /// For an extensive file whose coarsest level is one tile.
    fn mean_by_top_level(&self) -> Option<f64> {
        let levels = self.tiff.levels();
        let (base, top) = (levels[0].shape, levels.last().filter(|top| top.offsets.len() == 1)?);
        let sums: Vec<f64> = self.band(levels.len() - 1).cells(top.window(0)).ok()?;
        Some(sums.iter().sum::<f64>() / (base.rows as f64 * base.cols as f64)).filter(|mean| mean.is_finite())
    }
}

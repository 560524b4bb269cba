//! Censoring and reclassification, which come before any resampling.

use gdal::raster::GdalDataType;

use super::MakeError;
use super::input::Input;
use crate::Value;

/// All numbers are values as the input stores them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cleaning {
    /// Greater values are NoData.
    pub above: Option<f64>,
    /// Smaller values are NoData.
    pub below: Option<f64>,
    /// Old and new. A value is replaced once, after censoring.
    pub reclassify: Vec<[f64; 2]>,
}

impl Cleaning {
    /// With `unscale`, values are then made what the band's scale and offset say.
    pub(super) fn for_band<V: Value>(
        &self,
        input: &Input,
        unscale: bool,
    ) -> Result<impl Fn(&mut [V]) + Sync + use<V>, MakeError> {
        let is_single = input.file.header.data_type == GdalDataType::Float32;
        let stored = |value: f64| if is_single { value as f32 as f64 } else { value };
        let allowed = self.below.map_or(f64::MIN, stored)..=self.above.map_or(f64::MAX, stored);
        let mut table: Vec<_> = self.reclassify.iter().map(|&[old, new]| [stored(old) + 0.0, new]).collect();
        table.sort_by(|a, b| a[0].total_cmp(&b[0]));
        if let Some([[old, _], _]) = table.windows(2).find(|pair| pair[0][0] == pair[1][0] && pair[0] != pair[1]) {
            return Err(MakeError::Refused(format!("--reclassify gives {old} two new values")));
        }
        if let Some([_, new]) = table.iter().find(|[_, new]| V::IS_INTEGER && new.fract() != 0.0) {
            return Err(MakeError::Refused(format!("it holds integers, and {new} is none; add --type Float32")));
        }
        let (scaling, is_needed) = (input.legend.scaling.filter(|_| unscale), *self != Self::default() || unscale);
        let clean = move |value: V| {
            let number = value.to_f64() + 0.0;
            if value.is_missing() || !allowed.contains(&number) {
                return V::MISSING;
            }
            let found = table.binary_search_by(|[old, _]| old.total_cmp(&number));
            let value = found.map_or(value, |index| V::exact(table[index][1]));
            scaling.map_or(value, |[scale, offset]| V::exact(value.to_f64() * scale + offset))
        };
        Ok(move |values: &mut [V]| {
            if is_needed {
                values.iter_mut().for_each(|value| *value = clean(*value));
            }
        })
    }
}

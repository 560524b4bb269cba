//! The ids that catchment polygons give their triangles.

use std::collections::{BTreeSet, HashMap};

/// The id of a triangle that is in no catchment.
pub(crate) const NO_ID: i64 = -1;
/// From here on, a real no longer tells neighbouring whole numbers apart.
const LARGEST_WHOLE_REAL: f64 = (1u64 << 53) as f64;

/// Maps the values of the id fields to ids.
pub(super) struct Numbering {
    ids: HashMap<String, i64>,
    /// The values in order, if they are not all whole numbers. The first has id 1.
    pub names: Vec<String>,
}

impl Numbering {
    pub fn new<'a>(values: impl Iterator<Item = &'a String>) -> Self {
        let values: BTreeSet<_> = values.cloned().collect();
        let own: Option<Vec<_>> = values.iter().map(|value| whole_number(value)).collect();
        // "07" and "7" are two catchments.
        match own.filter(|ids| BTreeSet::from_iter(ids).len() == ids.len()) {
            Some(ids) => Self { ids: values.into_iter().zip(ids).collect(), names: Vec::new() },
            None => Self { ids: values.iter().cloned().zip(1..).collect(), names: values.into_iter().collect() },
        }
    }

    pub fn id(&self, value: Option<&String>) -> i64 {
        value.map_or(NO_ID, |value| self.ids[value])
    }
}

fn whole_number(text: &str) -> Option<i64> {
    match text.split_once('.') {
        None => text.parse().ok(),
        Some((whole, decimals)) => whole
            .parse()
            .ok()
            .filter(|&id: &i64| (id as f64).abs() < LARGEST_WHOLE_REAL && decimals.bytes().all(|digit| digit == b'0')),
    }
}

//! Triangles grouped by a column, for formats that want small positive numbers.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::field::Field;

pub(crate) struct Groups<'a> {
    field: Option<&'a Field<'a>>,
    /// Each value once, in order, and then `None` if some triangle has none.
    pub values: Vec<Option<i64>>,
}

impl<'a> Groups<'a> {
    /// With no field, all triangles are in the group of those that have no value.
    pub fn new(field: Option<&'a Field<'a>>, triangles: usize) -> Self {
        let Some(column) = field else { return Self { field, values: vec![None] } };
        let add = |mut found: BTreeSet<_>, triangle| {
            found.insert(column.whole(triangle));
            found
        };
        let found = (0..triangles).into_par_iter().fold(BTreeSet::new, add).flatten_iter();
        let mut values: Vec<_> = found.collect::<BTreeSet<_>>().into_iter().collect();
        if values.first() == Some(&None) {
            values.rotate_left(1);
        }
        Self { field, values }
    }

    /// An index into `values`.
    pub fn of(&self, triangle: usize) -> usize {
        match self.field.and_then(|field| field.whole(triangle)) {
            Some(own) => self.values.partition_point(|value| value.is_some_and(|value| value < own)),
            None => self.values.len() - 1,
        }
    }
}

//! A rectangle of one level's cells, counted from the file's north-west corner.

use crate::{Extent, Value};

pub(super) struct Patch<V> {
    pub place: Extent,
    pub values: Vec<V>,
    /// The observed hectares of each cell, if they weight the values. Otherwise empty.
    pub weights: Vec<f64>,
}

impl<V: Value> Patch<V> {
    /// From one value for each row. Any weights are 0.
    pub fn of_column(place: Extent, column: &[V], weighted: bool) -> Self {
        let mut values = Vec::with_capacity(place.rows * place.cols);
        column.iter().for_each(|&value| values.resize(values.len() + place.cols, value));
        Self { place, weights: vec![0.0; if weighted { values.len() } else { 0 }], values }
    }

    /// The cells at `place`, from patches that cover it between them.
    pub fn gathered<'a>(place: Extent, parts: impl IntoIterator<Item = &'a Self>, weighted: bool) -> Self {
        let mut whole = Self::of_column(place, &vec![V::from_i64(0); place.rows], weighted);
        for part in parts {
            paste(&mut whole.values, place, &part.values, part.place);
            if weighted {
                paste(&mut whole.weights, place, &part.weights, part.place);
            }
        }
        whole
    }
}

/// Copies the cells that two rectangles share.
pub(crate) fn paste<T: Copy>(to: &mut [T], own: Extent, from: &[T], other: Extent) {
    let Some(part) = own.shared_with(other) else { return };
    for row in part.row..part.end()[1] {
        to[own.index(part.col, row)..][..part.cols].copy_from_slice(&from[other.index(part.col, row)..][..part.cols]);
    }
}

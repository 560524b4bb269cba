//! The class rules, which make each level from the one below.

use gdal::raster::GdalDataType;

use super::patch::Patch;
use super::{Level, Pog, WriteError};
use crate::{Class, EntryError, Extent, Value, Weighting, nodata_of};

pub(super) struct Rule<'a> {
    pog: &'a Pog,
    levels: &'a [Level],
    /// For each level, the weight of a cell in each row of an intensive.
    row_weights: Vec<Vec<f64>>,
}

impl<'a> Rule<'a> {
    pub fn new(pog: &'a Pog, levels: &'a [Level]) -> Self {
        let rows = pog.extent.row..pog.extent.end()[1];
        let mut weights: Vec<f64> = match pog.metadata.class {
            Class::Intensive(Weighting::Area) => rows.map(|row| pog.rung.hectares(row)).collect(),
            Class::Intensive(Weighting::None) => rows.map(|_| 1.0).collect(),
            _ => Vec::new(),
        };
        // Summed, since a subpog's overview may lie off its rung's grid.
        let summed = |level: &Level| {
            weights = weights.chunks(level.step).map(|rows| rows.iter().sum::<f64>() * level.step as f64).collect();
            weights.clone()
        };
        Self { pog, levels, row_weights: levels.iter().map(summed).collect() }
    }

    /// The cells of `level` at `place`. All their children lie in `below`.
    pub fn reduce<V: Value>(&self, below: &Patch<V>, level: usize, place: Extent) -> Result<Patch<V>, WriteError> {
        let step = self.levels[level].step;
        let mut patch = Patch { place, values: Vec::with_capacity(place.rows * place.cols), weights: Vec::new() };
        for row in place.row..place.end()[1] {
            let top = row * step as i64;
            let first = below.place.index(place.col * step as i64, top);
            let lines = Lines { first, stride: below.place.cols, step, parents: place.cols };
            let values = &below.values[..];
            match self.pog.metadata.class {
                Class::Extensive => {
                    for sum in lines.fold(values, V::Sum::default(), |sum, value, _| *sum += value.into()) {
                        patch.values.push(V::from_sum(sum).ok_or(EntryError::Overflow)?);
                    }
                }
                Class::Covariate => {
                    let sums = lines.fold(values, [0.0; 2], |[sum, count], value, _| {
                        *sum += if value.is_missing() { 0.0 } else { value.to_f64() };
                        *count += if value.is_missing() { 0.0 } else { 1.0 };
                    });
                    patch.values.extend(sums.into_iter().map(|[sum, count]| self.plain_mean::<V>(sum, count)));
                }
                Class::Intensive(_) => {
                    let of_row = &self.row_weights[level - 1][top as usize..];
                    let sums = lines.fold(values, [0.0; 2], |[sum, total], value, [line, index]| {
                        let weight = *below.weights.get(index).unwrap_or(&of_row[line]);
                        *sum += value.to_f64() * weight;
                        *total += weight;
                    });
                    patch.values.extend(sums.iter().map(|&[sum, total]| weighted_mean::<V>(sum, total)));
                    patch.weights.extend(sums.iter().filter(|_| !below.weights.is_empty()).map(|[_, total]| total));
                }
                Class::Categorical { .. } => lines.modes(values, &mut patch.values),
            }
        }
        Ok(patch)
    }

    /// As it is stored, since the next level is made from that.
    #[inline]
    fn plain_mean<V: Value>(&self, sum: f64, count: f64) -> V {
        let mean = if self.pog.data_type == GdalDataType::Float32 { (sum / count) as f32 as f64 } else { sum / count };
        let mean = V::nearest(mean);
        // No mean of unsigned values reaches their NoData, which is the largest.
        if count == 0.0 || mean == V::from_i64(nodata_of(GdalDataType::Int16) as i64) { V::MISSING } else { mean }
    }
}

#[inline]
fn weighted_mean<V: Value>(sum: f64, weight: f64) -> V {
    let mean = if weight > 0.0 { sum / weight } else { 0.0 };
    V::exact(if V::IS_INTEGER { mean.round_ties_even() } else { mean })
}

/// Where the children of one row of parents lie among the values below.
#[derive(Clone, Copy)]
struct Lines {
    first: usize,
    stride: usize,
    step: usize,
    parents: usize,
}

impl Lines {
    /// `add` takes each child in reading order, with its line and its index.
    #[inline]
    fn fold<V: Value, T: Clone>(self, values: &[V], zero: T, add: impl Fn(&mut T, V, [usize; 2])) -> Vec<T> {
        let mut tallies = vec![zero; self.parents];
        for line in 0..self.step {
            let start = self.first + line * self.stride;
            let children = &values[start..][..self.parents * self.step];
            for offset in 0..self.step {
                for (parent, (tally, run)) in tallies.iter_mut().zip(children.chunks_exact(self.step)).enumerate() {
                    add(tally, run[offset], [line, start + parent * self.step + offset]);
                }
            }
        }
        tallies
    }

    /// The smallest value wins a tie.
    fn modes<V: Value>(self, values: &[V], modes: &mut Vec<V>) {
        let mut children: Vec<V> = Vec::new();
        for start in (self.first..).step_by(self.step).take(self.parents) {
            let runs = (0..self.step).map(|line| &values[start + line * self.stride..][..self.step]);
            if runs.clone().flatten().all(|&value| value == values[start]) {
                modes.push(values[start]);
                continue;
            }
            children.clear();
            children.extend(runs.flatten());
            children.sort_unstable_by(V::order);
            modes.extend(children.chunk_by(V::eq).rev().max_by_key(|equals| equals.len()).map(|equals| equals[0]));
        }
    }
}

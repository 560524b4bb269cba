//! How the values that fall into one cell become its value.

use crate::Value;

pub(super) trait Tally<V: Value>: Clone + Default {
    /// Takes the part of a source cell that lies between two shares of its area. `weight` counts in means and modes.
    fn add(&mut self, value: V, shares: [f64; 2], weight: f64);

    /// Takes a whole source cell.
    #[inline]
    fn add_whole(&mut self, value: V, weight: f64) {
        self.add(value, [0.0, 1.0], weight);
    }

    /// The value of a cell that took something. None if it overflows.
    fn value(self) -> Option<V>;
}

/// For a cell that takes one value.
#[derive(Clone)]
pub(super) struct Only<V>(V);

impl<V: Value> Default for Only<V> {
    fn default() -> Self {
        Self(V::MISSING)
    }
}

impl<V: Value> Tally<V> for Only<V> {
    fn add(&mut self, value: V, _: [f64; 2], _: f64) {
        self.0 = value;
    }

    fn value(self) -> Option<V> {
        Some(self.0)
    }
}

#[derive(Clone)]
pub(super) struct Total<V: Value>(V::Sum);

impl<V: Value> Default for Total<V> {
    fn default() -> Self {
        Self(V::Sum::default())
    }
}

impl<V: Value> Tally<V> for Total<V> {
    fn add(&mut self, value: V, [from, to]: [f64; 2], _: f64) {
        self.0 += value.portion(from, to);
    }

    fn add_whole(&mut self, value: V, _: f64) {
        self.0 += value.into();
    }

    fn value(self) -> Option<V> {
        V::from_sum(self.0)
    }
}

#[derive(Clone, Default)]
pub(super) struct Mean {
    sum: f64,
    weight: f64,
}

impl<V: Value> Tally<V> for Mean {
    fn add(&mut self, value: V, _: [f64; 2], weight: f64) {
        self.sum += value.to_f64() * weight;
        self.weight += weight;
    }

    fn value(self) -> Option<V> {
        Some(V::nearest(self.sum / self.weight))
    }
}

/// The weight of each value, in order of value. The smallest wins a tie.
#[derive(Clone)]
pub(super) struct Mode<V>(Vec<(V, f64)>);

impl<V> Default for Mode<V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<V: Value> Tally<V> for Mode<V> {
    fn add(&mut self, value: V, _: [f64; 2], weight: f64) {
        match self.0.binary_search_by(|(known, _)| known.order(&value)) {
            Ok(index) => self.0[index].1 += weight,
            Err(index) => self.0.insert(index, (value, weight)),
        }
    }

    fn value(self) -> Option<V> {
        self.0.into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(value, _)| value)
    }
}

/// The cells of a window while they are being filled.
pub(super) struct Tallies<T> {
    pub cells: Vec<T>,
    /// The share of each cell that lies under source cells with a value.
    pub cover: Vec<f64>,
}

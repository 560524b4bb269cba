//! A raster's values by window: doubles, or integers that never pass through a double.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::ops::AddAssign;

use rasputin_raster::{ReadError, Window};

use crate::Band;

/// `f64` or `i64`.
pub trait Value: bytemuck::Pod + Debug + PartialOrd + Send + Sync + 'static {
    /// Stands for NoData.
    const MISSING: Self;
    const IS_INTEGER: bool;
    type Sum: Copy + Default + From<Self> + AddAssign;

    fn read(band: &Band, window: Window) -> Result<Vec<Self>, ReadError>;

    fn is_missing(self) -> bool;

    fn to_f64(self) -> f64;

    /// Equal only for values that are stored alike.
    fn bits(self) -> u64;

    fn from_i64(value: i64) -> Self;

    /// For a double that holds such a value.
    fn exact(value: f64) -> Self;

    /// Integers round half away from zero.
    fn nearest(value: f64) -> Self;

    /// None if it does not fit.
    fn from_sum(sum: Self::Sum) -> Option<Self>;

    /// What lies between two shares of this amount. Portions that join up from 0 to 1 add up to the whole.
    fn portion(self, from: f64, to: f64) -> Self::Sum;

    /// The order of values that are not missing.
    fn order(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }
}

impl Value for f64 {
    const MISSING: Self = f64::NAN;
    const IS_INTEGER: bool = false;
    type Sum = f64;

    fn read(band: &Band, window: Window) -> Result<Vec<Self>, ReadError> {
        band.cells(window)
    }

    #[inline]
    fn is_missing(self) -> bool {
        self.is_nan()
    }

    #[inline]
    fn to_f64(self) -> f64 {
        self
    }

    #[inline]
    fn bits(self) -> u64 {
        self.to_bits()
    }

    #[inline]
    fn from_i64(value: i64) -> Self {
        value as f64
    }

    #[inline]
    fn exact(value: f64) -> Self {
        value
    }

    #[inline]
    fn nearest(value: f64) -> Self {
        value
    }

    #[inline]
    fn from_sum(sum: f64) -> Option<Self> {
        Some(sum)
    }

    fn portion(self, from: f64, to: f64) -> f64 {
        self * (to - from)
    }
}

impl Value for i64 {
    const MISSING: Self = i64::MIN;
    const IS_INTEGER: bool = true;
    type Sum = i128;

    fn read(band: &Band, window: Window) -> Result<Vec<Self>, ReadError> {
        band.cells(window)
    }

    #[inline]
    fn is_missing(self) -> bool {
        self == Self::MISSING
    }

    #[inline]
    fn to_f64(self) -> f64 {
        self as f64
    }

    #[inline]
    fn bits(self) -> u64 {
        self as u64
    }

    #[inline]
    fn from_i64(value: i64) -> Self {
        value
    }

    #[inline]
    fn exact(value: f64) -> Self {
        value as i64
    }

    #[inline]
    fn nearest(value: f64) -> Self {
        value.round() as i64
    }

    #[inline]
    fn from_sum(sum: i128) -> Option<Self> {
        sum.try_into().ok().filter(|&sum| sum != Self::MISSING)
    }

    fn portion(self, from: f64, to: f64) -> i128 {
        const ONE: i64 = 1 << 52;
        let up_to =
            |share: f64| (i128::from(self) * i128::from((share * ONE as f64) as i64) + i128::from(ONE / 2)) >> 52;
        up_to(to) - up_to(from)
    }
}

/// A grid that many threads can read at once. Any closure of this form is one.
pub trait CellSource<V: Value>: Sync {
    /// The row-major values of a window that lies inside the grid.
    fn cells(&self, window: Window) -> Result<Vec<V>, ReadError>;
}

impl<V: Value, F: Fn(Window) -> Result<Vec<V>, ReadError> + Sync> CellSource<V> for F {
    fn cells(&self, window: Window) -> Result<Vec<V>, ReadError> {
        self(window)
    }
}

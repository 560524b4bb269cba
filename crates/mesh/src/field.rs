//! Columns as the mesh formats store them: numbers only, in the narrowest type that loses nothing.

use std::io;

use rayon::prelude::*;

use crate::encoder::{Layout, Sink, write_numbers};
use crate::export::NO_ID;
use crate::number::Number;
use crate::{Export, Values};

/// A double holds every whole number up to this one.
const LARGEST_EXACT_DOUBLE: u64 = 1 << f64::MANTISSA_DIGITS;
pub(crate) const FEATURE_MASK: &str = "feature_mask";
pub(crate) const REACH_ID: &str = "reach_id";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Width {
    Int,
    /// Also for whole numbers that it holds exactly, since many readers know no 64-bit integer.
    Double,
    Long,
}

/// Cells past the triangles, which are lines, have no value.
pub(crate) struct Field<'a> {
    pub name: String,
    pub values: &'a Values,
    pub width: Width,
    /// What stands for no value among whole numbers; `None` where NaN does.
    pub none: Option<i64>,
}

impl Export<'_> {
    /// See [`Self::column_names`]. The names of the lines' own arrays are always taken.
    pub(crate) fn fields(&self, taken: &[&str], clean: impl Fn(&str) -> String) -> Vec<Field<'_>> {
        let names = self.column_names(&[taken, &[FEATURE_MASK, REACH_ID]].concat(), clean);
        names.into_iter().zip(&self.columns).map(|(name, column)| Field::new(name, &column.values)).collect()
    }
}

impl<'a> Field<'a> {
    pub fn new(name: String, values: &'a Values) -> Self {
        let (width, none) = match *values {
            Values::Real(_) => (Width::Double, None),
            Values::Named { .. } => (Width::Int, Some(NO_ID)),
            Values::Whole { ref numbers, none } => {
                let sizes = numbers.par_iter().filter(|&&number| number != none).map(|number| number.unsigned_abs());
                match sizes.max().unwrap_or(0) {
                    size if size <= i32::MAX as u64 => {
                        (Width::Int, Some(i32::try_from(none).unwrap_or(i32::MIN).into()))
                    }
                    ..=LARGEST_EXACT_DOUBLE => (Width::Double, (none == NO_ID).then_some(none)),
                    _ => (Width::Long, Some(none)),
                }
            }
        };
        Self { name, values, width, none }
    }

    /// Gives whole numbers the type that holds any.
    pub fn widen(&mut self) {
        if let Values::Whole { none, .. } = *self.values {
            (self.width, self.none) = (Width::Long, Some(none));
        }
    }

    /// `None` where there is no value, and for real numbers.
    #[inline]
    pub fn whole(&self, cell: usize) -> Option<i64> {
        match self.values {
            Values::Real(_) => None,
            Values::Whole { numbers, none } => numbers.get(cell).copied().filter(|number| number != none),
            Values::Named { indices, .. } => indices.get(cell).filter(|&&index| index >= 0).map(|&index| index.into()),
        }
    }

    #[inline]
    fn stored(&self, cell: usize) -> i64 {
        self.whole(cell).or(self.none).unwrap_or(NO_ID)
    }

    #[inline]
    fn real(&self, cell: usize) -> f64 {
        match self.values {
            Values::Real(numbers) => numbers.get(cell).copied().unwrap_or(f64::NAN),
            _ => self.whole(cell).or(self.none).map_or(f64::NAN, |number| number as f64),
        }
    }

    /// One value, for a format that keeps a cell's values together.
    #[inline]
    pub fn push(&self, cell: usize, layout: Layout, bytes: &mut Vec<u8>) {
        match self.width {
            Width::Int => (self.stored(cell) as i32).push(layout, bytes),
            Width::Double => self.real(cell).push(layout, bytes),
            Width::Long => self.stored(cell).push(layout, bytes),
        }
    }

    pub fn write(&self, out: &mut Sink, layout: Layout, cells: usize) -> io::Result<()> {
        match self.width {
            Width::Int => write_numbers(out, layout, cells, |cell| [self.stored(cell) as i32]),
            Width::Double => write_numbers(out, layout, cells, |cell| [self.real(cell)]),
            Width::Long => write_numbers(out, layout, cells, |cell| [self.stored(cell)]),
        }
    }
}

impl Export<'_> {
    /// `COLUMN:CLASS` and its number, for each class that has a name.
    pub(crate) fn legend(&self, clean: impl Fn(&str) -> String) -> Vec<(String, usize)> {
        let classes = self.columns.iter().flat_map(|column| {
            column.values.names().iter().enumerate().map(|(index, class)| (format!("{}:{class}", column.name), index))
        });
        let (names, numbers): (Vec<_>, Vec<_>) = classes.map(|(name, index)| (clean(&name), index)).unzip();
        crate::text::distinct(names.into_iter(), &[], str::to_owned).into_iter().zip(numbers).collect()
    }

    /// Of a cell, where the lines follow the triangles.
    pub(crate) fn feature_mask(&self, cell: usize) -> u32 {
        cell.checked_sub(self.tin.triangles.len()).map_or(0, |line| self.tin.lines[line].mask)
    }

    /// Of a cell, where the lines follow the triangles.
    pub(crate) fn reach_id(&self, cell: usize) -> i32 {
        cell.checked_sub(self.tin.triangles.len()).map_or(NO_ID as i32, |line| self.tin.reach_id(line))
    }
}

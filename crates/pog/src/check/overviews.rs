//! Recomputes overview cells from the stored level below. It shares no arithmetic with the writer.

use std::collections::HashMap;

use rasputin_raster::{Shape, Window};
use rayon::prelude::*;

use super::frame::Frame;
use super::layout::level_name;
use super::report::{Finding, ensure};
use super::subject::{Subject, spread};
use super::tiff::Image;
use super::{Effort, SAMPLES};
use crate::{Band, CellSource, Class, Extent, Value, Weighting};

/// Relative to the children's size, since sums of both signs cancel.
const TOLERANCE: f64 = 1e-5;

/// A level and the one below it.
struct Link<'a> {
    level: usize,
    class: Class,
    frame: Frame,
    /// Base cells along a child, and children along a parent.
    child_size: usize,
    factor: usize,
    images: [&'a Image; 2],
    children: Band,
    parents: Band,
    /// The same level of the observed area, and where this file lies in it.
    observed: Option<(Band, Extent)>,
}

/// The children of one cell.
#[derive(Clone, Copy)]
struct Family<V: Value> {
    sum: V::Sum,
    weighted: f64,
    weight: f64,
    min: f64,
    max: f64,
    holds_parent: bool,
}

pub(super) fn check<V: Value>(subject: &Subject, frame: Frame, class: Class, effort: Effort) -> Finding
where
    Band: CellSource<V>,
{
    let levels = subject.tiff.levels();
    let is_weighted = class == Class::Intensive(Weighting::Area);
    let denominator = if is_weighted { subject.companion("POG_DENOMINATOR")? } else { None };
    let mut is_whole = true;
    for level in 1..levels.len() {
        let child_size = frame.extent.rows / levels[level - 1].shape.rows;
        let observed = denominator.as_ref().map(|area| same_level(area, frame, level - 1, child_size)).transpose()?;
        let (children, parents) = (subject.band(level - 1), subject.band(level));
        let images = [levels[level - 1], levels[level]];
        let factor = images[0].shape.rows / images[1].shape.rows;
        is_whole &=
            Link { level, class, frame, child_size, factor, images, children, parents, observed }.check(effort)?;
    }
    let rule = match class {
        _ if levels.len() == 1 => return Ok("there are none".into()),
        Class::Extensive => "the sum",
        Class::Intensive(Weighting::Area) => "the area-weighted mean",
        Class::Intensive(Weighting::None) => "the mean",
        Class::Categorical { .. } => "one",
        Class::Covariate => "within the range",
    };
    Ok(format!("{} is {rule} of its children", if is_whole { "every cell" } else { "each sampled cell" }))
}

fn same_level(area: &Subject, frame: Frame, level: usize, size: usize) -> Result<(Band, Extent), String> {
    let (own, its) = (frame.extent, area.frame()?.extent);
    let (col, row, size) = (own.col - its.col, own.row - its.row, size as i64);
    let nests = level < area.tiff.levels().len() && col % size == 0 && row % size == 0;
    ensure!(nests, "its denominator has no level on the cells of {}", level_name(level));
    Ok((area.band(level), Extent { row: row / size, col: col / size, ..own }))
}

impl Link<'_> {
    /// Whether every cell was checked.
    fn check<V: Value>(&self, effort: Effort) -> Result<bool, String>
    where
        Band: CellSource<V>,
    {
        let (tiles, factor) = (self.images[0].distinct_tiles(), self.factor);
        let groups = effort.allows(tiles.len()).then(|| self.alike_tiles());
        let reads = |groups: &Vec<Vec<Window>>| groups.iter().map(|alike| self.below(alike[0]).count()).sum::<usize>();
        let groups = groups.filter(|groups| effort.allows(reads(groups) / 2));
        let is_whole = groups.is_some();
        let above = |(child, _): (Window, u64)| {
            let (row, col) = (child.row / factor, child.col / factor);
            let [south, east] = [child.row + child.rows, child.col + child.cols];
            vec![Window { row, col, rows: (south / factor - row).max(1), cols: (east / factor - col).max(1) }]
        };
        let groups = groups.unwrap_or_else(|| spread(&tiles, SAMPLES).into_iter().map(above).collect());
        let fault = groups.par_iter().find_map_first(|alike| self.check_alike(alike).err());
        fault.map_or(Ok(is_whole), Err)
    }

    /// The parents' tiles, grouped where they and all their children share bytes.
    fn alike_tiles(&self) -> Vec<Vec<Window>> {
        let ([below, above], mut groups, mut places) = (self.images, Vec::<Vec<Window>>::new(), HashMap::new());
        let mut key = Vec::new();
        for (index, &offset) in above.offsets.iter().enumerate() {
            let (window, Shape { rows, cols }) = (above.window(index), below.tile);
            let phase = [window.row * self.factor % rows, window.col * self.factor % cols];
            key.clear();
            key.extend([offset, window.rows as u64, window.cols as u64, phase[0] as u64, phase[1] as u64]);
            let tile = |piece: Window| below.offsets[piece.row / rows * below.tiles_across() + piece.col / cols];
            key.extend(self.below(window).map(tile));
            let place = places.get(&key).copied().unwrap_or_else(|| {
                places.insert(key.clone(), groups.len());
                groups.push(Vec::new());
                groups.len() - 1
            });
            groups[place].push(window);
        }
        groups
    }

    /// The children of a window of parents, tile by tile.
    fn below(&self, Window { row, col, rows, cols }: Window) -> impl Iterator<Item = Window> {
        let [row, col, rows, cols] = [row, col, rows, cols].map(|count| count * self.factor);
        Extent { row: row as i64, col: col as i64, rows, cols }.pieces(self.images[0].tile).map(Extent::window)
    }

    /// One window answers for all, unless weights that differ between them matter.
    fn check_alike<V: Value>(&self, alike: &[Window]) -> Result<(), String>
    where
        Band: CellSource<V>,
    {
        let [min, max] = self.check_window(alike[0])?;
        let is_level = min == max && (self.observed.is_none() || max == 0.0);
        if self.class != Class::Intensive(Weighting::Area) || is_level {
            return Ok(());
        }
        let differ = alike.windows(2).filter(|pair| self.observed.is_some() || pair[0].row != pair[1].row);
        differ.map(|pair| pair[1]).try_for_each(|window| self.check_window(window).map(drop))
    }

    /// Returns the range of the children.
    fn check_window<V: Value>(&self, window: Window) -> Result<[f64; 2], String>
    where
        Band: CellSource<V>,
    {
        let parents: Vec<V> = self.parents.cells(window).map_err(|error| error.cause)?;
        let (min, max) = (f64::INFINITY, f64::NEG_INFINITY);
        let empty = Family::<V> { sum: V::Sum::default(), weighted: 0.0, weight: 0.0, min, max, holds_parent: false };
        let mut families = vec![empty; parents.len()];
        for piece in self.below(window) {
            let children: Vec<V> = self.children.cells(piece).map_err(|error| error.cause)?;
            let weights = self.weights(piece)?;
            let columns: Vec<_> =
                (piece.col..piece.col + piece.cols).map(|col| col / self.factor - window.col).collect();
            for (row, (children, weights)) in children.chunks(piece.cols).zip(weights.chunks(piece.cols)).enumerate() {
                let first = ((piece.row + row) / self.factor - window.row) * window.cols;
                for ((&child, &weight), col) in children.iter().zip(weights).zip(&columns) {
                    if !child.is_missing() {
                        families[first + col].add(child, weight, parents[first + col]);
                    }
                }
            }
        }
        for (index, (family, &parent)) in families.iter().zip(&parents).enumerate() {
            family.judge(self.class, parent).map_err(|due| {
                let (row, col) = (window.row + index / window.cols, window.col + index % window.cols);
                let found = if parent.is_missing() { "NoData".into() } else { format!("{parent:?}") };
                format!("{} holds {found} in row {row}, column {col}, and should hold {due}", level_name(self.level))
            })?;
        }
        Ok(families.iter().fold([min, max], |[min, max], family| [family.min.min(min), family.max.max(max)]))
    }

    fn weights(&self, piece: Window) -> Result<Vec<f64>, String> {
        if let Some((area, place)) = &self.observed {
            let hectares = <Band as CellSource<f64>>::cells(area, place.part(piece).window());
            return hectares.map_err(|error| error.to_string());
        }
        let (Frame { rung, extent }, size) = (self.frame, self.child_size as i64);
        let weight = |row: usize| match self.class {
            Class::Intensive(Weighting::Area) => rung.hectares_of_rows(extent.row + row as i64 * size, size),
            _ => 1.0,
        };
        let rows: Vec<_> = (piece.row..piece.row + piece.rows).map(|row| vec![weight(row); piece.cols]).collect();
        Ok(rows.concat())
    }
}

impl<V: Value> Family<V> {
    #[inline]
    fn add(&mut self, child: V, weight: f64, parent: V) {
        let value = child.to_f64();
        self.sum += child.into();
        self.weighted += value * weight;
        self.weight += weight;
        (self.min, self.max) = (self.min.min(value), self.max.max(value));
        self.holds_parent |= child == parent;
    }

    /// An error says what the parent should hold.
    fn judge(&self, class: Class, parent: V) -> Result<(), String> {
        if self.min > self.max {
            ensure!(parent.is_missing() || class != Class::Covariate, "NoData, as its children do");
            return Ok(());
        }
        let size = self.min.abs().max(self.max.abs());
        // An integer mean may round either way only at a tie, which the last bit of a weight decides.
        let slack = if V::IS_INTEGER { 0.5 + 1e-9 * size.min(1e5) + 1e-15 * size } else { TOLERANCE * size };
        let is_within = |min: f64, max: f64| {
            let slack = slack + f64::from(f32::MIN_POSITIVE);
            !parent.is_missing() && (min - slack..=max + slack).contains(&parent.to_f64())
        };
        match class {
            Class::Extensive if V::IS_INTEGER => {
                let sum = V::from_sum(self.sum).ok_or("a sum too large for its type")?;
                ensure!(parent == sum, "the sum {sum:?}");
            }
            Class::Extensive => {
                ensure!(is_within(self.weighted, self.weighted), "the sum {}", self.weighted);
            }
            Class::Intensive(_) => {
                let mean = if self.weight > 0.0 { self.weighted / self.weight } else { 0.0 };
                ensure!(is_within(mean, mean), "the mean {mean}");
            }
            Class::Categorical { .. } => {
                ensure!(self.holds_parent, "the class of one of its children");
            }
            Class::Covariate => {
                ensure!(is_within(self.min, self.max), "a value from {} to {}", self.min, self.max);
            }
        }
        Ok(())
    }
}

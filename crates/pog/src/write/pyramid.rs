//! Makes every tile of every level in one walk, depth first.
//!
//! A tile lies over a whole number of the tiles below it, so memory follows the depth of the tree, not the raster.

use std::collections::HashMap;
use std::sync::Mutex;

use rasputin_raster::Shape;
use rayon::prelude::*;

use super::patch::Patch;
use super::reduce::Rule;
use super::statistics::Statistics;
use super::{Blob, Cells, Level, Pog, SIDE, Scratch, WriteError};
use crate::{Extent, Value};

const TILE: Shape = Shape { rows: SIDE, cols: SIDE };

#[derive(Clone, Copy)]
pub(super) struct Tile<V> {
    pub blob: Blob,
    pub statistics: Option<Statistics<V>>,
}

/// Equal tiles, side by side.
pub(super) struct Run<V> {
    pub level: usize,
    /// Row and column of its first cell.
    pub start: [i64; 2],
    pub count: usize,
    pub tile: Tile<V>,
}

struct Pyramid<'a, V> {
    pog: &'a Pog,
    levels: &'a [Level],
    rule: Rule<'a>,
    cells: &'a dyn Cells<V>,
    weights: Option<&'a dyn Cells<f64>>,
    scratch: &'a Scratch,
    runs: Mutex<Vec<Run<V>>>,
    flat: Mutex<HashMap<FlatKey, Tile<V>>>,
}

/// A tile of one value: the value's bits, the rows and columns, and whether it is of the base.
type FlatKey = (u64, usize, usize, bool);

/// The runs come in no order.
pub(super) fn build<V: Value>(
    pog: &Pog,
    levels: &[Level],
    cells: &dyn Cells<V>,
    weights: Option<&dyn Cells<f64>>,
    scratch: &Scratch,
) -> Result<Vec<Run<V>>, WriteError> {
    let (rule, runs, flat) = (Rule::new(pog, levels), Mutex::default(), Mutex::default());
    let pyramid = Pyramid { pog, levels, rule, cells, weights, scratch, runs, flat };
    let top = levels.len() - 1;
    let places: Vec<_> = Extent::of_shape(levels[top].shape).pieces(TILE).collect();
    places.into_par_iter().with_max_len(1).try_for_each(|place| pyramid.tile(top, place).map(drop))?;
    Ok(pyramid.runs.into_inner().expect("no panic under this lock"))
}

impl<V: Value> Pyramid<'_, V> {
    /// Stores a tile and all those under it, and returns its cells.
    fn tile(&self, level: usize, place: Extent) -> Result<Patch<V>, WriteError> {
        let base = self.levels[..=level].iter().fold(place, |place, level| scaled(place, level.step));
        let window = self.pog.extent.part(base.window());
        let is_unobserved = |weights: &dyn Cells<f64>| {
            weights.column(window).is_some_and(|column| column.iter().all(|&weight| weight == 0.0))
        };
        if let Some(column) = self.cells.column(window).filter(|_| self.weights.is_none_or(is_unobserved)) {
            return self.repeated(level, base, column);
        }
        let patch = if level == 0 { self.read(place, window)? } else { self.merged(level, place)? };
        let tile = self.flat(level, place, &patch.values).unwrap_or_else(|| self.store(level, &patch))?;
        self.record(level, place, tile);
        Ok(patch)
    }

    fn read(&self, place: Extent, window: Extent) -> Result<Patch<V>, WriteError> {
        let mut values = self.cells.read(window)?;
        self.pog.settle(&mut values);
        let mut weights = self.weights.map(|weights| weights.read(window)).transpose()?.unwrap_or_default();
        // Also turns a missing weight into 0.
        weights.iter_mut().for_each(|weight| *weight = weight.max(0.0));
        Ok(Patch { place, values, weights })
    }

    /// Each child is reduced as soon as it is made. Only its rim is kept, for the cells that straddle two children.
    fn merged(&self, level: usize, place: Extent) -> Result<Patch<V>, WriteError> {
        let (step, weighted) = (self.levels[level].step, self.weights.is_some());
        let (below, size) = (scaled(place, step), step as i64);
        let child = |child: Extent| {
            let patch = self.tile(level - 1, child)?;
            let inner =
                Extent::between(child.start().map(|at| (at + size - 1) / size), child.end().map(|at| at / size));
            let ([west, north], [east, south], covered) = (child.start(), child.end(), scaled(inner, step));
            let rim = [
                Extent::between([west, north], [east, covered.row]),
                Extent::between([west, covered.end()[1]], [east, south]),
                Extent::between([west, north], [covered.col, south]),
                Extent::between([covered.end()[0], north], [east, south]),
            ];
            let rim = rim.map(|side| Patch::gathered(side, [&patch], weighted));
            Ok((self.rule.reduce(&patch, level, inner)?, rim))
        };
        let children = below.pieces(TILE).collect::<Vec<_>>().into_par_iter().with_max_len(1).map(child);
        let (mut parts, rims): (Vec<_>, Vec<_>) = children.collect::<Result<Vec<_>, WriteError>>()?.into_iter().unzip();
        let straddled = |axis: usize| {
            let edges = (below.start()[axis]..below.end()[axis]).step_by(SIDE);
            edges.filter(|edge| edge % size != 0).map(|edge| edge / size)
        };
        let rows = straddled(1).map(|row| Extent { row, rows: 1, ..place });
        for seam in rows.chain(straddled(0).map(|col| Extent { col, cols: 1, ..place })) {
            let children = Patch::gathered(scaled(seam, step), rims.as_flattened(), weighted);
            parts.push(self.rule.reduce(&children, level, seam)?);
        }
        Ok(Patch::gathered(place, &parts, weighted))
    }

    /// The same for a part of the base in which no row varies, from one value for each row.
    fn repeated(&self, top: usize, mut place: Extent, mut column: Vec<V>) -> Result<Patch<V>, WriteError> {
        let weighted = self.weights.is_some();
        self.pog.settle(&mut column);
        for (level, &Level { step, .. }) in self.levels[..=top].iter().enumerate() {
            if level > 0 {
                let children = Patch::of_column(Extent { cols: step, ..place }, &column, weighted);
                let [start, end] = [place.start(), place.end()].map(|corner| corner.map(|at| at / step as i64));
                place = Extent::between(start, end);
                column = self.rule.reduce(&children, level, Extent { cols: 1, ..place })?.values;
            }
            column.par_chunks(SIDE).enumerate().try_for_each(|(index, column)| {
                let strip = Extent { row: place.row + (index * SIDE) as i64, rows: column.len(), ..place };
                let whole = Extent { cols: strip.cols / SIDE * SIDE, ..strip };
                let rest = Extent { col: whole.end()[0], cols: strip.cols % SIDE, ..strip };
                for run in [whole, rest].into_iter().filter(|run| run.cols > 0) {
                    let first = Extent { cols: run.cols.min(SIDE), ..run };
                    let store = || self.store(level, &Patch::of_column(first, column, false));
                    self.record(level, run, self.flat(level, first, column).unwrap_or_else(store)?);
                }
                Ok::<_, WriteError>(())
            })?;
        }
        Ok(Patch::of_column(place, &column, weighted))
    }

    /// The tile, if all of `values` are the same.
    fn flat(&self, level: usize, place: Extent, values: &[V]) -> Option<Result<Tile<V>, WriteError>> {
        let (first, flat) = (values[0], || self.flat.lock().expect("no panic under this lock"));
        values.iter().all(|value| value.bits() == first.bits()).then(|| {
            let key = (first.bits(), place.rows, place.cols, level == 0);
            let known = flat().get(&key).copied();
            let store = || self.store(level, &Patch::of_column(place, &vec![first; place.rows], false));
            known.map_or_else(store, Ok).inspect(|&tile| _ = flat().insert(key, tile))
        })
    }

    fn store(&self, level: usize, patch: &Patch<V>) -> Result<Tile<V>, WriteError> {
        let statistics = Statistics::of(&patch.values);
        if let Some(Statistics { range, .. }) = statistics {
            self.pog.admit(range, if level == 0 { &patch.values } else { &[] })?;
        }
        Ok(Tile { blob: self.scratch.put(&self.pog.encode(&patch.values, patch.place.cols))?, statistics })
    }

    fn record(&self, level: usize, place: Extent, tile: Tile<V>) {
        let run = Run { level, start: [place.row, place.col], count: place.cols.div_ceil(SIDE), tile };
        self.runs.lock().expect("no panic under this lock").push(run);
    }
}

/// The children of some cells.
fn scaled(place: Extent, step: usize) -> Extent {
    let [start, end] = [place.start(), place.end()].map(|corner| corner.map(|at| at * step as i64));
    Extent::between(start, end)
}

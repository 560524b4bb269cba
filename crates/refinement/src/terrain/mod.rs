//! The DEM as tiles: a summary of each that stays in memory, and a bounded cache of their heights.

mod drape;
mod nearby;
mod tile;

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use rasputin_raster::{HeightSource, ReadError, Shape, Window};
use rayon::prelude::*;

use crate::Goal;
pub use nearby::Nearby;
pub use tile::{STRIP, Summary, TILE, TILE_SHIFT, Tile, VOID, by_tile};

const STRIPE_NODES: usize = 8 << 20;
/// A grid of up to this many bytes is kept whole, and so read once.
const WHOLE_BYTES: usize = 160 << 20;
/// Of a larger one the cache holds a stripe, and these rows in which later rounds lag behind.
const LAGGING_ROWS: usize = 768;
/// A grid so wide that those rows pass this is read once for each round.
const MOST_CACHE_BYTES: usize = 512 << 20;
/// The tiles kept while reads are scattered.
const LOOSE_TILES: usize = 384;

/// A column and a row of the grid of tiles.
pub type TileIndex = (usize, usize);

pub struct Terrain<'a> {
    source: &'a dyn HeightSource,
    pub shape: Shape,
    pub tiles: Shape,
    /// The tiles that are read together, because the source decodes them together.
    batch: Shape,
    /// A tile's summary and its sample rows.
    surveyed: Vec<OnceLock<(Summary, Arc<Tile>)>>,
    pub sample_step: usize,
    /// The most that any single is off its exact height.
    pub rounding: f64,
    batches: Vec<Mutex<Vec<Arc<Tile>>>>,
    /// The bytes of each cached batch, and their sum.
    cached: Mutex<(BTreeMap<usize, usize>, usize)>,
    /// Whether the work passes over all rows in turn, so that whole batches are worth reading.
    is_sweeping: AtomicBool,
    /// Tiles that were read alone, with the longest unused first.
    loose: Mutex<VecDeque<(TileIndex, Arc<Tile>)>>,
    has_doubles: AtomicBool,
    whole_bytes: usize,
    failure: OnceLock<ReadError>,
    /// Whether voids that data encloses are spanned.
    pub bridges: bool,
    /// Whether heights between equal nodes equal them to the last bit. The sampler's rounding would make pits.
    pub keeps_level: bool,
}

impl<'a> Terrain<'a> {
    /// Reads the whole source once.
    pub fn survey(
        source: &'a dyn HeightSource,
        goal: &Goal,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Self, ReadError> {
        let in_tiles = |shape: Shape| Shape { rows: shape.rows.div_ceil(TILE), cols: shape.cols.div_ceil(TILE) };
        let shape = source.shape();
        let (tiles, batch) = (in_tiles(shape), in_tiles(source.read_unit()));
        let batches = tiles.rows.div_ceil(batch.rows) * tiles.cols.div_ceil(batch.cols);
        let mut terrain = Self {
            source,
            shape,
            tiles,
            batch,
            surveyed: (0..tiles.rows * tiles.cols).map(|_| OnceLock::new()).collect(),
            sample_step: sample_step(shape),
            rounding: 0.0,
            batches: (0..batches).map(|_| Mutex::default()).collect(),
            cached: Mutex::default(),
            is_sweeping: AtomicBool::new(false),
            loose: Mutex::default(),
            has_doubles: AtomicBool::new(false),
            failure: OnceLock::new(),
            whole_bytes: WHOLE_BYTES.max(goal.spare_bytes),
            bridges: goal.bridge_voids,
            keeps_level: goal.drainage.is_some(),
        };
        let done = AtomicUsize::new(0);
        // South to north, so that the cache ends up holding what refinement wants first.
        (0..batches).rev().par_bridge().try_for_each(|batch| {
            terrain.tile_of_batch(batch, 0)?;
            progress(done.fetch_add(1, Relaxed) as f64 / batches as f64);
            Ok(())
        })?;
        terrain.rounding = terrain.summaries().map(|summary| summary.rounding).fold(0.0, f64::max);
        Ok(terrain)
    }

    fn summaries(&self) -> impl Iterator<Item = &Summary> {
        self.surveyed.iter().map(|tile| &tile.wait().0)
    }

    pub fn valid_nodes(&self) -> usize {
        self.summaries().map(|summary| summary.valid_nodes).sum()
    }

    /// From the lowest height to the highest.
    pub fn relief(&self) -> f64 {
        let valid = || self.summaries().filter(|summary| summary.valid_nodes > 0);
        let lowest = valid().map(|summary| summary.lowest).fold(f64::MAX, f64::min);
        valid().map(|summary| summary.highest - lowest).fold(0.0, f64::max)
    }

    pub fn summary(&self, (col, row): TileIndex) -> &Summary {
        &self.surveyed[row * self.tiles.cols + col].wait().0
    }

    /// Every `sample_step`th row of a tile.
    pub fn sample(&self, (col, row): TileIndex) -> &Arc<Tile> {
        &self.surveyed[row * self.tiles.cols + col].wait().1
    }

    /// A failed read gives an empty tile, which keeps errors out of the hot loops; `check` then fails the job.
    pub fn tile(&self, index @ (col, row): TileIndex) -> Arc<Tile> {
        if self.summary(index).is_uniform() {
            return self.sample(index).clone();
        }
        let batch = row / self.batch.rows * self.tiles.cols.div_ceil(self.batch.cols) + col / self.batch.cols;
        let cols_in_batch = self.window_of(batch).cols.div_ceil(TILE);
        let position = row % self.batch.rows * cols_in_batch + col % self.batch.cols;
        // Of a file in strips, one tile costs as much as its whole batch.
        let tile = match self.is_sweeping.load(Relaxed) || self.batch.cols >= self.tiles.cols {
            true => self.tile_of_batch(batch, position),
            false => {
                let cached = lock(&self.batches[batch]).get(position).cloned();
                cached.map_or_else(|| self.loose_tile(index), Ok)
            }
        };
        tile.unwrap_or_else(|error| {
            self.failure.get_or_init(|| error);
            Arc::new(Tile::uniform(VOID))
        })
    }

    /// Runs work that passes over the grid from north to south.
    pub fn sweeping<T>(&self, work: impl FnOnce() -> T) -> T {
        lock(&self.loose).clear();
        self.is_sweeping.store(true, Relaxed);
        let outcome = work();
        self.is_sweeping.store(false, Relaxed);
        let (batches, total) = &mut *lock(&self.cached);
        if batches.len() < self.batches.len() {
            std::mem::take(batches).into_keys().for_each(|batch| lock(&self.batches[batch]).clear());
            *total = 0;
        }
        outcome
    }

    fn loose_tile(&self, index @ (col, row): TileIndex) -> Result<Arc<Tile>, ReadError> {
        self.check()?;
        let mut loose = lock(&self.loose);
        let held = loose.iter().rposition(|&(own, _)| own == index).and_then(|place| loose.remove(place));
        drop(loose);
        let (row, col) = (row * TILE, col * TILE);
        let window = Window { row, col, rows: TILE.min(self.shape.rows - row), cols: TILE.min(self.shape.cols - col) };
        let tile = held.map_or_else(|| self.read(window).map(|mut tiles| tiles.remove(0)), |(_, tile)| Ok(tile))?;
        let mut loose = lock(&self.loose);
        loose.push_back((index, tile.clone()));
        if loose.len() > LOOSE_TILES {
            loose.pop_front();
        }
        Ok(tile)
    }

    pub fn check(&self) -> Result<(), ReadError> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    fn window_of(&self, batch: usize) -> Window {
        let per_row = self.tiles.cols.div_ceil(self.batch.cols);
        let (rows, cols) = (self.batch.rows * TILE, self.batch.cols * TILE);
        let (row, col) = (batch / per_row * rows, batch % per_row * cols);
        Window { row, col, rows: rows.min(self.shape.rows - row), cols: cols.min(self.shape.cols - col) }
    }

    fn tile_of_batch(&self, batch: usize, position: usize) -> Result<Arc<Tile>, ReadError> {
        self.check()?;
        let mut tiles = lock(&self.batches[batch]);
        if let Some(tile) = tiles.get(position) {
            return Ok(tile.clone());
        }
        *tiles = self.read(self.window_of(batch))?;
        let (tile, bytes) = (tiles[position].clone(), tiles.iter().map(|tile| tile.bytes()).sum());
        drop(tiles);
        self.admit(batch, bytes);
        Ok(tile)
    }

    fn read(&self, window: Window) -> Result<Vec<Arc<Tile>>, ReadError> {
        let heights = self.source.read(window)?;
        let starts = |length: usize| (0..length).step_by(TILE);
        let origins = starts(window.rows).flat_map(|row| starts(window.cols).map(move |col| (col, row)));
        let tiles = origins.map(|(col, row)| {
            let shape = Shape { rows: TILE.min(window.rows - row), cols: TILE.min(window.cols - col) };
            let (tile, summary) = Tile::cut(&heights, window.cols, row * window.cols + col, shape);
            self.has_doubles.fetch_or(summary.rounding > 0.0, Relaxed);
            let index = (window.row + row) / TILE * self.tiles.cols + (window.col + col) / TILE;
            self.surveyed[index].get_or_init(|| (summary, Arc::new(tile.sample(self.sample_step))));
            Arc::new(tile)
        });
        Ok(tiles.collect())
    }

    fn admit(&self, batch: usize, bytes: usize) {
        let budget = cache_bytes(
            self.shape,
            self.batch.rows * TILE,
            if self.has_doubles.load(Relaxed) { 12 } else { 4 },
            self.whole_bytes,
        )
        .max(4 * bytes);
        let (batches, total) = &mut *lock(&self.cached);
        *total += bytes - batches.insert(batch, bytes).unwrap_or(0);
        // Every pass runs north or south, so what is farthest has been left behind.
        while *total > budget
            && let Some((&first, &last)) = batches.keys().next().zip(batches.keys().next_back())
        {
            let farthest = if first.abs_diff(batch) > last.abs_diff(batch) { first } else { last };
            lock(&self.batches[farthest]).clear();
            *total -= batches.remove(&farthest).unwrap_or(0);
        }
    }
}

/// The rows that all rounds pass over before the next are opened.
pub fn stripe_rows(Shape { rows, cols }: Shape) -> usize {
    if rows * cols <= 2 * STRIPE_NODES { rows } else { (STRIPE_NODES / cols).max(1).next_multiple_of(2 * TILE) }
}

/// Any sparser, and the sketch could not make triangles small against the windows.
fn sample_step(Shape { rows, cols }: Shape) -> usize {
    match (rows * cols) >> 20 {
        ..64 => 16,
        64..512 => 32,
        _ => 64,
    }
}

fn cache_bytes(shape: Shape, batch_rows: usize, bytes_per_node: usize, whole_bytes: usize) -> usize {
    let row = shape.cols.div_ceil(TILE) * (TILE + STRIP) * bytes_per_node;
    let out_of_step = if (2 * TILE).is_multiple_of(batch_rows) { 0 } else { batch_rows };
    let open =
        (row * ((stripe_rows(shape) + LAGGING_ROWS).next_multiple_of(batch_rows) + out_of_step)).min(MOST_CACHE_BYTES);
    if row * shape.rows <= whole_bytes { row * shape.rows } else { open }
}

/// About the most memory that the heights of a grid take, whatever the mesh.
pub fn bytes_for_heights(shape: Shape, spare_bytes: usize) -> usize {
    let samples = 4 * shape.rows * shape.cols / sample_step(shape);
    (cache_bytes(shape, 2 * TILE, 4, WHOLE_BYTES.max(spare_bytes)) + samples) * 3 / 2
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics while it holds a tile")
}

//! The tolerance of each node, worked out a tile at a time when it is first needed.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use rasputin_raster::Shape;

use super::Ruler;
use super::zone::{Near, Zone};
use crate::geometry::{Node, Point};
use crate::scan::Patch;
use crate::terrain::{TILE, TileIndex};

/// The side of the squares whose least tolerance is kept for good.
const SQUARE: usize = 16;
const SQUARES: usize = TILE / SQUARE;
/// 256 MB.
const CACHED_TILES: usize = 1024;

/// Row by row; infinite where no zone has a say.
type Tolerances = Arc<[f32]>;

#[derive(Default)]
struct Slot {
    /// For each square; none if no zone reaches the tile.
    least: OnceLock<Option<Box<[f32]>>>,
    cached: Mutex<Option<Tolerances>>,
}

pub struct Field {
    zones: Vec<Zone>,
    shape: Shape,
    slots: Vec<Slot>,
    /// The cached tiles, oldest first.
    order: Mutex<VecDeque<TileIndex>>,
}

impl Field {
    pub fn new(near: &[Near], far: f64, ruler: Ruler, shape: Shape) -> Self {
        let zones = near.iter().map(|near| Zone::new(near, far, ruler.clone(), shape.rows)).collect();
        let slots = (0..shape.rows.div_ceil(TILE) * shape.cols.div_ceil(TILE)).map(|_| Slot::default()).collect();
        Self { zones, shape, slots, order: Mutex::default() }
    }

    /// The least tolerance on a segment within one cell, of those zones that could object to `error`.
    pub fn least_along(&self, ends: [Point; 2], error: f64) -> f64 {
        let strict = self.zones.iter().filter(|zone| zone.tolerance < error);
        strict.map(|zone| zone.least_along(ends.map(|end| [end.x, end.y]))).fold(f64::INFINITY, f64::min)
    }

    /// No node of a patch within one tile has less.
    #[inline]
    pub fn least_in(&self, patch: &Patch) -> f64 {
        let index = patch.tile();
        let summarise = || {
            let tolerances = self.tolerances(index)?;
            let mut least = vec![f32::INFINITY; SQUARES * SQUARES];
            for (run, nodes) in tolerances.chunks(SQUARE).enumerate() {
                let square = &mut least[run / TILE * SQUARES + run % SQUARES];
                *square = nodes.iter().copied().fold(*square, f32::min);
            }
            Some(least.into())
        };
        let Some(least) = self.slot(index).least.get_or_init(summarise) else { return f64::INFINITY };
        let [cols, rows] =
            [&patch.cols, &patch.rows].map(|nodes| nodes.start % TILE / SQUARE..(nodes.end - 1) % TILE / SQUARE + 1);
        rows.flat_map(|row| &least[row * SQUARES..][cols.clone()]).copied().fold(f32::INFINITY, f32::min).into()
    }

    fn slot(&self, (col, row): TileIndex) -> &Slot {
        &self.slots[row * self.shape.cols.div_ceil(TILE) + col]
    }

    fn tolerances(&self, index: TileIndex) -> Option<Tolerances> {
        let slot = self.slot(index);
        if let Some(None) = slot.least.get() {
            return None;
        }
        let mut cached = lock(&slot.cached);
        if cached.is_some() {
            return cached.clone();
        }
        let tolerances = self.paint(index)?;
        *cached = Some(tolerances.clone());
        drop(cached);
        let mut order = lock(&self.order);
        order.push_back(index);
        if order.len() > CACHED_TILES
            && let Some(oldest) = order.pop_front()
        {
            *lock(&self.slot(oldest).cached) = None;
        }
        Some(tolerances)
    }

    fn paint(&self, (col, row): TileIndex) -> Option<Tolerances> {
        let span = |tile: usize, nodes: usize| tile * TILE..nodes.min((tile + 1) * TILE);
        let mut tolerances = Vec::new();
        let mut lower = |col: usize, row: usize, tolerance: f64| {
            tolerances.resize(TILE * TILE, f32::INFINITY);
            let single = tolerance as f32;
            let own = &mut tolerances[row % TILE * TILE + col % TILE];
            *own = own.min(if f64::from(single) > tolerance { single.next_down() } else { single });
        };
        for zone in &self.zones {
            zone.paint(span(col, self.shape.cols), span(row, self.shape.rows), &mut lower);
        }
        (!tolerances.is_empty()).then(|| tolerances.into())
    }
}

/// One thread's handles on the tiles that it used last.
pub struct Cursor<'a> {
    pub field: &'a Field,
    held: [Option<(TileIndex, Option<Tolerances>)>; 4],
}

impl<'a> Cursor<'a> {
    pub fn new(field: &'a Field) -> Self {
        Self { field, held: Default::default() }
    }

    #[inline(always)]
    pub fn at(&mut self, node: Node) -> f64 {
        let (col, row) = (node.col as usize, node.row as usize);
        let index = (col / TILE, row / TILE);
        let held = &mut self.held[index.1 % 2 * 2 + index.0 % 2];
        held.take_if(|(own, _)| *own != index);
        let (_, tolerances) = held.get_or_insert_with(|| (index, self.field.tolerances(index)));
        tolerances.as_ref().map_or(f64::INFINITY, |tolerances| tolerances[row % TILE * TILE + col % TILE].into())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics while it holds a tile")
}

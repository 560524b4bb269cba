//! Random grids with the traits that real DEMs have, and worse.

use proptest::prelude::*;
use rasputin_raster::{Block, Heights, Shape};

#[derive(Clone, Copy, Debug)]
pub enum Relief {
    Hills,
    Flat,
    Plane,
    Spikes,
    Noise,
    Stairs,
    Coast,
}

#[derive(Clone, Copy, Debug)]
pub enum Voids {
    None,
    Speckle,
    Blobs,
    Islands,
    Rim,
}

#[derive(Clone, Copy, Debug)]
pub enum Storage {
    Single,
    Double,
    Whole,
}

#[derive(Clone, Copy, Debug)]
pub struct Terrain {
    pub shape: Shape,
    pub relief: Relief,
    pub voids: Voids,
    pub storage: Storage,
    pub seed: u64,
}

/// Tiny, small, a strip either way, or around the size of a tile.
pub fn shapes() -> impl Strategy<Value = Shape> {
    let sides = prop_oneof![
        2 => (2..4usize, 2..4usize),
        8 => (2..60usize, 2..60usize),
        2 => (2..5usize, 250..1100usize),
        2 => (250..1100usize, 2..5usize),
        1 => (254..260usize, 254..260usize),
        1 => (100..140usize, 510..530usize),
    ];
    sides.prop_map(|(rows, cols)| Shape { rows, cols })
}

pub fn terrains(shapes: impl Strategy<Value = Shape>) -> impl Strategy<Value = Terrain> {
    use Relief::*;
    let reliefs = prop::sample::select(&[Hills, Hills, Flat, Plane, Spikes, Noise, Stairs, Coast]);
    let voids =
        prop::sample::select(&[Voids::None, Voids::None, Voids::Speckle, Voids::Blobs, Voids::Islands, Voids::Rim]);
    let storage = prop::sample::select(&[Storage::Single, Storage::Double, Storage::Whole]);
    (shapes, reliefs, voids, storage, any::<u64>()).prop_map(|(shape, relief, voids, storage, seed)| Terrain {
        shape,
        relief,
        voids,
        storage,
        seed,
    })
}

impl Terrain {
    pub fn hills(rows: usize, cols: usize) -> Self {
        Self {
            shape: Shape { rows, cols },
            relief: Relief::Hills,
            voids: Voids::None,
            storage: Storage::Single,
            seed: 1,
        }
    }

    pub fn block(&self) -> Block {
        let nodes = (0..self.shape.rows).flat_map(|row| (0..self.shape.cols).map(move |col| (col, row)));
        let heights = nodes.map(|(col, row)| if self.is_void(col, row) { f64::NAN } else { self.height(col, row) });
        let heights = match self.storage {
            Storage::Single => Heights::Single(heights.map(|height| height as f32).collect()),
            Storage::Double => Heights::Double(heights.collect()),
            Storage::Whole => Heights::Single(heights.map(|height| height.round() as f32).collect()),
        };
        Block { shape: self.shape, heights }
    }

    /// From 0 to 1.
    fn random(&self, col: usize, row: usize) -> f64 {
        let mixed = (self.seed ^ (col as u64) << 32 ^ row as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// From -1 to 1, over about `length` cells.
    fn wave(&self, col: usize, row: usize, length: f64) -> f64 {
        let (x, y, phase) = (col as f64 / length, row as f64 / length, self.random(0, 0) * 6.0);
        (x + phase + (0.7 * y).sin()).sin() * (1.3 * y - phase).cos()
    }

    fn height(&self, col: usize, row: usize) -> f64 {
        let hills = 80.0 * self.wave(col, row, 37.0) + 9.0 * self.wave(2 * row + col, 3 * col + row, 14.0).abs();
        match self.relief {
            Relief::Hills => 1500.0 + hills,
            Relief::Flat => 412.3,
            Relief::Plane => 0.25 * col as f64 - 3.0 * row as f64,
            Relief::Spikes => 900.0 * f64::from(self.random(row, col) < 0.002),
            Relief::Noise => 8.0 * self.random(row, col),
            Relief::Stairs => 20.0 * (hills / 20.0).floor(),
            Relief::Coast => (hills - 40.0).max(0.0),
        }
    }

    fn is_void(&self, col: usize, row: usize) -> bool {
        match self.voids {
            Voids::None => false,
            Voids::Speckle => self.random(col, row) < 0.04,
            Voids::Blobs => self.wave(col, row, 11.0) > 0.8,
            Voids::Islands => self.wave(col, row, 7.0) < 0.3,
            Voids::Rim => row == 0 || (col == 0 && row.is_multiple_of(97)),
        }
    }
}

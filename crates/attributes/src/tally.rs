//! What lies under one triangle.

use rasputin_vector::Point;

/// The dominant class of a triangle that has none.
pub const NO_CLASS: i64 = -9999;
/// A part of a triangle or a cell that is smaller than this comes from the rounding of coordinates.
pub const SLIVER: f64 = 1e-8;

/// Areas are in any one unit.
#[derive(Default)]
pub struct Tally {
    pub uncovered: f64,
    pub covered: f64,
    /// An area up to this is only touched.
    pub least: f64,
    /// The amount, or the values times their weights.
    pub sum: f64,
    pub weight: f64,
    pub classes: Areas,
}

impl Tally {
    pub fn clear(&mut self) {
        self.classes.0.clear();
        (self.uncovered, self.covered, self.least, self.sum, self.weight) = Default::default();
    }
}

/// Areas by key, in order of the keys.
#[derive(Default)]
pub struct Areas(pub Vec<(i64, f64)>);

impl Areas {
    #[inline]
    pub fn add(&mut self, key: i64, area: f64) {
        match self.0.binary_search_by_key(&key, |entry| entry.0) {
            Ok(index) => self.0[index].1 += area,
            Err(index) => self.0.insert(index, (key, area)),
        }
    }
}

/// A source of values, in its own coordinates.
pub trait Cover: Sync {
    /// What one thread keeps from one triangle to the next.
    type Scratch: Default;

    /// Triangles are visited in the order of this key of a corner, so that what is read serves many.
    fn place(&self, _corner: Point) -> u32 {
        0
    }

    /// `ring` is closed, runs either way round, and may be overwritten.
    fn measure(&self, ring: &mut Vec<Point>, scratch: &mut Self::Scratch, tally: &mut Tally) -> Result<(), String>;
}

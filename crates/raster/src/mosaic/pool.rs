//! Keeps only the tiles that were read last open.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::{HeightSource, Heights, ReadError, Shape, SharedHeights, Window};

const OPEN_TILES: usize = 32;

/// The open tiles, with the longest unused first.
#[derive(Clone, Default)]
pub struct Pool(Arc<Mutex<VecDeque<SharedHeights>>>);

struct Pooled {
    source: SharedHeights,
    pool: Pool,
}

impl Pool {
    /// The same heights, from files that are open only while they are among the last read.
    pub fn admit(&self, source: SharedHeights) -> SharedHeights {
        self.used(&source);
        Arc::new(Pooled { source, pool: self.clone() })
    }

    fn used(&self, source: &SharedHeights) {
        let mut open = self.0.lock().expect("no panic under this lock");
        open.retain(|other| !Arc::ptr_eq(other, source));
        open.push_back(source.clone());
        let oldest = if open.len() > OPEN_TILES { open.pop_front() } else { None };
        drop(open);
        oldest.inspect(|oldest| oldest.close());
    }
}

impl HeightSource for Pooled {
    fn shape(&self) -> Shape {
        self.source.shape()
    }

    fn read_unit(&self) -> Shape {
        self.source.read_unit()
    }

    fn read(&self, window: Window) -> Result<Heights, ReadError> {
        let heights = self.source.read(window);
        self.pool.used(&self.source);
        heights
    }
}

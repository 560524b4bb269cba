//! The one way onto a rung: a copy, an exact aggregation or a single resample, by window.
//!
//! A cell's value depends neither on the window that it is read in nor on the source's layout.

mod mapping;
mod nested;
mod overlap;
mod plan;
mod sample;
mod spread;
mod tally;

use rasputin_raster::{Crs, CrsError, ReadError, Shape, Window};

use self::mapping::Mapping;
use self::nested::Nested;
pub use self::plan::{Grid, Method};
use self::spread::Footprint;
use self::tally::{Mean, Mode, Only, Tallies, Tally, Total};
use crate::{CellSource, Class, Extent, Rung, Shift, Value};

/// The most that is read from a source at once. Cells are added up chunk by chunk, so chunks are anchored to the source.
const CHUNK: Shape = Shape { rows: 1024, cols: 4096 };

#[derive(Debug, thiserror::Error)]
pub enum EntryError {
    #[error("its CRS does not say where on the globe it lies")]
    NoCrs,
    #[error("none of it lies on the globe")]
    OffTheGlobe,
    #[error("a sum of its cells does not fit in 64 bits")]
    Overflow,
    #[error(transparent)]
    Crs(#[from] CrsError),
    #[error(transparent)]
    Read(#[from] ReadError),
}

/// How a grid enters a rung. It holds no cells, and serves any number of threads.
#[derive(Clone, Debug)]
pub struct Entry {
    pub rung: Rung,
    pub class: Class,
    pub method: Method,
    /// The source's footprint, snapped outward. It crosses the antimeridian if the source does.
    pub extent: Extent,
    /// The source's, handed on.
    pub shift: Option<Shift>,
    /// WGS 84, if the source's coordinates are transformed.
    pub reprojected_to: Option<Crs>,
    /// The source's cells along a side of one of the rung's, roughly.
    pub coarsening: f64,
    /// The footprint before it is cut to one turn of the globe.
    reach: Extent,
    route: Route,
}

#[derive(Clone, Debug)]
enum Route {
    Nested(Nested),
    Resampled(Box<Mapping>, Footprint),
}

/// The cells of a window, row by row.
#[derive(Clone, Debug)]
pub struct Entered<V> {
    /// With the class's empty value where the source has none.
    pub values: Vec<V>,
    /// The share of each cell, from 0 to 1, that the source has a value for. Times its hectares, the observed area.
    pub cover: Vec<f64>,
}

impl Entry {
    /// Any window of the globe, on the calling thread. Memory follows the window, however much source lies under it.
    pub fn read<V: Value>(&self, source: &dyn CellSource<V>, window: Extent) -> Result<Entered<V>, EntryError> {
        match (self.method, self.class) {
            (Method::Copy | Method::Nearest | Method::Bilinear, _) => self.tally::<V, Only<V>>(source, window),
            (_, Class::Extensive) => self.tally::<V, Total<V>>(source, window),
            (_, Class::Categorical { .. }) => self.tally::<V, Mode<V>>(source, window),
            (_, Class::Intensive(_) | Class::Covariate) => self.tally::<V, Mean>(source, window),
        }
    }

    /// Whether the source lies under any cell of the window.
    pub fn reaches(&self, window: Extent) -> bool {
        self.turns_of(window).any(|window| window.shared_with(self.reach).is_some())
    }

    /// Where the source lies, if its cells only have to be put there.
    pub(crate) fn copied_to(&self) -> Option<Extent> {
        (self.method == Method::Copy && self.is_inside_globe()).then_some(self.reach)
    }

    /// The source's cells under a window, if they nest in it.
    pub(crate) fn nested_under(&self, window: Extent) -> Option<Window> {
        match &self.route {
            Route::Nested(nested) if self.is_inside_globe() => nested.under(window).map(Extent::window),
            _ => None,
        }
    }

    fn is_inside_globe(&self) -> bool {
        self.reach.shared_with(self.rung.globe()) == Some(self.reach)
    }

    /// The window as the source may count its longitudes, which can start at any meridian and can meet themselves.
    fn turns_of(&self, window: Extent) -> impl Iterator<Item = Extent> {
        let turn = self.rung.shape().cols as i64;
        let turns = (self.reach.col - window.end()[0]).div_euclid(turn)..=(self.reach.end()[0] - window.col) / turn;
        turns.map(move |turns| Extent { col: window.col + turns * turn, ..window })
    }

    fn tally<V: Value, T: Tally<V>>(
        &self,
        source: &dyn CellSource<V>,
        window: Extent,
    ) -> Result<Entered<V>, EntryError> {
        let count = window.rows * window.cols;
        let mut tallies = Tallies { cells: vec![T::default(); count], cover: vec![0.0; count] };
        for window in self.turns_of(window) {
            let Some(cells) = window.shared_with(self.reach) else { continue };
            match (&self.route, self.method) {
                (Route::Nested(nested), _) => nested.gather(source, window, &mut tallies)?,
                (Route::Resampled(mapping, _), Method::Nearest | Method::Bilinear) => {
                    sample::sample(mapping, self.method == Method::Bilinear, source, [cells, window], &mut tallies)?;
                }
                (Route::Resampled(mapping, footprint), _) => footprint.spread(mapping, source, window, &mut tallies)?,
            }
        }
        let Tallies { cells, mut cover } = tallies;
        let empty = self.class.empty_value().map_or(V::MISSING, V::from_i64);
        let mut overflow = false;
        let finish = |(tally, cover): (T, &mut f64)| {
            *cover = cover.min(1.0);
            let value = if *cover > 0.0 { tally.value() } else { Some(empty) };
            overflow |= value.is_none();
            value.unwrap_or(empty)
        };
        let values = cells.into_iter().zip(&mut cover).map(finish).collect();
        if overflow { Err(EntryError::Overflow) } else { Ok(Entered { values, cover }) }
    }
}

//! A DEM at another rung: a POG's overview, or its heights entered as a covariate.

use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::Arc;

use gdal::GdalOpenFlags;
use gdal::raster::GdalDataType;
use rasputin_raster::{Crs, HeightSource, Heights, ReadError, Shape, Window, open_dataset};

use crate::{
    Band, CellSource, Class, Dem, DemSource, Entry, EntryError, Extent, Grid, Method, Registration, Rung, Value,
};

/// A finer rung adds no detail, so it may not make a DEM this many times larger and also larger than `MANY_NODES`.
const MOST_GROWTH: f64 = 100.0;
const MANY_NODES: f64 = 1e9;

/// How a DEM came to the rung that was asked for.
#[derive(Clone, Debug)]
pub struct Entrance {
    pub method: Method,
    /// The CRS of its nodes, where that is no longer the header's.
    pub crs: Option<Crs>,
}

impl Dem {
    /// Where the cells lie, as an entry asks for it.
    pub fn grid(&self) -> Grid<'_> {
        Grid {
            geometry: self.geometry,
            crs: self.crs(),
            aligned: self.rung.filter(|_| self.on_global_grid),
            shift: self.shift,
            point_registered: self.is_point_registered(),
        }
    }

    /// For the DEM of one file: its overview at the rung asked for if it has one to read, and otherwise itself.
    pub(crate) fn with_overview(self, source: &DemSource) -> Result<Self, ReadError> {
        let Some(rung) = source.arcseconds else { return Ok(self) };
        Ok(self.overview_at(rung, source.registration.unwrap_or_default())?.unwrap_or(self))
    }

    /// A POG's overview, if it lies on the global grid.
    fn overview_at(&self, rung: Rung, registration: Registration) -> Result<Option<Self>, ReadError> {
        // An overview has already blended a value that only the user calls NoData.
        let as_written = self.header.more_nodata.is_empty() && self.header.reversed == [false; 2];
        let is_pog =
            self.class() == Some("covariate") && self.on_global_grid && !self.is_point_registered() && as_written;
        let factor = self.rung.filter(|_| is_pog).and_then(|own| own.factor_to(rung)).filter(|&factor| factor > 1);
        let Some(factor) = factor.map(|factor| factor as i64) else { return Ok(None) };
        let (Shape { rows, cols }, [col, row]) = (self.geometry.shape, self.geometry.first.map(|index| index as i64));
        let base = Extent { row, col, rows, cols };
        if [base.start(), base.end()].as_flattened().iter().any(|index| index % factor != 0) {
            return Ok(None);
        }
        let [start, end] = [base.start(), base.end()].map(|corner| corner.map(|index| index / factor));
        let cells = Extent::between(start, end);
        let dataset = open_dataset(&self.name, GdalOpenFlags::GDAL_OF_RASTER)?;
        let overview = |level| dataset.rasterband(self.header.band).and_then(|band| band.overview(level)).ok();
        let level = (0..).map_while(overview).position(|band| band.size() == (cells.cols, cells.rows));
        Ok(level.map(|level| {
            let (band, header) = (Band::new(&self.name, &self.header).overview(level), &self.header);
            let heights =
                Overview { band, shape: cells.shape(), block: header.block, scaling: [header.scale, header.offset] };
            self.moved(rung, cells, Arc::new(heights), Entrance { method: Method::Overview, crs: None }, registration)
        }))
    }

    /// The heights that a covariate POG made from this DEM holds at the rung asked for. None is read yet.
    pub(crate) fn at_rung(self, source: &DemSource) -> Result<Self, ReadError> {
        let Some(rung) = source.arcseconds else { return Ok(self) };
        let registration = source.registration.unwrap_or_default();
        if self.header.data_type.is_integer() && self.is_unscaled() {
            self.entered::<i64>(rung, registration)
        } else {
            self.entered::<f64>(rung, registration)
        }
    }

    fn entered<V: Value>(self, rung: Rung, registration: Registration) -> Result<Self, ReadError> {
        let refusal = |cause: String| ReadError { name: format!("{} at {rung}", self.name.display()), cause };
        let entry = Entry::new::<V>(self.grid(), rung, Class::Covariate).map_err(|error| match error {
            EntryError::NoCrs | EntryError::OffTheGlobe => {
                refusal(format!("{error}; give --dem-crs, or no --arcseconds"))
            }
            _ => refusal(error.to_string()),
        })?;
        if entry.method == Method::Copy {
            return Ok(Self { entrance: self.entrance.or(Some(Entrance { method: Method::Copy, crs: None })), ..self });
        }
        let (extent, shift) = (entry.extent, entry.shift);
        let entrance = Entrance { method: entry.method, crs: entry.reprojected_to.clone() };
        let Shape { rows, cols } = extent.shape();
        if rows < 2 || cols < 2 {
            return Err(refusal(format!("it covers only {rows} x {cols} cells; give a smaller --arcseconds")));
        }
        if entry.coarsening.powi(-2) > MOST_GROWTH && rows as f64 * cols as f64 > MANY_NODES {
            return Err(refusal(format!("it would grow to {rows} x {cols} cells; give a larger --arcseconds")));
        }
        let single = self.header.data_type == GdalDataType::Float32 && self.is_unscaled();
        let heights =
            AtRung::<V> { name: self.name.clone(), source: self.heights.clone(), entry, single, stored: PhantomData };
        Ok(Self { shift, ..self }.moved(rung, extent, Arc::new(heights), entrance, registration))
    }

    fn is_unscaled(&self) -> bool {
        (self.header.scale, self.header.offset) == (1.0, 0.0)
    }

    fn moved(
        &self,
        rung: Rung,
        cells: Extent,
        heights: Arc<dyn HeightSource + Send>,
        entrance: Entrance,
        registration: Registration,
    ) -> Self {
        let undone = self.shift.and_then(|shift| shift.applied_at).filter(|_| registration == Registration::Surveyed);
        let geometry = rung.geometry(cells, undone.map_or(0.0, Rung::degrees));
        Self { heights, geometry, rung: Some(rung), on_global_grid: true, entrance: Some(entrance), ..self.clone() }
    }
}

struct Overview {
    band: Band,
    shape: Shape,
    block: Shape,
    /// Scale and offset.
    scaling: [f64; 2],
}

impl HeightSource for Overview {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn read_unit(&self) -> Shape {
        self.block
    }

    fn read(&self, window: Window) -> Result<Heights, ReadError> {
        let (stored, [scale, offset]): (Vec<f64>, _) = (self.band.cells(window)?, self.scaling);
        Ok(narrowed(stored.into_iter().map(|value| value * scale + offset).collect(), false))
    }

    fn close(&self) {
        self.band.close();
    }
}

struct AtRung<V> {
    name: PathBuf,
    source: Arc<dyn HeightSource + Send>,
    entry: Entry,
    /// Whether a POG would round the heights to single precision.
    single: bool,
    stored: PhantomData<V>,
}

impl<V: Value> HeightSource for AtRung<V> {
    fn shape(&self) -> Shape {
        self.entry.extent.shape()
    }

    fn read_unit(&self) -> Shape {
        let side = (2048.0 / self.entry.coarsening).clamp(1.0, 1024.0) as usize;
        Shape { rows: side.next_power_of_two(), cols: side.next_power_of_two() }
    }

    fn read(&self, window: Window) -> Result<Heights, ReadError> {
        let source = |window| {
            let cell = |height: f64| if height.is_nan() { V::MISSING } else { V::exact(height) };
            Ok(match self.source.read(window)? {
                Heights::Single(heights) => heights.into_iter().map(|height| cell(height.into())).collect(),
                Heights::Double(heights) => heights.into_iter().map(cell).collect(),
            })
        };
        let entered = self.entry.read::<V>(&source, self.entry.extent.part(window)).map_err(|error| match error {
            EntryError::Read(error) => error,
            other => ReadError { name: self.name.display().to_string(), cause: other.to_string() },
        })?;
        let height = |value: V| if value.is_missing() { f64::NAN } else { value.to_f64() };
        Ok(narrowed(entered.values.into_iter().map(height).collect(), self.single))
    }
}

/// In single precision if asked, or if that loses nothing.
fn narrowed(heights: Vec<f64>, asked: bool) -> Heights {
    if asked || heights.iter().all(|&height| height.is_nan() || f64::from(height as f32) == height) {
        Heights::Single(heights.into_iter().map(|height| height as f32).collect())
    } else {
        Heights::Double(heights)
    }
}

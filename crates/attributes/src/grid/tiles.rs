//! A raster's values, read a tile at a time into a bounded cache.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use rasputin_pog::{Band, CellSource, Class, Dem, DemSource, Metadata, Rung, metadata_of};
use rasputin_raster::{RasterFile, Shape, Window};

use crate::Attribute;
use crate::tally::NO_CLASS;

const CACHED_CELLS: usize = 1 << 25;
const LEAST_CELLS: usize = 1 << 16;
/// What rasters use for NoData, often without saying so.
const SENTINELS: [f64; 2] = [NO_CLASS as f64, -32768.0];
const HUGE: f64 = 1e30;
/// Doubles hold every whole number below this.
const LARGEST_CLASS: f64 = (1u64 << 53) as f64;

pub struct Tile {
    pub window: Window,
    /// NaN where there is none.
    pub values: Vec<f64>,
    /// A POG's denominator and its observed area, as shares of each cell.
    pub parts: [Option<Vec<f64>>; 2],
}

type Slot = Arc<OnceLock<Result<Arc<Tile>, String>>>;

#[derive(Default)]
struct Cache {
    slots: HashMap<u64, Slot>,
    oldest_first: VecDeque<u64>,
}

pub struct Tiles {
    pub dem: Dem,
    pub pog: Option<Metadata>,
    pub class: Class,
    pub class_from: &'static str,
    band: Band,
    parts: [Option<(Band, Rung)>; 2],
    scaling: [f64; 2],
    size: Shape,
    advice: String,
    cache: Mutex<Cache>,
}

impl Tiles {
    pub fn open(asked: &Attribute) -> Result<Self, String> {
        let mut source = DemSource::default();
        let band = asked.source.field.as_ref().map(|field| field.parse()).transpose();
        source.declared.band = (band.ok().filter(|_| asked.source.layer.is_none()))
            .ok_or("it is a raster, which has no layer or field; only the number of a band may follow #")?;
        let (mut dem, band) = open_band(&asked.source.file, &source)?;
        let pog = metadata_of(&dem).map_err(|error| error.cause)?;
        let header = dem.header.clone();
        let scaling = [header.scale, header.offset].map(|term| term / header.metres_per_unit.unwrap_or(1.0));
        let (class, class_from) = match (pog.as_ref().map(|pog| pog.class), asked.class) {
            (Some(own), Some(given)) if own.to_string() != given.to_string() => {
                return Err(format!("it is a POG of class {own}; leave out :{given}"));
            }
            (Some(own), _) => (own, "pog"),
            (None, Some(given)) => (given, "given"),
            (None, None) => (Class::guess(header.data_type.is_integer() && scaling == [1.0, 0.0]), "guessed"),
        };
        let mut part = |path: &Option<std::path::PathBuf>| {
            let Some(path) = path else { return Ok(None) };
            let failure = |cause| format!("it refers to {}: {cause}", path.display());
            let (other, band) = open_band(path, &DemSource::default()).map_err(failure)?;
            let cells = |dem: &Dem| (dem.rung, dem.geometry.first, dem.geometry.shape);
            let rung = other.rung.filter(|_| cells(&other) == cells(&dem));
            dem.files.extend(other.files);
            rung.map(|rung| Some((band, rung))).ok_or_else(|| failure("it lies on another grid".into()))
        };
        let parts = match &pog {
            Some(pog) => [part(&pog.denominator)?, part(&pog.observed_area)?],
            None => [None, None],
        };
        let cols = header.block.cols.next_power_of_two().clamp(256, 1 << 14);
        let size = Shape { rows: header.block.rows.next_power_of_two().min(512).max(LEAST_CELLS / cols), cols };
        let advice = asked.other_classes();
        Ok(Self { dem, pog, class, class_from, band, parts, scaling, size, advice, cache: Mutex::default() })
    }

    /// Tiles are numbered row by row.
    pub fn number(&self, row: usize, col: usize) -> u64 {
        let across = self.dem.geometry.shape.cols.div_ceil(self.size.cols);
        (row / self.size.rows * across + col / self.size.cols) as u64
    }

    /// The one that holds this cell.
    pub fn at(&self, row: usize, col: usize) -> Result<Arc<Tile>, String> {
        let (number, Shape { rows, cols }) = (self.number(row, col), self.size);
        let slot = {
            let Cache { slots, oldest_first } = &mut *self.cache.lock().expect("no panic under this lock");
            if !slots.contains_key(&number) {
                oldest_first.push_back(number);
                if oldest_first.len() > (CACHED_CELLS / (rows * cols)).max(2) {
                    oldest_first.pop_front().and_then(|oldest| slots.remove(&oldest));
                }
            }
            slots.entry(number).or_default().clone()
        };
        let window = Window { row: row / rows * rows, col: col / cols * cols, rows, cols };
        let window = window.shared_with(Window::whole(self.dem.geometry.shape)).expect("the cell is on the grid");
        slot.get_or_init(|| self.read(window).map(Arc::new)).clone()
    }

    pub fn close(&self) {
        *self.cache.lock().expect("no panic under this lock") = Cache::default();
    }

    /// A window, cut where tiles meet.
    pub fn parts_of(&self, window: Window) -> impl Iterator<Item = Window> {
        let Shape { rows, cols } = self.size;
        let starts = |first: usize, count: usize, size: usize| (first / size * size..first + count).step_by(size);
        let row = move |row| starts(window.col, window.cols, cols).map(move |col| Window { row, col, rows, cols });
        starts(window.row, window.rows, rows).flat_map(row).filter_map(move |tile| tile.shared_with(window))
    }

    pub fn read(&self, window: Window) -> Result<Tile, String> {
        let cells = |band: &Band| CellSource::<f64>::cells(band, window).map_err(|error| error.cause);
        let (mut values, [scale, offset]) = (cells(&self.band)?, self.scaling);
        let is_categorical = matches!(self.class, Class::Categorical { .. });
        // Outside a POG, 0 is a class like any other.
        let none = match self.pog {
            Some(Metadata { class: Class::Categorical { none }, .. }) => none as f64,
            _ => f64::NAN,
        };
        let is_undeclared = self.dem.header.nodata.is_none();
        for value in &mut values {
            if *value == none {
                *value = f64::NAN;
            } else if is_undeclared && (SENTINELS.contains(value) || value.abs() > HUGE)
                || is_categorical && *value == SENTINELS[0]
            {
                let value = if value.abs() > HUGE { format!("{value:e}") } else { value.to_string() };
                return Err(format!(
                    "it holds {value}, and does not declare it NoData; use gdal_edit.py -a_nodata {value}"
                ));
            }
            *value = *value * scale + offset;
            if is_categorical && !value.is_nan() && (*value as i64 as f64 != *value || value.abs() >= LARGEST_CLASS) {
                return Err(format!(
                    "it holds {value}, and classes are whole numbers of up to 15 digits; {}",
                    self.advice
                ));
            }
        }
        let shares = |(band, rung): &(Band, Rung)| {
            let mut hectares = cells(band)?;
            for (row, cells) in (window.row as i64..).zip(hectares.chunks_mut(window.cols)) {
                let whole = rung.hectares(self.dem.geometry.first[1] as i64 + row);
                cells.iter_mut().for_each(|cell| *cell = (*cell / whole).max(0.0));
            }
            Ok::<_, String>(hectares)
        };
        let [weights, observed] = self.parts.each_ref().map(|part| part.as_ref().map(shares).transpose());
        Ok(Tile { window, values, parts: [weights?, observed?] })
    }
}

fn open_band(path: &Path, source: &DemSource) -> Result<(Dem, Band), String> {
    // The reader's advice names the flags of a DEM.
    let reworded = |cause: String| {
        (cause.replace("the one with heights with --band", "one, as in FILE#1").replace("--band goes", "they go"))
            .replace("--dem-crs", "gdal_edit.py -a_srs")
            .replace("--dem", "--attribute")
    };
    let file = RasterFile::open(path, &source.declared).map_err(|error| reworded(error.cause))?;
    let band = Band::new(file.subdataset.as_ref().unwrap_or(&file.path), &file.header);
    Ok((Dem::of_file(file, source), band))
}

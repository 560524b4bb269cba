//! Decides where a DEM's samples lie, without resampling any.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rasputin_raster::{Bounds, Crs, CrsKind, Geometry, Header, HeightSource, RasterFile, ReadError};

use crate::metadata::recorded_shift;
use crate::{DemSource, Entrance, Rung, Tiling, mosaic};

/// The share of a cell by which a grid may miss the global one and still lie on it.
const ALIGNMENT: f64 = 1e-6;

/// Where the samples of a shifted grid are put.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Registration {
    /// Where the heights were measured.
    #[default]
    Surveyed,
    /// At the centres of the cells that address them.
    Cell,
}

/// Samples on grid lines are addressed as the cells to their south-east.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    /// The shift is half a cell of this rung. A coarse POG may not say which, and then it cannot be undone.
    pub applied_at: Option<Rung>,
}

impl Shift {
    /// Cells east and north, as POG metadata has it.
    pub const CELLS: &str = "+0.5,-0.5";
}

impl fmt::Display for Shift {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.applied_at {
            Some(rung) => write!(formatter, "{} cells at {rung}", Self::CELLS),
            None => write!(formatter, "{} cells at a rung that the file does not name, so not undone", Self::CELLS),
        }
    }
}

/// A raster or a mosaic of them, and what ingestion made of it.
#[derive(Clone)]
pub struct Dem {
    /// What messages call it.
    pub name: PathBuf,
    /// Every file that is read, sidecars included.
    pub files: Vec<PathBuf>,
    /// What the file says about itself; in a mosaic, one tile.
    pub header: Header,
    /// One for each node of `geometry`.
    pub heights: Arc<dyn HeightSource + Send>,
    /// Where the samples lie. On the global grid, `first` is the global index.
    pub geometry: Geometry,
    pub rung: Option<Rung>,
    /// Whether every sample has an address in the rung's global grid.
    pub on_global_grid: bool,
    pub shift: Option<Shift>,
    /// Present if a rung was asked for.
    pub entrance: Option<Entrance>,
    /// `geometry` before it was cut to a window.
    pub whole: Geometry,
    /// The box that it was cut to, in the header's CRS.
    pub bbox: Option<Bounds>,
    pub tiling: Option<Tiling>,
}

impl Dem {
    /// Reads headers, and no height.
    pub fn open(source: &DemSource) -> Result<Self, ReadError> {
        let Some(name) = source.paths.iter().min() else {
            return Err(ReadError { name: "the DEM".into(), cause: "no path is given".into() });
        };
        let failure = |cause| ReadError { name: name.display().to_string(), cause };
        let mut tiles = mosaic::open_tiles(source)?;
        let files = tiles.iter_mut().flat_map(|tile| std::mem::take(&mut tile.files)).collect();
        // The cells of a rung may reach into tiles beside the box.
        if let Some(bbox) = source.bbox.as_ref().filter(|_| source.arcseconds.is_none()) {
            tiles = bbox.choose(tiles).map_err(failure)?;
        }
        let dem = Self { name: name.clone(), files, ..mosaic::assemble(tiles)? }.at_rung(source)?;
        let dem = Self { whole: dem.geometry, ..dem };
        match &source.bbox {
            Some(bbox) => bbox.cut(&dem).map_err(failure),
            None => Ok(dem),
        }
    }

    pub(crate) fn open_file(path: &Path, source: &DemSource) -> Result<Self, ReadError> {
        Ok(Self::of_file(RasterFile::open(path, &source.declared)?, source))
    }

    /// One raster that is already open.
    pub fn of_file(file: RasterFile, source: &DemSource) -> Self {
        let header = file.header.clone();
        let geometry = header.geometry;
        let mut dem = Self {
            name: file.path.clone(),
            files: header.files.clone(),
            header,
            heights: Arc::new(file),
            geometry,
            rung: None,
            on_global_grid: false,
            shift: None,
            entrance: None,
            whole: geometry,
            bbox: None,
            tiling: None,
        };
        let in_degrees = dem.crs().is_some_and(|crs| crs.kind == CrsKind::Geographic && crs.unit == 1.0);
        if in_degrees
            && geometry.axes.is_none()
            && let Some(rung) = Rung::snap(geometry.spacing, geometry.shape)
        {
            dem.enter(rung, source.registration.unwrap_or_default());
        }
        Self { whole: dem.geometry, ..dem }
    }

    pub fn crs(&self) -> Option<&Crs> {
        self.entrance.as_ref().and_then(|entrance| entrance.crs.as_ref()).or(self.header.crs.as_ref())
    }

    /// Whether the file calls its values samples at points, as opposed to means over cells.
    pub fn is_point_registered(&self) -> bool {
        self.header.metadata.get("AREA_OR_POINT").is_some_and(|value| value.eq_ignore_ascii_case("point"))
    }

    /// The variable class that a POG declares.
    pub fn class(&self) -> Option<&str> {
        self.header.metadata.get("POG_VARIABLE_CLASS").map(String::as_str)
    }

    fn enter(&mut self, rung: Rung, registration: Registration) {
        let cell = rung.degrees();
        let Geometry { shape, origin, .. } = self.geometry;
        let corner = self.geometry.point([-0.5; 2]);
        let global = |inset: f64| Geometry::new(shape, [-180.0 + inset, 90.0 - inset], [cell; 2]);
        let grid_index = |point| {
            let position = global(0.0).position(point);
            position.iter().all(|index| (index - index.round()).abs() <= ALIGNMENT).then(|| position.map(f64::round))
        };
        self.rung = Some(rung);
        let first = if self.is_point_registered()
            && let Some(first) = grid_index(origin)
        {
            self.shift = Some(Shift { applied_at: Some(rung) });
            first
        } else if let Some(first) = grid_index(corner) {
            self.shift = recorded_shift(&self.header.metadata, rung);
            first
        } else {
            self.geometry.spacing = [cell; 2];
            return;
        };
        let undone = self.shift.and_then(|shift| shift.applied_at).filter(|_| registration == Registration::Surveyed);
        self.geometry = Geometry { first, ..global((cell - undone.map_or(0.0, Rung::degrees)) / 2.0) };
        self.on_global_grid = true;
    }
}

//! Cuts a DEM to a box or a window. No height is read.

use std::sync::Arc;

use rasputin_raster::{Bounds, Cropped, Crs, Geometry, Mosaic, Shape, Tile, Window};

use crate::Dem;

/// The part of a DEM to read, snapped outward to nodes.
#[derive(Clone, Debug)]
pub struct BoundingBox {
    pub bounds: Bounds,
    /// The DEM's, unless given.
    pub crs: Option<Crs>,
}

impl BoundingBox {
    fn in_crs(&self, own: Option<&Crs>) -> Result<Bounds, String> {
        let Bounds { west, south, east, north } = self.bounds;
        let wraps = self.crs.as_ref().or(own).and_then(Crs::full_turn).is_some();
        let is_finite = [west, south, east, north].iter().all(|side| side.is_finite());
        if !(is_finite && south < north && (west < east || (wraps && west > east))) {
            return Err(format!("--bbox takes XMIN YMIN XMAX YMAX, and {} is no box", self.bounds));
        }
        match (&self.crs, own) {
            (None, _) => Ok(self.bounds),
            (Some(crs), Some(own)) => self.bounds.reprojected(crs, own).map_err(|error| format!("--bbox {error}")),
            (Some(_), None) => Err("it has no CRS to convert --bbox to; give --dem-crs, or no --bbox-crs".into()),
        }
    }

    /// The tiles with a node in the snapped box.
    pub(crate) fn choose(&self, tiles: Vec<Dem>) -> Result<Vec<Dem>, String> {
        let mut known: Vec<(Option<&str>, Result<Bounds, String>)> = Vec::new();
        let mut chosen = Vec::new();
        for tile in &tiles {
            let wkt = tile.crs().map(|crs| crs.wkt.as_str());
            let index = known.iter().position(|(other, _)| *other == wkt).unwrap_or_else(|| {
                known.push((wkt, self.in_crs(tile.crs())));
                known.len() - 1
            });
            let bounds = known[index].1.clone()?.turned_to(&tile.geometry, tile.crs());
            chosen.extend(bounds.window_on(&tile.geometry).map(|_| tile.clone()));
        }
        if chosen.is_empty() {
            let spans = tiles.iter().map(|tile| Bounds::of(&tile.geometry));
            let span = spans.reduce(|a, b| {
                [a.west.min(b.west), a.south.min(b.south), a.east.max(b.east), a.north.max(b.north)].into()
            });
            return Err(self.misses(span.unwrap_or(self.bounds), tiles[0].crs()));
        }
        Ok(chosen)
    }

    pub(crate) fn cut(&self, dem: &Dem) -> Result<Dem, String> {
        let asked = self.in_crs(dem.header.crs.as_ref())?;
        // A DEM that was entered onto a rung may have left its own CRS.
        let bounds =
            Self { bounds: asked, crs: dem.header.crs.clone() }.in_crs(dem.crs())?.turned_to(&dem.geometry, dem.crs());
        let (dem, bounds) = dem.continued_for(bounds).unwrap_or((dem.clone(), bounds));
        let window = bounds.window_on(&dem.geometry);
        let window = window.ok_or_else(|| self.misses(Bounds::of(&dem.geometry), dem.crs()))?;
        Ok(Dem { bbox: Some(asked), ..dem.window(window) })
    }

    fn misses(&self, span: Bounds, own: Option<&Crs>) -> String {
        let place = |bounds, crs: Option<&Crs>| crs.map_or(format!("{bounds}"), |crs| format!("{bounds} in {crs}"));
        format!(
            "--bbox misses it; give west, south, east and north, in the DEM's CRS or that of --bbox-crs\n  \
             the box spans {}\n  the DEM spans {}",
            place(self.bounds, self.crs.as_ref()),
            place(span, own)
        )
    }
}

/// A window of a grid, on the same lattice.
pub(crate) fn cut(grid: Geometry, window: Window) -> Geometry {
    let first = [grid.first[0] + window.col as f64, grid.first[1] + window.row as f64];
    Geometry { shape: window.shape(), first, ..grid }
}

impl Dem {
    /// The nodes of a window that lies inside the grid. They keep their coordinates to the bit.
    pub fn window(&self, window: Window) -> Self {
        if window == Window::whole(self.geometry.shape) {
            return self.clone();
        }
        let heights = Arc::new(Cropped { source: self.heights.clone(), window });
        Self { geometry: cut(self.geometry, window), heights, ..self.clone() }
    }

    /// A grid that goes round the globe twice over, if it does so once and `bounds` cross its rim.
    fn continued_for(&self, bounds: Bounds) -> Option<(Self, Bounds)> {
        let (turn, Shape { rows, cols }) = (self.crs().and_then(Crs::full_turn)?, self.geometry.shape);
        let columns = turn / self.geometry.spacing[0];
        let ([[first, _], [last, _]], period) = (bounds.corners_on(&self.geometry), columns.round() as usize);
        let crosses = (first < -1.0 || last > cols as f64) && last - first < columns;
        if !crosses || cols < period || (columns - columns.round()).abs() > 0.01 {
            return None;
        }
        let copy = |col| {
            let place = Window { row: 0, col, rows, cols };
            Tile { name: self.name.clone(), place, heights: self.heights.clone(), rank: 0 }
        };
        let geometry = Geometry { shape: Shape { rows, cols: cols + period }, ..self.geometry };
        let heights = Arc::new(Mosaic::new(geometry.shape, vec![copy(0), copy(period)], &Arc::default()));
        let shift = if first < 0.0 { turn } else { 0.0 };
        let bounds = Bounds { west: bounds.west + shift, east: bounds.east + shift, ..bounds };
        Some((Self { geometry, heights, ..self.clone() }, bounds))
    }
}

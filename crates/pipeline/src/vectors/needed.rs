//! The part of a DEM that a domain needs: the window around it, and the squares in that window that it touches.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rasputin_mesh::Kind;
use rasputin_noding::Role;
use rasputin_pog::Dem;
use rasputin_raster::{Crs, Sparse, Window};
use rasputin_refinement::Constraints;
use rasputin_vector::{Extent, Point, Shape};

use super::area::extent_of;
use super::clip::clip;
use super::densify::densify;
use super::grid::Grid;
use super::input::Input;
use crate::{Error, Unmeshable, Unusable, Vectors};

/// Cells around the domain, so that the window's rim never touches it.
const MARGIN: f64 = 2.0;

/// A domain on the whole DEM.
pub(crate) struct Outline<'a> {
    dem: &'a Dem,
    vectors: &'a Vectors,
    input: Input,
}

impl<'a> Outline<'a> {
    pub fn read(vectors: &'a Vectors, dem: &'a Dem) -> Result<Option<Self>, Error> {
        let Some((source, kind)) = vectors.sources().find(|&(_, kind)| kind == Kind::Domain) else { return Ok(None) };
        let input = Input::read(source, kind, &grid(vectors, dem, None)?)?;
        Ok(Some(Self { dem, vectors, input }))
    }

    /// Around its corners. On a map, its sides may bulge past them.
    pub fn rough_window(&self) -> Window {
        self.window_of(&self.input.shapes, [0.0; 2])
    }

    /// `map` is the mesh's CRS, if it is not the DEM's.
    pub fn window(mut self, map: Option<&Crs>) -> Result<Window, Error> {
        let grid = grid(self.vectors, self.dem, map)?;
        if let Some(map) = map {
            densify(&mut self.input.shapes, &grid, map)
                .map_err(|error| Unusable::from(error).of(&self.input.source))?;
        }
        let moved = self.vectors.simplify.metres() + self.vectors.snap_spacing.metres();
        // Cells narrow towards the poles.
        let near = self::grid(self.vectors, &self.dem.window(self.rough_window()), map)?;
        Ok(self.window_of(&self.input.shapes, near.cell_m().map(|side| (2.0 * moved / side).floor())))
    }

    /// The rings of each polygon, cut a little beyond the DEM.
    pub fn polygons(&self) -> Vec<Vec<Vec<Point>>> {
        let around = Extent { min: [0.0; 2], max: self.dem.geometry.last() }.grown([0.5; 2]);
        self.input.shapes.iter().filter_map(|shape| Some(clip(shape, around)?.paths)).collect()
    }

    fn window_of(&self, shapes: &[Shape], margin: [f64; 2]) -> Window {
        let nodes = Extent { min: [0.0; 2], max: self.dem.geometry.last() };
        let inside: Vec<_> = shapes.iter().filter_map(|shape| clip(shape, nodes)).collect();
        window_around(extent_of(&inside).grown(margin), self.dem)
    }
}

fn grid(vectors: &Vectors, dem: &Dem, map: Option<&Crs>) -> Result<Grid, Error> {
    Grid::new(dem, map, vectors.snap_spacing.metres()).map_err(|error| Unmeshable::from(error).of(&dem.name))
}

/// `extent` is in columns and rows. If it misses the DEM, the window is all of that.
pub(crate) fn window_around(extent: Extent, dem: &Dem) -> Window {
    let (Extent { min, max }, shape) = (extent.grown([MARGIN; 2]), dem.geometry.shape);
    // Rounded to the nearest node, since a side is often on one but for rounding.
    let window = Window::between(min.map(|at| (at + 0.25).floor()), max.map(|at| (at - 0.25).ceil()), shape);
    window.filter(|window| window.rows > 1 && window.cols > 1).unwrap_or(Window::whole(shape))
}

/// The DEM with NoData in the squares that the domain stays clear of.
pub(crate) fn thinned(dem: Dem, constraints: &Constraints) -> Dem {
    let side = Sparse::SIDE as f64;
    let last = dem.geometry.last().map(|last| (last / side).floor());
    let squares = |axis: usize, low: f64, high: f64| low.max(0.0) as usize..(high.min(last[axis]) + 1.0) as usize;
    let in_squares = |pixel: [i64; 2]| -> Point {
        [0, 1].map(|axis| pixel[axis] as f64 / f64::from(constraints.pixels_per_cell[axis]) / side)
    };
    let (mut wanted, margin) = (HashSet::new(), MARGIN / side);
    let mut polygons = constraints.features.iter().filter(|feature| matches!(feature.role, Role::Domain)).peekable();
    if polygons.peek().is_none() {
        return dem;
    }
    for polygon in polygons {
        // Where the rings cross the middle of each row of squares.
        let mut crossings = BTreeMap::<usize, Vec<f64>>::new();
        for pair in polygon.paths.iter().flat_map(|ring| ring.windows(2)) {
            let (a, b) = (in_squares(pair[0]), in_squares(pair[1]));
            let (top, bottom) = (a[1].min(b[1]), a[1].max(b[1]));
            let col_at = |row: f64| a[0] + (b[0] - a[0]) * ((row - a[1]) / (b[1] - a[1])).clamp(0.0, 1.0);
            for row in squares(1, top - margin, bottom + margin) {
                let y = row as f64;
                let ends = if top == bottom { [a[0], b[0]] } else { [y - margin, y + 1.0 + margin].map(col_at) };
                let cols = squares(0, ends[0].min(ends[1]) - margin, ends[0].max(ends[1]) + margin);
                wanted.extend(cols.map(|col| (row, col)));
                if top <= y + 0.5 && y + 0.5 < bottom {
                    crossings.entry(row).or_default().push(col_at(y + 0.5));
                }
            }
        }
        for (row, mut cols) in crossings {
            cols.sort_by(f64::total_cmp);
            wanted.extend(cols.as_chunks().0.iter().flat_map(|&[west, east]| squares(0, west, east)).map(|c| (row, c)));
        }
    }
    Dem { heights: Arc::new(Sparse { source: dem.heights, wanted }), ..dem }
}

//! Chooses the way onto a rung from a grid's header.

use std::fmt;

use rasputin_raster::{Crs, CrsKind, Geometry, Reprojection};

use super::mapping::Mapping;
use super::nested::Nested;
use super::spread::Footprint;
use super::{Entry, EntryError, Route};
use crate::{Class, Extent, Rung, Shift, Value, Weighting};

/// A datum this near to WGS 84, about 3 m, is taken for it. NAD83 and ETRS89 are, and their products lie on rungs.
const SAME_DATUM_DEGREES: f64 = 3e-5;
/// A rung is coarser than a source if its cells are this much larger.
const COARSER: f64 = 1.005;

/// Where a source's cells lie.
#[derive(Clone, Copy, Debug)]
pub struct Grid<'a> {
    /// The cell centres. On a global grid only `shape` and `first`, the global index, are used.
    pub geometry: Geometry,
    pub crs: Option<&'a Crs>,
    /// The rung in whose global grid every cell has an address.
    pub aligned: Option<Rung>,
    pub shift: Option<Shift>,
    /// Such a grid, if shifted, repeats the first row and column of its neighbours.
    pub point_registered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Copy,
    /// A POG's own level. No entry has this method, since there is nothing to compute.
    Overview,
    /// The class's rule over whole cells of a finer rung.
    Aggregate,
    Sum,
    Average,
    Mode,
    Nearest,
    Bilinear,
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Entry {
    /// `V` is the type in which the source will be read.
    pub fn new<V: Value>(grid: Grid, rung: Rung, class: Class) -> Result<Self, EntryError> {
        let crs = grid.crs.filter(|crs| crs.kind != CrsKind::Local).ok_or(EntryError::NoCrs)?;
        let projection = globe_if_other(crs, &grid.geometry)?.map(|globe| (crs.clone(), globe));
        let reprojected_to = projection.as_ref().map(|(_, globe)| globe.clone());
        let aligned = grid.aligned.filter(|_| projection.is_none());
        // A shift is an address on the globe's grid. From another datum, samples go from where they are.
        let shift = grid.shift.filter(|_| aligned.is_some());
        let mut geometry = grid.geometry;
        if let Some(own) = aligned {
            geometry = own.geometry(without_repeats(&grid, own), 0.0);
        }

        let (method, coarsening, reach, route) = match aligned.and_then(|own| Some((own, own.factor_to(rung)?))) {
            Some((own, factor)) => {
                let [col, row] = geometry.first.map(|index| index as i64);
                let source = Extent { row, col, ..Extent::of_shape(geometry.shape) };
                let by_area = class == Class::Intensive(Weighting::Area);
                let nested = Nested { from: own, to: rung, factor: factor as i64, source, by_area };
                let method = if factor == 1 { Method::Copy } else { Method::Aggregate };
                (method, factor as f64, nested.extent(), Route::Nested(nested))
            }
            None => {
                let mut mapping = Mapping { source: geometry, rung, projection, middle: rung.shape().rows as f64 };
                let coarsening = centre(&mut mapping)?;
                let footprint = Footprint::of(&mapping)?;
                let method = match class {
                    Class::Extensive => Method::Sum,
                    Class::Categorical { .. } if coarsening > COARSER => Method::Mode,
                    _ if coarsening > COARSER => Method::Average,
                    Class::Intensive(_) | Class::Covariate if !V::IS_INTEGER => Method::Bilinear,
                    _ => Method::Nearest,
                };
                (method, coarsening, footprint.extent, Route::Resampled(Box::new(mapping), footprint))
            }
        };
        let globe = Extent::of_shape(rung.shape());
        let columns =
            if reach.cols >= globe.cols { globe } else { Extent { col: reach.col, cols: reach.cols, ..globe } };
        let rows = Extent { col: columns.col, cols: columns.cols, ..reach };
        let extent = rows.shared_with(columns).ok_or(EntryError::OffTheGlobe)?;
        Ok(Self { rung, class, method, extent, shift, reprojected_to, coarsening, reach, route })
    }
}

/// WGS 84, unless coordinates in `crs` can be taken as they are.
fn globe_if_other(crs: &Crs, geometry: &Geometry) -> Result<Option<Crs>, EntryError> {
    if crs.code.as_deref() == Some("EPSG:4326") {
        return Ok(None);
    }
    let globe = "EPSG:4326".parse()?;
    if crs.kind != CrsKind::Geographic || crs.unit != 1.0 {
        return Ok(Some(globe));
    }
    let [x, y] = geometry.point(geometry.last().map(|last| last / 2.0));
    let mut moved = [[x, y]];
    Reprojection::new(crs, &globe)?.apply(&mut moved);
    let [[east, north]] = moved;
    let distance = ((Mapping::beside(east, x, 360.0) - x) * y.to_radians().cos()).hypot(north - y);
    Ok(if distance <= SAME_DATUM_DEGREES { None } else { Some(globe) })
}

/// The cells of a grid on a rung, less the last row and column with which shifted tiles repeat their neighbours.
fn without_repeats(grid: &Grid, own: Rung) -> Extent {
    let per_degree = own.shape().rows / 180;
    let (geometry, shifted_here) = (grid.geometry, grid.point_registered && grid.shift.is_some());
    let trimmed =
        |count: usize| count - usize::from(shifted_here && count > 1 && count.checked_rem(per_degree) == Some(1));
    let [col, row] = geometry.first.map(|index| index as i64);
    Extent { row, col, rows: trimmed(geometry.shape.rows), cols: trimmed(geometry.shape.cols) }
}

/// Centres a mapping on its source, and measures how many source cells there lie along a cell of the rung.
fn centre(mapping: &mut Mapping) -> Result<f64, EntryError> {
    // The middle of an interrupted world map may have no place.
    let places = [[0.5, 0.5], [0.4, 0.4], [0.6, 0.6], [0.25, 0.5], [0.75, 0.5], [0.5, 0.25], [0.5, 0.75]];
    let (shape, turn) = (mapping.source.shape, mapping.turn());
    let starts = places.map(|[x, y]| [(x * shape.cols as f64).floor(), (y * shape.rows as f64).floor()]);
    // On a coarse rung, a small cell could vanish in the snap to its edges.
    let finest = Mapping { rung: Rung::all()[0], ..mapping.clone() };
    let scale = finest.turn() / turn;
    let corners = starts.iter().flat_map(|&[x, y]| [[x, y], [x + 1.0, y], [x, y + 1.0]]).collect();
    let corners = finest.onto_rung()?.exactly(corners);
    let measure = |cell: &[[f64; 2]]| {
        let step =
            |to: usize| [Mapping::beside(cell[to][0] - cell[0][0], 0.0, finest.turn()), cell[to][1] - cell[0][1]];
        let area = (step(1)[0] * step(2)[1] - step(1)[1] * step(2)[0]).abs();
        (area > 0.0).then(|| (cell[0][0] / scale, scale / area.sqrt()))
    };
    let (middle, coarsening) = corners.chunks(3).find_map(measure).ok_or(EntryError::OffTheGlobe)?;
    mapping.middle = middle.rem_euclid(turn);
    Ok(coarsening)
}

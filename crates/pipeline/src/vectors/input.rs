//! Reads one source, decides what its numbers mean, and brings its shapes to the lattice.

use std::path::PathBuf;

use rasputin_mesh::Kind;
use rasputin_raster::{Crs, CrsKind};
use rasputin_vector::{Contents, Extent, Flaws, Layer, Shape, Source, could_be_in};

use super::area::extent_of;
use super::clip::clip;
use super::grid::Grid;
use super::route::Route;
use crate::{Error, Unusable};

pub(super) struct Input {
    pub source: Source,
    pub kind: Kind,
    pub files: Vec<PathBuf>,
    /// None if the numbers were taken as the DEM's own.
    pub crs: Option<Crs>,
    /// In columns and rows.
    pub shapes: Vec<Shape>,
    /// For each feature that was read.
    pub values: Vec<Option<String>>,
    pub flaws: Flaws,
    /// Open lines in a domain.
    pub ignored_lines: usize,
    pub outside: usize,
    /// Whether `shapes` lack any part of the layer.
    pub cut: bool,
    /// A domain in its own coordinates.
    pub original: Vec<Shape>,
    /// What to say if it turns out to miss the data.
    pub no_overlap: Unusable,
}

impl Input {
    pub fn read(source: &Source, kind: Kind, grid: &Grid) -> Result<Self, Error> {
        Self::read_around(source, kind, grid, None)
    }

    /// With `around`, which is in columns and rows, shapes anywhere in it count, and points are lines of no length.
    pub fn read_around(source: &Source, kind: Kind, grid: &Grid, around: Option<Extent>) -> Result<Self, Error> {
        let unusable = |cause: Unusable| cause.of(source);
        let layer = Layer::open(source)?;
        let has_ties = |crs: &Crs| crs.kind != CrsKind::Local;
        let claimed = layer
            .crs
            .clone()
            .filter(|crs| grid.crs.as_ref().is_some_and(|own| own.is_same(crs) || (has_ties(own) && has_ties(crs))));
        let files = layer.files.clone();

        // All of a domain counts towards the share that is lost, and catchments are numbered over their whole layer.
        let stated = layer.extent_if_large().filter(|_| !matches!(kind, Kind::Domain | Kind::Catchment));
        let stated =
            stated.filter(|extent| claimed.as_ref().is_none_or(|crs| could_be_in(crs, &[extent.min, extent.max])));
        let route = |crs| Route::new(grid, crs).map_err(|error| unusable(error.into()));
        let window =
            stated.map(|extent| Ok::<_, Error>(route(claimed.as_ref())?.window(extent))).transpose()?.flatten();
        let Contents { mut shapes, points, values, skipped, flaws } = layer.read(window)?;
        if around.is_some() {
            shapes.extend(points.into_iter().map(|at| Shape {
                paths: vec![vec![at; 2]],
                is_polygon: false,
                feature: 0,
            }));
        }

        let ignored_lines = close_lines(&mut shapes, kind, source).map_err(unusable)?;
        if shapes.is_empty() && skipped == 0 {
            return Err(unusable(if flaws.points > 0 { Unusable::OnlyPoints } else { Unusable::Empty }));
        }
        let firsts: Vec<_> = shapes.iter().map(|shape| shape.paths[0][0]).collect();
        let crs = claimed.as_ref().filter(|crs| could_be_in(crs, &firsts));
        let route = route(crs)?;
        let extent = stated.filter(|_| skipped > 0).unwrap_or_else(|| extent_of(&shapes));
        let whole = Grid { geometry: grid.whole, ..grid.clone() };
        let is_window = whole.geometry != grid.geometry;
        let whole_there = match is_window {
            true => Route::new(&whole, crs).map_err(|error| unusable(error.into()))?.dem,
            false => route.dem,
        };
        let no_overlap = no_overlap(extent, crs, whole_there, &whole);

        let original = if kind == Kind::Domain { shapes.clone() } else { Vec::new() };
        let arrived = route.carry(shapes, kind == Kind::Domain || around.is_some()).map_err(unusable)?;
        // A layer for a whole country may well have nothing in one window.
        let is_beside_window = is_window && whole_there.overlaps(extent);
        let is_on_grid = arrived.shapes.iter().any(|shape| clip(shape, around.unwrap_or(grid.nodes())).is_some());
        if !is_on_grid && (kind == Kind::Domain || !is_beside_window) {
            return Err(unusable(no_overlap));
        }
        Ok(Self {
            source: source.clone(),
            kind,
            files,
            crs: crs.cloned(),
            shapes: arrived.shapes,
            values,
            flaws,
            ignored_lines,
            outside: skipped + arrived.left_behind,
            cut: arrived.cut || arrived.left_behind > 0,
            original,
            no_overlap,
        })
    }
}

/// Where areas are needed, closed lines stand for them. Returns how many open lines were dropped from a domain.
fn close_lines(shapes: &mut Vec<Shape>, kind: Kind, source: &Source) -> Result<usize, Unusable> {
    if kind != Kind::Domain && source.field.is_none() {
        return Ok(0);
    }
    let is_closed_line = |shape: &Shape| {
        !shape.is_polygon && shape.paths.iter().all(|path| path.len() > 3 && path.first() == path.last())
    };
    // The lines of one feature are the rings of one polygon, so that a hole stays a hole.
    shapes.dedup_by(|next, first| {
        let pooled = next.feature == first.feature && is_closed_line(next) && is_closed_line(first);
        if pooled {
            first.paths.append(&mut next.paths);
        }
        pooled
    });
    shapes.iter_mut().for_each(|shape| shape.is_polygon |= is_closed_line(shape));
    let lines = shapes.iter().filter(|shape| !shape.is_polygon).count();
    if lines > 0 && lines == shapes.len() {
        return Err(Unusable::OnlyOpenLines);
    }
    if kind != Kind::Domain {
        return Ok(0);
    }
    shapes.retain(|shape| shape.is_polygon);
    Ok(lines)
}

fn no_overlap(extent: Extent, crs: Option<&Crs>, dem_there: Extent, grid: &Grid) -> Unusable {
    let corners = grid.geometry.corners();
    let place = |extent: Extent, crs: Option<&Crs>| match crs {
        Some(crs) => format!("{extent} in {crs}"),
        None => format!("{extent} with no CRS"),
    };
    let mut dem = place(Extent::around(&corners), grid.crs.as_ref());
    if crs.zip(grid.crs.as_ref()).is_some_and(|(crs, own)| !crs.is_same(own)) && dem_there.size()[0] >= 0.0 {
        dem += &format!(", which is {}", place(dem_there, crs));
    }
    let swapped = Extent::around(&[extent.min, extent.max].map(|[x, y]| [y, x]));
    let advice = if extent.overlaps(dem_there) {
        "it lies in NoData or beside the DEM"
    } else if swapped.overlaps(dem_there) {
        "its x and y seem to be swapped"
    } else if grid.crs.is_none() {
        "give the DEM its CRS with --dem-crs"
    } else if crs.is_none() {
        "give it its CRS with ogr2ogr -a_srs"
    } else {
        "if its CRS is wrong, correct that with ogr2ogr -a_srs"
    };
    Unusable::NoOverlap { own: place(extent, crs), dem, advice }
}

//! The way between a grid's columns and rows and the coordinates of a map, in bulk and in parallel.

use std::sync::Mutex;

use gdal::spatial_ref::CoordTransform;
use rayon::prelude::*;

use crate::{Crs, CrsError, Geometry};

const POINTS_PER_TASK: usize = 8192;

/// Moves the first two numbers of each point, and leaves any height as it is.
#[derive(Clone, Debug)]
pub struct Placement {
    geometry: Geometry,
    /// The grid's CRS and the map's, where they differ.
    reprojection: Option<(Crs, Crs)>,
}

impl Placement {
    /// Without both CRSs, the map has the grid's own coordinates.
    pub fn new(geometry: Geometry, grid: Option<&Crs>, map: Option<&Crs>) -> Self {
        let different = grid.zip(map).filter(|(grid, map)| !grid.is_same(map));
        Self { geometry, reprojection: different.map(|(grid, map)| (grid.clone(), map.clone())) }
    }

    /// Whether lines that are straight on the grid may bend on the map.
    pub fn reprojects(&self) -> bool {
        self.reprojection.is_some()
    }

    /// Turns column and row into x and y.
    pub fn to_map<const N: usize>(&self, points: &mut [[f64; N]]) -> Result<(), CrsError> {
        move_each(points, |position| self.geometry.point(position));
        let Some((grid, map)) = &self.reprojection else { return Ok(()) };
        reproject(points, grid, map)?;
        // Longitudes run on past 180°, so that the antimeridian tears no triangle.
        if let Some(turn) = map.full_turn() {
            let mut centre = [self.geometry.point(self.geometry.last().map(|last| last / 2.0))];
            reproject(&mut centre, grid, map)?;
            move_each(points, |[x, y]| [turned_towards(x, centre[0][0], turn), y]);
        }
        Ok(())
    }

    /// Turns x and y into column and row.
    pub fn to_lattice<const N: usize>(&self, points: &mut [[f64; N]]) -> Result<(), CrsError> {
        if let Some((grid, map)) = &self.reprojection {
            reproject(points, map, grid)?;
        }
        move_each(points, |point| self.geometry.position(point));
        Ok(())
    }
}

/// The same meridian, named by the number nearest to `centre`. Half a turn away, it keeps its name.
pub fn turned_towards(longitude: f64, centre: f64, turn: f64) -> f64 {
    let turns = (centre - longitude) / turn;
    if turns.abs() > 0.5 + 1e-12 { longitude + turn * turns.round() } else { longitude }
}

fn move_each<const N: usize>(points: &mut [[f64; N]], to: impl Fn([f64; 2]) -> [f64; 2] + Sync) {
    points.par_chunks_mut(POINTS_PER_TASK).for_each(|chunk| {
        for point in chunk {
            [point[0], point[1]] = to([point[0], point[1]]);
        }
    });
}

fn reproject<const N: usize>(points: &mut [[f64; N]], from: &Crs, to: &Crs) -> Result<(), CrsError> {
    match reproject_where_possible(points, from, to)? {
        0 => Ok(()),
        _ => Err(CrsError(format!("some points in {from} have no place in {to}"))),
    }
}

/// Points that have no place in `to` become NaN, and are counted.
pub fn reproject_where_possible<const N: usize>(
    points: &mut [[f64; N]],
    from: &Crs,
    to: &Crs,
) -> Result<usize, CrsError> {
    // A transform takes milliseconds to set up and cannot change threads, so each worker makes one and keeps it.
    let workers = rayon::current_num_threads().min(points.len().div_ceil(POINTS_PER_TASK));
    let chunks = Mutex::new(points.chunks_mut(POINTS_PER_TASK));
    let next_chunk = || chunks.lock().expect("no panic under this lock").next();
    let work = |_| {
        let reprojection = Reprojection::new(from, to)?;
        let mut failed = 0;
        while let Some(chunk) = next_chunk() {
            failed += reprojection.apply(chunk);
        }
        Ok(failed)
    };
    (0..workers).into_par_iter().map(work).sum()
}

/// The way from one CRS to another, for one thread.
pub struct Reprojection(CoordTransform);

impl Reprojection {
    pub fn new(from: &Crs, to: &Crs) -> Result<Self, CrsError> {
        from.transform_to(to).map(Self)
    }

    /// Points that have no place become NaN, and are counted.
    pub fn apply<const N: usize>(&self, points: &mut [[f64; N]]) -> usize {
        let mut failed = 0;
        let (mut xs, mut ys): (Vec<_>, Vec<_>) = points.iter().map(|point| (point[0], point[1])).unzip();
        // Points that fail come back infinite. Whether the call then fails too depends on GDAL's version.
        let outcome = self.0.transform_coords(&mut xs, &mut ys, &mut []);
        let all_failed = outcome.is_err() && xs.iter().chain(&ys).all(|value| value.is_finite());
        for (point, (x, y)) in points.iter_mut().zip(xs.into_iter().zip(ys)) {
            let has_place = !all_failed && x.is_finite() && y.is_finite();
            (point[0], point[1]) = if has_place { (x, y) } else { (f64::NAN, f64::NAN) };
            failed += usize::from(!has_place);
        }
        failed
    }
}

//! A box in some CRS, and the nodes of a grid that it asks for.

use std::fmt;

use crate::{Crs, CrsError, Geometry, Window};

/// The share of a cell by which a side may miss a node and still be on it.
const ON_NODE: f64 = 1e-6;
const POINTS_PER_SIDE: i32 = 101;

/// In a geographic CRS, a west side beyond the east side means that the box spans the antimeridian.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub west: f64,
    pub south: f64,
    pub east: f64,
    pub north: f64,
}

impl From<[f64; 4]> for Bounds {
    fn from([west, south, east, north]: [f64; 4]) -> Self {
        Self { west, south, east, north }
    }
}

impl From<Bounds> for [f64; 4] {
    fn from(Bounds { west, south, east, north }: Bounds) -> Self {
        [west, south, east, north]
    }
}

impl Bounds {
    /// Through the outermost nodes.
    pub fn of(grid: &Geometry) -> Self {
        let [[west, south], [east, north]] = grid.bounds();
        Self { west, south, east, north }
    }

    /// The box in `to` that holds all of this one.
    pub fn reprojected(self, from: &Crs, to: &Crs) -> Result<Self, CrsError> {
        if from.is_same(to) {
            return Ok(self);
        }
        let sides = from.transform_to(to)?.transform_bounds(&self.into(), POINTS_PER_SIDE).ok();
        let sides = sides.filter(|sides| sides.iter().all(|side| side.is_finite()));
        sides.map(Self::from).ok_or_else(|| CrsError(format!("{self} in {from} has no place in {to}")))
    }

    /// The same place, with longitudes counted so that most of it lies on `grid`.
    pub fn turned_to(self, grid: &Geometry, crs: Option<&Crs>) -> Self {
        let Some(turn) = crs.and_then(Crs::full_turn) else { return self };
        let east = if self.east < self.west { self.east + turn } else { self.east };
        let nodes = Self::of(grid);
        let overlap = |shift: &f64| (east + shift).min(nodes.east) - (self.west + shift).max(nodes.west);
        let shifts = [-turn, turn, 0.0].into_iter();
        let shift = shifts.max_by(|one, other| overlap(one).total_cmp(&overlap(other))).unwrap_or(0.0);
        Self { west: self.west + shift, east: east + shift, ..self }
    }

    /// The first and the last column and row, snapped outward. They may lie beyond the grid.
    pub fn corners_on(self, grid: &Geometry) -> [[f64; 2]; 2] {
        let Self { west, south, east, north } = self;
        let corners = [[west, north], [east, north], [east, south], [west, south]].map(|corner| grid.position(corner));
        let along = |axis: usize| corners.iter().map(move |corner| corner[axis]);
        [
            [0, 1].map(|axis| (along(axis).fold(f64::MAX, f64::min) + ON_NODE).floor()),
            [0, 1].map(|axis| (along(axis).fold(f64::MIN, f64::max) - ON_NODE).ceil()),
        ]
    }

    pub fn window_on(self, grid: &Geometry) -> Option<Window> {
        let [first, last] = self.corners_on(grid);
        Window::between(first, last, grid.shape)
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [west, south, east, north] = <[f64; 4]>::from(*self).map(|side| (side * 1e6).round() / 1e6);
        write!(formatter, "x {west} to {east}, y {south} to {north}")
    }
}

//! Local sizing: a largest area, and tighter tolerances near chosen shapes.

mod field;
mod zone;

use std::fmt;
use std::sync::Arc;

use rasputin_raster::Shape;
use rayon::prelude::*;

use crate::RefineError;
use crate::geometry::Point;
use crate::mesh::{Layout, Triangle};
use crate::worker::Job;
pub(crate) use field::{Cursor, Field};
pub use zone::Near;

/// About how many triangles a largest area gives, for each that it would take if all were that large.
const TRIANGLES_PER_AREA: f64 = 1.4;
/// Cells along each side of the grid that are tried in search of the largest.
const PROBES: usize = 17;
/// The share by which rounding can move an area.
const ROUNDING: f64 = 1e-9;

type Position = [f64; 3];

/// Measures lengths on the ground.
#[derive(Clone)]
pub struct Ruler {
    /// Takes a column and a row to metres, in a plane or in space.
    pub place: Arc<dyn Fn([f64; 2]) -> Position + Send + Sync>,
    /// The share by which its lengths and areas may be off.
    pub doubt: f64,
}

impl Ruler {
    fn area(&self, corners: [[f64; 2]; 3]) -> f64 {
        let [a, b, c] = corners.map(&*self.place);
        let (u, v) = (minus(b, a), minus(c, a));
        let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        dot(normal, normal).sqrt() / 2.0 * (1.0 + self.doubt - ROUNDING)
    }
}

impl fmt::Debug for Ruler {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Ruler").field("doubt", &self.doubt).finish_non_exhaustive()
    }
}

/// The largest area of a triangle.
#[derive(Clone, Debug)]
pub struct AreaLimit {
    square_metres: f64,
    ruler: Ruler,
}

impl AreaLimit {
    /// Fails for less than half a cell, which is the smallest triangle that nodes make.
    pub fn new(square_metres: f64, ruler: Ruler, shape: Shape) -> Result<Self, RefineError> {
        let along = |probe: usize, nodes: usize| (probe * nodes.saturating_sub(2) / (PROBES - 1)) as f64;
        let half_cell = |probe: usize| {
            let (x, y) = (along(probe % PROBES, shape.cols), along(probe / PROBES, shape.rows));
            let [one, other] = [[x, y], [x + 1.0, y + 1.0]].map(|at| ruler.area([at, [x + 1.0, y], [x, y + 1.0]]));
            one.max(other) * (1.0 + ruler.doubt)
        };
        let least = (0..PROBES * PROBES).map(half_cell).fold(0.0, f64::max);
        if square_metres >= least {
            Ok(Self { square_metres, ruler })
        } else {
            Err(RefineError::AreaTooSmall { least })
        }
    }

    #[inline(never)]
    pub(crate) fn admits(&self, corners: &[Point; 3]) -> bool {
        self.area(corners) <= self.square_metres
    }

    fn area(&self, corners: &[Point; 3]) -> f64 {
        self.ruler.area(corners.map(|corner| [corner.x, corner.y]))
    }

    /// The fewest that cover so many cells like the one at a column and row.
    pub(crate) fn triangles_on(&self, cells: usize, [x, y]: [f64; 2]) -> usize {
        (2.0 * self.ruler.area([[x, y], [x + 1.0, y], [x, y + 1.0]]) * cells as f64 / self.square_metres) as usize
    }

    /// Foresees from the first mesh that the limit alone asks for more triangles than the budget or memory allows.
    pub(crate) fn check_fits(&self, job: &Job, layout: &Layout) -> Result<(), RefineError> {
        let triangles = layout.triangles.par_iter().flat_map_iter(|chunk| chunk.slots().map(Triangle));
        let in_use = triangles.filter(|&triangle| !job.mesh.is_vacant(triangle));
        let total: f64 = in_use.map(|triangle| self.area(&job.mesh.points(triangle))).sum();
        let needed = (total / self.square_metres) as usize;
        if let Some(budget) = job.goal.budget.filter(|&budget| budget < needed) {
            return Err(RefineError::OverBudget { needed, budget });
        }
        let estimate = ((TRIANGLES_PER_AREA * total / self.square_metres) as usize).min(2 * job.terrain.valid_nodes());
        let limit = job.goal.max_triangles;
        if estimate <= limit { Ok(()) } else { Err(RefineError::AreaWouldNotFit { estimate, limit }) }
    }
}

/// A tolerance for every place: the least that any [`Near`] gives it.
#[derive(Clone)]
pub struct LocalTolerance(pub(crate) Arc<Field>);

impl LocalTolerance {
    /// Each tolerance grows to `far` at its distance.
    pub fn new(near: &[Near], far: f64, ruler: Ruler, shape: Shape) -> Self {
        Self(Arc::new(Field::new(near, far, ruler, shape)))
    }
}

impl fmt::Debug for LocalTolerance {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("LocalTolerance").finish_non_exhaustive()
    }
}

fn minus(a: Position, b: Position) -> Position {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn dot(a: Position, b: Position) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn distance(a: Position, b: Position) -> f64 {
    dot(minus(a, b), minus(a, b)).sqrt()
}

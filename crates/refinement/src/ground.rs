//! How the lattice lies on the map: the shape of its cells, and how much straight lines bend.

use rasputin_raster::Shape;

use crate::geometry::{Metric, Point};

/// Places along each side where a projection is sampled.
const STATIONS: usize = 17;
/// The change of shape allowed within one entry of the metric table, and along one edge of the mesh.
const TABLE_DISTORTION: f64 = 4e-4;
const EDGE_DISTORTION: f64 = 5e-3;
const MAX_TABLE_SIDE: usize = 512;
/// In cells; under the promised 0.1.
const OUTLINE_BEND: f64 = 0.09;

/// The map from columns and rows to the coordinates in which the promises must hold.
#[derive(Clone, Debug)]
pub struct Ground {
    /// Row-major, one for each square of `1 << table_shift` nodes.
    metrics: Vec<Metric>,
    table_cols: usize,
    table_shift: u32,
    /// A bound on the second derivative of the map, in cells per cell squared.
    curvature: f64,
    /// The last column and row, where the bend could reach past them.
    pub(crate) last: [f64; 2],
}

impl Ground {
    /// An affine map, given by where one column and one row lead.
    pub fn flat(col_step: [f64; 2], row_step: [f64; 2]) -> Self {
        let [xy, yy] = shape_of(col_step, row_step);
        Self {
            metrics: vec![Metric::new(xy, yy, 40)],
            table_cols: 0,
            table_shift: 63,
            curvature: 0.0,
            last: [f64::MAX; 2],
        }
    }

    /// A projection. `place` turns each `[column, row]` into map coordinates.
    pub fn curved<E>(shape: Shape, place: impl FnOnce(&mut [[f64; 2]]) -> Result<(), E>) -> Result<Self, E> {
        let (width, height) = ((shape.cols.max(2) - 1) as f64, (shape.rows.max(2) - 1) as f64);
        let arm = (width.min(height) / 4.0).min(16.0);
        let station = |index: usize, length: f64| arm + (length - 2.0 * arm) * index as f64 / (STATIONS - 1) as f64;
        let mut stencils: Vec<[f64; 2]> = (0..STATIONS * STATIONS * 9)
            .map(|i| {
                let offset = |k: usize| (k as f64 - 1.0) * arm;
                [
                    station(i / 9 % STATIONS, width) + offset(i % 3),
                    station(i / 9 / STATIONS, height) + offset(i / 3 % 3),
                ]
            })
            .collect();
        place(&mut stencils)?;
        let (shapes, curvatures): (Vec<_>, Vec<_>) =
            stencils.chunks(9).map(|points| differentiate(points, arm)).unzip();
        // The extra share covers what lies between stations and the directions between those tried.
        let curvature = 1.15 * curvatures.into_iter().fold(0.0, f64::max);

        let longest_side = shape.rows.max(shape.cols).max(1);
        let side = ((TABLE_DISTORTION / curvature) as usize).clamp(longest_side.div_ceil(MAX_TABLE_SIDE), longest_side);
        let table_shift = side.ilog2();
        let (table_cols, table_rows) = ((shape.cols >> table_shift) + 1, (shape.rows >> table_shift) + 1);
        let between_stations = |entry: usize, length: f64| {
            let centre = ((entry as f64 + 0.5) * (1u64 << table_shift) as f64).min(length);
            let position = (centre - arm) / (length - 2.0 * arm) * (STATIONS - 1) as f64;
            let before = (position as usize).min(STATIONS - 2);
            (before, position - before as f64)
        };
        let metrics = (0..table_rows * table_cols)
            .map(|entry| {
                let (col, tx) = between_stations(entry % table_cols, width);
                let (row, ty) = between_stations(entry / table_cols, height);
                let [xy, yy] = [0, 1].map(|k| {
                    let along = |row: usize| {
                        (1.0 - tx) * shapes[row * STATIONS + col][k] + tx * shapes[row * STATIONS + col + 1][k]
                    };
                    (1.0 - ty) * along(row) + ty * along(row + 1)
                });
                Metric::new(xy, yy, 14)
            })
            .collect();
        Ok(Self { metrics, table_cols, table_shift, curvature, last: [width, height] })
    }

    pub(crate) fn is_square(&self) -> bool {
        self.metrics == [Metric { xy: 0.0, yy: 1.0 }]
    }

    #[inline(always)]
    pub(crate) fn metric_at(&self, point: Point) -> Metric {
        if self.table_cols == 0 {
            return self.metrics[0];
        }
        let entry = |coordinate: f64| coordinate as u32 as usize >> self.table_shift;
        self.metrics[entry(point.y) * self.table_cols + entry(point.x)]
    }

    /// How far, in cells, the map can move a node against a triangle with this squared diameter.
    #[inline(always)]
    pub(crate) fn bend(&self, diameter_squared: f64) -> f64 {
        self.curvature * (1.0 / 6.0) * diameter_squared
    }

    /// How much, in radians, the map can narrow an angle of a triangle this wide.
    #[inline(always)]
    pub(crate) fn angle_loss(&self, diameter: f64) -> f64 {
        if self.table_cols == 0 { 0.0 } else { self.curvature * diameter + TABLE_DISTORTION }
    }

    /// In cells. Past it, one metric no longer says whether an edge is Delaunay.
    pub(crate) fn longest_edge(&self) -> f64 {
        EDGE_DISTORTION / self.curvature
    }

    pub(crate) fn longest_outline_edge(&self) -> f64 {
        (8.0 * OUTLINE_BEND / self.curvature).sqrt()
    }
}

fn shape_of(col_step: [f64; 2], row_step: [f64; 2]) -> [f64; 2] {
    let dot = |a: [f64; 2], b: [f64; 2]| a[0] * b[0] + a[1] * b[1];
    [dot(col_step, row_step), dot(row_step, row_step)].map(|term| term / dot(col_step, col_step))
}

/// The shape and curvature at the middle of a row-major 3 × 3 stencil of placed points.
fn differentiate(points: &[[f64; 2]], arm: f64) -> ([f64; 2], f64) {
    let slope = |from: usize| [0, 1].map(|k| (points[8 - from][k] - points[from][k]) / (2.0 * arm));
    let (col_step, row_step) = (slope(3), slope(1));
    let cross = |a: [f64; 2], b: [f64; 2]| a[0] * b[1] - a[1] * b[0];
    let curvature = [(0, 2.0), (1, 1.0), (2, 2.0), (3, 1.0)].map(|(from, arms_squared)| {
        let sag = [0, 1].map(|k| points[from][k] + points[8 - from][k] - 2.0 * points[4][k]);
        let [x, y] = [cross(sag, row_step), cross(col_step, sag)].map(|part| part / cross(col_step, row_step));
        (x * x + y * y).sqrt() / (arms_squared * arm * arm)
    });
    (shape_of(col_step, row_step), curvature.into_iter().fold(0.0, f64::max))
}

//! The DEM's lattice as the noder sees it: cut into pixels, and of known size on the ground.

use rasputin_mesh::Tin;
use rasputin_noding::Pixel;
use rasputin_pog::Dem;
use rasputin_raster::{Crs, CrsError, Geometry, reproject_where_possible, turned_towards};
use rasputin_refinement::Constraints;
use rasputin_vector::{Extent, Point};
use rayon::prelude::*;

use crate::map_crs;

/// Half of what the noder can take.
pub(super) const FARTHEST_PIXEL: f64 = (1u64 << 39) as f64;
const TRIANGLES_PER_TASK: usize = 1 << 16;

#[derive(Clone)]
pub(super) struct Grid {
    pub geometry: Geometry,
    /// The DEM that it is a window of.
    pub whole: Geometry,
    pub crs: Option<Crs>,
    /// The mesh's CRS, if it is not the DEM's.
    pub map: Option<Crs>,
    pub pixels_per_cell: [u32; 2],
    /// Width and height in metres, at even steps from the first row to the last; just one if all are alike.
    pub cells: Vec<[f64; 2]>,
}

impl Grid {
    pub fn new(dem: &Dem, map: Option<&Crs>, snap_spacing_m: f64) -> Result<Self, CrsError> {
        let (geometry, crs) = (dem.geometry, dem.crs().cloned());
        let cells = map_crs::cell_sizes(&geometry, crs.as_ref(), map.is_some())?;
        let (cell, most) = (cells[cells.len() / 2], f64::from(Constraints::MAX_PIXELS_PER_CELL));
        let pixel = snap_spacing_m.max(cell[0].max(cell[1]) / most);
        let pixels_per_cell = cell.map(|side| (side / pixel).round().clamp(1.0, most) as u32);
        Ok(Self { geometry, whole: dem.whole, crs, map: map.cloned(), pixels_per_cell, cells })
    }

    /// In columns and rows.
    pub fn nodes(&self) -> Extent {
        Extent { min: [0.0; 2], max: self.geometry.last() }
    }

    /// The columns and rows that have a pixel.
    pub fn reach(&self) -> Extent {
        let max = self.pixels_per_cell.map(|pixels| FARTHEST_PIXEL / f64::from(pixels));
        Extent { min: max.map(|bound| -bound), max }
    }

    pub fn pixel(&self, position: Point) -> Pixel {
        [0, 1].map(|axis| (position[axis] * f64::from(self.pixels_per_cell[axis])).round() as i64)
    }

    /// At the centre.
    pub fn cell_m(&self) -> [f64; 2] {
        self.cells[self.cells.len() / 2]
    }

    /// At the centre.
    pub fn pixel_m(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.cell_m()[axis] / f64::from(self.pixels_per_cell[axis]))
    }

    /// The longest side of any pixel.
    pub fn longest_pixel_m(&self) -> f64 {
        let sides = |cell: &[f64; 2]| [0, 1].map(|axis| cell[axis] / f64::from(self.pixels_per_cell[axis]));
        self.cells.iter().flat_map(sides).fold(0.0, f64::max)
    }

    pub fn is_equal_area(&self) -> bool {
        self.cells.len() == 1
    }

    /// Square metres in a square pixel, on average over a mesh that is still on the lattice.
    pub fn pixel_area_under(&self, tin: &Tin) -> f64 {
        let [width, height] = self.pixel_m();
        if self.is_equal_area() {
            return width * height * self.geometry.squareness();
        }
        let steps = (self.cells.len() - 1) as f64;
        let add = |[cells, metres]: [f64; 2], triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| tin.points[vertex as usize]);
            let area = ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs();
            let place = (a[1] + b[1] + c[1]) / 3.0 / self.geometry.last()[1] * steps;
            let step = (place as usize).min(self.cells.len() - 2);
            let [north, south] = [step, step + 1].map(|step| self.cells[step][0] * self.cells[step][1]);
            [cells + area, metres + area * (north + (south - north) * (place - step as f64))]
        };
        // Summed in a fixed order, for the same bytes at any thread count.
        let sums: Vec<_> =
            tin.triangles.par_chunks(TRIANGLES_PER_TASK).map(|chunk| chunk.iter().fold([0.0; 2], add)).collect();
        let [cells, metres] = [0, 1].map(|part| sums.iter().map(|sum| sum[part]).sum::<f64>());
        metres / cells * self.geometry.squareness() / self.pixels_per_cell.map(f64::from).iter().product::<f64>()
    }

    /// From column and row to `crs`, or to the DEM's own coordinates. Points with no place there become NaN.
    pub fn leave(&self, points: &mut [Point], crs: Option<&Crs>) -> Result<(), CrsError> {
        let pole = self.crs.as_ref().and_then(Crs::full_turn).map_or(f64::INFINITY, |turn| turn / 4.0);
        for point in points.iter_mut() {
            let [x, y] = self.geometry.point(*point);
            *point = [x, y.clamp(-pole, pole)];
        }
        if let Some((own, other)) = self.crs.as_ref().zip(crs) {
            reproject_where_possible(points, own, other)?;
        }
        Ok(())
    }

    /// The way back.
    pub fn enter(&self, points: &mut [Point], crs: Option<&Crs>) -> Result<(), CrsError> {
        if let Some((own, other)) = self.crs.as_ref().zip(crs) {
            reproject_where_possible(points, other, own)?;
            if let Some(turn) = own.full_turn() {
                let [centre, _] = self.geometry.point(self.geometry.last().map(|last| last / 2.0));
                points.iter_mut().for_each(|point| point[0] = turned_towards(point[0], centre, turn));
            }
        }
        points.iter_mut().for_each(|point| *point = self.geometry.position(*point));
        Ok(())
    }
}

//! Between boxes in degrees and cells of a rung.

use rasputin_raster::{Bounds, Shape};

use crate::{DegreeBox, Extent, Rung};

/// The share of a cell by which a side may pass a grid line and still be on it.
const ON_LINE: f64 = 1e-6;

impl Rung {
    /// Every cell.
    pub fn globe(self) -> Extent {
        Extent::of_shape(self.shape())
    }

    /// The fewest cells that hold the part of a box that lies on the globe.
    pub fn snap_box(self, bounds: Bounds) -> Result<Extent, String> {
        let Bounds { west, south, east, north } = bounds;
        if ![west, south, east, north].iter().all(|side| side.is_finite()) || south >= north || west == east {
            return Err(format!("{bounds} is no box; give WEST SOUTH EAST NORTH in degrees"));
        }
        // A box around a globe's outermost cells may overshoot, but one that wraps would lose its far part.
        let reach = 180.0 + self.degrees();
        if west > east || (east - west < 360.0 && (west < -reach || east > reach)) {
            return Err(format!("{bounds} is not within -180 to 180; a subpog cannot cross the antimeridian"));
        }
        let [west, east] = if east - west >= 360.0 { [-180.0, 180.0] } else { [west, east] };
        let cells = |degrees: f64| degrees.clamp(-360.0, 720.0) / self.degrees();
        let start = [west + 180.0, 90.0 - north].map(|degrees| (cells(degrees) + ON_LINE).floor() as i64);
        let end = [east + 180.0, 90.0 - south].map(|degrees| (cells(degrees) - ON_LINE).ceil() as i64);
        let snapped = Extent::between(start, [0, 1].map(|axis| end[axis].max(start[axis] + 1)));
        snapped.shared_with(self.globe()).ok_or_else(|| format!("{bounds} is not on the globe"))
    }

    /// The outer edges of some cells, each rounded once.
    pub fn bounds(self, cells: Extent) -> Bounds {
        let (p, q) = self.degree_fraction();
        let ([west, north], [east, south]) = (cells.start(), cells.end());
        let sides = [west * p - 180 * q, 90 * q - south * p, east * p - 180 * q, 90 * q - north * p];
        sides.map(|side| side as f64 / q as f64).into()
    }

    /// None unless all four edges are whole degrees.
    pub fn degree_box(self, cells: Extent) -> Option<DegreeBox> {
        let sides = <[f64; 4]>::from(self.bounds(cells));
        let [west, south, east, north] = sides.map(|side| side as i32);
        let place = DegreeBox { south, west, height: north - south, width: east - west };
        sides.iter().all(|side| side.fract() == 0.0).then_some(place)
    }

    /// None unless all four edges are grid lines.
    pub fn cells_in(self, DegreeBox { south, west, height, width }: DegreeBox) -> Option<Extent> {
        let (p, q) = self.degree_fraction();
        let line = |degrees: i32| Some(i64::from(degrees) * q).filter(|count| count % p == 0).map(|count| count / p);
        let start = [line(west + 180)?, line(90 - south - height)?];
        Some(Extent::between(start, [line(west + 180 + width)?, line(90 - south)?]))
    }

    /// The factors of a subpog's overviews: those that divide both of its sides.
    pub fn levels_within(self, Shape { rows, cols }: Shape) -> Vec<u64> {
        let divides = |&factor: &u64| [rows, cols].iter().all(|&side| (side as u64).is_multiple_of(factor));
        self.overview_levels().into_iter().filter(divides).collect()
    }

    fn degree_fraction(self) -> (i64, i64) {
        (*self.arcseconds().numer() as i64, *self.arcseconds().denom() as i64 * 3600)
    }
}

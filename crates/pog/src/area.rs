//! The area of a rung's cells on the WGS 84 ellipsoid.

use std::f64::consts::PI;

use crate::Rung;

/// In metres, to the digits that define a POG's areas.
const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const POLAR_RADIUS: f64 = 6_356_752.314_2;

impl Rung {
    /// The hectares in each cell of a global row. Row 0 touches the north pole.
    ///
    /// Rungs that nest compute a shared edge from the same fraction, so children add up to their parent.
    pub fn hectares(self, row: i64) -> f64 {
        self.hectares_of_rows(row, 1)
    }

    /// The hectares in one column of `count` rows, from `row` southwards.
    pub fn hectares_of_rows(self, row: i64, count: i64) -> f64 {
        let (p, q) = (*self.arcseconds().numer() as i64, *self.arcseconds().denom() as i64);
        let above = |row: i64| square_metres_from_equator((324_000 * q - row * p) as f64 / (3600 * q) as f64);
        self.degrees() / 360.0 * (above(row) - above(row + count)) / 1e4
    }
}

fn square_metres_from_equator(latitude: f64) -> f64 {
    let eccentricity = (1.0 - (POLAR_RADIUS / EQUATORIAL_RADIUS).powi(2)).sqrt();
    let sine = latitude.to_radians().sin();
    let (plus, minus) = (1.0 + eccentricity * sine, 1.0 - eccentricity * sine);
    PI * POLAR_RADIUS.powi(2) * ((plus / minus).ln() / (2.0 * eccentricity) + sine / (plus * minus))
}

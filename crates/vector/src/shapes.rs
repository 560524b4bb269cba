//! Takes geometries of every type apart into plain lines and polygons, and mends what needs no geometry to mend.

use gdal::vector::{Geometry, OGRwkbGeometryType as Type, geometry_type_flatten};

use crate::{Extent, ffi};

/// The chords then hold all but 0.02 % of a circle's area.
const ARC_STEP_DEG: f64 = 2.0;

/// The easting or longitude comes first.
pub type Point = [f64; 2];

/// A line or one polygon. Its points are finite, and none repeats the one before.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// A ring repeats its first point. A polygon holds what an odd number of its rings go round.
    pub paths: Vec<Vec<Point>>,
    pub is_polygon: bool,
    /// Its feature's place among those that were read, from 0.
    pub feature: usize,
}

impl Shape {
    pub fn extent(&self) -> Extent {
        Extent::around(self.paths.iter().flatten())
    }
}

/// What was mended or left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flaws {
    pub unclosed_rings: usize,
    pub repeated_points: usize,
    /// Lines and rings whose points are all the same.
    pub zero_length: usize,
    /// Features with a null or empty geometry.
    pub empty: usize,
    /// Points of lines that are NaN or infinite. The line has a gap there.
    pub not_finite: usize,
    /// Geometries that are points.
    pub points: usize,
}

/// What was read of a layer.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub shapes: Vec<Shape>,
    pub points: Vec<Point>,
    /// For each feature that was read, the source's field as text; none if it is null or blank, or no field is named.
    pub values: Vec<Option<String>>,
    /// Features that lie outside the window, and were not read.
    pub skipped: usize,
    pub flaws: Flaws,
}

impl Contents {
    /// With `pool_rings`, the rings of all parts make one polygon.
    pub(crate) fn push(
        &mut self,
        geometry: Option<&Geometry>,
        value: Option<String>,
        pool_rings: bool,
    ) -> Result<(), String> {
        let first = self.shapes.len();
        match geometry.filter(|geometry| !geometry.is_empty()) {
            Some(geometry) => self.take_apart(geometry)?,
            None => self.flaws.empty += 1,
        }
        if pool_rings && self.shapes.len() > first + 1 && self.shapes[first].is_polygon {
            let rings: Vec<_> = self.shapes.drain(first + 1..).flat_map(|part| part.paths).collect();
            self.shapes[first].paths.extend(rings);
        }
        self.values.push(value);
        Ok(())
    }

    fn take_apart(&mut self, geometry: &Geometry) -> Result<(), String> {
        let parts = || (0..geometry.geometry_count()).map(|index| geometry.get_geometry(index));
        let (mut paths, mut outcome) = (Vec::new(), Ok(()));
        let kind = geometry_type_flatten(geometry.geometry_type());
        let is_polygon = matches!(kind, Type::wkbPolygon | Type::wkbTriangle);
        match kind {
            Type::wkbPoint => {
                self.flaws.points += 1;
                self.points.extend(ffi::points(geometry).into_iter().filter(is_finite));
            }
            Type::wkbLineString => self.add_line(ffi::points(geometry), &mut paths),
            Type::wkbCircularString | Type::wkbCompoundCurve | Type::wkbCurvePolygon => {
                ffi::with_chords(geometry, ARC_STEP_DEG, |chords| outcome = self.take_apart(chords));
            }
            _ if is_polygon => parts().try_for_each(|ring| self.add_ring(ffi::points(&ring), &mut paths))?,
            _ => parts().try_for_each(|part| self.take_apart(&part))?,
        }
        if !paths.is_empty() {
            self.shapes.push(Shape { paths, is_polygon, feature: self.values.len() });
        }
        outcome
    }

    fn add_line(&mut self, points: Vec<Point>, paths: &mut Vec<Vec<Point>>) {
        let gaps = points.iter().filter(|point| !is_finite(point)).count();
        self.flaws.not_finite += gaps;
        if gaps == 0 {
            paths.extend(self.without_repeats(points));
        } else {
            paths.extend(points.split(|point| !is_finite(point)).filter_map(|run| self.without_repeats(run.to_vec())));
        }
    }

    fn add_ring(&mut self, points: Vec<Point>, paths: &mut Vec<Vec<Point>>) -> Result<(), String> {
        if !points.iter().all(is_finite) {
            let number = self.values.len() + 1;
            return Err(format!("the polygon of feature {number} has a corner that is not a finite number"));
        }
        if let Some(mut ring) = self.without_repeats(points) {
            if ring.first() != ring.last() {
                self.flaws.unclosed_rings += 1;
                ring.push(ring[0]);
            }
            paths.push(ring);
        }
        Ok(())
    }

    /// None if no length is left.
    fn without_repeats(&mut self, mut points: Vec<Point>) -> Option<Vec<Point>> {
        let count = points.len();
        points.dedup();
        if points.len() < 2 {
            self.flaws.zero_length += points.len();
            return None;
        }
        self.flaws.repeated_points += count - points.len();
        Some(points)
    }
}

fn is_finite(point: &Point) -> bool {
    point.iter().all(|value| value.is_finite())
}

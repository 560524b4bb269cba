//! The area of a domain that is too large, or too far away, to be measured on the DEM's lattice.

use rasputin_noding::{Feature, Role, arrange};
use rasputin_raster::{Crs, CrsKind, reproject_where_possible};
use rasputin_vector::{Extent, Point, Shape, subdivide, unroll};

use super::grid::FARTHEST_PIXEL;
use super::route::move_all;

/// A segment is straight in its own CRS, and is followed in steps of this share of the domain's size.
const STEP: f64 = 1.0 / 256.0;

/// Square metres in the union of polygons; none if some of their points have no place on the globe.
pub(super) fn of_union(mut polygons: Vec<Shape>, crs: Option<&Crs>) -> Option<f64> {
    let mut unit = crs.map_or(1.0, |crs| crs.unit);
    if let Some(crs) = crs.filter(|crs| crs.kind != CrsKind::Local) {
        to_equal_area(&mut polygons, crs)?;
        unit = 1.0;
    }
    let extent = extent_of(&polygons);
    let pixel = extent.size().into_iter().fold(0.0, f64::max) / FARTHEST_PIXEL;
    let snap = |point: &Point| [0, 1].map(|axis| ((point[axis] - extent.min[axis]) / pixel).round() as i64);
    let feature = |paths, role| Feature { paths, mask: 0, role };
    let rings = |polygon: &Shape| polygon.paths.iter().map(|ring| ring.iter().map(snap).collect()).collect();
    let mut features: Vec<_> = polygons.iter().map(|polygon| feature(rings(polygon), Role::Domain)).collect();
    let far = FARTHEST_PIXEL as i64 + 1;
    features.push(feature(vec![vec![[-1, -1], [far, -1], [far, far], [-1, far], [-1, -1]]], Role::Data));
    Some(arrange(&features).ok()?.tally.domain_area * (pixel * unit).powi(2)).filter(|area| area.is_normal())
}

pub(super) fn extent_of(shapes: &[Shape]) -> Extent {
    Extent::around(shapes.iter().flat_map(|shape| &shape.paths).flatten())
}

/// To Lambert's cylinder, in metres.
fn to_equal_area(polygons: &mut [Shape], crs: &Crs) -> Option<()> {
    let size = extent_of(polygons).size();
    let steps = |from: Point, to: Point| (0..2).map(|k| ((to[k] - from[k]).abs() / size[k] / STEP) as usize).sum();
    polygons.iter_mut().flat_map(|polygon| &mut polygon.paths).for_each(|ring| *ring = subdivide(ring, steps));
    let globe = crs.geographic().ok()?;
    let turn = 360.0 / globe.unit;
    if crs.kind == CrsKind::Projected {
        let mut lost = 0;
        move_all(polygons, |points| reproject_where_possible(points, crs, &globe).map(|count| lost = count)).ok()?;
        (lost == 0).then_some(())?;
        let centre = polygons.first()?.paths[0][0][0];
        polygons.iter_mut().flat_map(|polygon| &mut polygon.paths).for_each(|ring| unroll(ring, centre, turn));
    }
    let [equatorial, polar] = crs.radii().ok()?;
    let eccentricity = (1.0 - (polar / equatorial).powi(2)).sqrt().max(1e-8);
    for point in polygons.iter_mut().flat_map(|polygon| &mut polygon.paths).flatten() {
        let [longitude, latitude] = point.map(|angle| (angle * globe.unit).to_radians());
        let sin = latitude.sin();
        let zone = sin / (1.0 - (eccentricity * sin).powi(2)) + (eccentricity * sin).atanh() / eccentricity;
        *point = [equatorial * longitude, polar * polar / equatorial * zone / 2.0];
    }
    Some(())
}

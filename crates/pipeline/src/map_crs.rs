//! Chooses the CRS that a mesh is written in, so that its lengths and angles are those of the ground.

use rasputin_raster::{Crs, CrsError, CrsKind, Geometry, Placement};

use crate::Unmeshable;

pub(crate) const LARGEST_SCALE_ERROR: f64 = 0.01;
const ZONE_WIDTH_DEG: f64 = 6.0;

/// The grid's own CRS if that is true to scale; else its UTM zone, or a stereographic map if no zone holds it.
pub(crate) fn choose(geometry: &Geometry, own: &Crs) -> Result<Crs, Unmeshable> {
    if own.kind == CrsKind::Local {
        return Ok(own.clone());
    }
    let globe = own.geographic()?;
    let probes = probes(geometry, own, &globe)?;
    if own.kind == CrsKind::Projected && is_true_to_scale(&probes, geometry.spacing, own)? {
        return Ok(own.clone());
    }

    let places = || probes.iter().map(|[place, ..]| *place);
    let [longitude, latitude] = probes[0][0];
    let longitude = wrap(longitude);
    let reach = places().map(|place| wrap(place[0] - longitude).abs()).fold(0.0, f64::max);
    let on_unit_sphere = |place| geocentric(place, [1.0; 2]);
    let in_hemisphere = |place| distance(on_unit_sphere(place), on_unit_sphere(probes[0][0])) < 2f64.sqrt();
    if reach <= ZONE_WIDTH_DEG / 2.0 + 1e-9 && (-80.0..=84.0).contains(&latitude) {
        Ok(utm(&globe, longitude, latitude)?)
    } else if places().all(in_hemisphere) {
        // Rounded, so that the last bits of a transform do not reach the definition.
        let centre = [longitude, latitude].map(|degrees| (degrees * 100.0).round() / 100.0);
        Ok(projected(&globe, "local stereographic", "Stereographic", centre, 1.0, [0.0; 2])?)
    } else {
        Err(Unmeshable::TooWide)
    }
}

/// Width and height in metres of the cells down the middle of the grid, at even steps from the first row to the last.
pub(crate) fn cells_on_ground(geometry: &Geometry, own: &Crs) -> Result<Vec<[f64; 2]>, CrsError> {
    const STEPS: u32 = 256;
    let [last_col, last_row] = geometry.last();
    let rows = (0..=STEPS).map(|step| last_row * f64::from(step) / f64::from(STEPS));
    let col = last_col / 2.0;
    let sides = rows.flat_map(|row| [[col - 0.5, row], [col + 0.5, row], [col, row - 0.5], [col, row + 0.5]]);
    let sides = in_space(sides.collect(), geometry, own)?;
    Ok(sides
        .as_chunks()
        .0
        .iter()
        .map(|&[west, east, north, south]| [distance(west, east), distance(north, south)])
        .collect())
}

/// As [`cells_on_ground`], but just one size if the grid is in its own true lengths.
pub(crate) fn cell_sizes(
    geometry: &Geometry,
    crs: Option<&Crs>,
    is_reprojected: bool,
) -> Result<Vec<[f64; 2]>, CrsError> {
    match crs {
        Some(own) if own.kind == CrsKind::Geographic || is_reprojected => cells_on_ground(geometry, own),
        _ => Ok(vec![geometry.spacing.map(|spacing| spacing * crs.map_or(1.0, |crs| crs.unit))]),
    }
}

/// Columns and rows as places on the ellipsoid, in metres from its centre.
pub(crate) fn in_space(
    mut positions: Vec<[f64; 2]>,
    geometry: &Geometry,
    own: &Crs,
) -> Result<Vec<[f64; 3]>, CrsError> {
    let radii = own.radii()?;
    to_degrees(&mut positions, geometry, own, &own.geographic()?)?;
    Ok(positions.into_iter().map(|place| geocentric(place, radii)).collect())
}

/// Longitude and latitude in degrees of a node, and of the points one column and one row on.
type Probe = [[f64; 2]; 3];

/// At the centre first, then at the corners and the middle of each side.
fn probes(geometry: &Geometry, own: &Crs, globe: &Crs) -> Result<Vec<Probe>, CrsError> {
    let [cols, rows] = geometry.last().map(|last| [last / 2.0, 0.0, last]);
    let nodes = rows.into_iter().flat_map(|row| cols.map(|col| (col, row)));
    let mut probes: Vec<_> = nodes.map(|(col, row)| [[col, row], [col + 1.0, row], [col, row + 1.0]]).collect();
    to_degrees(probes.as_flattened_mut(), geometry, own, globe)?;
    Ok(probes)
}

fn to_degrees(positions: &mut [[f64; 2]], geometry: &Geometry, own: &Crs, globe: &Crs) -> Result<(), CrsError> {
    let target = if own.kind == CrsKind::Geographic { own } else { globe };
    Placement::new(*geometry, Some(own), Some(target)).to_map(positions)?;
    positions.as_flattened_mut().iter_mut().for_each(|angle| *angle *= globe.unit);
    Ok(())
}

fn is_true_to_scale(probes: &[Probe], spacing: [f64; 2], crs: &Crs) -> Result<bool, CrsError> {
    let radii = crs.radii()?;
    Ok(probes.iter().all(|probe| {
        let [node, along_row, along_col] = probe.map(|place| geocentric(place, radii));
        let scales = [spacing[0] / distance(node, along_row), spacing[1] / distance(node, along_col)];
        scales.iter().all(|scale| (scale * crs.unit - 1.0).abs() <= LARGEST_SCALE_ERROR)
    }))
}

fn utm(globe: &Crs, longitude: f64, latitude: f64) -> Result<Crs, CrsError> {
    let zone = ((longitude + 180.0) / ZONE_WIDTH_DEG).floor().min(59.0) + 1.0;
    let meridian = (zone - 0.5) * ZONE_WIDTH_DEG - 180.0;
    let (hemisphere, northing) = if latitude < 0.0 { ('S', 1e7) } else { ('N', 0.0) };
    let name = format!("UTM zone {zone}{hemisphere}");
    projected(globe, &name, "Transverse_Mercator", [meridian, 0.0], 0.9996, [500_000.0, northing])
}

fn projected(
    globe: &Crs,
    name: &str,
    method: &str,
    centre_deg: [f64; 2],
    scale: f64,
    [easting, northing]: [f64; 2],
) -> Result<Crs, CrsError> {
    let [longitude, latitude] = centre_deg.map(|degrees| degrees / globe.unit);
    let Crs { name: datum, wkt: base, .. } = globe;
    let wkt = format!(
        r#"PROJCS["{datum} / {name}",{base},PROJECTION["{method}"],
        PARAMETER["latitude_of_origin",{latitude}],PARAMETER["central_meridian",{longitude}],
        PARAMETER["scale_factor",{scale}],PARAMETER["false_easting",{easting}],PARAMETER["false_northing",{northing}],
        UNIT["metre",1],AXIS["Easting",EAST],AXIS["Northing",NORTH]]"#
    );
    wkt.parse()
}

/// Into -180..180.
fn wrap(longitude: f64) -> f64 {
    (longitude + 180.0).rem_euclid(360.0) - 180.0
}

/// A place on the ellipsoid in space, where neither a pole nor the antimeridian is special.
fn geocentric([longitude, latitude]: [f64; 2], [equatorial, polar]: [f64; 2]) -> [f64; 3] {
    let (sin, cos) = latitude.to_radians().sin_cos();
    let norm = (equatorial * cos).hypot(polar * sin);
    let from_axis = equatorial * equatorial * cos / norm;
    [from_axis * longitude.to_radians().cos(), from_axis * longitude.to_radians().sin(), polar * polar * sin / norm]
}

pub(crate) fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}

//! What a picture of a mesh needs from the run: its lakes, its scale on the ground, north and a title.

use std::io::{self, Write};

use indicatif::HumanCount;
use rasputin_mesh::Kind;
use rasputin_noding::{Feature, Role};
use rasputin_preview::{Polygon, Scene};
use rasputin_raster::{Crs, CrsError, CrsKind, Placement};
use rasputin_refinement::Constraints;

use crate::Mesh;
use crate::ground::on_ellipsoid;
use crate::map_crs::distance;
use crate::meshing::metres_per_height_unit;

/// The lake polygons, on the map. A mesh's lines do not say which side is water.
pub(crate) fn lakes(constraints: &Constraints, placement: &Placement) -> Result<Vec<Polygon>, CrsError> {
    let is_lake = |feature: &&Feature| feature.role == Role::Shore && feature.mask == Kind::Lake.bit();
    let lakes = || constraints.features.iter().filter(is_lake);
    let position = |pixel: &[i64; 2]| [0, 1].map(|k| pixel[k] as f64 / f64::from(constraints.pixels_per_cell[k]));
    let mut points: Vec<_> = lakes().flat_map(|lake| lake.paths.iter().flatten()).map(position).collect();
    placement.to_map(&mut points)?;
    let mut points = points.into_iter();
    Ok(lakes().map(|lake| lake.paths.iter().map(|ring| points.by_ref().take(ring.len()).collect()).collect()).collect())
}

pub(crate) fn write(out: impl Write, mesh: &Mesh) -> io::Result<()> {
    let (record, per_z) = (&mesh.record, metres_per_height_unit(mesh.crs.as_ref()));
    let ([per_x, per_y], north) = match mesh.crs.as_ref().filter(|crs| crs.kind != CrsKind::Local) {
        Some(crs) => ground(mesh, crs).map_err(io::Error::other)?,
        None => ([per_z; 2], None),
    };
    let dem = if record.drain.is_some() { "conditioned DEM" } else { "DEM" };
    // Upwards, so that the bound stays true.
    let in_millimetres = |metres: f64| (metres * 1000.0 - 1e-9).ceil().abs() / 1000.0;
    let bound = record.tolerance_m.map(|metres| format!(", within {} m of the {dem}", in_millimetres(metres)));
    let scene = Scene {
        tin: &mesh.tin,
        lakes: &mesh.lakes,
        metres_per_unit: [per_x, per_y, per_z],
        north,
        title: &format!("{} triangles{}", HumanCount(record.triangles as u64), bound.unwrap_or_default()),
        subtitle: &match &mesh.crs {
            Some(Crs { name, code: Some(code), .. }) => format!("{name} ({code})"),
            Some(Crs { name, .. }) if name == "unnamed" || name == "unknown" => "A CRS with no name".into(),
            Some(Crs { name, .. }) => name.clone(),
            None => "No CRS; coordinates taken as metres".into(),
        },
    };
    rasputin_preview::write(out, &scene)
}

/// The metres in a unit of x and of y, and the angle from y to north, at the middle of the mesh.
fn ground(mesh: &Mesh, crs: &Crs) -> Result<([f64; 2], Option<f64>), CrsError> {
    let step = if crs.kind == CrsKind::Geographic { 1e-5 } else { 1.0 } / crs.unit;
    let [x, y] = rasputin_preview::centre(&mesh.tin);
    let places = on_ellipsoid([[x, y], [x + step, y], [x, y + step]].into_iter(), crs)?;
    let metres = [1, 2].map(|along| distance(places[0], places[along]));
    let [right, up] = [0, 1].map(|axis| (places[axis + 1][2] - places[0][2]) / metres[axis]);
    // Next to a pole, north is every way.
    Ok((metres.map(|metres| metres / step), (right.hypot(up) > 0.02).then(|| right.atan2(up))))
}

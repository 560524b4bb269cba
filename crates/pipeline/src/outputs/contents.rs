//! What goes into a mesh's file besides its triangles.

use std::borrow::Cow;

use rasputin_mesh::{Column, Export, MapCrs};
use rasputin_raster::CrsKind;

use crate::Mesh;

/// `bare` with the mesh's CRS, these facts, and the mesh's attributes after the columns of `geometry`.
pub(crate) fn export<'a>(
    mesh: &'a Mesh,
    mut bare: Export<'a>,
    facts: &'a [(&'a str, String)],
    geometry: &'a [Column],
) -> Export<'a> {
    let crs = mesh.crs.as_ref().map(|crs| MapCrs {
        name: &crs.name,
        code: crs.code.as_deref(),
        wkt: &crs.wkt,
        is_geographic: crs.kind == CrsKind::Geographic,
        unit: crs.unit,
    });
    bare.columns.extend(geometry.iter().chain(&mesh.columns).map(Cow::Borrowed));
    Export { crs, facts, ..bare }
}

/// What a reader needs to compare the mesh with its DEM.
pub(crate) fn title_facts(mesh: &Mesh) -> Vec<(&'static str, String)> {
    let record = &mesh.record;
    // `Debug` turns to an exponent where `Display` would overrun the title's 256 characters.
    let short = |number: f64| format!("{number:?}").trim_end_matches(".0").to_owned();
    let facts = [
        ("crs", mesh.crs.as_ref().and_then(|crs| crs.code.clone())),
        ("tolerance_m", record.tolerance_m.map(short)),
        ("max_area_m2", record.max_area_m2.map(short)),
        ("voids", record.voids.filter(|&voids| voids == "bridge").map(String::from)),
        ("drain", record.drain.as_ref().map(|drain| drain.to.into())),
        ("bbox", record.bbox.map(|sides| sides.map(short).join(","))),
        ("stride", record.stride.map(|stride| stride.to_string())),
        ("arcseconds", record.arcseconds.clone()),
        ("registration", record.registration.filter(|&place| place == "cell").map(String::from)),
    ];
    facts.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

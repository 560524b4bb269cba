//! Where a DEM's columns and rows lie on the ground, in metres, for local sizing.

use std::sync::Arc;

use rasputin_pog::Dem;
use rasputin_raster::{Crs, CrsError, CrsKind, Placement};
use rasputin_refinement::Ruler;

use crate::map_crs::{LARGEST_SCALE_ERROR, distance, in_space};

/// The intervals along each side between the places that are projected.
const STEPS: usize = 256;
/// What interpolation between those places can do to a length or an area.
const DOUBT: f64 = 1e-3;

/// Measures in the mesh's own coordinates if they are true to scale, as its user will, and else on the ellipsoid.
pub(crate) fn ruler(dem: &Dem, mesh_crs: Option<&Crs>) -> Result<Ruler, CrsError> {
    let (geometry, last) = (dem.geometry, dem.geometry.last());
    let flat = || {
        let unit = dem.crs().map_or(1.0, |crs| crs.unit);
        let [across, down] = geometry.steps().map(|step| step.map(|part| part * unit));
        let place = move |[col, row]: [f64; 2]| [col * across[0] + row * down[0], col * across[1] + row * down[1], 0.0];
        Ruler { place: Arc::new(place), doubt: 0.0 }
    };
    let Some(own) = dem.crs().filter(|crs| crs.kind != CrsKind::Local) else { return Ok(flat()) };
    let along = |step: usize, axis: usize| last[axis] * step as f64 / STEPS as f64;
    let stations: Vec<_> =
        (0..=STEPS).flat_map(|row| (0..=STEPS).map(move |col| [along(col, 0), along(row, 1)])).collect();
    let mut table = in_space(stations.clone(), &geometry, own)?;

    let map = mesh_crs.unwrap_or(own);
    if map.kind == CrsKind::Projected {
        let (placement, mut written) = (Placement::new(geometry, Some(own), Some(map)), stations);
        placement.to_map(&mut written)?;
        let written: Vec<_> = written.into_iter().map(|[x, y]| [x * map.unit, y * map.unit, 0.0]).collect();
        let is_true = |(from, to): (usize, usize)| {
            let scale = distance(written[from], written[to]) / distance(table[from], table[to]);
            (scale - 1.0).abs() <= LARGEST_SCALE_ERROR
        };
        if (0..STEPS * STEPS)
            .map(|cell| cell + cell / STEPS)
            .flat_map(|at| [(at, at + 1), (at, at + STEPS + 1)])
            .all(is_true)
        {
            if !placement.reprojects() {
                return Ok(flat());
            }
            table = written;
        }
    }
    let per_node = last.map(|last| STEPS as f64 / last);
    let place = move |position: [f64; 2]| {
        let [(col, east), (row, south)] = [0, 1].map(|axis| {
            let steps = position[axis] * per_node[axis];
            let before = (steps as usize).min(STEPS - 1);
            (before, steps - before as f64)
        });
        let mix = |from: [f64; 3], to: [f64; 3], share: f64| [0, 1, 2].map(|k| from[k] + share * (to[k] - from[k]));
        let in_row = |row: usize| mix(table[row * (STEPS + 1) + col], table[row * (STEPS + 1) + col + 1], east);
        mix(in_row(row), in_row(row + 1), south)
    };
    Ok(Ruler { place: Arc::new(place), doubt: DOUBT })
}

//! A run's figures, worded for a person.

use std::time::Duration;

use indicatif::HumanCount;
use rasputin::{Mesh, Record};

/// One line on what was made, and on anything that the user might not expect.
pub fn summary(mesh: &Mesh) -> String {
    let record = &mesh.record;
    let crs = mesh.crs.as_ref().map_or("the DEM's own coordinates (it has no CRS)".into(), ToString::to_string);
    let removed = record.nodata_vertices_removed;
    let shift_stays = record.registration_shift.is_some() && record.registration_shift_arcseconds.is_none();
    let parts = [
        Some(format!("{} triangles, {} vertices in {crs}", count(record.triangles), count(record.vertices))),
        record.tolerance_m.map(|tolerance| format!("within {tolerance} m of the DEM")),
        record.stride.map(|stride| format!("stride {stride}")),
        Some(format!("smallest angle {:.1}°", record.min_angle_deg)),
        thin_triangles(record),
        (removed > 0).then(|| format!("{removed} vertices on NoData cells were removed")),
        shift_stays.then(|| "the POG does not say at which rung it was shifted, so the shift stays".into()),
        Some(seconds(mesh.phases.iter().map(|(_, time)| *time).sum())),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

/// The record as a table, and the time of each phase.
pub fn stats(mesh: &Mesh) -> String {
    let record = &mesh.record;
    let metres = |length: Option<f64>| length.map(|length| format!("{length:.4} m"));
    let figures = [
        ("triangles", Some(count(record.triangles))),
        ("vertices", Some(count(record.vertices))),
        ("crs", mesh.crs.as_ref().map(ToString::to_string)),
        ("tolerance", metres(record.tolerance_m)),
        ("effort", record.effort.map(String::from)),
        ("stride", record.stride.map(count)),
        ("max error", metres(record.max_error_m)),
        ("mean error", metres(record.mean_error_m)),
        ("rms error", metres(record.rms_error_m)),
        ("smallest angle", Some(format!("{:.2}°", record.min_angle_deg))),
        ("thin", thin_triangles(record)),
        ("NoData vertices", record.stride.map(|_| format!("{} removed", count(record.nodata_vertices_removed)))),
        ("rung", record.rung.clone()),
        ("shift", record.registration_shift.map(String::from)),
        ("registration", record.registration.map(String::from)),
    ];
    let digests = record.outputs.iter().map(|output| ("sha256", Some(format!("{}  {}", output.sha256, output.file))));
    let phases = mesh.phases.iter().map(|&(name, time)| (name, Some(seconds(time))));
    format!("Mesh\n{}Time\n{}", table(figures.into_iter().chain(digests)), table(phases))
}

/// Indented lines of a name and its value, for the names that have one.
pub fn table<'a>(rows: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    rows.into_iter().filter_map(|(name, value)| Some(format!("  {name:<16} {}\n", value?))).collect()
}

fn thin_triangles(record: &Record) -> Option<String> {
    let worst = record.thinnest.first()?;
    // Small numbers may be degrees, which need more decimals.
    let [x, y] = [worst.x, worst.y].map(|value| format!("{value:.*}", if value.abs() < 1000.0 { 6 } else { 2 }));
    Some(format!("{} under {}°, the thinnest at {x} {y}", count(record.thin_triangles), record.min_angle_asked_deg))
}

fn count(number: usize) -> String {
    HumanCount(number as u64).to_string()
}

fn seconds(time: Duration) -> String {
    format!("{:.3} s", time.as_secs_f64())
}

//! A run's figures, worded for a person.

use std::time::Duration;

use indicatif::HumanCount;
use rasputin::{
    Catchments, Change, Changed, DrainRecord, Mended, Mesh, MosaicRecord, Record, SeamRecord, VectorRecord,
};

/// One line on what was made, and on anything that the user might not expect. Vector inputs add lines of their own.
pub fn summary(mesh: &Mesh) -> String {
    let record = &mesh.record;
    let crs = match mesh.crs.as_ref().map(ToString::to_string) {
        None => "the DEM's own coordinates (it has no CRS)".into(),
        Some(name) if ["unnamed", "unknown"].contains(&name.as_str()) => "a CRS with no name".into(),
        Some(name) => name,
    };
    let removed = record.nodata_vertices_removed;
    let shift_stays = record.registration_shift.is_some() && record.registration_shift_arcseconds.is_none();
    let dem = if record.drain.is_some() { "conditioned DEM" } else { "DEM" };
    let parts = [
        Some(format!("{} triangles, {} vertices in {crs}", count(record.triangles), count(record.vertices))),
        record.tolerance_m.map(|tolerance| format!("within {tolerance} m of the {dem}")),
        record
            .arcseconds
            .as_ref()
            .zip(record.rung_entry.as_ref())
            .map(|(size, how)| format!("DEM read at {size}″ ({how})")),
        record.dem_z_unit.is_none().then(|| "heights taken as metres".into()),
        record.stride.map(|stride| {
            format!("a regular grid (--stride {stride}) with no bound on the error (for one, give --tolerance)")
        }),
        Some(format!("smallest angle {:.1}°", record.min_angle_deg)),
        thin_triangles(record),
        (removed > 0).then(|| format!("{removed} vertices on NoData cells were removed")),
        (record.pole_rows_left_out > 0).then(|| "heights on a pole were left out".into()),
        record.open_at_meridian.then(|| "the DEM's east and west ends are not joined".into()),
        shift_stays.then(|| "the POG does not say at which cell size it was shifted, so the shift stays".into()),
        Some(seconds(mesh.phases.iter().map(|(_, time)| *time).sum())),
    ];
    let made = parts.into_iter().flatten().collect::<Vec<_>>().join("; ");
    let made = [made]
        .into_iter()
        .chain(record.mosaic.as_ref().map(mosaic))
        .chain(record.drain.as_ref().map(drain))
        .chain(record.attributes.iter().map(crate::attributes::summary))
        .chain(mesh.file_notes.iter().cloned())
        .collect::<Vec<_>>()
        .join("\n");
    let unplaced = record.tolerance_near.iter().filter(|near| near.crs.is_none());
    let made =
        unplaced.fold(made, |made, near| format!("{made}\n{} was taken to be in the DEM's coordinates", near.source));
    let Some(vectors) = &record.vectors else { return made };
    let assumed = vectors.layers.iter().filter(|layer| layer.crs.is_none()).map(|layer| match &mesh.crs {
        Some(_) => format!("{} has no CRS that fits its numbers, and was taken to be in the DEM's", layer.source),
        None => format!("{} was taken to be in the DEM's coordinates", layer.source),
    });
    let notes = [
        record.routing.as_ref().map(crate::catchment::summary),
        vectors.catchments.as_ref().map(catchments),
        mended(&vectors.mended).map(|list| format!("mended: {list}")),
        left_out(&vectors.mended).map(|list| format!("left out: {list}")),
    ];
    loss(vectors)
        .into_iter()
        .chain([made])
        .chain(notes.into_iter().flatten())
        .chain(assumed)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn mosaic(MosaicRecord { tiles, resampled, disagreement }: &MosaicRecord) -> String {
    const NAMED: usize = 8;
    let resampled = (!resampled.is_empty()).then(|| {
        let (named, others) = resampled.split_at(resampled.len().min(NAMED));
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", count(others.len())) };
        format!("resampled onto the grid of the others: {}{others}", named.join(", "))
    });
    let disagreement = disagreement.as_ref().map(|SeamRecord { nodes, largest_m, between: [one, other] }| {
        format!("overlaps disagree in {} cells, by up to {largest_m:.3} m between {one} and {other}", count(*nodes))
    });
    [format!("{} tiles", count(*tiles))].into_iter().chain(resampled).chain(disagreement).collect::<Vec<_>>().join("; ")
}

fn drain(DrainRecord { to, lowered, raised, rim, deepest_river_cut }: &DrainRecord) -> String {
    let by = |Change { metres, x, y }| format!("{metres:.2} m at {}", place(x, y));
    let changed = |verb: &str, &Changed { nodes, volume_m3, largest }| {
        let (nodes, volume) = (list([(nodes, "DEM cell", "DEM cells")])?, count(volume_m3.round() as usize));
        Some(format!("{verb} {nodes} ({volume} m³), by up to {}", by(largest?)))
    };
    let changes: Vec<_> = [changed("lowered", lowered), changed("raised", raised)].into_iter().flatten().collect();
    let changes = if changes.is_empty() { "the DEM needed no change".into() } else { changes.join("; ") };
    let cut = deepest_river_cut.map(|cut| format!("\nto descend, rivers cut into the DEM by up to {}", by(cut)));
    let rim = rim.as_ref().and_then(|rim| changed("\nto keep water in, just outside the outline: raised", rim));
    format!("drains to the {to}: {changes}{}{}", rim.unwrap_or_default(), cut.unwrap_or_default())
}

fn loss(vectors: &VectorRecord) -> Option<String> {
    let (domain, meshed) = (vectors.domain.as_ref()?, area(vectors.meshed_area_m2));
    let Some((share, whole)) = domain.share_lost.zip(domain.area_m2) else {
        return Some(format!("an unknown share of the domain has no heights; {meshed} is meshed"));
    };
    Some(format!("{} % of the domain has no heights; {meshed} of {} is meshed", lost_percent(share)?, area(whole)))
}

/// None if nothing is lost.
pub fn lost_percent(share: f64) -> Option<String> {
    match 100.0 * share {
        ..=0.0 => None,
        ..0.01 => Some("under 0.01".into()),
        99.99.. => Some("over 99.99".into()),
        percent => Some(format!("{percent:.2}")),
    }
}

fn catchments(catchments: &Catchments) -> String {
    let &Catchments { area_in_none_m2: in_none, area_in_several_m2: in_several, .. } = catchments;
    let parts = [
        Some(format!("catchments: {}", count(catchments.count))),
        (!catchments.names.is_empty())
            .then(|| "their ids are text, so they are numbered, and --record lists them".into()),
        (in_none > 0.0).then(|| format!("{} is in none and has the id -1", area(in_none))),
        (in_several > 0.0).then(|| format!("{} is in several", area(in_several))),
        list([(catchments.polygons_without_id, "polygon has no id", "polygons have no id")]),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn mended(mended: &Mended) -> Option<String> {
    list([
        (mended.self_intersecting_polygons, "self-intersecting polygon", "self-intersecting polygons"),
        (mended.unclosed_rings, "unclosed ring", "unclosed rings"),
        (mended.repeated_points, "repeated point", "repeated points"),
        (mended.crossings, "crossing", "crossings"),
        (mended.merged_edges, "edge laid on another", "edges laid on others"),
        (mended.clipped_features, "feature cut at the border", "features cut at the border"),
    ])
}

fn left_out(mended: &Mended) -> Option<String> {
    list([
        (mended.features_outside, "feature outside the mesh", "features outside the mesh"),
        (mended.zero_length_reaches, "zero-length reach", "zero-length reaches"),
        (mended.empty_geometries, "empty geometry", "empty geometries"),
        (mended.non_finite_points, "vertex that is not a number", "vertices that are not numbers"),
        (mended.ignored_points, "point", "points"),
        (mended.ignored_lines, "open line in the domain", "open lines in the domain"),
    ])
}

/// The counts that are not zero, each with its singular or plural.
pub fn list<const N: usize>(counts: [(usize, &str, &str); N]) -> Option<String> {
    let present = counts.into_iter().filter(|&(number, ..)| number > 0);
    let items: Vec<_> = present
        .map(|(number, one, many)| format!("{} {}", count(number), if number == 1 { one } else { many }))
        .collect();
    (!items.is_empty()).then(|| items.join(", "))
}

pub fn area(square_metres: f64) -> String {
    match square_metres {
        ..0.01 => "under 0.01 m²".into(),
        ..100.0 => format!("{square_metres:.2} m²"),
        ..1e6 => format!("{} m²", count(square_metres.round() as usize)),
        ..1e9 => format!("{:.3} km²", square_metres / 1e6),
        _ => format!("{} km²", count((square_metres / 1e6).round() as usize)),
    }
}

/// The record as a table, and the time of each phase.
pub fn stats(mesh: &Mesh) -> String {
    let record = &mesh.record;
    let vectors = record.vectors.as_ref();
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
        ("pits", record.pits.map(count)),
        ("NoData vertices", record.stride.map(|_| format!("{} removed", count(record.nodata_vertices_removed)))),
        ("constraint edges", vectors.map(|vectors| count(vectors.constraint_edges))),
        ("meshed area", vectors.map(|vectors| area(vectors.meshed_area_m2))),
        ("domain", vectors.and_then(loss)),
        ("mended", vectors.and_then(|vectors| mended(&vectors.mended))),
        ("left out", vectors.and_then(|vectors| left_out(&vectors.mended))),
        ("mosaic", record.mosaic.as_ref().map(mosaic)),
        ("POG grid", record.rung.clone()),
        ("POG shift", record.registration_shift.map(String::from)),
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
    let at = place(worst.x, worst.y);
    let thin = list([(record.thin_triangles, "triangle", "triangles")])?;
    Some(format!("{thin} under {}°, the thinnest at {at}", record.min_angle_asked_deg))
}

pub fn place(x: f64, y: f64) -> String {
    // Small numbers may be degrees, which need more decimals.
    [x, y].map(|value| format!("{value:.*}", if value.abs() < 1000.0 { 6 } else { 2 })).join(" ")
}

pub fn count(number: usize) -> String {
    HumanCount(number as u64).to_string()
}

fn seconds(time: Duration) -> String {
    format!("{:.3} s", time.as_secs_f64())
}

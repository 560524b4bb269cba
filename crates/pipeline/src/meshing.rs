//! The steps of a run, in order: ingest, triangulate, place on the map, measure, write.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rasputin_mesh::{Angles, Column, Sliver, Tin};
use rasputin_pog::{Dem, Registration, Shift};
use rasputin_raster::{Crs, CrsError, CrsKind, Placement};
use rasputin_refinement::Refined;
use rayon::prelude::*;

use crate::opened::Opened;
use crate::tolerance::Task;
use crate::vectors::Sources;
use crate::{
    ConditionedDem, Effort, Error, MosaicRecord, Outputs, Record, Settings, Size, ThinTriangle, Unmeshable, Voids,
    drain, memory, poles, preview, stride,
};

/// How many triangles are asked whether the map is mirrored.
const MIRROR_SAMPLE: usize = 4096;

/// A mesh on the map.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// x, y and z are in the CRS's unit; z is in metres if that is an angle.
    pub tin: Tin,
    pub crs: Option<Crs>,
    /// The attributes of the triangles.
    pub columns: Vec<Column>,
    /// The rings of each lake polygon, which may reach beyond the mesh.
    pub lakes: Vec<Vec<Vec<[f64; 2]>>>,
    pub record: Record,
    /// What the bound refers to, if the mesh was made to drain.
    pub conditioned: Option<ConditionedDem>,
    pub phases: Phases,
    /// What a file had to leave out, or to put in an unusual place.
    pub file_notes: Vec<String>,
}

/// The name and the time of each step.
pub type Phases = Vec<(&'static str, Duration)>;

/// Makes a mesh in memory. `progress` is told the share done, from any thread.
pub fn mesh(settings: &Settings, progress: &(dyn Fn(f64) + Sync)) -> Result<Mesh, Error> {
    build(Opened::new(settings)?, settings, progress, |task| task.run(settings, progress))
}

/// Checks that `outputs` can be written, makes the mesh and writes them. Also returns the paths written.
pub fn run(
    settings: &Settings,
    outputs: &Outputs,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<(Mesh, Vec<PathBuf>), Error> {
    let opened = Opened::new(settings)?;
    let inputs = [opened.dem.files.clone(), opened.other_files()].concat();
    outputs.check(&inputs)?;
    let mut mesh = build(opened, settings, progress, |task| task.run(settings, progress))?;
    let started = Instant::now();
    let written = outputs.write(&mut mesh, &inputs)?;
    mesh.phases.push(("write", started.elapsed()));
    Ok((mesh, written))
}

/// `mesher` makes the mesh on the lattice, unless that is at a stride.
pub(crate) fn build(
    opened: Opened,
    settings: &Settings,
    progress: &(dyn Fn(f64) + Sync),
    mesher: impl FnOnce(Task) -> Result<Refined, Unmeshable>,
) -> Result<Mesh, Error> {
    let Opened { dem, crs, placement, pole_rows, vectors, routed, limits, attributes, mut phases } = opened;
    let (sources, constraints) = vectors.unzip();
    let failure = |cause| match (&cause, sources.as_ref().and_then(Sources::no_overlap)) {
        (Unmeshable::NoOverlap | Unmeshable::NoValidCell, Some(error)) => error,
        _ => cause.of(&dem.name),
    };
    let mut record = describe(&dem, settings, crs.as_ref());
    record.pole_rows_left_out = pole_rows;
    let outlet = routed.as_ref().and_then(|routed| routed.outlet_in(&dem));
    record.routing = routed.map(|routed| routed.record);
    record.tolerance_near = limits.near.clone();

    let lakes = constraints.as_ref().map_or(Ok(Vec::new()), |constraints| preview::lakes(constraints, &placement));
    let lakes = lakes.map_err(|error| failure(error.into()))?;

    let condition = || drain::condition(&dem, &placement, constraints.as_ref(), outlet, &limits.near, settings);
    let (mut meshed, mut conditioned, mut drainage) = (dem.clone(), None, None);
    if settings.drain {
        let (heights, directions, changes) = timed(&mut phases, "condition", condition).map_err(failure)?;
        meshed.heights = heights.block.clone();
        (conditioned, drainage, record.drain) = (Some(heights), Some(directions), Some(changes));
    }

    let mut tin = match settings.size {
        Size::Stride(stride) => {
            let mesh = || stride::mesh(&*dem.heights, dem.header.block, stride, memory::max_triangles(0), progress);
            let strided = timed(&mut phases, "stride", mesh).map_err(failure)?;
            record.stride = Some(strided.stride);
            record.nodata_vertices_removed = strided.nodata_vertices;
            strided.tin
        }
        Size::Tolerance(_) | Size::Triangles(_) | Size::Capped(..) => {
            let task = Task::new(meshed, &placement, constraints, limits, drainage, settings);
            let mut refined = task.and_then(mesher).map_err(failure)?;
            phases.extend(refined.phases);
            record.vectors = sources.as_ref().zip(refined.tally).map(|(sources, tally)| {
                timed(&mut phases, "areas", || {
                    sources.finish(&settings.vectors, &mut refined.tin, &refined.units, tally)
                })
            });
            record.voids = Some(if settings.voids == Voids::Bridge { "bridge" } else { "hole" });
            record.tolerance_m = Some(refined.tolerance);
            record.effort = Some(match settings.effort {
                Effort::Fast => "fast",
                Effort::Balanced => "balanced",
                Effort::Best => "best",
            });
            record.max_error_m = refined.errors.as_ref().map(|errors| errors.max);
            record.mean_error_m = refined.errors.as_ref().map(|errors| errors.mean);
            record.rms_error_m = refined.errors.as_ref().map(|errors| errors.rms);
            refined.tin
        }
    };

    timed(&mut phases, "place", || place(&mut tin, &placement, crs.as_ref())).map_err(|error| failure(error.into()))?;
    let angles = timed(&mut phases, "measure", || Angles::measure(&tin, settings.min_angle.degrees()));
    if angles.turned_over > 0 {
        return Err(failure(Unmeshable::TurnedOver(angles.turned_over)));
    }
    record.pits = match &record.drain {
        Some(changes) => {
            timed(&mut phases, "pits", || drain::check(&tin, changes)).map(|()| Some(0)).map_err(failure)?
        }
        None => settings.measure_errors.then(|| timed(&mut phases, "pits", || rasputin_verify::count_pits(&tin))),
    };
    let mut columns = Vec::new();
    if !settings.attributes.is_empty() {
        let measure = || attributes.columns(&tin, crs.as_ref(), memory::free_bytes());
        (columns, record.attributes) = timed(&mut phases, "attributes", measure)?;
    }
    let located = |Sliver { triangle, angle_deg, centroid: [x, y] }| ThinTriangle { triangle, angle_deg, x, y };
    let record = Record {
        mosaic: dem.tiling.as_ref().map(MosaicRecord::of),
        triangles: tin.triangles.len(),
        vertices: tin.points.len(),
        min_angle_deg: angles.smallest_deg,
        thin_triangles: angles.thin,
        thinnest: angles.thinnest.into_iter().map(located).collect(),
        ..record
    };
    Ok(Mesh { tin, crs, columns, lakes, record, conditioned, phases, file_notes: Vec::new() })
}

/// The part of the record that is known before there is a mesh.
fn describe(dem: &Dem, settings: &Settings, crs: Option<&Crs>) -> Record {
    let applied_at = dem.shift.and_then(|shift| shift.applied_at);
    let undone = applied_at.is_some() && settings.dem.registration != Some(Registration::Cell);
    Record {
        crs: crs.map(|crs| crs.code.as_ref().unwrap_or(&crs.wkt).clone()),
        min_angle_asked_deg: settings.min_angle.degrees(),
        triangles_asked: match settings.size {
            Size::Triangles(count) | Size::Capped(_, count) => Some(count.get()),
            Size::Stride(_) | Size::Tolerance(_) => None,
        },
        max_area_m2: settings.sizing.max_area.map(crate::Area::square_metres),
        open_at_meridian: poles::goes_round(dem),
        dem_z_unit: dem.header.unit.clone(),
        bbox: dem.bbox.map(Into::into),
        rung: dem.rung.map(|rung| rung.to_string()),
        arcseconds: settings.dem.arcseconds.map(|rung| rung.arcseconds().to_string()),
        rung_entry: dem.entrance.as_ref().map(|entrance| entrance.method.to_string()),
        registration_shift: dem.shift.map(|_| Shift::CELLS),
        registration_shift_arcseconds: applied_at.map(|rung| rung.arcseconds().to_string()),
        registration: dem.shift.map(|_| if undone { "surveyed" } else { "cell" }),
        ..Record::default()
    }
}

/// Takes a mesh from columns, rows and metres to the map's coordinates.
fn place(tin: &mut Tin, placement: &Placement, crs: Option<&Crs>) -> Result<(), CrsError> {
    placement.to_map(&mut tin.points)?;
    let unit = metres_per_height_unit(crs);
    if unit != 1.0 {
        tin.points.par_iter_mut().for_each(|point| point[2] /= unit);
    }
    // Some CRSs, such as Krovak's, have axes that mirror the ground.
    let signed_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| tin.points[vertex as usize]);
        (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    };
    // One triangle may be a sliver that rounding turns over, but it has no weight in a sum.
    let sample = tin.triangles.iter().step_by(tin.triangles.len() / MIRROR_SAMPLE + 1);
    if placement.reprojects() && sample.map(signed_area).sum::<f64>() < 0.0 {
        tin.triangles.par_iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    Ok(())
}

pub(crate) fn metres_per_height_unit(crs: Option<&Crs>) -> f64 {
    crs.filter(|crs| crs.kind != CrsKind::Geographic).map_or(1.0, |crs| crs.unit)
}

pub(crate) fn timed<T>(phases: &mut Phases, name: &'static str, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let outcome = work();
    phases.push((name, started.elapsed()));
    outcome
}

//! The steps of a run, in order: ingest, triangulate, place on the map, measure, write.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rasputin_mesh::{Angles, Sliver, Tin};
use rasputin_pog::{Dem, Registration, Shift};
use rasputin_raster::{Crs, CrsError, CrsKind, Placement, Shape};
use rayon::prelude::*;

use crate::{
    Effort, Error, Outputs, Record, Settings, Size, ThinTriangle, Unmeshable, map_crs, memory, stride, tolerance,
};

/// A mesh on the map.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// x, y and z are in the CRS's unit; z is in metres if that is an angle.
    pub tin: Tin,
    pub crs: Option<Crs>,
    pub record: Record,
    pub phases: Vec<(&'static str, Duration)>,
}

/// Makes a mesh in memory. `progress` is told the share done, from any thread.
pub fn mesh(settings: &Settings, progress: &(dyn Fn(f64) + Sync)) -> Result<Mesh, Error> {
    let started = Instant::now();
    let dem = Dem::open(&settings.dem, settings.registration)?;
    build(&dem, settings, started, progress).map_err(|cause| cause.of(&settings.dem))
}

/// Checks that `outputs` can be written, makes the mesh and writes them. Also returns the paths written.
pub fn run(
    settings: &Settings,
    outputs: &Outputs,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<(Mesh, Vec<PathBuf>), Error> {
    let started = Instant::now();
    let dem = Dem::open(&settings.dem, settings.registration)?;
    outputs.check(&dem.file.header.files)?;
    let mut mesh = build(&dem, settings, started, progress).map_err(|cause| cause.of(&settings.dem))?;
    let started = Instant::now();
    let written = outputs.write(&mut mesh)?;
    mesh.phases.push(("write", started.elapsed()));
    Ok((mesh, written))
}

fn build(
    dem: &Dem,
    settings: &Settings,
    started: Instant,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Mesh, Unmeshable> {
    check_meshable(dem)?;
    let crs = match (dem.crs(), &settings.out_crs) {
        (Some(own), None) => Some(map_crs::choose(&dem.geometry, own)?),
        (None, Some(_)) => return Err(Unmeshable::NoCrs),
        (_, asked) => asked.clone(),
    };
    let placement = Placement::new(dem.geometry, dem.crs(), crs.as_ref());
    let mut record = describe(dem, settings, crs.as_ref());
    let mut phases = vec![("open", started.elapsed())];

    let mut tin = match settings.size {
        Size::Stride(stride) => {
            let mesh = || stride::mesh(&dem.file, stride, memory::max_triangles(), progress);
            let strided = timed(&mut phases, "stride", mesh)?;
            record.stride = Some(strided.stride);
            record.nodata_vertices_removed = strided.nodata_vertices;
            strided.tin
        }
        Size::Tolerance(tolerance) => {
            let refined = tolerance::mesh(dem, &placement, tolerance, settings, progress)?;
            phases.extend(refined.phases);
            record.tolerance_m = Some(tolerance.metres());
            record.effort = Some(match settings.effort {
                Effort::Fast => "fast",
                Effort::Balanced => "balanced",
            });
            record.max_error_m = refined.errors.as_ref().map(|errors| errors.max);
            record.mean_error_m = refined.errors.as_ref().map(|errors| errors.mean);
            record.rms_error_m = refined.errors.as_ref().map(|errors| errors.rms);
            refined.tin
        }
    };

    timed(&mut phases, "place", || place(&mut tin, &placement, crs.as_ref()))?;
    let angles = timed(&mut phases, "measure", || Angles::measure(&tin, settings.min_angle.degrees()));
    if angles.turned_over > 0 {
        return Err(Unmeshable::TurnedOver(angles.turned_over));
    }
    let located = |Sliver { triangle, angle_deg, centroid: [x, y] }| ThinTriangle { triangle, angle_deg, x, y };
    let record = Record {
        triangles: tin.triangles.len(),
        vertices: tin.points.len(),
        min_angle_deg: angles.smallest_deg,
        thin_triangles: angles.thin,
        thinnest: angles.thinnest.into_iter().map(located).collect(),
        ..record
    };
    Ok(Mesh { tin, crs, record, phases })
}

fn check_meshable(dem: &Dem) -> Result<(), Unmeshable> {
    let (Shape { rows, cols }, header) = (dem.geometry.shape, &dem.file.header);
    if rows < 2 || cols < 2 {
        Err(Unmeshable::TooSmall { rows, cols })
    } else if let Some(class) = dem.class().filter(|&class| class != "covariate") {
        Err(Unmeshable::NotHeights(class.into()))
    } else if let (Some(unit), None) = (&header.unit, header.metres_per_unit) {
        Err(Unmeshable::UnknownHeightUnit(unit.clone()))
    } else if header.unit.is_none() && metres_per_height_unit(dem.crs()) != 1.0 {
        Err(Unmeshable::NoHeightUnit)
    } else {
        Ok(())
    }
}

/// The part of the record that is known before there is a mesh.
fn describe(dem: &Dem, settings: &Settings, crs: Option<&Crs>) -> Record {
    let applied_at = dem.shift.and_then(|shift| shift.applied_at);
    let undone = applied_at.is_some() && settings.registration == Registration::Surveyed;
    Record {
        crs: crs.map(|crs| crs.code.as_ref().unwrap_or(&crs.wkt).clone()),
        min_angle_asked_deg: settings.min_angle.degrees(),
        rung: dem.rung.map(|rung| rung.to_string()),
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
    let [a, b, c] = tin.triangles[0].map(|vertex| tin.points[vertex as usize]);
    if (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0]) {
        tin.triangles.par_iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    Ok(())
}

pub(crate) fn metres_per_height_unit(crs: Option<&Crs>) -> f64 {
    crs.filter(|crs| crs.kind != CrsKind::Geographic).map_or(1.0, |crs| crs.unit)
}

fn timed<T>(phases: &mut Vec<(&'static str, Duration)>, name: &'static str, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let outcome = work();
    phases.push((name, started.elapsed()));
    outcome
}

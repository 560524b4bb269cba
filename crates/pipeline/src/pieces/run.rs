//! Meshes one piece, from its own window and its own edges.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use rasputin_attributes::{Attributes, Region};
use rasputin_mesh::{Export, Format, Positions, Tin};
use rasputin_pog::Dem;
use rasputin_raster::{Placement, Window};
use rasputin_refinement::Constraints;
use rasputin_refinement::pieces::{Edge, Frame};
use rasputin_staging::Staged;
use rayon::prelude::*;

use super::receipt::{Receipt, Summed};
use super::{Piece, Plan};
use crate::meshing::build;
use crate::opened::Opened;
use crate::outputs::{export, failure, title_facts};
use crate::tolerance::Task;
use crate::vectors::{NO_ID, thinned};
use crate::{Error, Mesh, Settings, Unmeshable};

/// Returns no mesh if the domain and the heights do not meet in the piece. Its files are written all the same.
pub fn run(
    plan: &Plan,
    settings: &Settings,
    id: &str,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<(Option<Mesh>, Vec<PathBuf>), Error> {
    let started = Instant::now();
    let Some((number, piece)) = plan.pieces.iter().enumerate().find(|(_, piece)| piece.id == id) else {
        let first = plan.pieces.first().map_or("", |piece| &piece.id);
        return Err(plan.failure(format!("it has no piece {id}; the ids are under \"pieces\", and start with {first}")));
    };
    let window = plan.window([piece.row, piece.col], 1);
    let (constraints, frame) = marked_out(plan, settings, piece, window)?;
    let mut opened = open(plan, settings, window)?;
    opened.dem = thinned(opened.dem, &constraints);
    opened.phases.push(("open", started.elapsed()));

    let mut receipt = Receipt { plan: plan.digest.clone(), id: id.into(), ..Receipt::default() };
    let mut positions = Positions::default();
    let mesher = |mut task: Task| {
        (task.constraints, task.goal.frame, task.goal.measure_errors) = (Some(constraints), Some(frame), true);
        let mut refined = task.run(settings, progress)?;
        let place = |&[x, y, _]: &[f64; 3]| [x + window.col as f64, y + window.row as f64];
        positions.lattice = refined.tin.points.par_iter().map(place).collect();
        if let Some(ids) = plan.lines.as_ref().map(|lines| &lines.catchment_ids).filter(|ids| !ids.is_empty()) {
            let id = |triangle| {
                refined.units.get(triangle).and_then(|&unit| ids.get(unit? as usize)).map_or(NO_ID, |&id| id)
            };
            refined.tin.catchment_ids = (0..refined.tin.triangles.len()).map(id).collect();
        }
        receipt.nodes = refined.errors.map_or(0.0, |errors| errors.nodes);
        receipt.areas = refined.tally.map_or([0.0; 2], |tally| [tally.meshed_area, tally.area_in_no_unit]);
        Ok(refined)
    };
    let mut mesh = match build(opened, &Settings { measure_errors: false, ..settings.clone() }, progress, mesher) {
        Err(Error::Mesh { cause: Unmeshable::NoValidCell | Unmeshable::NoOverlap, .. }) => None,
        outcome => Some(outcome?),
    };

    let started = Instant::now();
    let ids = positions.lattice.par_iter().enumerate().map(|(index, &at)| plan.global_id(at, number, index));
    positions.global_ids = ids.collect();
    let paths = ["vtu", "json"].map(|suffix| plan.file_of(piece, suffix));
    write(&paths, mesh.as_ref(), &positions, receipt).map_err(failure(&paths[0]))?;
    mesh.iter_mut().for_each(|mesh| mesh.phases.push(("write", started.elapsed())));
    Ok((mesh, paths.into()))
}

fn marked_out(plan: &Plan, settings: &Settings, piece: &Piece, window: Window) -> Result<(Constraints, Frame), Error> {
    let (file, pixels_per_cell, has_lines) = (plan.lines_file(), plan.pixels_per_cell(), plan.lines.is_some());
    let edges =
        piece.edges.read(&file).map_err(|error| plan.failure(format!("{}: {error}; plan again", file.display())))?;
    let first = [window.col, window.row];
    let origin = [0, 1].map(|axis| first[axis] as i64 * i64::from(pixels_per_cell[axis]));
    let seams = [(0, piece.col), (1, piece.row)].map(|(axis, index)| {
        let cuts = &plan.cuts[axis];
        [index, index + 1].map(|cut| (1..cuts.len() - 1).contains(&cut).then(|| cuts[cut] - first[axis]))
    });
    let stations = edges.iter().flat_map(|edge| edge.ends).map(|[x, y]| [x - origin[0], y - origin[1]]).collect();
    let constraints = Constraints {
        pixels_per_cell,
        features: Edge::features(&edges, origin),
        start_min_angle_deg: if has_lines { settings.vectors.start_min_angle.degrees() } else { 0.0 },
        feet: has_lines && settings.vectors.feet,
    };
    Ok((constraints, Frame { seams, stations, spacing: plan.seams, has_lines }))
}

fn open(plan: &Plan, settings: &Settings, window: Window) -> Result<Opened, Error> {
    // First without the DEM's contents, so that a file that has gone is named as such.
    plan.check_inputs(Some(&[]))?;
    let in_grid = |grid| {
        let extent = plan.extent.within(grid).ok_or_else(|| plan.failure("the DEM's grid has changed; plan again"))?;
        Ok::<_, Error>(Window { row: extent.row + window.row, col: extent.col + window.col, ..window })
    };
    let whole = match &plan.mosaic {
        Some(mosaic) => {
            let grid = mosaic.grid.geometry();
            Dem::of_tiles(&settings.dem, grid, &mosaic.tiles_in(in_grid(grid)?))?
        }
        None => Dem::open(&settings.dem)?,
    };
    plan.check_inputs(Some(&whole.files))?;
    if plan.mosaic.is_none() && whole.crs().map(|crs| &crs.wkt) != plan.dem_crs_wkt.as_ref() {
        return Err(plan.failure("the DEM's CRS has changed; plan again"));
    }
    let (dem, crs) = (whole.window(in_grid(whole.geometry)?), plan.crs()?);
    let tolerance = super::planning::check(settings).map_err(|cause| plan.failure(cause))?;
    let limits = settings.sizing.limits(&dem, crs.as_ref(), Some(tolerance))?;
    // Over the whole extent, so that classes get the same numbers and names in every piece.
    let mut attributes =
        Attributes::open(&settings.attributes, Region { geometry: &plan.extent.geometry(), crs: dem.crs() })?;
    attributes.expect(&plan.classes);
    let placement = Placement::new(dem.geometry, dem.crs(), crs.as_ref());
    Ok(Opened {
        dem,
        crs,
        placement,
        pole_rows: 0,
        vectors: None,
        routed: None,
        limits,
        attributes,
        phases: Vec::new(),
    })
}

/// The receipt gets its name last, so a piece that has one is whole.
fn write(
    [file, beside]: &[PathBuf; 2],
    mesh: Option<&Mesh>,
    positions: &Positions,
    mut receipt: Receipt,
) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut staged = [Staged::create(file, false)?, Staged::create(beside, false)?];
    let (nothing, facts) = (Tin::default(), mesh.map_or(Vec::new(), title_facts));
    let export = mesh.map_or(Export::new(&nothing), |mesh| export(mesh, Export::new(&mesh.tin), &facts, &[]));
    let mut summed = Summed::new(&mut staged[0]);
    Format::Vtu.write(&mut summed, &Export { positions: Some(positions), ..export })?;
    (receipt.bytes, receipt.crc32) = summed.sum();
    if let Some(Mesh { tin, columns, record, .. }) = mesh {
        (receipt.triangles, receipt.vertices) = (tin.triangles.len(), tin.points.len());
        (receipt.constraint_edges, receipt.columns) = (tin.lines.len(), columns.len());
        receipt.record = serde_json::to_value(record)?;
    }
    staged[1].write_all((serde_json::to_string_pretty(&receipt)? + "\n").as_bytes())?;
    rasputin_staging::commit(staged).map_err(|(_, cause)| cause)
}

//! Cuts a run into pieces: all that needs the whole of the lines or of an attribute is done here, once.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rasputin_pog::{Dem, relative_to_folder_of};
use rasputin_raster::{CellLimit, ReadError, Window};
use rasputin_refinement::pieces::{Cuts, Spacing};
use rasputin_staging::Staged;
use rayon::prelude::*;

use super::grid::{Grid, Mosaic};
use super::inputs::Input;
use super::lines::{self, Stretch};
use super::plan::{FORMAT, Lines, Piece, Plan, VERSION, digest, id_of};
use crate::opened::Opened;
use crate::outputs::{check_writable, failure, refusal};
use crate::{Error, InvalidSetting, Settings, Size, Unmeshable, Voids, map_crs, tolerance};

/// In nodes along a side. With a vertex at each, the largest piece is as much as one run can number.
const SIDES: std::ops::RangeInclusive<usize> = 8..=16_384;
const MOST_PIECES: usize = 1 << 20;
/// For the program, GDAL's caches and an attribute's.
const BASE_BYTES: u64 = 400 << 20;
/// Two triangles, a vertex and a height; then two values of a column.
const BYTES_PER_NODE: u64 = 160;
const COLUMN_BYTES_PER_NODE: u64 = 16;
const BYTES_PER_EDGE: u64 = 800;
const ROWS_PROBED_AT_ONCE: usize = 128;

#[derive(Clone, Copy, Debug)]
pub struct PieceSize(Limit);

#[derive(Clone, Copy, Debug)]
enum Limit {
    Side(usize),
    Bytes(u64),
}

impl PieceSize {
    /// At most this many nodes along each side.
    pub fn of_side(nodes: usize) -> Result<Self, InvalidSetting> {
        let (least, most) = SIDES.into_inner();
        let cause = || InvalidSetting::new(format!("a piece has from {least} to {most} cells along a side"));
        SIDES.contains(&nodes).then_some(Self(Limit::Side(nodes))).ok_or_else(cause)
    }

    /// As large as fits, whatever the heights.
    pub fn within_memory(bytes: u64) -> Result<Self, InvalidSetting> {
        let cause = || InvalidSetting::new("a job needs 500M or more; give a unit, as in 4G");
        (bytes >= 500_000_000).then_some(Self(Limit::Bytes(bytes))).ok_or_else(cause)
    }
}

impl Default for PieceSize {
    fn default() -> Self {
        Self(Limit::Side(4096))
    }
}

/// Writes the plan and its file of lines, and returns their paths too. `flags` are kept for the caller.
pub fn plan(
    settings: &Settings,
    flags: Vec<String>,
    size: PieceSize,
    path: &Path,
) -> Result<(Plan, Vec<PathBuf>), Error> {
    let tolerance = check(settings).map_err(|cause| Error::Pieces(cause.into()))?;
    let opened = Opened::new(settings)?;
    let (written, others) = (vec![path.to_owned(), path.with_extension("lines")], opened.other_files());
    check_writable(written.iter().cloned(), &[&opened.dem.files[..], &others].concat())?;
    if written[1].exists() && !lines::is_ours(&written[1]) {
        return Err(refusal(&written[1], "rasputin did not write the file there; choose another --out"));
    }
    let Opened { dem, crs, placement, vectors, attributes, limits, .. } = opened;
    let unmeshable = |cause: Unmeshable| cause.of(&dem.name);
    let advice = "plan each part with --bbox or --domain, or take a coarser grid with --arcseconds";
    CellLimit::PASS.check([dem.geometry.shape], advice).map_err(|cause| unmeshable(Unmeshable::TooManyCells(cause)))?;
    let classes = attributes.classes()?;
    let columns = classes.iter().map(|classes| classes.len() as u64 + 2).sum::<u64>();
    let per_node = BYTES_PER_NODE + columns * COLUMN_BYTES_PER_NODE;
    let cuts = cuts(&dem, size, per_node)?;

    let cell = map_crs::cell_sizes(&dem.geometry, dem.crs(), placement.reprojects())
        .map_err(|error| unmeshable(error.into()))?;
    let longest_cell = cell.as_flattened().iter().copied().fold(0.0, f64::max);
    let seams = Spacing::new(
        limits.near.iter().map(|near| near.tolerance_m).fold(tolerance, f64::min),
        settings.sizing.max_area.map_or(f64::MAX, |area| area.square_metres().sqrt() / longest_cell),
        &tolerance::ground(&dem, &placement).map_err(unmeshable)?,
    );
    let (sources, constraints) = vectors.unzip();
    let (features, pixels_per_cell) =
        constraints.map_or((Vec::new(), [1; 2]), |all| (all.features, all.pixels_per_cell));
    let (dealt, tally) = cuts.deal(features, pixels_per_cell).map_err(|error| unmeshable(error.into()))?;

    let mut staged = Staged::create(path, false).map_err(failure(path))?;
    // The way to any name in the current folder, less that name.
    let folder = relative_to_folder_of(staged.destination(), Path::new("_")).with_file_name("");
    let unreadable =
        |(file, error): (PathBuf, io::Error)| ReadError { name: file.display().to_string(), cause: error.to_string() };
    let mut plan = Plan {
        path: staged.destination().into(),
        format: FORMAT.into(),
        version: VERSION,
        digest: String::new(),
        flags,
        crs_wkt: crs.map(|crs| crs.wkt),
        dem_crs_wkt: dem.crs().map(|crs| crs.wkt.clone()),
        inputs: Input::list(&dem.files, &others, &folder).map_err(unreadable)?,
        folder,
        extent: Grid::of(dem.geometry),
        mosaic: mosaic(&dem),
        cuts: cuts.0,
        seams,
        lines: sources.as_ref().map(|sources| Lines {
            pixels_per_cell,
            catchment_ids: sources.unit_ids.clone(),
            catchment_names: sources.catchment_names().collect(),
            domain_area: settings.vectors.domain.is_some().then_some(tally.domain_area),
            area_in_several_catchments: tally.area_in_several_units,
            crossings: tally.crossings,
            merged_edges: tally.merged_edges,
            self_intersecting: tally.self_intersecting,
            clipped: tally.clipped,
            wholly_outside: tally.wholly_outside,
        }),
        classes,
        pieces: Vec::new(),
    };

    let dealt: Vec<_> = dealt.into_iter().collect();
    let probe = |(place, _): &([usize; 2], _)| has_heights(&plan, &dem, plan.window(*place, 0));
    let is_needed = dealt.par_iter().map(probe).collect::<Result<Vec<_>, _>>()?;
    let mut lines_file = Staged::create(&written[1], false).map_err(failure(&written[1]))?;
    lines_file.write_all(lines::FIRST_LINE).map_err(failure(&written[1]))?;
    let mut first = 0;
    for ((place @ [row, col], edges), _) in dealt.into_iter().zip(is_needed).filter(|(_, is_needed)| *is_needed) {
        let edges = Stretch::write(&mut lines_file, first, &edges).map_err(failure(&written[1]))?;
        let bytes = BASE_BYTES + plan.window(place, 0).nodes() as u64 * per_node + edges.count as u64 * BYTES_PER_EDGE;
        plan.pieces.push(Piece { id: id_of(place), row, col, memory_mb: bytes.div_ceil(1_000_000), edges });
        first += edges.count;
    }
    if plan.pieces.is_empty() {
        return Err(sources
            .and_then(|sources| sources.no_overlap())
            .unwrap_or_else(|| unmeshable(Unmeshable::NoValidCell)));
    }
    let mut write = || {
        plan.digest = digest(serde_json::to_value(&plan)?);
        staged.write_all((serde_json::to_string_pretty(&plan)? + "\n").as_bytes())
    };
    write().map_err(failure(path))?;
    rasputin_staging::commit([lines_file, staged]).map_err(|(path, cause)| Error::Write { path, cause })?;
    Ok((plan, written))
}

/// Returns the tolerance.
pub(super) fn check(settings: &Settings) -> Result<f64, &'static str> {
    let routing = settings.routing.flag();
    match settings.size {
        _ if routing == Some("--outlet") => Err(
            "--outlet needs the whole DEM at once; run `rasputin catchment` first, and give its file as --domain FILE@catchment",
        ),
        _ if routing.is_some() => Err(
            "--streams needs the whole DEM at once; run `rasputin catchment` first, and give its file as --features river=FILE@streams",
        ),
        _ if settings.drain => Err(
            "--drain needs the whole mesh at once; split the basin with `rasputin catchment --streams` first, and mesh each part with --drain",
        ),
        _ if settings.voids == Voids::Bridge => {
            Err("--voids bridge needs all of a void at once; fill the voids first, as gdal_fillnodata does")
        }
        Size::Triangles(_) | Size::Capped(..) => {
            Err("--triangles needs the whole mesh at once; try --tolerance on a part with `mesh --bbox`, and give that")
        }
        Size::Stride(_) => Err("pieces need a --tolerance"),
        Size::Tolerance(tolerance) => Ok(tolerance.metres()),
    }
}

/// Even parts, so that no piece is a narrow strip.
fn cuts(dem: &Dem, PieceSize(limit): PieceSize, bytes_per_node: u64) -> Result<Cuts, Error> {
    let side = match limit {
        Limit::Side(nodes) => nodes,
        // A tenth is left for the lines.
        Limit::Bytes(bytes) => {
            (((bytes - BASE_BYTES) / 10 * 9 / bytes_per_node).isqrt() as usize).clamp(*SIDES.start(), *SIDES.end())
        }
    };
    let cells = [dem.geometry.shape.cols - 1, dem.geometry.shape.rows - 1];
    let parts = cells.map(|cells| cells.div_ceil(side - 1));
    if parts[0].saturating_mul(parts[1]) > MOST_PIECES {
        let [across, down] = parts;
        return Err(Error::Pieces(format!(
            "{down} x {across} pieces are more than the {MOST_PIECES} that a plan holds; raise --piece-size, or take a part with --bbox"
        )));
    }
    Ok(Cuts([0, 1].map(|axis| (0..=parts[axis]).map(|part| cells[axis] * part / parts[axis]).collect())))
}

/// None unless the DEM is just its tiles laid side by side.
fn mosaic(dem: &Dem) -> Option<Mosaic> {
    let (geometry, tiles) = &**dem.tiling.as_ref()?.placed.as_ref().filter(|_| dem.entrance.is_none())?;
    let window = Grid::of(dem.geometry).within(*geometry)?;
    let tiles = tiles.iter().filter(|(_, place)| place.shared_with(window).is_some());
    let tiles = tiles.map(|&(ref path, Window { row, col, rows, cols })| (path.clone(), [row, col, rows, cols]));
    Some(Mosaic { grid: Grid::of(*geometry), tiles: tiles.collect() })
}

/// Stops at the first height, so only an empty piece is read whole.
fn has_heights(plan: &Plan, dem: &Dem, window: Window) -> Result<bool, ReadError> {
    if let Some(mosaic) = &plan.mosaic
        && let Some(extent) = plan.extent.within(mosaic.grid.geometry())
        && mosaic.tiles_in(Window { row: window.row + extent.row, col: window.col + extent.col, ..window }).is_empty()
    {
        return Ok(false);
    }
    for row in (0..window.rows).step_by(ROWS_PROBED_AT_ONCE) {
        let part = Window { row: window.row + row, rows: ROWS_PROBED_AT_ONCE.min(window.rows - row), ..window };
        let heights = dem.heights.read(part)?;
        if (0..part.nodes()).any(|node| !heights.get(node).is_nan()) {
            return Ok(true);
        }
    }
    Ok(false)
}

//! Conditions the DEM before it is meshed, reports what that changed, and checks that the mesh drains.

use std::io::{self, Write};
use std::sync::Arc;

use rasputin_hydro::condition::{self, BYTES_PER_NODE, Departure, Departures, MAX_NODES, Setting};
use rasputin_mesh::{Kind, Tin};
use rasputin_pog::Dem;
use rasputin_raster::{Block, Crs, CrsError, GeoTiff, Geometry, Placement, Shape, Window};
use rasputin_refinement::{Constraints, Drainage};
use rasputin_verify::Drains;
use serde::Serialize;

use crate::{NearRecord, Settings, Size, Unmeshable, Voids, map_crs, memory};

/// The share of the tolerance that a river may rise by. The kernel takes out twice as much.
const RIVER_SLACK: f64 = 0.25;
/// In metres: the slack where the tolerance is 0, or is not known before the mesh is.
const LEAST_RIVER_SLACK: f64 = 2.5e-4;

/// What conditioning changed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DrainRecord {
    /// `outlet` or `boundary`.
    pub to: &'static str,
    pub lowered: Changed,
    /// Without the rim.
    pub raised: Changed,
    /// With an outlet: what was raised just outside the outline, to keep water in.
    pub rim: Option<Changed>,
    /// Of the bed of any river.
    pub deepest_river_cut: Option<Change>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Changed {
    pub nodes: usize,
    pub volume_m3: f64,
    pub largest: Option<Change>,
}

/// A distance from the source DEM, and where it is in the mesh's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Change {
    pub metres: f64,
    pub x: f64,
    pub y: f64,
}

/// The heights that a draining mesh was made from.
#[derive(Clone, Debug)]
pub struct ConditionedDem {
    pub block: Arc<Block>,
    pub geometry: Geometry,
    pub crs: Option<Crs>,
    is_point_registered: bool,
}

impl ConditionedDem {
    pub fn write_geotiff(&self, out: &mut impl Write) -> io::Result<()> {
        let &Self { geometry, is_point_registered, .. } = self;
        GeoTiff { block: &self.block, geometry, crs: self.crs.as_ref(), is_point_registered }.write(out)
    }
}

/// Refuses a window that cannot be held in memory, before any of it is read.
pub(crate) fn check_fits(Shape { rows, cols }: Shape) -> Result<(), Unmeshable> {
    let limit = (memory::free_bytes() / BYTES_PER_NODE as u64).min(MAX_NODES as u64) as usize;
    if rows * cols > limit { Err(Unmeshable::TooLargeToDrain { nodes: rows * cols, limit }) } else { Ok(()) }
}

/// `outlet` is a column and a row.
pub(crate) fn condition(
    dem: &Dem,
    placement: &Placement,
    constraints: Option<&Constraints>,
    outlet: Option<[f64; 2]>,
    near: &[NearRecord],
    settings: &Settings,
) -> Result<(ConditionedDem, Drainage, DrainRecord), Unmeshable> {
    let shape = dem.geometry.shape;
    check_fits(shape)?;
    let source = Block { shape, heights: dem.heights.read(Window::whole(shape))? };
    dem.heights.close();
    let tolerance = match settings.size {
        Size::Tolerance(tolerance) | Size::Capped(tolerance, _) => tolerance.metres(),
        Size::Stride(_) | Size::Triangles(_) => 0.0,
    };
    let tightest = near.iter().map(|near| near.tolerance_m).fold(tolerance, f64::min);
    let setting = Setting {
        features: constraints.map_or(&[], |constraints| &constraints.features),
        pixels_per_cell: constraints.map_or([1; 2], |constraints| constraints.pixels_per_cell),
        river_mask: Kind::River.bit(),
        lake_mask: Kind::Lake.bit(),
        outlet,
        bridge_voids: settings.voids == Voids::Bridge,
        river_slack: (RIVER_SLACK * tightest).max(LEAST_RIVER_SLACK),
    };
    let done = condition::condition(&source, &setting)?;

    let cell_area = cell_areas(dem, placement)?;
    let locate = |Departure { metres, at }| {
        let mut points = [at];
        placement.to_map(&mut points).map(|()| Change { metres, x: points[0][0], y: points[0][1] })
    };
    let changed = |pair, counts: &(dyn Fn(usize) -> bool + Sync)| {
        let Departures { nodes, volume_m3, largest } = Departures::between(pair, counts, &cell_area);
        largest.map(locate).transpose().map(|largest| Changed { nodes, volume_m3, largest })
    };
    let is_rim = |node: usize| done.is_inside.get(node) == Some(&false);
    let record = DrainRecord {
        to: if outlet.is_some() { "outlet" } else { "boundary" },
        lowered: changed([&source, &done.dem], &|_| true)?,
        raised: changed([&done.dem, &source], &|node| !is_rim(node))?,
        rim: outlet.map(|_| changed([&done.dem, &source], &is_rim)).transpose()?,
        deepest_river_cut: done.deepest_river_cut.map(locate).transpose()?,
    };
    let conditioned = ConditionedDem {
        block: Arc::new(done.dem),
        geometry: dem.geometry,
        crs: dem.crs().cloned(),
        is_point_registered: dem.is_point_registered(),
    };
    Ok((conditioned, Drainage { directions: done.directions.into(), exit_height: done.exit_height }, record))
}

/// The square metres of a cell, by its row.
fn cell_areas(dem: &Dem, placement: &Placement) -> Result<impl Fn(usize) -> f64 + Sync + use<>, CrsError> {
    let geometry = dem.geometry;
    let cells = map_crs::cell_sizes(&geometry, dem.crs(), placement.reprojects())?;
    Ok(move |row: usize| {
        let [width, height] = cells[(row as f64 / geometry.last()[1] * (cells.len() - 1) as f64).round() as usize];
        width * height * geometry.squareness()
    })
}

/// As the record and the title line name it.
pub(crate) fn drains(to: &str) -> Drains {
    if to == "outlet" { Drains::ToOutlet } else { Drains::ToBoundary }
}

/// A mesh that does not drain is never handed on. It is on the map by now.
pub(crate) fn check(tin: &Tin, record: &DrainRecord) -> Result<(), Unmeshable> {
    let fault = rasputin_verify::drainage_faults(tin, drains(record.to)).into_iter().next();
    fault.map_or(Ok(()), |finding| Err(Unmeshable::Undrained(finding.to_string().trim_end().into())))
}

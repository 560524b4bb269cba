//! Joins the pieces on the lattice, heals their seams, and finishes the mesh as a single run does.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use rasputin_mesh::{Line, StoredPiece, Tin};
use rasputin_noding::Tally;
use rasputin_refinement::Refined;
use rasputin_refinement::pieces::{heal, measure};
use rayon::prelude::*;

use super::Plan;
use super::grid::Grid;
use crate::meshing::{build, metres_per_height_unit, timed};
use crate::opened::Opened;
use crate::tolerance::Task;
use crate::{Error, Mesh, Outputs, Settings, memory};

/// Checks that `outputs` can be written, makes one mesh of the pieces and writes them. Also returns the paths written.
pub fn stitch(plan: &Plan, settings: &Settings, outputs: &Outputs) -> Result<(Mesh, Vec<PathBuf>), Error> {
    let (started, inputs) = (Instant::now(), plan.files());
    outputs.check(&inputs)?;
    plan.check_inputs(None)?;
    plan.check_pieces()?;
    let checking = started.elapsed();
    let mut opened = Opened::new(settings)?;
    if Grid::of(opened.dem.geometry) != plan.extent || opened.crs.as_ref().map(|crs| &crs.wkt) != plan.crs_wkt.as_ref()
    {
        return Err(plan.failure("the DEM's grid or the mesh's CRS has changed since it was made; plan again"));
    }
    opened.phases.push(("check", checking));
    let unit = metres_per_height_unit(opened.crs.as_ref());
    let Joined { mut tin, on_seams, areas, .. } = timed(&mut opened.phases, "join", || Joined::read(plan, unit))?;

    let mesher = |Task { dem, ground, goal, .. }: Task| {
        let (mut phases, lines) = (Vec::new(), plan.lines.as_ref());
        let pixel = lines.map(|lines| 1.0 / f64::from(lines.pixels_per_cell[0].min(lines.pixels_per_cell[1])));
        timed(&mut phases, "heal", || heal(&dem.heights, &ground, &goal, (&mut tin, &on_seams), pixel))?;
        let errors =
            goal.measure_errors.then(|| timed(&mut phases, "errors", || measure(&*dem.heights, &ground, &goal, &tin)));
        let numbers: HashMap<_, _> =
            lines.iter().flat_map(|lines| lines.catchment_ids.iter().copied().zip(0..)).collect();
        let units = tin.catchment_ids.par_iter().map(|id| numbers.get(id).copied()).collect();
        let tally = lines.map(|lines| Tally {
            domain_area: lines.domain_area.unwrap_or(areas[0]),
            meshed_area: areas[0],
            area_in_no_unit: areas[1],
            area_in_several_units: lines.area_in_several_catchments,
            crossings: lines.crossings,
            merged_edges: lines.merged_edges,
            self_intersecting: lines.self_intersecting,
            clipped: lines.clipped,
            wholly_outside: lines.wholly_outside,
        });
        Ok(Refined { tin, tolerance: goal.tolerance, units, tally, errors: errors.transpose()?, phases })
    };
    let mut mesh = build(opened, settings, &|_| (), mesher)?;
    let started = Instant::now();
    let written = outputs.write(&mut mesh, &inputs)?;
    mesh.phases.push(("write", started.elapsed()));
    Ok((mesh, written))
}

/// In columns, rows and metres.
#[derive(Default)]
struct Joined {
    tin: Tin,
    on_seams: Vec<u32>,
    areas: [f64; 2],
    /// The vertices on seams by their global ids, and the lines between those by their ends.
    shared: HashMap<i64, u32>,
    shared_lines: HashMap<[u32; 2], usize>,
}

impl Joined {
    fn read(plan: &Plan, metres_per_unit: f64) -> Result<Self, Error> {
        let receipts = plan.pieces.iter().map(|piece| plan.receipt(piece).map_err(|fault| plan.lost(piece, fault)));
        let receipts = receipts.collect::<Result<Vec<_>, _>>()?;
        let (triangles, limit) =
            (receipts.iter().map(|receipt| receipt.triangles).sum::<usize>(), memory::max_triangles(0));
        if triangles > limit.min(u32::MAX as usize / 3) {
            let cause = format!("its {triangles} triangles are too many for one mesh in memory; give --out FILE.pvtu");
            return Err(plan.failure(cause));
        }
        if triangles == 0 {
            return Err(plan.failure("no piece has a triangle; NoData leaves no cell with heights in the domain"));
        }
        let mut joined = Self::default();
        // Healing may add some.
        joined.tin.triangles.reserve(triangles + triangles / 16);
        joined.tin.points.reserve(receipts.iter().map(|receipt| receipt.vertices).sum::<usize>() + triangles / 32);
        for (piece, receipt) in plan.pieces.iter().zip(receipts).filter(|(_, receipt)| receipt.triangles > 0) {
            let bytes = fs::read(plan.file_of(piece, "vtu")).map_err(|_| plan.lost(piece, "unreadable"))?;
            let stored = StoredPiece::read(&bytes, receipt.triangles).ok_or_else(|| plan.lost(piece, "damaged"))?;
            if !joined.add(plan, stored, metres_per_unit) {
                return Err(plan.lost(piece, "at odds with a neighbour about the heights on their seam"));
            }
            joined.areas = [0, 1].map(|kind| joined.areas[kind] + receipt.areas[kind]);
        }
        Ok(joined)
    }

    /// False if a vertex that it shares is not the same.
    fn add(&mut self, plan: &Plan, StoredPiece { tin: own, global_ids }: StoredPiece, metres_per_unit: f64) -> bool {
        let is_on_seam: Vec<_> = own.points.par_iter().map(|&[x, y, _]| plan.seam_at([x, y]).is_some()).collect();
        let (tin, mut numbers) = (&mut self.tin, Vec::with_capacity(own.points.len()));
        for ((&[x, y, z], id), &is_on_seam) in own.points.iter().zip(global_ids).zip(&is_on_seam) {
            let (point, next) = ([x, y, z * metres_per_unit], tin.points.len() as u32);
            let number = if is_on_seam { *self.shared.entry(id).or_insert(next) } else { next };
            if number == next {
                tin.points.push(point);
                self.on_seams.extend(is_on_seam.then_some(next));
            } else if tin.points[number as usize] != point {
                return false;
            }
            numbers.push(number);
        }
        // Rows run south, and a map that mirrors the ground has turned the triangles round.
        let turn = |triangle: usize| {
            let [a, b, c] = own.corners(triangle);
            (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        };
        let order = if (0..own.triangles.len()).take(64).map(turn).sum::<f64>() < 0.0 { [0, 1, 2] } else { [0, 2, 1] };
        tin.triangles.par_extend(own.triangles.par_iter().map(|corners| order.map(|at| numbers[corners[at] as usize])));
        tin.catchment_ids.extend(own.catchment_ids);
        for Line { ends, mask } in own.lines {
            let line = Line { ends: ends.map(|end| numbers[end as usize]), mask };
            let key = [line.ends[0].min(line.ends[1]), line.ends[0].max(line.ends[1])];
            match ends.iter().all(|&end| is_on_seam[end as usize]).then(|| self.shared_lines.entry(key)) {
                Some(Entry::Occupied(earlier)) => tin.lines[*earlier.get()].mask |= mask,
                place => {
                    place.into_iter().for_each(|place| _ = place.or_insert(tin.lines.len()));
                    tin.lines.push(line);
                }
            }
        }
        true
    }
}

//! Deals the mesh out to bands of DEM rows, measures them in parallel, and adds up the results.

use std::ops::Range;

use rasputin_raster::HeightSource;
use rayon::prelude::*;

use crate::band::{BYTES_PER_NODE, Band, Tally};
use crate::domain::Domain;
use crate::fault::{Fault, Findings};
use crate::footprint::{extent, indices};
use crate::profile::{Station, stations};
use crate::sizing::Tolerances;
use crate::subject::{Point, RUN, Subject, sides};
use crate::{Error, Figures, PlacementError};

/// In cells: a triangle no larger than this is taken to bend by under one cell.
const SMALL_TRIANGLE: f64 = 8.0;

/// What reaches into one band.
#[derive(Clone, Default)]
struct Share {
    vertices: Vec<u32>,
    triangles: Vec<u32>,
    outline: Vec<[u32; 2]>,
    stations: Vec<Station>,
    /// Points of the domain that the mesh lacks, on the lattice and as written.
    left_out: Vec<[Point; 2]>,
}

fn band_rows(dem: &dyn HeightSource) -> usize {
    dem.read_unit().rows.clamp(64, 256)
}

/// What the bands take that the current pool measures at once.
pub fn bytes_for_heights(dem: &dyn HeightSource) -> u64 {
    let rows = dem.shape().rows.min(rayon::current_num_threads() * (band_rows(dem) + 2));
    (rows * dem.shape().cols * BYTES_PER_NODE) as u64
}

pub fn check(
    subject: &Subject,
    dem: &dyn HeightSource,
    tolerances: &Tolerances,
    outline: &[[u32; 2]],
    domain: Option<&Domain>,
    figures: &mut Figures,
    findings: &mut Findings,
) -> Result<(), Error> {
    let band_rows = band_rows(dem);
    let margins = margins(subject)?;
    let measure = |(index, share): (usize, Share)| -> Result<Tally, Error> {
        let rows = index * band_rows..subject.shape.rows.min((index + 1) * band_rows);
        let mut band = Band::read(subject, dem, tolerances, rows)?;
        share.vertices.into_iter().for_each(|vertex| band.add_vertex(vertex));
        share.outline.into_iter().for_each(|edge| band.add_outline_edge(edge));
        share.stations.into_iter().for_each(|station| band.add_station(station));
        for triangle in share.triangles {
            band.add_triangle(subject.tin.triangles[triangle as usize], margins[triangle as usize].into());
        }
        if let Some(domain) = domain {
            band.check_domain(domain, &share.left_out);
        }
        Ok(band.finish())
    };
    let mut shares = deal(subject, outline, &margins, band_rows);
    let band_of = |[_, row]: Point| (row as usize).min(subject.shape.rows - 1) / band_rows;
    for station in stations(subject)?.into_iter().flatten() {
        shares[band_of(station.on_lattice)].stations.push(station);
    }
    if let Some(domain) = domain {
        let left_out = domain.check(findings)?;
        let mut on_lattice = left_out.clone();
        subject.locate(&mut on_lattice)?;
        for (position, written) in on_lattice.into_iter().zip(left_out) {
            shares[band_of(position)].left_out.push([position, written]);
        }
    }
    let tallies: Vec<_> = shares.into_par_iter().enumerate().map(measure).collect::<Result<_, _>>()?;

    let (mut sum, mut sum_of_squares, mut partly_valid_cells) = (0.0, 0.0, 0);
    for tally in tallies {
        figures.nodes_measured += tally.nodes;
        figures.valid_cells += tally.valid_cells;
        figures.max_error = figures.max_error.max(tally.max_error);
        figures.max_error_along_lines =
            figures.max_error_along_lines.into_iter().chain(tally.max_error_along_lines).reduce(f64::max);
        sum += tally.sum;
        sum_of_squares += tally.sum_of_squares;
        partly_valid_cells += tally.partly_valid_cells;
        findings.absorb(tally.findings);
    }
    let nodes = figures.nodes_measured.max(1) as f64;
    (figures.mean_error, figures.rms_error) = (sum / nodes, (sum_of_squares / nodes).sqrt());

    // Cells that touch NoData may be covered in part, so they give the sum of areas its only play.
    let excess = figures.area_in_cells - figures.valid_cells as f64;
    let rounding = 1e-12 * figures.area_in_cells;
    let play = if subject.claims.bridged { f64::INFINITY } else { partly_valid_cells as f64 };
    if !subject.is_constrained() && !(-rounding..=play + rounding).contains(&excess) {
        findings.note_amount(Fault::WrongArea, subject.written(0), excess);
    }
    Ok(())
}

/// How many cells each triangle, as written, can reach beyond its footprint on the lattice.
fn margins(subject: &Subject) -> Result<Vec<f32>, PlacementError> {
    let triangles = &subject.tin.triangles;
    if subject.placement.is_affine() {
        return Ok(vec![0.0; triangles.len()]);
    }
    let is_large = |triangle: [u32; 3]| {
        let corners = triangle.map(|vertex| subject.on_lattice(vertex));
        [0, 1].map(|axis| extent(&corners, axis)).iter().any(|[low, high]| high - low > SMALL_TRIANGLE)
    };
    let mut margins = vec![1.0; triangles.len()];
    margins.par_chunks_mut(RUN).zip(triangles.par_chunks(RUN)).try_for_each(|(margins, triangles)| {
        let large: Vec<_> = (0..triangles.len()).filter(|&index| is_large(triangles[index])).collect();
        let edges: Vec<_> = large.iter().flat_map(|&index| sides(triangles[index])).collect();
        for (&index, bends) in large.iter().zip(subject.bends(&edges)?.chunks(3)) {
            margins[index] += 2.0 * bends.iter().copied().fold(0.0, f64::max) as f32;
        }
        Ok(())
    })?;
    Ok(margins)
}

fn deal(subject: &Subject, outline: &[[u32; 2]], margins: &[f32], band_rows: usize) -> Vec<Share> {
    let all_rows = 0..subject.shape.rows;
    let bands = |corners: &[[f64; 2]], margin: f64| -> Range<usize> {
        // One row more, since a cell belongs to the row of nodes above it.
        let rows = indices(extent(corners, 1), margin + 1.0, &all_rows);
        rows.start / band_rows..rows.end.div_ceil(band_rows)
    };
    let mut shares = vec![Share::default(); subject.shape.rows.div_ceil(band_rows)];
    for vertex in (0..subject.tin.points.len() as u32).filter(|&vertex| subject.is_on_dem(vertex)) {
        shares[subject.on_lattice(vertex)[1] as usize / band_rows].vertices.push(vertex);
    }
    for (index, (triangle, &margin)) in (0..).zip(subject.tin.triangles.iter().zip(margins)) {
        if triangle.iter().all(|&vertex| subject.is_on_dem(vertex)) {
            let corners = triangle.map(|vertex| subject.on_lattice(vertex));
            shares[bands(&corners, margin.into())].iter_mut().for_each(|share| share.triangles.push(index));
        }
    }
    for &edge in outline {
        let ends = edge.map(|vertex| subject.on_lattice(vertex));
        shares[bands(&ends, 0.0)].iter_mut().for_each(|share| share.outline.push(edge));
    }
    shares
}

//! The regular mesh on every Nth row and column.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use rasputin_mesh::Tin;
use rasputin_raster::{CellLimit, HeightSource, ReadError, Shape, Window};
use rayon::prelude::*;

use crate::Unmeshable;

const DEFAULT_CELLS_ACROSS: usize = 255;

pub(crate) struct Strided {
    /// x is the column and y the row.
    pub tin: Tin,
    pub stride: usize,
    pub nodata_vertices: usize,
}

/// `block` is what the file decodes for the sake of one node.
pub(crate) fn mesh(
    source: &dyn HeightSource,
    block: Shape,
    stride: Option<NonZeroUsize>,
    max_triangles: usize,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Strided, Unmeshable> {
    let Shape { rows, cols } = source.shape();
    let stride = stride.map_or((rows.max(cols) - 1).div_ceil(DEFAULT_CELLS_ACROSS), NonZeroUsize::get);
    let picked = |count: usize| (count - 1).div_ceil(stride) + 1;
    if picked(rows).saturating_mul(picked(cols)) > max_triangles / 2 {
        return Err(Unmeshable::TooManyTriangles { limit: max_triangles, flag: "--stride" });
    }
    let decoded = Shape { rows: rows.min(picked(rows) * block.rows), cols: cols.min(picked(cols) * block.cols) };
    CellLimit::RUN.check([decoded], "raise --stride, or take a part with --bbox").map_err(Unmeshable::TooManyCells)?;
    let pick = |count: usize| (0..count - 1).step_by(stride).chain([count - 1]).collect::<Vec<_>>();
    let (rows, cols) = (pick(rows), pick(cols));
    let heights = &read_picked(source, &rows, &cols, progress)?;
    let width = cols.len();

    // Each cell is cut from north-west to south-east.
    let mut triangles = concat_rows(rows.len() - 1, |row| {
        let halves = (row * width..(row + 1) * width - 1).flat_map(move |north_west| {
            let south_west = north_west + width;
            [[north_west, south_west, south_west + 1], [north_west, south_west + 1, north_west + 1]]
        });
        let valid = halves.filter(|corners| corners.iter().all(|&node| !heights[node].is_nan()));
        valid.map(|corners| corners.map(|node| node as u32))
    });
    if triangles.is_empty() {
        return Err(if stride == 1 { Unmeshable::NoValidCell } else { Unmeshable::NoTriangleAtStride(stride) });
    }

    let mut used = vec![false; heights.len()];
    triangles.as_flattened().iter().for_each(|&node| used[node as usize] = true);
    let points = concat_rows(rows.len(), |row| {
        let (y, used) = (rows[row] as f64, &used);
        let nodes = (row * width..).zip(&cols).filter(|&(node, _)| used[node]);
        nodes.map(move |(node, &col)| [col as f64, y, heights[node]])
    });
    if points.len() < heights.len() {
        let count_before = |count: &mut u32, &used: &bool| Some(std::mem::replace(count, *count + u32::from(used)));
        let vertex_at: Vec<u32> = used.iter().scan(0, count_before).collect();
        triangles.as_flattened_mut().par_iter_mut().for_each(|node| *node = vertex_at[*node as usize]);
    }
    let nodata_vertices = heights.par_iter().filter(|height| height.is_nan()).count();
    Ok(Strided { tin: Tin { points, triangles, ..Tin::default() }, stride, nodata_vertices })
}

/// The heights where `rows` cross `cols`. Only the pieces of the source that hold one are decoded, each once.
fn read_picked(
    source: &dyn HeightSource,
    rows: &[usize],
    cols: &[usize],
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Vec<f64>, ReadError> {
    let unit = source.read_unit();
    let bands: Vec<_> = rows.chunk_by(|a, b| a / unit.rows == b / unit.rows).collect();
    let mut heights = vec![0.0; rows.len() * cols.len()];
    let done = AtomicUsize::new(0);
    let slots = split(&mut heights, bands.iter().map(|band| band.len() * cols.len()));
    bands.par_iter().zip(slots).try_for_each(|(band, slot)| {
        let mut filled = 0;
        for run in cols.chunk_by(|a, b| a / unit.cols == b / unit.cols) {
            let span = |picked: &[usize]| picked[picked.len() - 1] - picked[0] + 1;
            let window = Window { row: band[0], col: run[0], rows: span(band), cols: span(run) };
            let piece = source.read(window)?;
            for (row, line) in band.iter().zip(slot.chunks_mut(cols.len())) {
                for (col, height) in run.iter().zip(&mut line[filled..]) {
                    *height = piece.get((row - window.row) * window.cols + col - window.col);
                }
            }
            filled += run.len();
        }
        progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / bands.len() as f64);
        Ok(())
    })?;
    Ok(heights)
}

/// Counts each row first, so that all can then be written in parallel, straight to their place.
fn concat_rows<T, I>(rows: usize, row: impl Fn(usize) -> I + Sync) -> Vec<T>
where
    T: Clone + Default + Send,
    I: Iterator<Item = T>,
{
    let lengths: Vec<_> = (0..rows).into_par_iter().map(|index| row(index).count()).collect();
    let mut items = vec![T::default(); lengths.iter().sum()];
    split(&mut items, lengths).into_par_iter().enumerate().for_each(|(index, slots)| {
        row(index).enumerate().for_each(|(place, item)| slots[place] = item);
    });
    items
}

fn split<T>(mut items: &mut [T], lengths: impl IntoIterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.into_iter().map(|length| items.split_off_mut(..length).expect("the lengths sum to the whole")).collect()
}

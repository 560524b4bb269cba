//! Zones from a categorical POG at any rung that nests with the values'.

use std::collections::BTreeMap;
use std::path::Path;

use gdal::Dataset;
use rasputin_raster::{ReadError, Shape, Span, Window};
use rasputin_vector::Source;
use rayon::prelude::*;

use super::levels::{Level, Levels, levels_of, metadata_of};
use super::{Outlines, refusal};
use crate::{CellSource, Class, Dem, DemSource, Extent, Value};

const PIECE: Shape = Shape { rows: 512, cols: 2048 };

pub fn is_raster(source: &Source) -> bool {
    let has_bands = || Dataset::open(&source.file).is_ok_and(|file| file.raster_count() > 0);
    source.layer.is_none() && source.field.is_none() && has_bands()
}

/// Cells of the none class, and NoData, are in no zone.
pub fn read(path: &Path, levels: &Levels) -> Result<Outlines, ReadError> {
    let dem = Dem::open_file(path, &DemSource::default())?;
    let none = match metadata_of(&dem)?.map(|metadata| metadata.class) {
        Some(Class::Categorical { none }) => Some(none),
        Some(class) => return Err(refusal(path, format!("it is a POG of class {class}, and zones are categorical"))),
        None => None,
    };
    let (zones, base) = (levels_of(&dem, false)?.remove(0), levels.base());
    // The coarsest level that a zone's cell is made of; or else the base, which is made of those cells.
    let level = levels.all.iter().rposition(|level| level.rung.factor_to(zones.rung).is_some()).unwrap_or(0);
    let target = &levels.all[level];
    let (up, down) = match (target.rung.factor_to(zones.rung), zones.rung.factor_to(target.rung)) {
        (None, None) => {
            let cause = format!(
                "its rung {} does not nest with the values' {}; make one anew with --arcseconds",
                zones.rung, base.rung
            );
            return Err(refusal(path, cause));
        }
        (up, down) => (up.unwrap_or(1) as i64, down.unwrap_or(1) as i64),
    };
    let under_values = Extent::between(
        target.extent.start().map(|cell| (cell * down).div_euclid(up)),
        target.extent.end().map(|cell| (cell * down + up - 1).div_euclid(up)),
    );
    let wanted =
        zones.extent.shared_with(under_values).ok_or_else(|| refusal(path, "it does not overlap the values"))?;

    let read_piece = |piece: Extent| {
        let [col, row] = [0, 1].map(|axis| (piece.start()[axis] - zones.extent.start()[axis]) as usize);
        let ids: Vec<i64> = zones.band.cells(Window { row, col, rows: piece.rows, cols: piece.cols })?;
        let mut spans = Vec::new();
        for (row, ids) in (piece.row..).zip(ids.chunks(piece.cols)) {
            let (mut col, row_share) = (piece.col, share_of_row(&zones, row, target, down));
            for run in ids.chunk_by(|a, b| a == b) {
                if !run[0].is_missing() && Some(run[0]) != none {
                    let cells =
                        Extent { row: row * up, col: col * up, rows: up as usize, cols: run.len() * up as usize };
                    spread(cells, down, row_share, target.extent, |span| spans.push((run[0], span)));
                }
                col += run.len() as i64;
            }
        }
        Ok(spans)
    };
    let pieces: Vec<_> = wanted.pieces(PIECE).collect();
    let mut by_id = BTreeMap::<i64, Vec<Span>>::new();
    for spans in pieces.into_par_iter().map(read_piece).collect::<Result<Vec<_>, ReadError>>()? {
        spans.into_iter().for_each(|(id, span)| by_id.entry(id).or_default().push(span));
    }
    let names = by_id.keys().map(|id| Some(id.to_string())).collect();
    let by_level = |(_, mut spans): (i64, Vec<Span>)| {
        spans.sort_by_key(|span| (span.row, span.cols.start));
        std::iter::repeat_n(Vec::new(), level).chain([spans]).collect()
    };
    let is_inside = |axis: usize| {
        let [start, end] = [zones.extent.start(), zones.extent.end()].map(|corner| corner[axis] * up);
        start >= target.extent.start()[axis] * down && end <= target.extent.end()[axis] * down
    };
    Ok(Outlines {
        names,
        spans: by_id.into_par_iter().map(by_level).collect(),
        is_cut: !(is_inside(0) && is_inside(1)),
    })
}

/// The share of a value's cell that one row of zone cells has.
fn share_of_row(zones: &Level, row: i64, target: &Level, down: i64) -> f64 {
    if down == 1 { 1.0 } else { zones.rung.hectares(row) * down as f64 / target.rung.hectares(row / down) }
}

/// Turns cells that are `down` times finer than the values' into spans of the values' extent.
fn spread(cells: Extent, down: i64, row_share: f64, values: Extent, mut take: impl FnMut(Span)) {
    let [start, end] = [values.start(), values.end()].map(|corner| corner.map(|cell| cell * down));
    let Some(cells) = cells.shared_with(Extent::between(start, end)) else { return };
    let (down, west) = (down as usize, (cells.col - start[0]) as usize);
    let east = west + cells.cols;
    let first_whole = west.next_multiple_of(down).min(east);
    let after_whole = (east / down * down).max(first_whole);
    for row in (0..cells.rows).map(|row| ((cells.row - start[1]) as usize + row) / down) {
        for part in
            [west..first_whole, first_whole..after_whole, after_whole..east].into_iter().filter(|part| !part.is_empty())
        {
            let share = row_share * part.len().min(down) as f64 / down as f64;
            take(Span { row, cols: part.start / down..part.end.div_ceil(down), share });
        }
    }
}

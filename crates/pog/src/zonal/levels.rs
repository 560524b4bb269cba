//! The levels of a POG that are exact enough to read, and the coarsest cells that make up a zone.

use std::ops::Range;
use std::path::Path;

use gdal::GdalOpenFlags;
use rasputin_raster::{ReadError, Span, Vrt, open_dataset};

use super::refusal;
use crate::{Band, Class, Dem, DemSource, Extent, Metadata, Rung, Weighting};

pub struct Level {
    pub rung: Rung,
    pub extent: Extent,
    /// Against the base.
    pub factor: usize,
    pub band: Band,
}

pub struct Levels {
    pub class: Class,
    pub is_integer: bool,
    /// Scale and offset.
    pub scaling: [f64; 2],
    /// The base comes first.
    pub all: Vec<Level>,
    pub observed: Option<Vec<Level>>,
    pub is_weighted_by_observed: bool,
}

impl Levels {
    pub fn open(path: &Path, given: Option<Class>) -> Result<Self, ReadError> {
        let dem = Dem::open_file(path, &DemSource::default())?;
        let declared = metadata_of(&dem)?;
        let class = match (declared.as_ref().map(|metadata| metadata.class), given) {
            (Some(own), Some(given)) if own.to_string() != given.to_string() => {
                return Err(refusal(path, format!("it is a POG of class {own}; leave out --class {given}")));
            }
            (own, given) => {
                own.or(given).ok_or_else(|| refusal(path, "it is no POG; say what it holds with --class"))?
            }
        };
        let header = &dem.header;
        let scaling = [header.scale, header.offset].map(|term| term / header.metres_per_unit.unwrap_or(1.0));
        let is_integer = header.data_type.is_integer() && scaling == [1.0, 0.0];
        let has_exact_overviews = declared.is_some()
            && scaling[1] == 0.0
            && (class == Class::Extensive
                || (class == Class::Intensive(Weighting::Area) && !header.data_type.is_integer()));
        let mut all = levels_of(&dem, has_exact_overviews)?;

        let companion =
            declared.as_ref().and_then(|metadata| metadata.denominator.as_ref().or(metadata.observed_area.as_ref()));
        let observed =
            companion.map(|path| levels_of(&Dem::open_file(path, &DemSource::default())?, true)).transpose()?;
        if let Some(observed) = &observed {
            let shared = all.iter().zip(observed).take_while(|(a, b)| (a.rung, a.extent) == (b.rung, b.extent)).count();
            all.truncate(shared);
        }
        if all.is_empty() {
            return Err(refusal(path, "its observed area lies on another grid"));
        }
        let is_weighted_by_observed = declared.is_some_and(|metadata| metadata.denominator.is_some());
        Ok(Self { class, is_integer, scaling, all, observed, is_weighted_by_observed })
    }

    pub fn base(&self) -> &Level {
        &self.all[0]
    }

    /// Takes a zone's spans, by level and in order, and hands each block of whole cells up to the next level.
    pub fn lift(&self, mut spans: Vec<Vec<Span>>) -> Vec<Vec<Span>> {
        spans.resize(self.all.len(), Vec::new());
        for level in 1..self.all.len() {
            let ratio = self.all[level].factor / self.all[level - 1].factor;
            let children = std::mem::take(&mut spans[level - 1]);
            for group in children.chunk_by(|a, b| a.row / ratio == b.row / ratio) {
                let parents = whole_parents(group, ratio);
                let taken: Vec<_> = parents.iter().map(|cols| cols.start * ratio..cols.end * ratio).collect();
                group.iter().for_each(|span| keep_rest(span, &taken, &mut spans[level - 1]));
                spans[level].extend(parents.into_iter().map(|cols| Span {
                    row: group[0].row / ratio,
                    cols,
                    share: 1.0,
                }));
            }
        }
        spans
    }
}

/// None if the raster is no POG.
pub fn metadata_of(dem: &Dem) -> Result<Option<Metadata>, ReadError> {
    // The VRT of a tile set leaves the items to its tiles.
    if let Some(tile) = Vrt::open(&dem.name)?.and_then(|vrt| vrt.files.into_iter().next()) {
        return metadata_of(&Dem::open_file(&tile, &DemSource::default())?);
    }
    let read = |rung| Metadata::read(&dem.header.metadata, &dem.name, rung).map_err(|cause| refusal(&dem.name, cause));
    dem.rung.map_or(Ok(None), read)
}

/// The base, and if asked each overview that lies on the global grid.
pub fn levels_of(dem: &Dem, with_overviews: bool) -> Result<Vec<Level>, ReadError> {
    let on_grid = dem.rung.filter(|_| dem.on_global_grid);
    let rung =
        on_grid.ok_or_else(|| refusal(&dem.name, "it does not lie on a rung's grid; run `rasputin pog make` on it"))?;
    let ([col, row], shape) = (dem.geometry.first.map(|index| index as i64), dem.geometry.shape);
    let base = Extent { row, col, rows: shape.rows, cols: shape.cols };
    let band = || Band::new(&dem.name, &dem.header);
    let mut levels = vec![Level { rung, extent: base, factor: 1, band: band() }];
    if with_overviews {
        let dataset = open_dataset(&dem.name, GdalOpenFlags::GDAL_OF_RASTER)?;
        let overview = |index| dataset.rasterband(dem.header.band).and_then(|band| band.overview(index)).ok();
        for (index, factor) in rung.overview_levels().into_iter().enumerate() {
            let corners = [base.start(), base.end()];
            let [start, end] = corners.map(|corner| corner.map(|cell| cell / factor as i64));
            let extent = Extent::between(start, end);
            let is_sound = corners.as_flattened().iter().all(|cell| cell % factor as i64 == 0)
                && overview(index).is_some_and(|band| band.size() == (extent.cols, extent.rows));
            match Rung::all().into_iter().find(|&coarser| rung.factor_to(coarser) == Some(factor)) {
                Some(rung) if is_sound => {
                    levels.push(Level { rung, extent, factor: factor as usize, band: band().overview(index) })
                }
                _ => break,
            }
        }
    }
    Ok(levels)
}

/// The columns of one parent row whose children are all wholly covered.
fn whole_parents(group: &[Span], ratio: usize) -> Vec<Range<usize>> {
    let mut steps = Vec::new();
    for row in group.chunk_by(|a, b| a.row == b.row) {
        let runs =
            row.chunk_by(|a, b| a.share == b.share && a.cols.end == b.cols.start).filter(|run| run[0].share == 1.0);
        let parents = runs.map(|run| run[0].cols.start.div_ceil(ratio)..run[run.len() - 1].cols.end / ratio);
        steps.extend(parents.filter(|cols| !cols.is_empty()).flat_map(|cols| [(cols.start, 1), (cols.end, -1)]));
    }
    steps.sort_unstable();
    let mut rows = 0;
    let mut is_whole = |step: isize| {
        rows += step;
        rows == ratio as isize
    };
    steps.windows(2).filter(|pair| is_whole(pair[0].1)).map(|pair| pair[0].0..pair[1].0).collect()
}

/// Keeps the parts of a span that are not `taken`.
fn keep_rest(span: &Span, taken: &[Range<usize>], kept: &mut Vec<Span>) {
    let (mut start, end) = (span.cols.start, span.cols.end);
    let reached = taken[taken.partition_point(|cols| cols.end <= start)..].iter().take_while(|cols| cols.start < end);
    for gap in reached.chain([&(end..end)]) {
        if start < gap.start {
            kept.push(Span { cols: start..gap.start, ..*span });
        }
        start = gap.end;
    }
}

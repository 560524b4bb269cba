//! The criteria of a tile set: its VRT, and then every tile as a subpog.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use gdal::raster::GdalDataType;
use gdal::spatial_ref::SpatialRef;
use rayon::prelude::*;

use super::frame::{self, Frame};
use super::report::{Criterion, Finding, Kind, Outcome, Report, ensure};
use super::subject::Subject;
use super::{Check, check_file};
use crate::tiles::Index;
use crate::{Class, Rung, TileName, nodata_of};

/// What makes tiles one dataset.
#[derive(PartialEq)]
pub(super) struct Traits {
    class: Class,
    data_type: GdalDataType,
    shift: Option<String>,
}

impl Traits {
    pub fn of(subject: &Subject, class: Class) -> Self {
        let shift = subject.item("POG_REGISTRATION_SHIFT").map(String::from);
        Self { class, data_type: subject.header.data_type, shift }
    }
}

pub(super) fn check(path: &Path, xml: &[u8], settings: Check) -> Report {
    let kind = Some(Kind::TileSet);
    let index = match Index::parse(&String::from_utf8_lossy(xml)) {
        Ok(index) => index,
        Err(cause) => return Report { kind, rung: None, criteria: vec![Criterion::new("vrt-frame", Err(cause))] },
    };
    let (folder, effort) = (path.parent().unwrap_or(Path::new("")), settings.effort(index.sources.len()));
    let tiles: Vec<_> = (index.sources.par_iter().map(|source| folder.join(&source.path)))
        .map(|tile| File::open(&tile).ok().map(|file| check_file(&tile, file, None, effort)))
        .collect();
    let absent = index.sources.iter().zip(&tiles).find(|(_, tile)| tile.is_none());
    let present =
        absent.map_or(Ok(format!("{}", tiles.len())), |(source, _)| Err(format!("{} is missing", source.path)));
    let opened = || index.sources.iter().zip(&tiles).filter_map(|(source, tile)| Some((&*source.path, tile.as_ref()?)));
    let traits: Vec<_> = opened().filter_map(|(name, tile)| Some((name, tile.1.as_ref()?))).collect();
    let rung = frame::rung(index.transform).ok();
    let mut criteria = vec![
        Criterion::new("vrt-frame", global_frame(&index, settings.kind)),
        Criterion::if_judged("vrt-sources", rung.map(|rung| sources(&index, rung))),
        Criterion::new("vrt-band", band(&index, &traits)),
        Criterion::new("tiles-present", present),
        Criterion::new("tiles-alike", alike(&traits)),
    ];
    criteria.extend(summed_up(opened().map(|(name, tile)| (name, &tile.0))));
    Report { kind, rung, criteria }
}

fn global_frame(index: &Index, asked: Option<Kind>) -> Finding {
    ensure!(asked.is_none_or(|kind| kind == Kind::TileSet), "it is the index of a tile set, and no raster");
    // GDAL would take other text for a file or an address to fetch.
    frame::crs(
        ["GEOG", "EPSG:"]
            .iter()
            .any(|start| index.crs.starts_with(start))
            .then(|| SpatialRef::from_definition(&index.crs).ok())
            .flatten(),
    )
    .map_err(|fault| format!("its CRS: {fault}"))?;
    let rung = frame::rung(index.transform)?;
    Frame::of(rung, index.transform, index.shape)?.extent_as(Some(Kind::Pog))?;
    Ok(format!("the globe at {rung}"))
}

fn sources(index: &Index, rung: Rung) -> Finding {
    let (mut first, mut seen) = (None, HashSet::new());
    for source in &index.sources {
        let path = &source.path;
        ensure!(source.is_relative, "{path} is not relative to the VRT");
        let name = TileName::of(Path::new(path)).ok_or_else(|| format!("{path} is not named by its corner"))?;
        let (place, edge) = (name.place, name.place.height);
        let dataset = (name.stem, name.rung, edge, Path::new(path).parent());
        ensure!(name.rung == rung, "{path} is not at {rung}");
        ensure!(*first.get_or_insert(dataset.clone()) == dataset, "{path} is of another dataset, folder or tile edge");
        let is_on_grid = rung.degree_box(rung.globe()) == Some(place) || place.index(edge).is_some();
        ensure!(is_on_grid, "{path} is no cell of a grid of {edge} degrees");
        ensure!(seen.insert(place), "{path} is listed twice");
        let cells = rung.cells_in(place).ok_or_else(|| format!("{path} is no whole number of cells"))?;
        let [col, row, cols, rows] = [cells.col as f64, cells.row as f64, cells.cols as f64, cells.rows as f64];
        let is_placed = source.from == [0.0, 0.0, cols, rows] && source.to == [col, row, cols, rows];
        ensure!(is_placed, "{path} is not placed where its name says");
        ensure!(!source.is_altered, "the values of {path} are scaled or looked up");
    }
    Ok("corner-named tiles of one dataset, each in its place".into())
}

fn band(index: &Index, tiles: &[(&str, &Traits)]) -> Finding {
    let Some((_, tile)) = tiles.first() else { return Ok(index.data_type.clone()) };
    ensure!(
        index.data_type == tile.data_type.name(),
        "it is {}, and the tiles are {}",
        index.data_type,
        tile.data_type
    );
    let due = nodata_of(tile.data_type) as f64;
    if tile.class == Class::Covariate {
        ensure!(index.nodata == Some(due), "it must declare NoData {due}, or a covariate's gaps read as values");
        return Ok(format!("{}; gaps read as NoData", tile.data_type));
    }
    ensure!(index.nodata.is_none_or(|nodata| nodata == 0.0), "it declares NoData, so its gaps do not read as 0");
    Ok(format!("{}; gaps read as 0", tile.data_type))
}

fn alike(tiles: &[(&str, &Traits)]) -> Finding {
    for (name, tile) in tiles {
        ensure!(*tile == tiles[0].1, "{name} and {} differ in class, type or shift", tiles[0].0);
    }
    Ok("one class, type and shift".into())
}

/// Each criterion of a subpog once, with the first tile that fails it.
fn summed_up<'a>(tiles: impl Iterator<Item = (&'a str, &'a Report)>) -> Vec<Criterion> {
    let mut groups: Vec<Vec<(&str, &Criterion)>> = Vec::new();
    for (tile, criterion) in tiles.flat_map(|(tile, report)| report.criteria.iter().map(move |one| (tile, one))) {
        match groups.iter_mut().find(|group| group[0].1.name == criterion.name) {
            Some(group) => group.push((tile, criterion)),
            None => groups.push(vec![(tile, criterion)]),
        }
    }
    let sum_up = |group: Vec<(&str, &Criterion)>| {
        let (first, count) = (group[0].1, group.len());
        let with = |outcome| group.iter().filter(move |(_, criterion)| criterion.outcome == outcome);
        if let Some((tile, Criterion { detail, .. })) = with(Outcome::Fail).next() {
            let failed = with(Outcome::Fail).count();
            return Criterion::new(first.name, Err(format!("{failed} of {count} tiles, first {tile}: {detail}")));
        }
        let is_common = group.iter().all(|(_, criterion)| criterion.detail == first.detail);
        let detail = if is_common { first.detail.clone() } else { format!("in all {count} tiles") };
        Criterion::if_judged(first.name, with(Outcome::Skipped).next().is_none().then_some(Ok(detail)))
    };
    groups.into_iter().map(sum_up).collect()
}

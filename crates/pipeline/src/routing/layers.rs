//! A catchment, its units and its streams as vector files.

use std::io::{self, Write};
use std::path::PathBuf;

use rasputin_hydro::{Polygon, Reach};
use rasputin_pog::{Dem, DemSource};
use rasputin_staging::Staged;
use rasputin_vector::{Column, Container, Figures, Point, Table};

use super::{Outlet, Routed, Routing, RoutingRecord};
use crate::outputs::{check_not_in_use, failure, refusal};
use crate::{Area, Error, InvalidSetting, Vectors, meshable};

const LAYERS: [&str; 3] = ["catchment", "subcatchments", "streams"];

/// Where to write a catchment.
#[derive(Clone, Debug)]
pub struct CatchmentFile {
    path: PathBuf,
    container: Container,
    /// Lets it replace a file that another program wrote.
    pub overwrite: bool,
}

impl CatchmentFile {
    /// The suffix picks the format.
    pub fn new(path: impl Into<PathBuf>) -> Result<Self, InvalidSetting> {
        let path = path.into();
        let container = match path.extension().map(|suffix| suffix.to_ascii_lowercase()) {
            Some(suffix) if suffix == "gpkg" => Container::GeoPackage,
            Some(suffix) if suffix == "geojson" => Container::GeoJson,
            _ => return Err(InvalidSetting::new("the suffix picks the format, and must be .gpkg or .geojson")),
        };
        Ok(Self { path, container, overwrite: false })
    }

    /// GeoJSON holds one layer, so the others go beside it.
    fn paths(&self, has_streams: bool) -> Vec<PathBuf> {
        let others = LAYERS[1..].iter().filter(|_| has_streams && self.container == Container::GeoJson);
        let beside = others.map(|layer| self.path.with_extension(format!("{layer}.geojson")));
        [self.path.clone()].into_iter().chain(beside).collect()
    }
}

/// Writes the catchment above an outlet in the DEM's CRS. Returns its figures and the paths written.
pub fn catchment(
    dem: &DemSource,
    outlet: Outlet,
    streams: Option<Area>,
    file: &CatchmentFile,
) -> Result<(RoutingRecord, Vec<PathBuf>), Error> {
    let dem = Dem::open(dem)?;
    meshable::check(&dem).map_err(|cause| super::failure(&dem, cause.to_string()))?;
    let paths = file.paths(streams.is_some());
    let mut staged = Vec::new();
    for path in &paths {
        if dem.files.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false)) {
            return Err(refusal(path, "it is one of the input files; choose another name with --out"));
        }
        let out = Staged::create(path, false).map_err(failure(path))?;
        check_not_in_use(path, &out)?;
        staged.push(out);
        if !file.overwrite && path.exists() && !rasputin_vector::is_ours(path) {
            return Err(refusal(path, "rasputin did not write the file there; change --out, or use --overwrite"));
        }
    }
    if file.container == Container::GeoJson && dem.crs().is_some_and(|crs| crs.code.is_none()) {
        return Err(refusal(&file.path, "GeoJSON cannot name a CRS that has no code; give --out a .gpkg"));
    }
    let routing = Routing { outlet: Some(outlet), streams };
    let routed = routing.run(&dem, &Vectors::default())?.expect("there is an outlet");
    let tables = tables(&dem, &routed);
    for ((out, path), tables) in staged.iter_mut().zip(&paths).zip(tables.chunks(tables.len() / paths.len())) {
        let bytes = rasputin_vector::encode(tables, dem.crs(), file.container).map_err(io::Error::other);
        bytes.and_then(|bytes| out.write_all(&bytes)).map_err(failure(path))?;
    }
    rasputin_staging::commit(staged).map_err(|(path, cause)| Error::Write { path, cause })?;
    Ok((routed.record, paths))
}

fn tables(dem: &Dem, Routed { outline, reaches, record, .. }: &Routed) -> Vec<Table<'static>> {
    let line = |path: &Vec<Point>| path.iter().map(|&position| dem.geometry.point(position)).collect::<Vec<_>>();
    // Rows run south, so shells are counter-clockwise on the map once they are turned round.
    let ring = |ring: &Vec<Point>| line(ring).into_iter().rev().collect::<Vec<_>>();
    let area =
        |parts: &[Polygon]| -> Vec<Polygon> { parts.iter().map(|rings| rings.iter().map(ring).collect()).collect() };
    let whole = |value: fn(&Reach) -> Option<u32>| {
        Column::Whole(reaches.iter().map(|reach| value(reach).map(i64::from)).collect())
    };
    let real = |value: fn(&Reach) -> f64| Column::Real(reaches.iter().map(value).collect());
    let columns = || {
        vec![
            ("id", whole(|reach| Some(reach.id))),
            ("downstream_id", whole(|reach| reach.downstream)),
            ("strahler", whole(|reach| Some(reach.strahler))),
            ("area_km2", real(|reach| reach.area_m2 / 1e6)),
            ("upstream_area_km2", real(|reach| reach.upstream_area_m2 / 1e6)),
            ("length_m", real(|reach| reach.length_m)),
            ("slope", real(|reach| reach.slope)),
        ]
    };
    let facts =
        record.outlet.iter().flat_map(|at| [("area_km2", at.area_m2 / 1e6), ("outlet_x", at.x), ("outlet_y", at.y)]);
    let facts = facts.map(|(name, value)| (name, Column::Real(vec![value]))).collect();
    let mut tables = vec![Table { name: LAYERS[0], figures: Figures::Areas(vec![area(outline)]), columns: facts }];
    if !reaches.is_empty() {
        let units = Figures::Areas(reaches.iter().map(|reach| area(&reach.unit)).collect());
        let lines = Figures::Lines(reaches.iter().map(|reach| line(&reach.line)).collect());
        tables.push(Table { name: LAYERS[1], figures: units, columns: columns() });
        tables.push(Table { name: LAYERS[2], figures: lines, columns: columns() });
    }
    tables
}

//! Finds the catchment above an outlet, and the streams in it or in a domain.

mod layers;

use rasputin_hydro::{BasinError, Catchment, CellSizes, Cut, Land, Polygon, Reach};
use rasputin_pog::Dem;
use rasputin_raster::{Crs, CrsKind, Placement, ReadError, Window, turned_towards};
use rasputin_vector::{Extent, Point};
use serde::Serialize;

use crate::vectors::{Outline, window_around};
use crate::{Area, Distance, Error, InvalidSetting, Vectors, map_crs, memory};
pub use layers::{CatchmentFile, catchment};

/// Routing takes up to 20 bytes a node, and a triangle takes 64.
const NODES_PER_TRIANGLE: usize = 3;

/// What is to be derived from the flow of water.
#[derive(Clone, Debug, Default)]
pub struct Routing {
    /// Its catchment is the domain.
    pub outlet: Option<Outlet>,
    /// The contributing area at which a stream starts.
    pub streams: Option<Area>,
}

#[derive(Clone, Debug)]
pub struct Outlet {
    point: Point,
    /// Without one, the DEM's.
    pub crs: Option<Crs>,
    /// How far it may move to a stream. Without one, 100 m or two cells.
    pub radius: Option<Distance>,
    /// Takes a catchment that reaches the DEM's edge or NoData as it is.
    pub allow_cut: bool,
}

impl Outlet {
    pub fn new(point: Point) -> Result<Self, InvalidSetting> {
        let outlet = Self { point, crs: None, radius: None, allow_cut: false };
        point.iter().all(|at| at.is_finite()).then_some(outlet).ok_or(InvalidSetting::new("the outlet must be finite"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RoutingRecord {
    pub outlet: Option<OutletRecord>,
    pub streams: Option<StreamsRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OutletRecord {
    /// The node that it moved to, in the DEM's CRS.
    pub x: f64,
    pub y: f64,
    pub moved_m: f64,
    pub radius_m: f64,
    pub area_m2: f64,
    /// The catchment's nodes on the DEM's edge or beside NoData.
    pub cut_nodes: usize,
    pub nodes_routed: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StreamsRecord {
    pub threshold_m2: f64,
    pub reaches: usize,
    pub length_m: f64,
    pub highest_order: u32,
}

/// What routing found, in the columns and rows of the whole DEM.
pub(crate) struct Routed {
    /// The whole DEM's first column and row on its lattice.
    first: [f64; 2],
    outlet: Option<[usize; 2]>,
    pub outline: Vec<Polygon>,
    pub reaches: Vec<Reach>,
    pub record: RoutingRecord,
}

impl Routed {
    /// From the whole DEM's column and row to those of a window.
    pub fn within(&self, dem: &Dem, position: Point) -> Point {
        [0, 1].map(|axis| position[axis] + (self.first[axis] - dem.geometry.first[axis]))
    }

    /// The outlet's column and row in a window.
    pub fn outlet_in(&self, dem: &Dem) -> Option<Point> {
        self.outlet.map(|node| self.within(dem, node.map(|at| at as f64)))
    }

    /// Around the catchment, with room for lines that move by so many metres.
    pub fn window(&self, dem: &Dem, moved_m: f64) -> Result<Option<Window>, Error> {
        let Some(_) = self.outlet else { return Ok(None) };
        let extent = Extent::around(self.outline.iter().flatten().flatten());
        let sides = cells(dem, window_around(extent, dem))?.sides;
        Ok(Some(window_around(extent.grown(sides[sides.len() / 2].map(|side| (2.0 * moved_m / side).floor())), dem)))
    }
}

impl Routing {
    /// The flag that asks for it, if any does.
    pub(crate) fn flag(&self) -> Option<&'static str> {
        self.outlet.as_ref().map(|_| "--outlet").or(self.streams.map(|_| "--streams"))
    }

    pub(crate) fn run(&self, dem: &Dem, vectors: &Vectors) -> Result<Option<Routed>, Error> {
        if self.flag().is_none() {
            return Ok(None);
        }
        let max_nodes = NODES_PER_TRIANGLE * memory::max_triangles(0);
        let land = Land { heights: &*dem.heights, cells: &|window| cells(dem, window), max_nodes };
        let threshold = self.streams.map(Area::square_metres);
        let record = RoutingRecord { outlet: None, streams: None };
        let mut routed = Routed { first: dem.geometry.first, outlet: None, outline: vec![], reaches: vec![], record };
        if let Some(outlet) = &self.outlet {
            if vectors.domain.is_some() {
                return Err(failure(dem, "--outlet and --domain each give the domain; leave out one"));
            }
            let found = outlet.catchment(dem, &land, threshold)?;
            let [x, y] = dem.geometry.node(found.outlet[1], found.outlet[0]);
            let Catchment { moved_m, radius_m, area_m2, .. } = found;
            let (cut_nodes, nodes_routed) = (found.cut.map_or(0, |cut| cut.nodes), found.window.nodes());
            routed.record.outlet = Some(OutletRecord { x, y, moved_m, radius_m, area_m2, cut_nodes, nodes_routed });
            (routed.outlet, routed.outline, routed.reaches) = (Some(found.outlet), found.outline, found.reaches);
        } else if let Some(threshold) = threshold {
            let domain = Outline::read(vectors, dem)?.map(|outline| outline.polygons());
            routed.reaches = land.streams(domain.as_deref(), threshold).map_err(|error| basin_failure(dem, error))?;
        }
        if let Some(threshold_m2) = threshold {
            let Some(highest_order) = routed.reaches.iter().map(|reach| reach.strahler).max() else {
                let found =
                    routed.record.outlet.map(|outlet| format!(", and the catchment has {:.4}", outlet.area_m2 / 1e6));
                let (asked, found) = (threshold_m2 / 1e6, found.unwrap_or_default());
                return Err(failure(dem, format!("no stream drains {asked} km²{found}; lower --streams")));
            };
            let (reaches, length_m) = (routed.reaches.len(), routed.reaches.iter().map(|reach| reach.length_m).sum());
            routed.record.streams = Some(StreamsRecord { threshold_m2, reaches, length_m, highest_order });
        }
        Ok(Some(routed))
    }
}

impl Outlet {
    /// The flags that put these numbers on the DEM: swapped, or as degrees, or both.
    fn likely_meant(&self, dem: &Dem) -> Option<String> {
        let hits = |point: Point, crs: Option<&Crs>| {
            let mut place = [point];
            let is_placed = Placement::new(dem.geometry, dem.crs(), crs).to_lattice(&mut place).is_ok();
            is_placed && [0, 1].iter().all(|&axis| (0.0..=dem.geometry.last()[axis]).contains(&place[0][axis]))
        };
        let [x, y] = self.point;
        if hits([x, y], self.crs.as_ref()) {
            return None;
        }
        if hits([y, x], self.crs.as_ref()) {
            return Some(format!("--outlet {y} {x}"));
        }
        let degrees: Crs = "EPSG:4326".parse().ok().filter(|_| self.crs.is_none() && dem.crs().is_some())?;
        let is_meant = |&[x, y]: &Point| x.abs() <= 360.0 && y.abs() <= 90.0 && hits([x, y], Some(&degrees));
        [[x, y], [y, x]].into_iter().find(is_meant).map(|[x, y]| format!("--outlet {x} {y} --outlet-crs EPSG:4326"))
    }

    fn catchment(&self, dem: &Dem, land: &Land, streams_m2: Option<f64>) -> Result<Catchment, Error> {
        if self.crs.is_some() && dem.crs().is_none() {
            return Err(failure(dem, "it has no CRS to convert to; give --dem-crs, or leave out --outlet-crs"));
        }
        let astray = |cause: &dyn std::fmt::Display| {
            let ([x, y], spanned) = (self.point, Extent::around(&dem.geometry.corners()));
            let crs = dem.crs().map_or(String::new(), |crs| format!(" in {crs}"));
            let advice = self.likely_meant(dem).map_or_else(
                || "give the easting or longitude first, and its CRS with --outlet-crs".into(),
                |flags| format!("try {flags}"),
            );
            failure(dem, format!("{cause} {x} {y}; {advice}\n  the DEM spans {spanned}{crs}"))
        };
        let mut point = [self.point];
        Placement::new(dem.geometry, dem.crs(), self.crs.as_ref())
            .to_lattice(&mut point)
            .map_err(|_| astray(&"its CRS has no place for the outlet"))?;
        if let Some(turn) = dem.crs().and_then(Crs::full_turn) {
            point[0][0] = turned_towards(point[0][0], dem.geometry.last()[0] / 2.0, turn / dem.geometry.spacing[0]);
        }
        let found =
            land.catchment(point[0], self.radius.map(Distance::metres), streams_m2).map_err(|error| match error {
                BasinError::NoHeight(_) => astray(&error),
                other => basin_failure(dem, other),
            })?;
        let Some(Cut { nodes, at, is_edge }) = found.cut.filter(|_| !self.allow_cut) else { return Ok(found) };
        let decimals = if dem.crs().and_then(Crs::full_turn).is_some() { 6 } else { 1 };
        let [x, y] = dem.geometry.point(at).map(|at| format!("{at:.decimals$}"));
        let (what, remedy) = match (is_edge, dem.bbox) {
            (true, Some(_)) => ("the edge of the DEM or the box", "widen --bbox, add tiles to --dem"),
            (true, None) => ("the DEM's edge", "add tiles to --dem"),
            (false, _) => ("NoData", "fill the NoData or add tiles to --dem"),
        };
        let cause = format!(
            "the catchment is cut by {what} at {x} {y}, the lowest of {nodes} of its cells where the data ends; \
             {remedy}, or accept the {:.3} km² that were found with --allow-cut",
            found.area_m2 / 1e6
        );
        Err(failure(dem, cause))
    }
}

/// As the map has them where that is true to scale, and else as they are on the ground.
fn cells(dem: &Dem, window: Window) -> Result<CellSizes, ReadError> {
    let geometry = dem.window(window).geometry;
    let is_true = |crs: &Crs| {
        crs.kind != CrsKind::Geographic && map_crs::choose(&geometry, crs).is_ok_and(|map| map.is_same(crs))
    };
    let sides = match dem.crs() {
        Some(crs) if !is_true(crs) => map_crs::cells_on_ground(&geometry, crs)
            .map_err(|error| ReadError { name: dem.name.display().to_string(), cause: error.to_string() })?,
        crs => vec![geometry.spacing.map(|spacing| spacing * crs.map_or(1.0, |crs| crs.unit))],
    };
    Ok(CellSizes { sides, squareness: geometry.squareness() })
}

fn basin_failure(dem: &Dem, error: BasinError) -> Error {
    match error {
        BasinError::Read(error) => error.into(),
        BasinError::TooLarge { .. } => {
            failure(dem, format!("{error}; take a part with --bbox, or a coarser grid with --arcseconds"))
        }
        other => failure(dem, other.to_string()),
    }
}

fn failure(dem: &Dem, cause: impl Into<String>) -> Error {
    Error::Routing { dem: dem.name.clone(), cause: cause.into() }
}

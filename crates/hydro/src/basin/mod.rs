//! Catchments and streams as lines and polygons, in the DEM's columns and rows.

mod borders;
mod network;
mod region;
mod search;
mod smoothing;

use rasputin_noding::NodingError;
use rasputin_raster::{HeightSource, ReadError, Window};

use crate::{CellSizes, Flow};
use network::Network;

/// A column and a row.
pub type Position = [f64; 2];
/// Closed rings: the shell, then its holes.
pub type Polygon = Vec<Vec<Position>>;

#[derive(Debug, thiserror::Error)]
pub enum BasinError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("the DEM has no height within {0:.0} m of the outlet")]
    NoHeight(f64),
    #[error("routing needs {needed} cells at once, and memory holds {limit}")]
    TooLarge { needed: usize, limit: usize },
    #[error(transparent)]
    Noding(#[from] NodingError),
}

/// A DEM that is read as far as water needs.
pub struct Land<'a> {
    pub heights: &'a dyn HeightSource,
    pub cells: &'a dyn Fn(Window) -> Result<CellSizes, ReadError>,
    /// The most that may be routed at once.
    pub max_nodes: usize,
}

/// A stream from a source or confluence to the next confluence, and the land that drains to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    /// From 1. The reach downstream has a lower one.
    pub id: u32,
    pub downstream: Option<u32>,
    pub strahler: u32,
    /// Of the unit's cells.
    pub area_m2: f64,
    /// With all units upstream.
    pub upstream_area_m2: f64,
    pub length_m: f64,
    /// Fall over length; 0 where a depression makes it rise.
    pub slope: f64,
    /// In the direction of flow.
    pub line: Vec<Position>,
    pub unit: Vec<Polygon>,
}

/// The land above an outlet.
#[derive(Clone, Debug, PartialEq)]
pub struct Catchment {
    /// The node that the outlet was moved to.
    pub outlet: [usize; 2],
    pub moved_m: f64,
    pub radius_m: f64,
    pub area_m2: f64,
    pub outline: Vec<Polygon>,
    /// Empty if no stream was asked for, or the catchment is too small for one.
    pub reaches: Vec<Reach>,
    pub cut: Option<Cut>,
    /// What was read.
    pub window: Window,
}

/// Where a catchment reaches the end of the data, so that more may drain to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub nodes: usize,
    /// The lowest of them, where a river is likeliest to come in.
    pub at: Position,
    /// That one is on the DEM's edge, and not beside NoData.
    pub is_edge: bool,
}

impl Land<'_> {
    /// The outlet moves to a stream within `radius_m`, which is otherwise 100 m or two cells. Streams start where
    /// `streams_m2` drain.
    pub fn catchment(
        &self,
        given: Position,
        radius_m: Option<f64>,
        streams_m2: Option<f64>,
    ) -> Result<Catchment, BasinError> {
        let search::Found { flow, areas, outlet, radius_m } = search::around_outlet(self, given, radius_m)?;
        let surface = &flow.surface;
        let mut inside = flow.blank();
        inside[outlet] = 1;
        let inside = flow.spread_upstream(inside);
        let has_streams = streams_m2.is_some_and(|least| f64::from(areas[outlet]) >= least);
        let is_large = |node: usize| streams_m2.is_some_and(|least| f64::from(areas[node]) >= least);
        let streams = surface.nodes_where(|node| node == outlet || (inside[node] == 1 && is_large(node)));
        let cut = self.cut(&flow, &inside);
        drop(inside);

        let network = Network::new(&flow, &areas, &streams);
        let (outline, mut reaches) = smoothing::draw(&flow, &network, Some(outlet))?;
        let (area_m2, position) = (reaches[0].upstream_area_m2, surface.position(outlet));
        reaches.retain(|_| has_streams);
        let (outlet, moved_m) = (position.map(|at| at as usize), surface.distance(given, position));
        Ok(Catchment { outlet, moved_m, radius_m, area_m2, outline, reaches, cut, window: surface.window })
    }

    /// The streams in some polygons, or in all of the DEM. They and their units run on a little past its border.
    pub fn streams(&self, domain: Option<&[Polygon]>, streams_m2: f64) -> Result<Vec<Reach>, BasinError> {
        let flow = match domain {
            Some(polygons) => search::around_domain(self, polygons)?,
            None => self.route(Window::whole(self.heights.shape()))?,
        };
        let areas = flow.contributing_areas();
        let region = region::Region::new(&flow, domain, streams_m2);
        let streams = flow.surface.nodes_where(|node| region.is_land(node) && f64::from(areas[node]) >= streams_m2);
        let mut network = Network::new(&flow, &areas, &streams);
        drop(areas);
        region.fit(&flow.surface, &mut network.units);
        Ok(smoothing::draw(&flow, &network, None)?.1)
    }

    fn cut(&self, flow: &Flow, inside: &[u32]) -> Option<Cut> {
        let (surface, shape) = (&flow.surface, self.heights.shape());
        // Where water leaves the data, none comes in.
        let is_open = |node| surface.around(node).iter().any(|&next| surface.is_void(next));
        let rim =
            surface.nodes_where(|node| inside[node] == 1 && is_open(node) && !surface.is_void(flow.receiver(node)));
        let lowest =
            rim.iter().min_by(|&&a, &&b| surface.heights[a as usize].total_cmp(&surface.heights[b as usize]))?;
        let at = surface.position(*lowest as usize);
        let is_edge = at.contains(&0.0) || at[0] as usize + 1 == shape.cols || at[1] as usize + 1 == shape.rows;
        Some(Cut { nodes: rim.len(), at, is_edge })
    }
}

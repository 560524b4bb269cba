//! The nodes that streams are wanted in when there is no outlet: those of a domain or of the DEM, but for the sea.

use rasputin_raster::Window;

use super::{Polygon, Position};
use crate::{Flow, Surface};

/// How many nodes units run on beyond the region, so that smoothing cannot pull their borders into it.
const OVERHANG: usize = 3;
/// Land that drains out of a domain past all streams is a mere strip, up to this share of it.
const STRIP_SHARE: f64 = 0.02;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Outside,
    Land,
    Sea,
}

pub(super) struct Region {
    places: Vec<Place>,
    streams_m2: f64,
    /// The nodes along the domain's outline, in order.
    rim: Vec<u32>,
}

impl Region {
    pub fn new(flow: &Flow, domain: Option<&[Polygon]>, streams_m2: f64) -> Self {
        let surface = &flow.surface;
        let mut places = vec![if domain.is_some() { Place::Outside } else { Place::Land }; surface.heights.len()];
        let rim = along(surface, domain.unwrap_or_default());
        domain.into_iter().flatten().for_each(|polygon| fill(surface, polygon, &mut places));
        rim.iter().for_each(|&node| places[node as usize] = Place::Land);
        // The sea is level water that stands up to the end of the data, and is as large as a stream's catchment.
        let mut seen = vec![false; places.len()];
        for exit in surface.nodes_where(|node| surface.is_void(flow.receiver(node))) {
            let level = surface.heights[exit as usize];
            if surface.around(exit as usize).iter().any(|&next| surface.heights[next] == level) {
                let claim = |node: usize| surface.heights[node] <= level && !std::mem::replace(&mut seen[node], true);
                let pool = surface.region(exit as usize, claim);
                let is_level = |node: &&u32| surface.heights[**node as usize] == level;
                if area(surface, pool.iter().filter(is_level)) >= streams_m2 {
                    pool.into_iter().for_each(|node| places[node as usize] = Place::Sea);
                }
            }
        }
        (0..places.len()).filter(|&node| surface.is_void(node)).for_each(|node| places[node] = Place::Outside);
        Self { places, streams_m2, rim }
    }

    pub fn is_land(&self, node: usize) -> bool {
        self.places[node] == Place::Land
    }

    /// Keeps the units to the region and its overhang. A domain's outline never quite follows the divide, so the
    /// strips between the two join the nearest unit.
    pub fn fit(&self, surface: &Surface, units: &mut [u32]) {
        let mut is_open: Vec<_> = self.places.iter().map(|&place| place == Place::Outside).collect();
        (0..units.len()).filter(|&node| !self.is_land(node)).for_each(|node| units[node] = 0);
        if !self.rim.is_empty() {
            let domain = area(surface, surface.nodes_where(|node| self.is_land(node)).iter());
            let largest = self.streams_m2.max(STRIP_SHARE * domain);
            let mut seen = vec![false; units.len()];
            for start in surface.nodes_where(|node| self.is_land(node) && units[node] == 0) {
                let claim = |node| self.is_land(node) && units[node] == 0 && !std::mem::replace(&mut seen[node], true);
                let strip = surface.region(start as usize, claim);
                if area(surface, strip.iter().filter(|node| self.rim.binary_search(node).is_err())) < largest {
                    strip.into_iter().for_each(|node| is_open[node as usize] = true);
                }
            }
        }
        for (place, rounds) in [(Place::Land, usize::MAX), (Place::Outside, OVERHANG)] {
            let may_grow = |node: usize| !is_open[node] && surface.around(node).iter().any(|&next| is_open[next]);
            let mut front = surface.nodes_where(may_grow);
            for _ in 0..rounds {
                for node in std::mem::take(&mut front) {
                    for next in surface.around(node as usize) {
                        if is_open[next] && self.places[next] == place {
                            (is_open[next], units[next]) = (false, units[node as usize]);
                            front.push(next as u32);
                        }
                    }
                }
                if front.is_empty() {
                    break;
                }
            }
        }
    }
}

fn area<'a>(surface: &Surface, nodes: impl Iterator<Item = &'a u32>) -> f64 {
    nodes.map(|&node| surface.cell_area(node as usize)).sum()
}

/// The corners of the cells that the rings pass through.
pub(super) fn along(surface: &Surface, polygons: &[Polygon]) -> Vec<u32> {
    let Window { row, col, rows, cols } = surface.window;
    let is_read = |at: &Position| {
        (col as f64..(col + cols) as f64).contains(&at[0]) && (row as f64..(row + rows) as f64).contains(&at[1])
    };
    let mut nodes = Vec::new();
    for pair in polygons.iter().flatten().flat_map(|ring| ring.windows(2)) {
        let (a, b) = (pair[0], pair[1]);
        let steps = (2.0 * (b[0] - a[0]).hypot(b[1] - a[1])) as usize + 1;
        for step in 0..steps {
            let [x, y] = [0, 1].map(|k| (a[k] + (b[k] - a[k]) * step as f64 / steps as f64).floor());
            let corners = [[x, y], [x + 1.0, y], [x, y + 1.0], [x + 1.0, y + 1.0]].into_iter().filter(is_read);
            nodes.extend(corners.map(|at| surface.node(at.map(|at| at as usize)) as u32));
        }
    }
    nodes.sort_unstable();
    nodes.dedup();
    nodes.retain(|&node| !surface.is_void(node as usize));
    nodes
}

fn fill(surface: &Surface, polygon: &Polygon, places: &mut [Place]) {
    let Window { row, col, rows, cols } = surface.window;
    let between = |low: f64, high: f64, first: usize, count: usize| {
        first.max(low.ceil() as usize)..(first + count).min(high.ceil() as usize)
    };
    let mut crossings: Vec<(usize, f64)> = Vec::new();
    for pair in polygon.iter().flat_map(|ring| ring.windows(2)) {
        let (a, b) = (pair[0], pair[1]);
        let crossing = |row: usize| (row, a[0] + (b[0] - a[0]) * (row as f64 - a[1]) / (b[1] - a[1]));
        crossings.extend(between(a[1].min(b[1]), a[1].max(b[1]), row, rows).map(crossing));
    }
    crossings.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for &[(row, west), (_, east)] in crossings.as_chunks().0 {
        between(west, east, col, cols).for_each(|col| places[surface.node([col, row])] = Place::Land);
    }
}

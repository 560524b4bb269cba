//! Widens the window that is routed until it holds all the land that drains to a place.

use rasputin_raster::Window;

use super::region::along;
use super::{BasinError, Land, Polygon, Position};
use crate::{Flow, Surface};

/// The nodes that a window keeps beyond a catchment, at least.
const MARGIN: f64 = 128.0;
/// A stream is one that drains this share of the most that any node in the radius does.
const STREAM_SHARE: f32 = 0.1;
const DEFAULT_RADIUS_M: f64 = 100.0;
/// How often a window is widened only because a depression might lie across its side.
const DOUBTS: usize = 2;

pub(super) struct Found {
    pub flow: Flow,
    pub areas: Vec<f32>,
    pub outlet: usize,
    pub radius_m: f64,
}

/// The least and the greatest column and row.
type Span = [Position; 2];

impl Land<'_> {
    pub(super) fn route(&self, window: Window) -> Result<Flow, BasinError> {
        let framed = Surface::framed(window);
        let (needed, limit) = (framed.rows * framed.cols, self.max_nodes.min(u32::MAX as usize));
        if needed > limit {
            return Err(BasinError::TooLarge { needed, limit });
        }
        Ok(Flow::new(Surface::read(self.heights, window, &(self.cells)(window)?)?))
    }

    fn window(&self, [min, max]: Span, margin: [f64; 2]) -> Option<Window> {
        let (first, last) = ([0, 1].map(|k| min[k] - margin[k]), [0, 1].map(|k| max[k] + margin[k]));
        Window::between(first, last, self.heights.shape())
    }

    /// Routes ever more, until all that drains to the `mouths` is well inside.
    fn enclose(&self, mut window: Window, mouths: impl Fn(&Surface) -> Vec<u32>) -> Result<Flow, BasinError> {
        let mut doubts = 0;
        loop {
            let flow = self.route(window)?;
            let mouths = mouths(&flow.surface);
            if window == Window::whole(self.heights.shape()) || mouths.is_empty() {
                return Ok(flow);
            }
            let mut inside = flow.blank();
            mouths.iter().for_each(|&node| inside[node as usize] = 1);
            let inside = flow.spread_upstream(inside);
            let surface = &flow.surface;
            let border = surface
                .nodes_where(|node| inside[node] == 1 && surface.around(node).iter().any(|&next| inside[next] == 0));
            let span = span_of(border.iter().map(|&node| surface.position(node as usize)));
            let size = (span[1][0] - span[0][0]).max(span[1][1] - span[0][1]);
            let with = |margin: f64| self.window(span, [margin; 2]).map_or(window, |wanted| wanted.joined(window));
            if with(MARGIN.max(size / 8.0)) != window {
                window = with((2.0 * MARGIN).max(size * 0.75));
                continue;
            }
            let depth = if doubts < DOUBTS { flow.deepest_depression } else { 0.0 };
            let doubtful = self.doubtful_exits(&flow, &mouths, &border, depth);
            let half = [window.cols, window.rows].map(|count| count as f64 / 2.0);
            match (!doubtful.is_empty()).then(|| self.window(span_of(doubtful.into_iter()), half)).flatten() {
                Some(more) => (window, doubts) = (window.joined(more), doubts + 1),
                None => return Ok(flow),
            }
        }
    }

    /// Where water leaves the window but not the DEM, so high that a dam beyond, `depth` tall, would turn it back
    /// over the border.
    fn doubtful_exits(&self, flow: &Flow, mouths: &[u32], border: &[u32], depth: f32) -> Vec<Position> {
        let (surface, shape, exits) = (&flow.surface, self.heights.shape(), flow.exits());
        let Window { row, col, rows, cols } = surface.window;
        let is_inner_side = |at: f64, first: usize, count: usize, all: usize| {
            (at as usize == first && first > 0) || (at as usize + 1 == first + count && first + count < all)
        };
        let mut own: Vec<_> = mouths.iter().map(|&node| exits[node as usize]).collect();
        own.sort_unstable();
        let mut doubtful = Vec::new();
        for &node in border {
            for exit in surface.around(node as usize).map(|next| exits[next]) {
                // A dam below the mouths floods them too, and moves no divide.
                let dam = if own.binary_search(&exit).is_ok() { 0.0 } else { depth };
                let at = surface.position(exit as usize);
                if surface.heights[exit as usize] + dam >= surface.heights[node as usize]
                    && (is_inner_side(at[0], col, cols, shape.cols) || is_inner_side(at[1], row, rows, shape.rows))
                {
                    doubtful.push(at);
                }
            }
        }
        doubtful
    }
}

fn span_of(positions: impl Iterator<Item = Position>) -> Span {
    positions.fold([[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]], |[min, max], at| {
        [[0, 1].map(|k| min[k].min(at[k])), [0, 1].map(|k| max[k].max(at[k]))]
    })
}

pub(super) fn around_outlet(land: &Land, given: Position, radius_m: Option<f64>) -> Result<Found, BasinError> {
    let no_height = |radius: Option<f64>| BasinError::NoHeight(radius.unwrap_or(DEFAULT_RADIUS_M));
    let near = land.window([given; 2], [MARGIN; 2]).ok_or(no_height(radius_m))?;
    let cells = (land.cells)(near)?;
    let cell = cells.sides[cells.sides.len() / 2];
    let radius_m = radius_m.unwrap_or(DEFAULT_RADIUS_M.max(2.0 * cell[0].max(cell[1])));
    let circle = land.window([given; 2], cell.map(|side| radius_m / side + 2.0)).ok_or(no_height(Some(radius_m)))?;
    let candidates = |surface: &Surface| -> Vec<u32> {
        let rows = circle.row..circle.row + circle.rows;
        let nodes =
            rows.flat_map(|row| (circle.col..circle.col + circle.cols).map(move |col| surface.node([col, row])));
        let is_near = |at: Position| surface.distance(given, at) <= radius_m || at == given.map(f64::round);
        nodes
            .filter(|&node| !surface.is_void(node) && is_near(surface.position(node)))
            .map(|node| node as u32)
            .collect()
    };
    let start = land.window([given; 2], cell.map(|side| radius_m / side + 2.0 * MARGIN)).unwrap_or(circle);
    let flow = land.enclose(start, candidates)?;

    let (areas, surface) = (flow.contributing_areas(), &flow.surface);
    let nodes: Vec<_> = candidates(surface).into_iter().map(|node| node as usize).collect();
    let least = STREAM_SHARE * nodes.iter().map(|&node| areas[node]).fold(0.0, f32::max);
    // The nearest, since the largest would always lie a full radius downstream.
    let away = |node: usize| surface.distance(given, surface.position(node));
    let on_streams = nodes.into_iter().filter(|&node| areas[node] >= least);
    let outlet = on_streams.min_by(|&a, &b| away(a).total_cmp(&away(b)).then(areas[b].total_cmp(&areas[a])));
    Ok(Found { outlet: outlet.ok_or(no_height(Some(radius_m)))?, flow, areas, radius_m })
}

pub(super) fn around_domain(land: &Land, polygons: &[Polygon]) -> Result<Flow, BasinError> {
    let span = span_of(polygons.iter().flatten().flatten().copied());
    let start = land.window(span, [2.0 * MARGIN; 2]).unwrap_or(Window::whole(land.heights.shape()));
    land.enclose(start, |surface| along(surface, polygons))
}

//! The vertices on a piece's seams, which its neighbours choose alike.

use rasputin_noding::{Arrangement, Border, Pixel};

use crate::geometry::{Node, ON_EDGE, Point};
use crate::ground::Ground;
use crate::terrain::{Nearby, Terrain};

/// In cells. Longer edges would leave long slivers beside a seam across flat ground.
const LONGEST_EDGE: f64 = 64.0;

/// How finely seams are divided. It must be the same, to the bit, for all pieces.
#[derive(Clone, Copy, Debug)]
pub struct Spacing {
    pub tolerance: f64,
    /// In cells.
    pub longest_edge: f64,
    /// How far the map can bend an edge, in cells for each cell squared of its length.
    pub bend: f64,
}

impl Spacing {
    /// For a whole mesh whose tolerance is nowhere under `tolerance`. Half of it is left for what the map does to the
    /// triangles on either side.
    pub fn new(tolerance: f64, longest_edge: f64, ground: &Ground) -> Self {
        let longest_edge = LONGEST_EDGE.min(longest_edge).min(ground.longest_outline_edge() / 4.0).max(1.0);
        Self { tolerance: tolerance / 2.0, longest_edge, bend: ground.bend(1.0) }
    }
}

/// What makes a grid a piece. The grid reaches one node beyond each seam.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The columns of the west and east seams, then the rows of the north and south ones.
    pub seams: [[Option<usize>; 2]; 2],
    /// Pixels that must be vertices if they lie on a seam.
    pub stations: Vec<Pixel>,
    pub spacing: Spacing,
    /// False if the constraints only mark the piece out, so that all vertices are nodes.
    pub has_lines: bool,
}

/// The same, with NaN for no seam.
#[derive(Clone, Copy, Debug)]
pub struct Seams([[f64; 2]; 2]);

impl Seams {
    pub fn of(frame: Option<&Frame>) -> Self {
        let seams = frame.map_or([[None; 2]; 2], |frame| frame.seams);
        Self(seams.map(|pair| pair.map(|seam| seam.map_or(f64::NAN, |seam| seam as f64))))
    }

    /// Whether both points lie on one seam.
    #[inline]
    pub fn hold(&self, [a, b]: [Point; 2]) -> bool {
        let is_on = |seam: &f64, a: f64, b: f64| (a - seam).abs() < ON_EDGE && (b - seam).abs() < ON_EDGE;
        self.0[0].iter().any(|seam| is_on(seam, a.x, b.x)) || self.0[1].iter().any(|seam| is_on(seam, a.y, b.y))
    }
}

impl Frame {
    /// Gives the borders on seams all the vertices that they will ever have.
    pub(crate) fn divide(&self, arrangement: &mut Arrangement, steps: [u32; 2], terrain: &Terrain, ground: &Ground) {
        let (steps, mut nearby) = (steps.map(i64::from), Nearby::new(terrain));
        // Across a seam, then along it.
        let stations = [0, 1].map(|axis| {
            let on_seams = self.stations.iter().filter(|pixel| self.is_seam(axis, pixel[axis], steps));
            let mut sorted: Vec<_> = on_seams.map(|pixel| (pixel[axis], pixel[1 - axis])).collect();
            sorted.sort_unstable();
            sorted
        });
        let Arrangement { vertices, borders, .. } = arrangement;
        for border in std::mem::take(borders) {
            let [a, b] = border.ends.map(|end| vertices[end as usize]);
            let (axis, along) = if a[0] == b[0] { (0, 1) } else { (1, 0) };
            let (low, high) = (a[along].min(b[along]), a[along].max(b[along]));
            let mut places = Vec::new();
            if a[axis] == b[axis] && self.is_seam(axis, a[axis], steps) {
                let [first, end] = [low, high].map(|end| stations[axis].partition_point(|&own| own < (a[axis], end)));
                let mut line = Profile { nearby: &mut nearby, axis, across: a[axis], steps, spacing: self.spacing };
                places = line.places(stations[axis][first..end].iter().map(|station| station.1), [low, high]);
            } else if !self.has_lines {
                // The noder has joined the cuts that keep an outline from bending.
                let parts = ((high - low) as f64 / ground.longest_outline_edge().floor().max(1.0)).ceil() as i64;
                places.extend((1..parts).map(|part| low + (high - low) * part / parts));
            }
            if a[along] > b[along] {
                places.reverse();
            }
            let mut start = border.ends[0];
            for place in places {
                borders.push(Border { ends: [start, vertices.len() as u32], ..border });
                start = vertices.len() as u32;
                vertices.push(if axis == 0 { [a[0], place] } else { [place, a[1]] });
            }
            borders.push(Border { ends: [start, border.ends[1]], ..border });
        }
    }

    fn is_seam(&self, axis: usize, pixel: i64, steps: [i64; 2]) -> bool {
        self.seams[axis].iter().flatten().any(|&seam| seam as i64 * steps[axis] == pixel)
    }
}

/// The heights along one seam. Places on it are in pixels.
struct Profile<'a, 'b> {
    nearby: &'a mut Nearby<'b>,
    axis: usize,
    across: i64,
    steps: [i64; 2],
    spacing: Spacing,
}

impl Profile<'_, '_> {
    /// In order, and without the ends. What lies between two stations depends on those two alone.
    fn places(&mut self, stations: impl Iterator<Item = i64>, ends @ [low, high]: [i64; 2]) -> Vec<i64> {
        let step = self.steps[1 - self.axis];
        let turns = self.nodes(ends).filter(|&node| self.cells_beside(node - 1) != self.cells_beside(node));
        let mut places: Vec<_> = turns.map(|node| node * step).chain(stations).chain(ends).collect();
        places.sort_unstable();
        places.dedup();
        let mut spans: Vec<_> = places.windows(2).map(|pair| [pair[0], pair[1]]).collect();
        while let Some(span @ [from, to]) = spans.pop() {
            if let Some(node) = self.split(span) {
                places.push(node * step);
                spans.extend([[from, node * step], [node * step, to]]);
            }
        }
        places.retain(|&place| place != low && place != high);
        places.sort_unstable();
        places
    }

    /// The node that a span needs most, if it needs any.
    fn split(&mut self, span: [i64; 2]) -> Option<i64> {
        let nodes = self.nodes(span);
        let [from, to] = span.map(|place| place as f64 / self.steps[1 - self.axis] as f64);
        if to - from > self.spacing.longest_edge && !nodes.is_empty() {
            return Some(nodes.start.midpoint(nodes.end - 1));
        }
        let seam = (self.across / self.steps[self.axis]) as f64;
        let [start, end] = [from, to].map(|along| match self.axis {
            0 => self.nearby.drape(seam, along).z,
            _ => self.nearby.drape(along, seam).z,
        });
        let (bend, mut worst) = (self.spacing.bend * (to - from) * (to - from), (self.spacing.tolerance, None));
        for along in nodes {
            let (node, share) = (self.node(0, along), (along as f64 - from) / (to - from));
            let error = (start + share * (end - start) - self.nearby.height(node)).abs();
            // Beside NoData the slope is NaN.
            let error = error + (bend * self.nearby.slope_at(node)).max(0.0);
            if error > worst.0 {
                worst = (error, Some(along));
            }
        }
        worst.1
    }

    /// Those strictly within a span.
    fn nodes(&self, [from, to]: [i64; 2]) -> std::ops::Range<i64> {
        let step = self.steps[1 - self.axis];
        from / step + 1..(to + step - 1) / step
    }

    fn node(&self, aside: i64, along: i64) -> Node {
        let (across, along) = ((self.across / self.steps[self.axis] + aside) as u32, along as u32);
        if self.axis == 0 { Node { col: across, row: along } } else { Node { col: along, row: across } }
    }

    /// Whether the cells on either side of the step after a node have heights.
    fn cells_beside(&mut self, along: i64) -> [bool; 2] {
        [-1, 1].map(|aside| {
            [along, along + 1].into_iter().all(|along| !self.nearby.height(self.node(aside, along)).is_nan())
        })
    }
}

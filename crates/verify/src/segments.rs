//! Plain questions about a set of segments: which are near, and which rings go round a point.

use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, RTree, SelectionFunction};

use crate::subject::{Point, distance, turn};

pub type Segment = [Point; 2];

/// A part of a segment, as two shares of its length.
pub type Stretch = [f64; 2];

type Tagged = GeomWithData<Line<Point>, usize>;

/// Segments, each with a tag.
pub struct Segments(RTree<Tagged>);

impl Segments {
    pub fn new(segments: impl Iterator<Item = (Segment, usize)>) -> Self {
        let segments = segments.filter(|([a, b], _)| a != b);
        Self(RTree::bulk_load(segments.map(|([a, b], tag)| Tagged::new(Line::new(a, b), tag)).collect()))
    }

    pub fn all(&self) -> Vec<Segment> {
        self.0.iter().map(ends).collect()
    }

    pub fn is_within(&self, reach: f64, point: Point) -> bool {
        self.0.locate_within_distance(point, reach * reach).next().is_some()
    }

    /// The tags of which an odd number of rings go round a point.
    pub fn around(&self, point: Point) -> Vec<usize> {
        let is_crossed = |tagged: &&Tagged| {
            let [a, b] = ends(tagged);
            (a[1] <= point[1]) != (b[1] <= point[1]) && (turn([a, b, point]) > 0.0) == (a[1] < b[1])
        };
        let ray = AABB::from_corners(point, [f64::MAX, point[1]]);
        let crossed = self.0.locate_in_envelope_intersecting(ray).filter(is_crossed);
        let mut tags: Vec<_> = crossed.map(|tagged| tagged.data).collect();
        tags.sort_unstable();
        tags.chunk_by(usize::eq).filter(|same| same.len() % 2 == 1).map(|same| same[0]).collect()
    }

    /// Each stretch of `segment` that lies in the rectangle of margin `reach` around one of the set, with its tag.
    pub fn stretches_near(&self, segment: Segment, reach: f64) -> impl Iterator<Item = (Stretch, usize)> {
        self.0.locate_with_selection_function(Corridor { segment, reach }).filter_map(move |tagged| {
            let [a, b] = ends(tagged);
            let length = distance(a, b);
            let [east, north] = [0, 1].map(|axis| (b[axis] - a[axis]) / length);
            let along_and_across =
                |[x, y]: Point| [(x - a[0]) * east + (y - a[1]) * north, (y - a[1]) * east - (x - a[0]) * north];
            Some((clip(segment.map(along_and_across), [[0.0; 2], [length, 0.0]], reach)?, tagged.data))
        })
    }
}

fn ends(tagged: &Tagged) -> Segment {
    [tagged.geom().from, tagged.geom().to]
}

/// Opens only the boxes along a segment, which for a long diagonal are far fewer than those in its own box.
struct Corridor {
    segment: Segment,
    reach: f64,
}

impl SelectionFunction<Tagged> for Corridor {
    fn should_unpack_parent(&self, envelope: &AABB<Point>) -> bool {
        clip(self.segment, [envelope.lower(), envelope.upper()], 2.0 * self.reach).is_some()
    }
}

/// The stretch of a segment inside a box that is widened by `margin`.
pub fn clip([from, to]: Segment, [low, high]: [Point; 2], margin: f64) -> Option<Stretch> {
    let [mut enter, mut leave] = [0.0f64, 1.0];
    for axis in 0..2 {
        let run = to[axis] - from[axis];
        let [near, far] = [low[axis] - margin - from[axis], high[axis] + margin - from[axis]];
        if run != 0.0 {
            (enter, leave) = (enter.max((near / run).min(far / run)), leave.min((near / run).max(far / run)));
        } else if near > 0.0 || far < 0.0 {
            return None;
        }
    }
    (enter <= leave).then_some([enter, leave])
}

/// What is left of a segment without the given stretches.
pub fn remainder(stretches: impl Iterator<Item = Stretch>) -> Vec<Stretch> {
    let mut stretches: Vec<_> = stretches.chain([[1.0; 2]]).collect();
    stretches.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let (mut reached, mut left) = (0.0, Vec::new());
    for [start, end] in stretches {
        if start > reached {
            left.push([reached, start]);
        }
        reached = end.max(reached);
    }
    left
}

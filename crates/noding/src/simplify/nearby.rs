//! Finds the pieces of lines that lie near a place.

use std::ops::Range;

use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::plane::{length, point};
use crate::Pixel;
use crate::exact::Bounds;

/// Neighbouring edges share one box, which keeps the tree small.
const EDGES_PER_PIECE: usize = 16;

impl Bounds {
    pub fn around(pixels: impl IntoIterator<Item = Pixel>) -> Self {
        pixels.into_iter().fold(Self::EMPTY, |bounds, pixel| bounds.union(Self { low: pixel, high: pixel }))
    }

    pub fn grown(self, by: f64) -> Self {
        let by = by.ceil() as i64;
        Self { low: self.low.map(|low| low.saturating_sub(by)), high: self.high.map(|high| high.saturating_add(by)) }
    }

    pub fn meets(self, a: Pixel, b: Pixel) -> bool {
        self.overlaps(&Self::of([a, b]))
    }

    pub fn diagonal(self) -> f64 {
        length(self.low, self.high)
    }
}

/// Cuts the edges of a line of so many vertices into short ranges.
pub fn pieces(vertices: usize) -> impl Iterator<Item = Range<usize>> {
    let edges = vertices.saturating_sub(1);
    (0..edges).step_by(EDGES_PER_PIECE).map(move |start| start..edges.min(start + EDGES_PER_PIECE))
}

pub struct Nearby<T>(RTree<GeomWithData<Rectangle<[f64; 2]>, T>>);

impl<T> Nearby<T> {
    pub fn new(items: impl Iterator<Item = (Bounds, T)>) -> Self {
        let rectangle = |bounds: Bounds| Rectangle::from_corners(point(bounds.low), point(bounds.high));
        Self(RTree::bulk_load(items.map(|(bounds, item)| GeomWithData::new(rectangle(bounds), item)).collect()))
    }

    pub fn within(&self, bounds: Bounds) -> impl Iterator<Item = &T> {
        let envelope = rstar::AABB::from_corners(point(bounds.low), point(bounds.high));
        self.0.locate_in_envelope_intersecting(envelope).map(|found| &found.data)
    }
}

/// The edges of many lines. An edge is named by its line and the place of its first vertex.
pub struct Edges(Nearby<(usize, Range<usize>)>);

impl Edges {
    pub fn new(lines: &[impl AsRef<[Pixel]>]) -> Self {
        Self(Nearby::new(lines.iter().map(AsRef::as_ref).enumerate().flat_map(|(index, line)| {
            pieces(line.len())
                .map(move |piece| (Bounds::around(line[piece.start..=piece.end].iter().copied()), (index, piece)))
        })))
    }

    /// All edges of the wanted lines that meet the bounds, and a few more.
    pub fn within(&self, bounds: Bounds, wanted: impl Fn(usize) -> bool) -> impl Iterator<Item = (usize, usize)> {
        let pieces = self.0.within(bounds).filter(move |(line, _)| wanted(*line));
        pieces.flat_map(|(line, piece)| piece.clone().map(|place| (*line, place)))
    }
}

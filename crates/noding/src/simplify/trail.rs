//! The input that an arc stands for, which bounds how far the arc may move.
//!
//! Each vertex of the arc has a mark on the trail, no farther from it than the limit, and between two marks the trail
//! keeps within the limit of their edge. The trail is unbroken, so the edge then keeps within the limit of the trail.

use super::drawing::Step;
use super::plane::{Point, between, distance, foot, point, share};
use crate::Pixel;

#[derive(PartialEq)]
pub struct Trail {
    points: Vec<Point>,
    /// For each vertex of the arc, a fractional index into the points.
    pub marks: Vec<f64>,
}

impl Trail {
    /// Each stop holds the steps at one vertex.
    pub fn new(stops: &[&[Step]], backwards: bool) -> Self {
        let (mut points, mut marks) = (Vec::with_capacity(stops.len()), Vec::with_capacity(stops.len()));
        for stop in stops {
            marks.push(points.len() as f64);
            points.extend(stop.iter().map(|step| step.origin));
        }
        let end = (points.len() - 1) as f64;
        marks[stops.len() - 1] = end;
        if backwards {
            points.reverse();
            marks = marks.iter().rev().map(|mark| end - mark).collect();
        }
        Self { points, marks }
    }

    fn at(&self, mark: f64) -> Point {
        between(self.points[mark as usize], self.points[mark.ceil() as usize], mark.fract())
    }

    /// The points strictly between the marks of two vertices.
    fn inner(&self, [from, to]: [usize; 2]) -> std::ops::Range<usize> {
        let first = self.marks[from] as usize + 1;
        first..first.max(self.marks[to].ceil() as usize)
    }

    fn is_near(&self, index: usize, a: Pixel, b: Pixel, limit: f64) -> bool {
        distance(self.points[index], foot(self.points[index], point(a), point(b))) <= limit
    }

    /// Whether one edge can stand for the trail between two vertices.
    pub fn allows_edge(&self, span: [usize; 2], [start, end]: [Pixel; 2], limit: f64) -> bool {
        self.inner(span).all(|index| self.is_near(index, start, end, limit))
    }

    /// The mark for `bend`, if two edges through it can stand for the trail between two vertices.
    pub fn mark_bend(&self, span: [usize; 2], [start, bend, end]: [Pixel; 3], limit: f64) -> Option<f64> {
        let inner = self.inner(span);
        let latest = inner.clone().find(|&index| !self.is_near(index, start, bend, limit)).unwrap_or(inner.end);
        let earliest = inner.clone().rfind(|&index| !self.is_near(index, bend, end, limit)).unwrap_or(inner.start - 1);
        let last_edge = self.points.len() - 2;
        let marks = (earliest..latest).map(|edge| edge.min(last_edge)).map(|edge| {
            let mark = edge as f64 + share(point(bend), self.points[edge], self.points[edge + 1]);
            let mark = mark.clamp(self.marks[span[0]], self.marks[span[1]]);
            (distance(self.at(mark), point(bend)), mark)
        });
        marks.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(gap, _)| gap <= limit).map(|(_, mark)| mark)
    }
}

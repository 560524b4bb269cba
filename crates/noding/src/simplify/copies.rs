//! Finds the stretches of a path that copy the paths laid before it.

use std::ops::Range;

use pathfinding::prelude::dijkstra;
use rustc_hash::FxHashSet;

use super::drawing::Path;
use super::merge::{Course, Merger};
use super::partners::{are_alike, undirected};
use super::plane::{distance, distance_to_edge, foot, jumps, length, point};
use crate::Pixel;
use crate::exact::Bounds;

/// A stretch is a copy if it is so many times longer than its mean gap. Lines that merely meet or cross are not.
const SLENDERNESS: f64 = 8.0;
/// Less is asked of a stretch of outline that leaves another and returns to it.
const SLENDERNESS_OF_LENS: f64 = 4.0;
/// Rivers often run side by side for a while, so a part of a line must also be so many reaches long.
const SHORTEST_COPY_OF_LINE: f64 = 10.0;
/// A line that meets a path within so many reaches of a sliver may have that junction slide along it.
const SLIDE: f64 = 3.0;

/// What lies between an edge and its course.
struct Gap {
    place: usize,
    length: f64,
    /// At the edge's two ends.
    widths: [f64; 2],
}

impl Gap {
    fn new(merger: &Merger, path: &Path, place: usize, courses: &[Option<Course>]) -> Option<Self> {
        let course = courses[place].as_ref()?;
        let [a, b] = [place, place + 1].map(|place| merger.drawing.at(path.steps[place].vertex));
        let [from, to] = [0, course.len() - 1].map(|end| merger.drawing.at(course[end]));
        Some(Self { place, length: length(a, b), widths: [length(a, from), length(b, to)] })
    }
}

fn mean_width(gaps: &[Gap]) -> f64 {
    let area: f64 = gaps.iter().map(|gap| gap.length * (gap.widths[0] + gap.widths[1]) / 2.0).sum();
    area / gaps.iter().map(|gap| gap.length).sum::<f64>()
}

/// Leaves out the ends of a stretch, where the path is within reach only because it is coming or going.
fn without_tails(gaps: &[Gap], reach: f64) -> Range<usize> {
    let wide = (3.0 * mean_width(gaps)).max(reach / 2.0);
    let is_tail = |gap: &Gap, outer: usize| {
        gap.widths[outer] - gap.widths[1 - outer] > gap.length / 3.0 || gap.widths[0].min(gap.widths[1]) > wide
    };
    let start = gaps.iter().take_while(|gap| is_tail(gap, 0)).count();
    start..gaps.len() - gaps[start..].iter().rev().take_while(|gap| is_tail(gap, 1)).count()
}

impl Merger<'_> {
    /// For each edge that lies in a stretch that copies earlier paths, its course along them.
    pub fn copies(&self, index: usize, partners: &[Option<u32>], settled: &[Option<Course>]) -> Vec<Option<Course>> {
        let path = &self.drawing.paths[index];
        let target = |place: usize| {
            let partner = partners[place]?;
            Some(*self.moved.get(&partner).unwrap_or(&partner)).filter(|&to| self.reaches(path.steps[place], to))
        };
        let mut courses: Vec<Option<Course>> = (0..settled.len())
            .map(|place| {
                let edge = [path.steps[place].vertex, path.steps[place + 1].vertex];
                if settled[place].is_some() || self.between_units.contains(&undirected(edge)) {
                    return None;
                }
                let course = self.course(path, place, target(place)?, target(place + 1)?)?;
                (!self.jumps_a_line(index, edge, &course)).then_some(course)
            })
            .collect();
        let mut stretches: Vec<Vec<Range<usize>>> = Vec::new();
        let mut start = 0;
        for alike in courses.chunk_by(|a, b| a.is_some() == b.is_some()) {
            stretches.extend(alike[0].is_some().then(|| std::iter::once(start..start + alike.len()).collect()));
            start += alike.len();
        }
        if path.is_ring() && stretches.len() > 1 && courses[0].is_some() && courses[start - 1].is_some() {
            let first = stretches.remove(0);
            stretches.last_mut().into_iter().for_each(|last| last.extend(first.clone()));
        }
        for stretch in stretches {
            let places: Vec<usize> = stretch.into_iter().flatten().collect();
            let gaps: Vec<Gap> = places.iter().flat_map(|&place| Gap::new(self, path, place, &courses)).collect();
            let is_cycle = path.is_ring() && places.len() == courses.len();
            let core = if is_cycle { 0..gaps.len() } else { without_tails(&gaps, self.reach) };
            let core = if self.is_copy(path, &gaps[core.clone()], &courses) { core } else { 0..0 };
            places[..core.start].iter().chain(&places[core.end..]).for_each(|&place| courses[place] = None);
        }
        courses
    }

    /// The shortest way along like paths that keeps within reach of the edge at `place`.
    fn course(&self, path: &Path, place: usize, from: u32, to: u32) -> Option<Course> {
        if from == to || self.is_laid([from, to]) {
            return Some(vec![from, to]);
        }
        let [a, b] = [place, place + 1].map(|place| path.steps[place].origin);
        let is_open = |next: u32, owner: &Path| {
            let at = point(self.drawing.at(next));
            (owner.is_ring() || !path.is_ring()) && distance(at, foot(at, a, b)) <= self.reach
        };
        let onward = |&vertex: &u32| {
            let open =
                self.laid[vertex as usize].iter().filter(|&&(next, owner)| is_open(next, &self.drawing.paths[owner]));
            open.map(move |&(next, _)| (next, length(self.drawing.at(vertex), self.drawing.at(next)).ceil() as u64))
        };
        dijkstra(&from, onward, |&vertex| vertex == to).map(|(course, _)| course)
    }

    fn is_copy(&self, path: &Path, gaps: &[Gap], courses: &[Option<Course>]) -> bool {
        let (Some(first), Some(last)) = (gaps.first(), gaps.last()) else { return false };
        let extent =
            |vertices: &mut dyn Iterator<Item = u32>| Bounds::around(vertices.map(|v| self.drawing.at(v))).diagonal();
        let new_extent = extent(&mut gaps.iter().flat_map(|gap| courses[gap.place].iter().flatten()).copied());
        let own_extent = extent(&mut gaps.iter().flat_map(|gap| &path.steps[gap.place..][..2]).map(|step| step.vertex));
        let is_lens = path.is_ring() && gaps.len() < courses.len() && first.widths[0] == 0.0 && last.widths[1] == 0.0;
        let slenderness = if is_lens { SLENDERNESS_OF_LENS } else { SLENDERNESS };
        new_extent > (slenderness * mean_width(gaps)).max(own_extent / 2.0)
            && (path.is_ring()
                || courses.iter().all(Option::is_some)
                || new_extent > SHORTEST_COPY_OF_LINE * self.reach)
    }

    /// Whether the sliver between an edge and its course holds a vertex that would end up on the wrong side.
    fn jumps_a_line(&self, index: usize, edge: [u32; 2], course: &[u32]) -> bool {
        let (old, new) = (self.pixels(&edge), self.pixels(&[&edge[..1], course, &edge[1..]].concat()));
        let (paths, lines) = (&self.drawing.paths, &self.survey.lines);
        let bounds = Bounds::around(new.iter().copied());
        // A like path that is large enough is another copy, and will merge in its turn.
        let is_small = |other: usize| lines[other].iter().all(|&at| length(at, lines[other][0]) <= SLIDE * self.reach);
        let is_bystander =
            |other: usize| other != index && (!are_alike(&paths[index], &paths[other]) || is_small(other));
        let meets_path_near = |other: usize, at: Pixel| {
            let around = Bounds::around([at]).grown(SLIDE * self.reach);
            let ends = |line: usize| {
                let edges = self.survey.edges.within(around, move |found| found == line);
                edges.flat_map(move |(_, place)| [place, place + 1].map(|place| paths[line].steps[place].vertex))
            };
            let own: FxHashSet<u32> = ends(index).collect();
            ends(other).any(|vertex| own.contains(&vertex) && around.holds(self.drawing.at(vertex)))
        };
        self.survey.edges.within(bounds, is_bystander).any(|(other, place)| {
            [place, place + 1].into_iter().any(|place| {
                let (vertex, at) = (paths[other].steps[place].vertex, lines[other][place]);
                bounds.holds(at)
                    && !course.contains(&vertex)
                    && distance_to_edge(at, old[0], old[1]) > 0.0
                    && jumps([at; 2], &old, &new)
                    && !meets_path_near(other, at)
            })
        })
    }
}

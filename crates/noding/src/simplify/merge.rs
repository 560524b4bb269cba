//! Lays paths down one by one. Where one runs beside what is already there, it takes that course instead of its own.

use std::ops::Range;

use pathfinding::prelude::dijkstra;
use rustc_hash::{FxHashMap, FxHashSet};

use super::drawing::{Drawing, Path, Step};
use super::partners::{Survey, are_alike, undirected, with_feet};
use super::plane::{distance, distance_to_edge, foot, jumps, length, point};
use crate::exact::Bounds;
use crate::{Pixel, Role};

/// A stretch is a copy if it is so many times longer than its mean gap. Lines that merely meet or cross are not.
const SLENDERNESS: f64 = 8.0;
/// Less is asked of a stretch of outline that leaves another and returns to it.
const SLENDERNESS_OF_LENS: f64 = 4.0;
/// Rivers often run side by side for a while, so a part of a line must also be so many reaches long.
const SHORTEST_COPY_OF_LINE: f64 = 10.0;
/// A line that meets a path within so many reaches of a sliver may have that junction slide along it.
const SLIDE: f64 = 3.0;

/// Paths of the `staying` features keep their course. Returns nothing if no path changes.
pub fn merge(drawing: &Drawing, staying: &[bool], reach: f64) -> Option<Drawing> {
    let mut order: Vec<usize> = (0..drawing.paths.len()).collect();
    order.sort_by_key(|&index| {
        let path = &drawing.paths[index];
        (path.role != Role::Data, !staying[path.feature], !path.is_ring(), path.role != Role::Domain)
    });
    let mut ranks = vec![0; order.len()];
    order.iter().enumerate().for_each(|(rank, &path)| ranks[path] = rank);
    let mut drawing = with_feet(drawing, &ranks, reach)?;
    let mut merger = Merger::new(&drawing, reach);
    let mut laid = vec![Vec::new(); order.len()];
    for index in order {
        let mut partners = merger.survey.partners(&drawing, &ranks, index, reach);
        if staying[drawing.paths[index].feature] {
            partners.fill(None);
        }
        laid[index] = merger.lay(index, &partners);
    }
    if merger.moved.is_empty() && merger.courses.is_empty() {
        return None;
    }
    drawing.paths.iter_mut().zip(laid).for_each(|(path, steps)| path.steps = steps);
    Some(drawing)
}

/// The vertices that take the place of an edge, with both ends.
type Course = Vec<u32>;

struct Merger<'a> {
    drawing: &'a Drawing,
    survey: Survey,
    reach: f64,
    /// The neighbours of each vertex along the paths laid so far, each with one such path.
    laid: Vec<Vec<(u32, usize)>>,
    moved: FxHashMap<u32, u32>,
    /// What became of edges that did not stay. Paths that shared an edge share its course.
    courses: FxHashMap<[u32; 2], Course>,
    /// Edges that two units have in common are a border as it should be.
    between_units: FxHashSet<[u32; 2]>,
}

impl<'a> Merger<'a> {
    fn new(drawing: &'a Drawing, reach: f64) -> Self {
        let units = drawing.paths.iter().filter(|path| matches!(path.role, Role::Unit(_)));
        let mut seen = FxHashSet::default();
        let between_units = units.flat_map(Path::edges).map(undirected).filter(|&edge| !seen.insert(edge)).collect();
        let laid = vec![Vec::new(); drawing.vertices.len()];
        let (moved, courses) = Default::default();
        Self { drawing, survey: Survey::new(drawing), reach, laid, moved, courses, between_units }
    }

    fn pixels(&self, vertices: &[u32]) -> Vec<Pixel> {
        vertices.iter().map(|&vertex| self.drawing.at(vertex)).collect()
    }

    fn reaches(&self, step: Step, vertex: u32) -> bool {
        distance(step.origin, point(self.drawing.at(vertex))) <= self.reach
    }

    fn is_laid(&self, [a, b]: [u32; 2]) -> bool {
        self.laid[a as usize].iter().any(|&(next, _)| next == b)
    }

    /// The course of an edge that an earlier path has decided on.
    fn settled(&self, edge: [u32; 2]) -> Option<Course> {
        self.courses.get(&edge).cloned().or_else(|| self.is_laid(edge).then(|| edge.to_vec()))
    }

    fn lay(&mut self, index: usize, partners: &[Option<u32>]) -> Vec<Step> {
        let path = &self.drawing.paths[index];
        let edges: Vec<[u32; 2]> = path.steps.windows(2).map(|pair| [pair[0].vertex, pair[1].vertex]).collect();
        let settled: Vec<Option<Course>> = edges.iter().map(|&edge| self.settled(edge)).collect();
        let mut courses = self.copies(index, partners, &settled);
        courses.iter_mut().zip(settled).for_each(|(course, settled)| *course = settled.or(course.take()));

        let mut steps: Vec<Step> = Vec::with_capacity(path.steps.len());
        for (place, &edge) in edges.iter().enumerate() {
            let end_of = |neighbour: usize, end: usize| match (neighbour < edges.len(), path.is_ring()) {
                (true, _) => courses[neighbour].as_ref().map(|course| course[end * (course.len() - 1)]),
                (false, true) => {
                    courses[end * (edges.len() - 1)].as_ref().map(|course| course[end * (course.len() - 1)])
                }
                (false, false) => self.moved.get(&edge[1 - end]).copied(),
            };
            let own = [end_of(place.wrapping_sub(1), 1).unwrap_or(edge[0]), end_of(place + 1, 0).unwrap_or(edge[1])];
            let course = courses[place].as_deref().unwrap_or(&own);
            let [from, to] = [place, place + 1].map(|place| path.steps[place].origin);
            let inner = course[1..course.len() - 1].iter().map(|&v| (v, foot(point(self.drawing.at(v)), from, to)));
            for (vertex, origin) in [(course[0], from)].into_iter().chain(inner).chain([(course[course.len() - 1], to)])
            {
                self.push(&mut steps, Step { vertex, origin });
            }
            if course != edge && !self.is_laid(edge) {
                self.courses.entry(edge).or_insert_with(|| course.to_vec());
                self.courses.entry([edge[1], edge[0]]).or_insert_with(|| course.iter().rev().copied().collect());
                for (old, new) in [(edge[0], course[0]), (edge[1], course[course.len() - 1])] {
                    if old != new && self.laid[old as usize].is_empty() {
                        self.moved.entry(old).or_insert(new);
                    }
                }
            }
        }
        if path.is_ring() {
            self.push_closing(&mut steps);
        } else {
            for end in [path.steps[path.steps.len() - 1], path.steps[0]] {
                if self.moved.contains_key(&end.vertex) {
                    self.cut_overshoot(&mut steps);
                }
                steps.reverse();
            }
        }
        if steps.iter().all(|step| step.vertex == steps[0].vertex) {
            steps.clone_from(&path.steps);
        }
        for [a, b] in steps.windows(2).map(|pair| [pair[0].vertex, pair[1].vertex]) {
            if a != b && !self.is_laid([a, b]) {
                self.laid[a as usize].push((b, index));
                self.laid[b as usize].push((a, index));
            }
        }
        steps
    }

    /// Adds a step. Nearest partners can lead back and forth, and then the path waits instead.
    fn push(&self, steps: &mut Vec<Step>, step: Step) {
        if let Some(&last) = steps.last() {
            if last.vertex == step.vertex {
                return steps.extend((last.origin != step.origin).then_some(step));
            }
            let tip = steps.iter().rposition(|earlier| earlier.vertex != last.vertex).map_or(0, |before| before + 1);
            let turns_back = tip > 0 && steps[tip - 1].vertex == step.vertex;
            if turns_back && steps[tip..].iter().all(|&at_tip| self.reaches(at_tip, step.vertex)) {
                steps[tip..].iter_mut().for_each(|at_tip| at_tip.vertex = step.vertex);
            }
        }
        steps.push(step);
    }

    /// Closes a ring, and takes out what leads back and forth over its first point.
    fn push_closing(&self, steps: &mut Vec<Step>) {
        self.push(steps, steps[0]);
        let second_half = steps.split_off(steps.len() / 2);
        let first_half = std::mem::replace(steps, second_half);
        let middle = steps[0];
        first_half.into_iter().chain([middle]).for_each(|step| self.push(steps, step));
    }

    /// A line that ended on an outline that has moved towards it now ends where it first meets the outline.
    fn cut_overshoot(&self, steps: &mut [Step]) {
        let end = steps[steps.len() - 1].vertex;
        let tail = steps.iter().rposition(|&step| !self.reaches(step, end)).unwrap_or(0) + 1;
        let is_on_outline = |v: u32| self.laid[v as usize].iter().any(|&(_, path)| self.drawing.paths[path].is_ring());
        let cut = (tail..steps.len()).find(|&place| {
            is_on_outline(steps[place].vertex)
                && steps[place..].iter().all(|&step| self.reaches(step, steps[place].vertex))
        });
        if let Some(cut) = cut {
            let vertex = steps[cut].vertex;
            steps[cut..].iter_mut().for_each(|step| step.vertex = vertex);
        }
    }

    /// For each edge that lies in a stretch that copies earlier paths, its course along them.
    fn copies(&self, index: usize, partners: &[Option<u32>], settled: &[Option<Course>]) -> Vec<Option<Course>> {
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
            if !self.is_copy(path, &places, &courses) {
                places.into_iter().for_each(|place| courses[place] = None);
            }
        }
        courses
    }

    /// The shortest way along like paths that keeps within reach of the edge at `place`.
    fn course(&self, path: &Path, place: usize, from: u32, to: u32) -> Option<Course> {
        if from == to || self.is_laid([from, to]) {
            return Some(vec![from, to]);
        }
        let [a, b] = [place, place + 1].map(|place| path.steps[place].origin);
        let onward = |&vertex: &u32| {
            self.laid[vertex as usize].iter().filter_map(move |&(next, owner)| {
                let at = self.drawing.at(next);
                let owner = &self.drawing.paths[owner];
                let is_open =
                    (owner.is_ring() || !path.is_ring()) && distance(point(at), foot(point(at), a, b)) <= self.reach;
                is_open.then(|| (next, length(self.drawing.at(vertex), at).ceil() as u64))
            })
        };
        dijkstra(&from, onward, |&vertex| vertex == to).map(|(course, _)| course)
    }

    fn is_copy(&self, path: &Path, places: &[usize], courses: &[Option<Course>]) -> bool {
        let course = |place: usize| courses[place].as_deref().unwrap_or_default();
        let at = |place: usize| self.drawing.at(path.steps[place].vertex);
        let gaps = |place: usize| {
            let course = course(place);
            [
                length(at(place), self.drawing.at(course[0])),
                length(at(place + 1), self.drawing.at(course[course.len() - 1])),
            ]
        };
        let (mut own_length, mut sliver) = (0.0, 0.0);
        for &place in places {
            own_length += length(at(place), at(place + 1));
            sliver += length(at(place), at(place + 1)) * gaps(place).iter().sum::<f64>() / 2.0;
        }
        let extent =
            Bounds::around(places.iter().flat_map(|&place| course(place)).map(|&v| self.drawing.at(v))).diagonal();
        let own_extent = Bounds::around(places.iter().flat_map(|&place| [at(place), at(place + 1)])).diagonal();
        let is_whole = places.len() == courses.len();
        let is_closed = gaps(places[0])[0] == 0.0 && gaps(places[places.len() - 1])[1] == 0.0;
        let slenderness = if path.is_ring() && is_closed && !is_whole { SLENDERNESS_OF_LENS } else { SLENDERNESS };
        extent > (slenderness * sliver / own_length).max(own_extent / 2.0)
            && (path.is_ring() || is_whole || extent > SHORTEST_COPY_OF_LINE * self.reach)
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

//! Lays paths down one by one. Where one runs beside what is already there, it takes that course instead of its own.

use rustc_hash::{FxHashMap, FxHashSet};

use super::drawing::{Drawing, Path, Step};
use super::partners::{Survey, undirected, with_feet};
use super::plane::{foot, point};
use crate::{Pixel, Role};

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
pub type Course = Vec<u32>;

pub struct Merger<'a> {
    pub drawing: &'a Drawing,
    pub survey: Survey,
    pub reach: f64,
    /// The neighbours of each vertex along the paths laid so far, each with one such path.
    pub laid: Vec<Vec<(u32, usize)>>,
    pub moved: FxHashMap<u32, u32>,
    /// What became of edges that did not stay. Paths that shared an edge share its course.
    courses: FxHashMap<[u32; 2], Course>,
    /// Edges that two units have in common are a border as it should be.
    pub between_units: FxHashSet<[u32; 2]>,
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

    pub fn pixels(&self, vertices: &[u32]) -> Vec<Pixel> {
        vertices.iter().map(|&vertex| self.drawing.at(vertex)).collect()
    }

    pub fn reaches(&self, step: Step, vertex: u32) -> bool {
        self.drawing.offset(step, vertex) <= self.reach
    }

    pub fn is_laid(&self, [a, b]: [u32; 2]) -> bool {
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
}

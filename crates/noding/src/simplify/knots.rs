//! Where three or more copies part, merging leaves a tangle of junctions and tiny faces. This draws it into one point.
//!
//! All that is in a disc goes to its centre, and edges that leave the disc become spokes. Nothing outside it moves.

use rstar::RTree;
use rstar::primitives::GeomWithData;
use rustc_hash::{FxHashMap, FxHashSet};

use super::drawing::{Drawing, Step};
use super::partners::{Survey, undirected};
use super::plane::{Point, between, distance, distance_to_edge, dot, length, minus, pixel, point, share};
use crate::Role;
use crate::exact::Bounds;

/// The radii to try, as shares of the reach.
const RADII: [f64; 7] = [0.5, 0.35, 0.25, 0.17, 0.1, 0.04, 0.01];
/// A vertex this many pixels from its origin was moved by merging, not by rounding.
const MOVED: f64 = 1.5;

#[derive(Default)]
struct Knots {
    centres: FxHashMap<u32, u32>,
    /// For an edge that leaves a disc, from the inside, where it does.
    exits: FxHashMap<[u32; 2], Point>,
}

/// The drawing is noded. Returns nothing if it has no knot.
pub fn pull_knots(drawing: &Drawing, staying: &[bool], reach: f64) -> Option<Drawing> {
    let (survey, junctions) = (Survey::new(drawing), drawing.junctions());
    let steps = drawing.paths.iter().flat_map(|path| &path.steps);
    let seeds = steps.filter(|step| junctions[step.vertex as usize]);
    let (mut knots, mut discs) = (Knots::default(), RTree::<GeomWithData<Point, f64>>::new());
    let mut seen = FxHashSet::default();
    for centre in seeds.map(|step| step.vertex).filter(|&vertex| seen.insert(vertex)) {
        let at = point(drawing.at(centre));
        let others = discs.locate_within_distance(at, reach * reach);
        let room = others.map(|disc| distance(at, *disc.geom()) - disc.data).fold(reach, f64::min);
        let search = Search { drawing, survey: &survey, junctions: &junctions, staying, reach };
        let mut radii = RADII.iter().map(|share| share * reach).filter(|&radius| radius < room);
        if let Some((radius, knot)) = radii.find_map(|radius| Some((radius, search.knot(centre, radius)?))) {
            discs.insert(GeomWithData::new(at, radius));
            knots.centres.extend(knot.centres);
            knots.exits.extend(knot.exits);
        }
    }
    if knots.centres.is_empty() {
        return None;
    }
    let mut drawing = drawing.clone();
    let pulled = |step: Step| Step { vertex: *knots.centres.get(&step.vertex).unwrap_or(&step.vertex), ..step };
    for index in 0..drawing.paths.len() {
        let old = std::mem::take(&mut drawing.paths[index].steps);
        let mut steps = vec![pulled(old[0])];
        for pair in old.windows(2) {
            let [a, b] = [pair[0].vertex, pair[1].vertex];
            for &exit in [[a, b], [b, a]].iter().filter_map(|edge| knots.exits.get(edge)) {
                let share = share(exit, point(drawing.at(a)), point(drawing.at(b)));
                steps.push(Step {
                    vertex: drawing.add(pixel(exit)),
                    origin: between(pair[0].origin, pair[1].origin, share),
                });
            }
            steps.push(pulled(pair[1]));
        }
        drawing.paths[index].steps = steps;
    }
    Some(drawing)
}

struct Search<'a> {
    drawing: &'a Drawing,
    survey: &'a Survey,
    junctions: &'a [bool],
    staying: &'a [bool],
    reach: f64,
}

impl Search<'_> {
    /// The disc must hold one connected tangle that merging had a part in, all free to move, and no whole path.
    fn knot(&self, centre: u32, radius: f64) -> Option<Knots> {
        let (drawing, at) = (self.drawing, self.drawing.at(centre));
        let is_inside = |step: &Step| length(drawing.at(step.vertex), at) < radius;
        let (mut knot, mut inner_edges) = (Knots::default(), FxHashSet::default());
        let mut has_merged = false;
        for (line, place) in self.survey.edges.within(Bounds::around([at]).grown(radius), |_| true) {
            let path = &drawing.paths[line];
            let [a, b] = [path.steps[place], path.steps[place + 1]];
            if distance_to_edge(at, drawing.at(a.vertex), drawing.at(b.vertex)) >= radius {
                continue;
            }
            let is_fixed = path.role == Role::Data || self.staying[path.feature];
            if is_fixed || !(is_inside(&a) || is_inside(&b)) || path.steps.iter().all(is_inside) {
                return None;
            }
            has_merged |= [a, b].iter().any(|&step| drawing.offset(step, step.vertex) > MOVED);
            for (own, other) in [(a, b), (b, a)].into_iter().filter(|(own, _)| is_inside(own)) {
                if drawing.offset(own, centre) > self.reach {
                    return None;
                }
                knot.centres.insert(own.vertex, centre);
                if !is_inside(&other) {
                    let [from, to] = [own, other].map(|step| point(drawing.at(step.vertex)));
                    knot.exits.insert([own.vertex, other.vertex], exit(point(at), radius, from, to));
                } else if own.vertex != other.vertex {
                    inner_edges.insert(undirected([own.vertex, other.vertex]));
                }
            }
        }
        let mut neighbours: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
        for (a, b) in inner_edges.iter().flat_map(|&[a, b]| [(a, b), (b, a)]) {
            neighbours.entry(a).or_default().push(b);
        }
        let connected =
            pathfinding::prelude::bfs_reach(centre, |vertex| neighbours.get(vertex).into_iter().flatten().copied());
        let is_tangle = inner_edges.len() >= knot.centres.len()
            || knot.centres.keys().any(|&vertex| vertex != centre && self.junctions[vertex as usize]);
        (has_merged && is_tangle && connected.count() == knot.centres.len()).then_some(knot)
    }
}

fn exit(centre: Point, radius: f64, inside: Point, outside: Point) -> Point {
    let (from, along) = (minus(inside, centre), minus(outside, inside));
    let (square, half) = (dot(along, along), dot(from, along));
    between(inside, outside, ((half * half + square * (radius * radius - dot(from, from))).sqrt() - half) / square)
}

//! Lengthens lines that stop just short of another.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::drawing::{Drawing, Step};
use super::partners::Survey;
use super::plane::{Point, distance, distance_to_edge, foot, length, pixel, point};
use crate::exact::{Bounds, crossing};
use crate::{Pixel, Role};

/// An end is joined to a line that it is already connected with only across this share of the reach. A wider gap is
/// more likely that between a spring and the divide, or the next river.
const CLOSING_A_LOOP: f64 = 0.25;

/// Returns nothing if no end was joined.
pub fn join_ends(drawing: &Drawing, reach: f64) -> Option<Drawing> {
    if drawing.paths.iter().all(|path| path.is_ring()) {
        return None;
    }
    let survey = Survey::new(drawing);
    let junctions = drawing.junctions();
    let mut connected = UnionFind::new(drawing.vertices.len());
    let mut first_neighbour = vec![None; drawing.vertices.len()];
    let mut has_several = vec![false; drawing.vertices.len()];
    for [a, b] in drawing.paths.iter().flat_map(|path| path.edges()) {
        connected.union(a, b);
        for (vertex, next) in [(a, b), (b, a)] {
            has_several[vertex as usize] |= *first_neighbour[vertex as usize].get_or_insert(next) != next;
        }
    }
    // Lines that share an end, with the points of the input that they end at.
    let mut loose: FxHashMap<u32, Vec<(usize, bool, Point)>> = FxHashMap::default();
    let mut in_order = Vec::new();
    for (index, path) in drawing.paths.iter().enumerate().filter(|(_, path)| !path.is_ring()) {
        for (is_last, end) in [(false, path.steps[0]), (true, path.steps[path.steps.len() - 1])] {
            if !has_several[end.vertex as usize] {
                loose.entry(end.vertex).or_default().push((index, is_last, end.origin));
                in_order.push(end.vertex);
            }
        }
    }
    let mut joins: Vec<(usize, bool, Point, Pixel)> = Vec::new();
    for end in in_order {
        let Some(lines) = loose.remove(&end) else { continue };
        let ((index, is_last, _), at) = (lines[0], drawing.at(end));
        let steps = &drawing.paths[index].steps;
        let inwards = (0..steps.len()).map(|place| steps[if is_last { steps.len() - 1 - place } else { place }].vertex);
        let mut stub = inwards.take_while(|&vertex| length(drawing.at(vertex), at) <= 2.0 * reach);
        if stub.any(|vertex| junctions[vertex as usize] && has_several[vertex as usize]) {
            continue;
        }
        let around = Bounds::around([at]).grown(reach);
        let ends_of =
            |(line, place): (usize, usize)| [place, place + 1].map(|place| drawing.paths[line].steps[place].vertex);
        let is_other = |line: usize| lines.iter().all(|own| own.0 != line);
        let feet = survey.edges.within(around, is_other).map(|edge| {
            let [a, b] = ends_of(edge).map(|vertex| point(drawing.at(vertex)));
            (pixel(foot(point(at), a, b)), edge)
        });
        let Some((nearest, edge)) = feet.min_by(|a, b| length(a.0, at).total_cmp(&length(b.0, at)).then(a.1.cmp(&b.1)))
        else {
            continue;
        };
        let is_connected = connected.equiv(end, ends_of(edge)[0]);
        let reach = if is_connected { CLOSING_A_LOOP * reach } else { reach };
        let can_go_to = |&to: &Pixel| {
            let mut near =
                survey.edges.within(around, |_| true).map(|edge| ends_of(edge).map(|vertex| drawing.at(vertex)));
            lines.iter().all(|own| distance(own.2, point(to)) <= reach)
                && !near
                    .any(|other| crossing([at, to], other).is_some() && distance_to_edge(to, other[0], other[1]) > 1.0)
        };
        // A junction close by is a better place than a new one beside it.
        let beside = ends_of(edge)
            .into_iter()
            .filter(|&v| junctions[v as usize] && length(drawing.at(v), nearest) <= reach / 2.0);
        let target = beside.map(|vertex| drawing.at(vertex)).chain([nearest]).find(can_go_to);
        if let Some(to) = target.filter(|_| drawing.paths[edge.0].role != Role::Data) {
            connected.union(end, ends_of(edge)[0]);
            ends_of(edge)
                .iter()
                .filter(|&&vertex| drawing.at(vertex) == to)
                .for_each(|vertex| drop(loose.remove(vertex)));
            joins.extend(lines.iter().map(|&(index, is_last, origin)| (index, is_last, origin, to)));
        }
    }
    if joins.is_empty() {
        return None;
    }
    let mut drawing = drawing.clone();
    for (index, is_last, origin, to) in joins {
        let step = Step { vertex: drawing.add(to), origin };
        let steps = &mut drawing.paths[index].steps;
        steps.insert(if is_last { steps.len() } else { 0 }, step);
    }
    Some(drawing)
}

//! Pairs the vertices of paths that may be copies of one another.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::drawing::{Drawing, Path, Step};
use super::nearby::{Edges, pieces};
use super::plane::{between, distance_to_edge, foot, length, pixel, point, share};
use crate::exact::Bounds;
use crate::{Pixel, Role};

/// Outlines merge with outlines, and lines with lines of their kind. A river beside a road or a divide is no copy.
pub fn are_alike(a: &Path, b: &Path) -> bool {
    match (a.role, b.role) {
        (Role::Data, _) | (_, Role::Data) => false,
        (Role::Line, Role::Line) => a.mask == b.mask,
        _ => a.is_ring() && b.is_ring(),
    }
}

pub fn undirected([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// A drawing with an index of its edges.
pub struct Survey {
    pub lines: Vec<Vec<Pixel>>,
    pub edges: Edges,
}

impl Survey {
    pub fn new(drawing: &Drawing) -> Self {
        let lines = drawing.lines();
        Self { edges: Edges::new(&lines), lines }
    }

    /// For each step of a path, the edge of a wanted path to which `gap` is least, if that is within reach.
    fn nearest(
        &self,
        path: usize,
        reach: f64,
        wanted: impl Fn(usize) -> bool + Sync,
        gap: impl Fn(Pixel, Pixel, Pixel) -> f64 + Sync,
    ) -> Vec<Option<(usize, usize)>> {
        let line = &self.lines[path];
        let pieces: Vec<_> = pieces(line.len() + 1).collect();
        let found = pieces.into_par_iter().flat_map_iter(|piece| {
            let bounds = Bounds::around(line[piece.clone()].iter().copied()).grown(reach);
            let ends = |(line, at): (usize, usize)| (self.lines[line][at], self.lines[line][at + 1]);
            let near: Vec<_> = self.edges.within(bounds, &wanted).map(|edge| (edge, ends(edge))).collect();
            let gap = &gap;
            line[piece].iter().map(move |&at| {
                let around = Bounds::around([at]).grown(reach);
                let gaps =
                    near.iter().filter(|(_, (a, b))| around.meets(*a, *b)).map(|&(edge, (a, b))| (gap(at, a, b), edge));
                let least = gaps.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
                least.filter(|&(gap, _)| gap <= reach).map(|(_, edge)| edge)
            })
        });
        found.collect()
    }

    /// For each step of a path, the nearest vertex within reach on a like path of lower rank.
    pub fn partners(&self, drawing: &Drawing, ranks: &[usize], path: usize, reach: f64) -> Vec<Option<u32>> {
        let wanted = |other: usize| ranks[other] < ranks[path] && may_merge(drawing, path, other);
        let edges = self.nearest(path, reach, wanted, |p, a, b| length(p, a).min(length(p, b)));
        let nearer_end = |(edge, &p): (Option<(usize, usize)>, &Pixel)| {
            let (line, at) = edge?;
            let is_second = length(p, self.lines[line][at + 1]) < length(p, self.lines[line][at]);
            Some(drawing.paths[line].steps[at + usize::from(is_second)].vertex)
        };
        edges.into_iter().zip(&self.lines[path]).map(nearer_end).collect()
    }
}

fn may_merge(drawing: &Drawing, a: usize, b: usize) -> bool {
    let (a, b) = (&drawing.paths[a], &drawing.paths[b]);
    a.feature != b.feature && are_alike(a, b)
}

/// Gives edges a vertex across from each vertex of a like path nearby, so that vertices can pair with vertices.
/// Returns nothing if no like paths come within reach.
pub fn with_feet(drawing: &Drawing, ranks: &[usize], reach: f64) -> Option<Drawing> {
    let survey = Survey::new(drawing);
    let searches = (0..drawing.paths.len()).into_par_iter().flat_map_iter(|path| [(path, false), (path, true)]);
    let found: Vec<([u32; 2], Pixel)> = searches
        .flat_map_iter(|(path, lower)| {
            let wanted = |other: usize| (ranks[other] < ranks[path]) == lower && may_merge(drawing, path, other);
            let edges = survey.nearest(path, reach, wanted, distance_to_edge);
            edges.into_iter().zip(&survey.lines[path]).filter_map(|(edge, &p)| {
                let (line, at) = edge?;
                let ends = undirected([at, at + 1].map(|at| drawing.paths[line].steps[at].vertex));
                Some((ends, pixel(foot(point(p), point(drawing.at(ends[0])), point(drawing.at(ends[1]))))))
            })
        })
        .collect();
    if found.is_empty() {
        return None;
    }
    let mut footed = drawing.clone();
    let mut feet: FxHashMap<[u32; 2], Vec<(f64, u32)>> = FxHashMap::default();
    for (ends, at) in found {
        let [a, b] = ends.map(|end| drawing.at(end));
        if length(at, a).min(length(at, b)) > 2.0 {
            feet.entry(ends).or_default().push((share(point(at), point(a), point(b)), footed.add(at)));
        }
    }
    for feet in feet.values_mut() {
        feet.sort_by(|a, b| a.0.total_cmp(&b.0));
        feet.dedup_by(|a, b| length(footed.at(a.1), footed.at(b.1)) <= 2.0);
    }
    for path in &mut footed.paths {
        let mut steps = vec![path.steps[0]];
        for pair in path.steps.windows(2) {
            let (from, forwards) = (steps.len(), pair[0].vertex < pair[1].vertex);
            let [low, high] = if forwards { [pair[0], pair[1]] } else { [pair[1], pair[0]] };
            let on_edge = feet.get(&[low.vertex, high.vertex]).into_iter().flatten();
            steps.extend(
                on_edge.map(|&(share, vertex)| Step { vertex, origin: between(low.origin, high.origin, share) }),
            );
            if !forwards {
                steps[from..].reverse();
            }
            steps.push(pair[1]);
        }
        path.steps = steps;
    }
    Some(footed)
}

//! Follows water along the edges of a mesh, to find where it cannot go on.

use rasputin_mesh::{Kind, Line, Tin};
use rayon::prelude::*;

use crate::edges::Edges;
use crate::fault::{Fault, Finding, Findings};

/// Where all water must be able to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drains {
    ToBoundary,
    /// One level piece of the boundary.
    ToOutlet,
}

/// Counts the level groups of vertices that have no lower neighbour and none on the boundary.
pub fn count_pits(tin: &Tin) -> usize {
    pits(tin, &Edges::of(tin))
}

pub(crate) fn pits(tin: &Tin, edges: &Edges) -> usize {
    sinks(tin, edges).iter().filter(|sink| !sink.is_on_boundary).count()
}

/// The faults of drainage alone, which need no DEM.
pub fn drainage_faults(tin: &Tin, drains: Drains) -> Vec<Finding> {
    let mut findings = Findings::default();
    check(tin, &Edges::of(tin), drains, &mut findings);
    findings.into_iter().collect()
}

pub(crate) fn check(tin: &Tin, edges: &Edges, drains: Drains, findings: &mut Findings) {
    let at = |vertex: u32| [0, 1].map(|axis| tin.points[vertex as usize][axis]);
    let (exits, pits): (Vec<_>, Vec<_>) = sinks(tin, edges).into_iter().partition(|sink| sink.is_on_boundary);
    pits.iter().for_each(|pit| findings.note(Fault::Pit, at(pit.vertex)));
    if drains == Drains::ToOutlet {
        exits.iter().skip(1).for_each(|exit| findings.note(Fault::SecondOutlet, at(exit.vertex)));
    }
    for [a, b] in ends_of(tin, Kind::Lake).filter(|&[a, b]| height(tin, a) != height(tin, b)) {
        findings.note_amount(Fault::SlopingShore, at(a), (height(tin, a) - height(tin, b)).abs());
    }
    dips(tin).into_iter().for_each(|dip| findings.note(Fault::RiverDip, at(dip)));
    let is_on_river = on_rivers(tin);
    for triangle in tin.triangles.iter().filter(|triangle| triangle.iter().all(|&corner| is_on_river[corner as usize]))
    {
        findings.note(Fault::TriangleInRiver, at(triangle[0]));
    }
}

pub(crate) fn on_rivers(tin: &Tin) -> Vec<bool> {
    let mut is_on_river = vec![false; tin.points.len()];
    ends_of(tin, Kind::River).flatten().for_each(|end| is_on_river[end as usize] = true);
    is_on_river
}

fn ends_of(tin: &Tin, kind: Kind) -> impl Iterator<Item = [u32; 2]> {
    tin.lines.iter().filter(move |line| line.mask & kind.bit() != 0).map(|&Line { ends, .. }| ends)
}

fn height(tin: &Tin, vertex: u32) -> f64 {
    tin.points[vertex as usize][2]
}

struct Sink {
    vertex: u32,
    is_on_boundary: bool,
}

/// One vertex of each level group with no lower neighbour, the lowest first.
fn sinks(tin: &Tin, edges: &Edges) -> Vec<Sink> {
    let neighbours = |vertex: u32| edges.from(vertex).iter().flat_map(|spoke| [spoke.end, spoke.apex]);
    let is_on_boundary = |&vertex: &u32| edges.from(vertex).iter().any(|spoke| edges.apex(spoke.end, vertex).is_none());
    let sink = |group: Vec<u32>| Sink { vertex: group[0], is_on_boundary: group.iter().any(is_on_boundary) };
    stagnant_groups(tin, neighbours).into_iter().map(sink).collect()
}

/// Where a network of rivers has a low point other than its lowest.
fn dips(tin: &Tin) -> Vec<u32> {
    let mut links: Vec<_> = ends_of(tin, Kind::River).flat_map(|[a, b]| [[a, b], [b, a]]).collect();
    if links.is_empty() {
        return Vec::new();
    }
    links.par_sort_unstable();
    let neighbours = |vertex: u32| {
        let from_here = &links[links.partition_point(|link| link[0] < vertex)..];
        from_here.iter().take_while(move |link| link[0] == vertex).map(|link| link[1])
    };
    let mut has_mouth = vec![false; tin.points.len()];
    let lows = stagnant_groups(tin, neighbours).into_iter().map(|group| group[0]);
    lows.filter(|&low| gather(low, &mut has_mouth, neighbours).is_empty()).collect()
}

/// The level groups from which no edge leads down, the lowest first.
fn stagnant_groups<I: Iterator<Item = u32>>(tin: &Tin, neighbours: impl Fn(u32) -> I + Sync) -> Vec<Vec<u32>> {
    let leads_down = |vertex: u32| neighbours(vertex).any(|other| height(tin, other) < height(tin, vertex));
    let is_stuck = |&vertex: &u32| neighbours(vertex).next().is_some() && !leads_down(vertex);
    let stuck: Vec<_> = (0..tin.points.len() as u32).into_par_iter().filter(is_stuck).collect();
    let level = |vertex: u32| neighbours(vertex).filter(move |&other| height(tin, other) == height(tin, vertex));
    let mut is_seen = vec![false; tin.points.len()];
    let mut groups: Vec<_> = (stuck.into_iter().map(|vertex| gather(vertex, &mut is_seen, level)))
        .filter(|group| !group.is_empty() && !group.iter().any(|&vertex| leads_down(vertex)))
        .collect();
    groups.sort_by(|a, b| height(tin, a[0]).total_cmp(&height(tin, b[0])));
    groups
}

/// The vertices not seen before that can be reached from `first`.
fn gather<I: Iterator<Item = u32>>(first: u32, is_seen: &mut [bool], neighbours: impl Fn(u32) -> I) -> Vec<u32> {
    let mut is_new = |vertex: &u32| !std::mem::replace(&mut is_seen[*vertex as usize], true);
    let mut group: Vec<_> = Some(first).filter(&mut is_new).into_iter().collect();
    let mut done = 0;
    while let Some(&vertex) = group.get(done) {
        group.extend(neighbours(vertex).filter(&mut is_new));
        done += 1;
    }
    group
}

//! The closed walks that bound the faces of a graph, and a tour that visits them all.
//!
//! Half-edge `2 * edge` runs from the edge's first end to its second, and `2 * edge + 1` runs back. A cycle has its face on
//! the left, so the one round the outside of a connected part has no positive area.

use rayon::prelude::*;

use crate::exact::{by_angle, side};
use crate::sweep::edges_below;
use crate::{Edge, Graph, Pixel};

const NONE: u32 = u32::MAX;

pub(crate) struct Cycles {
    /// The cycle of each half-edge.
    pub of_half: Vec<u32>,
    pub cycles: Vec<Cycle>,
    next: Vec<u32>,
}

pub(crate) struct Cycle {
    pub double_area: i128,
    first_half: u32,
    least_pixel: Pixel,
}

#[derive(Clone, Copy)]
pub(crate) enum Step {
    CrossEdge(u32),
    VisitCycle(u32),
}

fn start_of(graph: &Graph, half: u32) -> u32 {
    graph.edges[half as usize / 2].ends[half as usize % 2]
}

/// For each half-edge, the one that follows it round its face.
fn successors(graph: &Graph) -> Vec<u32> {
    let halves = 2 * graph.edges.len();
    let (mut latest, mut earlier) = (vec![NONE; graph.vertices.len()], vec![NONE; halves]);
    for half in 0..halves as u32 {
        earlier[half as usize] = std::mem::replace(&mut latest[start_of(graph, half) as usize], half);
    }
    let (mut next, mut fan) = (vec![NONE; halves], Vec::new());
    for (&centre, &last) in graph.vertices.iter().zip(&latest) {
        fan.clear();
        fan.extend(std::iter::successors(Some(last), |&half| {
            Some(earlier[half as usize]).filter(|&half| half != NONE)
        }));
        if fan.len() > 2 {
            let tip = |half: u32| graph.pixel(start_of(graph, half ^ 1));
            fan.sort_unstable_by(|&a, &b| by_angle(centre, tip(a), tip(b)));
        }
        let mut clockwise = fan[fan.len() - 1];
        for &half in &fan {
            next[half as usize ^ 1] = std::mem::replace(&mut clockwise, half);
        }
    }
    next
}

impl Cycles {
    pub fn new(graph: &Graph) -> Self {
        let next = successors(graph);
        let (mut of_half, mut cycles) = (vec![NONE; next.len()], Vec::new());
        for first_half in 0..next.len() as u32 {
            if of_half[first_half as usize] != NONE {
                continue;
            }
            let apex = graph.pixel(start_of(graph, first_half));
            let mut cycle = Cycle { double_area: 0, first_half, least_pixel: apex };
            let mut half = first_half;
            while of_half[half as usize] == NONE {
                of_half[half as usize] = cycles.len() as u32;
                let segment = [half, half ^ 1].map(|half| graph.pixel(start_of(graph, half)));
                cycle.double_area += side(segment, apex);
                cycle.least_pixel = cycle.least_pixel.min(segment[0]);
                half = next[half as usize];
            }
            cycles.push(cycle);
        }
        Self { of_half, cycles, next }
    }

    /// A walk from far outside and back that visits each cycle once. It reports only the edges that are walls.
    pub fn tour(&self, graph: &Graph, is_wall: impl Fn(&Edge) -> bool + Sync) -> Vec<Step> {
        let (first_guest, next_guest) = self.guests(graph, &is_wall);
        let mut visited = vec![false; self.cycles.len()];
        let mut steps = Vec::new();

        enum Task {
            Guest(u32),
            /// Look across this half-edge, and then across the rest of its cycle.
            Look(u32),
            Return(Step),
        }
        let mut tasks = vec![Task::Guest(first_guest[self.cycles.len()])];
        while let Some(task) = tasks.pop() {
            let cycle = match task {
                Task::Guest(NONE) => continue,
                Task::Guest(cycle) => {
                    tasks.push(Task::Guest(next_guest[cycle as usize]));
                    cycle
                }
                Task::Return(step) => {
                    steps.push(step);
                    continue;
                }
                Task::Look(from) => {
                    let first = self.cycles[self.of_half[from as usize] as usize].first_half;
                    let following = |half: &u32| Some(self.next[*half as usize]).filter(|&next| next != first);
                    let beyond = |half: u32| self.of_half[half as usize ^ 1];
                    let Some(half) =
                        std::iter::successors(Some(from), following).find(|&half| !visited[beyond(half) as usize])
                    else {
                        continue;
                    };
                    tasks.extend(following(&half).map(Task::Look));
                    if is_wall(&graph.edges[half as usize / 2]) {
                        steps.push(Step::CrossEdge(half / 2));
                        tasks.push(Task::Return(Step::CrossEdge(half / 2)));
                    }
                    beyond(half)
                }
            };
            visited[cycle as usize] = true;
            steps.push(Step::VisitCycle(cycle));
            tasks
                .extend([Task::Look(self.cycles[cycle as usize].first_half), Task::Guest(first_guest[cycle as usize])]);
        }
        steps
    }

    /// Makes each outer cycle the guest of one that it can reach without crossing a wall, and gives the linked lists: each
    /// host's first guest, and each guest's next. One more host, after the cycles, stands for far outside.
    fn guests(&self, graph: &Graph, is_wall: &(impl Fn(&Edge) -> bool + Sync)) -> (Vec<u32>, Vec<u32>) {
        let mut outer: Vec<_> = (self.cycles.iter().zip(0u32..))
            .filter(|(cycle, _)| cycle.double_area <= 0)
            .map(|(cycle, id)| (cycle.least_pixel, id))
            .collect();
        outer.par_sort_unstable();
        let walls: Vec<_> = (graph.edges.par_iter().enumerate())
            .filter(|(_, edge)| is_wall(edge))
            .map(|(index, edge)| {
                let [a, b] = edge.ends.map(|end| graph.pixel(end));
                ([a.min(b), a.max(b)], self.of_half[2 * index + usize::from(b < a)])
            })
            .collect();
        let points: Vec<_> = outer.iter().map(|&(pixel, _)| pixel).collect();

        let (mut first_guest, mut next_guest) = (vec![NONE; self.cycles.len() + 1], vec![NONE; self.cycles.len()]);
        for (&(_, guest), host) in outer.iter().zip(edges_below(&points, &walls)) {
            let host = host.map_or(self.cycles.len(), |host| host as usize);
            next_guest[guest as usize] = std::mem::replace(&mut first_guest[host], guest);
        }
        (first_guest, next_guest)
    }
}

//! A planar drawing cut at its junctions, so that a shared border exists once.

use rustc_hash::FxHashMap;

use super::drawing::{Drawing, Step};
use super::trail::Trail;
use crate::{Pixel, Role};

/// A line from junction to junction.
pub struct Arc {
    pub pixels: Vec<Pixel>,
    /// One for each different line of the input that it stands for.
    pub trails: Vec<Trail>,
    pub is_fixed: bool,
    /// The area that it has yet to hand from its right to its left.
    pub debt: f64,
    /// How much debt, of either sign, may be left.
    pub allowance: f64,
}

/// A path as arcs, each with whether it is walked backwards.
pub struct Route {
    pub feature: usize,
    pub is_ring: bool,
    pub arcs: Vec<(usize, bool)>,
    start: Pixel,
}

pub struct Network {
    pub arcs: Vec<Arc>,
    /// In the order of the drawing's paths.
    pub routes: Vec<Route>,
}

impl Network {
    pub fn new(drawing: &Drawing) -> Self {
        let mut junctions = drawing.junctions();
        let mut network = Self { arcs: Vec::new(), routes: Vec::new() };
        let mut by_first_edge = FxHashMap::default();
        for path in &drawing.paths {
            let mut steps = path.steps.clone();
            if path.is_ring() {
                // A ring on its own starts at a corner of its hull, which is likely to be worth keeping.
                let rank = |step: &Step| (!junctions[step.vertex as usize], drawing.at(step.vertex));
                let first = (0..steps.len()).min_by_key(|&place| rank(&steps[place])).unwrap_or(0);
                steps = [&steps[first..], &steps[1..=first]].concat();
                junctions[steps[0].vertex as usize] = true;
            }
            let stops: Vec<&[Step]> = steps.chunk_by(|a, b| a.vertex == b.vertex).collect();
            let cuts: Vec<usize> = (0..stops.len()).filter(|&stop| junctions[stops[stop][0].vertex as usize]).collect();
            let mut arcs = Vec::new();
            for cut in cuts.windows(2) {
                let stops = &stops[cut[0]..=cut[1]];
                let edge = |from: usize, to: usize| [stops[from][0].vertex, stops[to][0].vertex];
                let (arc, backwards) = by_first_edge.get(&edge(0, 1)).copied().unwrap_or_else(|| {
                    let arc = network.arcs.len();
                    by_first_edge.insert(edge(0, 1), (arc, false));
                    by_first_edge.insert(edge(stops.len() - 1, stops.len() - 2), (arc, true));
                    let pixels = stops.iter().map(|stop| drawing.at(stop[0].vertex)).collect();
                    network.arcs.push(Arc {
                        pixels,
                        trails: vec![],
                        is_fixed: false,
                        debt: 0.0,
                        allowance: f64::INFINITY,
                    });
                    (arc, false)
                });
                arcs.push((arc, backwards));
                let (arc, trail) = (&mut network.arcs[arc], Trail::new(stops, backwards));
                arc.is_fixed |= path.role == Role::Data;
                if !arc.trails.contains(&trail) {
                    arc.trails.push(trail);
                }
            }
            let start = drawing.at(steps[0].vertex);
            network.routes.push(Route { feature: path.feature, is_ring: path.is_ring(), arcs, start });
        }
        network
    }

    pub fn path(&self, route: &Route) -> Vec<Pixel> {
        let mut path = vec![route.start];
        for &(arc, backwards) in &route.arcs {
            let pixels = self.arcs[arc].pixels.iter();
            if backwards { path.extend(pixels.rev().skip(1)) } else { path.extend(pixels.skip(1)) }
        }
        path
    }
}

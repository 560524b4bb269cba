//! The planar graph that noding gives, and how each feature runs through it.

use rayon::prelude::*;

use crate::{Feature, Pixel};

/// No two edges cross or overlap, and none enters the pixel of a vertex other than its ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    /// In Z-order. Each is an end of some edge.
    pub vertices: Vec<Pixel>,
    /// In the order of their ends.
    pub edges: Vec<Edge>,
    pub(crate) origins: Vec<Origin>,
    passes: Vec<Pass>,
    chains: Chains,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The lower number comes first.
    pub ends: [u32; 2],
    /// The union of its features' masks.
    pub mask: u32,
    passes: [u32; 2],
}

/// How often a feature runs along an edge: from its first end to its second, and back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass {
    pub feature: u32,
    pub forward: u32,
    pub backward: u32,
}

impl Pass {
    pub fn count(&self) -> u32 {
        self.forward + self.backward
    }
}

/// Why a pixel is hot. Of several reasons, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Given,
    Crossing,
    Data,
}

/// The vertices of every path, laid out as in `Soup`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Chains {
    pub vertices: Vec<u32>,
    pub path_starts: Vec<u32>,
    pub feature_starts: Vec<u32>,
}

impl Chains {
    fn of(&self, feature: usize) -> impl ExactSizeIterator<Item = &[u32]> {
        let starts =
            &self.path_starts[self.feature_starts[feature] as usize..=self.feature_starts[feature + 1] as usize];
        starts.windows(2).map(|pair| &self.vertices[pair[0] as usize..pair[1] as usize])
    }
}

impl Graph {
    /// Merges the links of the chains into edges.
    pub(crate) fn new(features: &[Feature], vertices: Vec<Pixel>, origins: Vec<Origin>, chains: Chains) -> Self {
        let mut links = Vec::with_capacity(chains.vertices.len());
        for feature in 0..features.len() {
            for link in chains.of(feature).flat_map(|chain| chain.windows(2)) {
                let (a, b) = (link[0], link[1]);
                links.push((u64::from(a.min(b)) << 32 | u64::from(a.max(b)), feature as u32, a < b));
            }
        }
        links.par_sort_unstable_by_key(|&(ends, feature, _)| u128::from(ends) << 32 | u128::from(feature));

        let (mut edges, mut passes) = (Vec::with_capacity(links.len()), Vec::with_capacity(links.len()));
        for coincident in links.chunk_by(|a, b| a.0 == b.0) {
            let (ends, first_pass) = (coincident[0].0, passes.len() as u32);
            let mut mask = 0;
            for own in coincident.chunk_by(|a, b| a.1 == b.1) {
                let (feature, forward) = (own[0].1, own.iter().filter(|link| link.2).count() as u32);
                mask |= features[feature as usize].mask;
                passes.push(Pass { feature, forward, backward: own.len() as u32 - forward });
            }
            edges.push(Edge {
                ends: [(ends >> 32) as u32, ends as u32],
                mask,
                passes: [first_pass, passes.len() as u32],
            });
        }
        Self { vertices, edges, origins, passes, chains }
    }

    /// The features that run along an edge, in the order of the input.
    pub fn passes(&self, edge: &Edge) -> &[Pass] {
        &self.passes[edge.passes[0] as usize..edge.passes[1] as usize]
    }

    /// The vertices along each path of a feature, in its own direction. A ring repeats its first vertex, and a path of no
    /// length is empty.
    pub fn paths(&self, feature: usize) -> impl ExactSizeIterator<Item = &[u32]> {
        self.chains.of(feature)
    }

    pub(crate) fn pixel(&self, vertex: u32) -> Pixel {
        self.vertices[vertex as usize]
    }
}

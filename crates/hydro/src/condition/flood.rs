//! Gives every node its way out, over the lowest pass, and fits the heights to those ways.

use rasputin_raster::Heights;
use rayon::prelude::*;

use super::isotonic::{self, Forest};
use super::land::{INSIDE, LEVEL, Land, MESHED, opposite};
use super::levels;
use super::queue::Queue;

/// The state of a node.
const CLAIMED: u8 = 1;
const SETTLED: u8 = 1 << 1;
const DAMMED: u8 = 1 << 2;
const TIED: u8 = 1 << 3;
const IN_GROUP: u8 = 1 << 4;

struct Flood<'a> {
    land: &'a mut Land,
    /// The allowed steps and the state of each node, side by side for the cache.
    nodes: Vec<[u8; 2]>,
    queue: Queue,
    order: Vec<u32>,
    highest: f64,
}

/// Water leaves at `outlet`, or else wherever the mesh ends.
pub fn drain(land: &mut Land, outlet: Option<usize>) {
    let all = || (0..land.flags.len()).into_par_iter();
    let state = |node| if land.touches(node, LEVEL) { IN_GROUP } else { 0 };
    let nodes = all().map(|node| [land.steps(node, outlet.is_some()), state(node)]).collect();
    let is_exit = |&node: &usize| land.touches(node, MESHED) && (!land.has(node, INSIDE) || land.is_on_edge(node));
    let exits: Vec<_> = outlet.map_or_else(|| all().filter(is_exit).collect(), |outlet| vec![outlet]);

    let mut flood = Flood { land, nodes, queue: Queue::default(), order: Vec::new(), highest: f64::NEG_INFINITY };
    exits.into_iter().for_each(|exit| flood.claim(exit));
    while let Some(node) = flood.queue.pop() {
        flood.advance(node);
    }
    flood.queue = Queue::default();
    let mut heights = std::mem::replace(&mut flood.land.dem.heights, Heights::Single(Vec::new()));
    isotonic::fit(&mut heights, &flood, &flood.order);
    land.dem.heights = heights;
}

impl Flood<'_> {
    fn is(&self, node: usize, state: u8) -> bool {
        self.nodes[node][1] & state != 0
    }

    fn claim(&mut self, node: usize) {
        self.nodes[node][1] |= CLAIMED;
        self.queue.push(node, self.land.height(node));
    }

    fn advance(&mut self, node: usize) {
        if self.is(node, SETTLED) {
            return;
        }
        if !self.is(node, IN_GROUP) {
            return self.settle(node);
        }
        // A lake has one outflow: the node that the flood reaches first.
        let members = levels::group(self.land, node);
        for &(member, direction) in &members[1..] {
            self.land.directions[member] = direction;
            self.nodes[member][1] |= CLAIMED | TIED;
        }
        members.into_iter().for_each(|(member, _)| self.settle(member));
    }

    fn settle(&mut self, node: usize) {
        let height = self.land.height(node);
        self.nodes[node][1] |= if height < self.highest { SETTLED | DAMMED } else { SETTLED };
        self.highest = self.highest.max(height);
        self.order.push(node as u32);
        let steps = self.nodes[node][0];
        for direction in [0, 2, 4, 6, 1, 3, 5, 7].into_iter().filter(|direction| steps >> direction & 1 == 1) {
            let next = self.land.step(node, direction);
            if !self.is(next, CLAIMED) {
                self.land.directions[next] = opposite(direction);
                self.claim(next);
            }
        }
    }
}

impl Forest for Flood<'_> {
    fn parent(&self, node: usize) -> Option<usize> {
        self.land.downstream(node)
    }

    fn is_tied(&self, node: usize) -> bool {
        self.is(node, TIED)
    }

    fn may_be_dammed(&self, node: usize) -> bool {
        self.is(node, DAMMED)
    }
}

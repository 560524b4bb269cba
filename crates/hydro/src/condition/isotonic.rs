//! The least absolute change to the heights of a forest that leaves no node below its parent.
//!
//! The cost of a subtree, as a function of its root's height, is convex and piecewise linear. It is kept as a heap of
//! the heights at which its slope grows by one. Every fitted height is one of the given ones, so nothing is rounded.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use rasputin_raster::Heights;

pub trait Forest {
    fn parent(&self, node: usize) -> Option<usize>;
    /// Whether it must keep its parent's height, which it has at the start.
    fn is_tied(&self, node: usize) -> bool;
    /// False only if no ancestor is higher.
    fn may_be_dammed(&self, node: usize) -> bool;
}

/// The lowest is the greatest.
#[derive(PartialEq)]
struct Kink(f64);

impl Eq for Kink {}

impl Ord for Kink {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.total_cmp(&self.0)
    }
}

impl PartialOrd for Kink {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Default)]
struct Cost {
    kinks: BinaryHeap<Kink>,
    /// How steeply it falls below the lowest kink.
    fall: usize,
}

/// `order` has parents before their children. Where cutting and filling cost the same, it fills.
pub fn fit(heights: &mut Heights, forest: &impl Forest, order: &[u32]) {
    let mut costs = HashMap::<usize, Cost>::new();
    let mut has_cost = vec![false; order.iter().max().map_or(0, |&last| last as usize + 1)];
    let mut unsettled = Vec::new();
    for node in order.iter().rev().map(|&node| node as usize) {
        let (is_tied, may_be_dammed) = (forest.is_tied(node), forest.may_be_dammed(node));
        if !(has_cost[node] || is_tied || may_be_dammed) {
            continue;
        }
        let (mut cost, own) = (costs.remove(&node).unwrap_or_default(), heights.get(node));
        cost.kinks.extend([Kink(own), Kink(own)]);
        cost.fall += 1;
        unsettled.push(node as u32);
        if !is_tied {
            for _ in 0..std::mem::take(&mut cost.fall) {
                cost.kinks.pop();
            }
            let best = cost.kinks.peek().map_or(own, |kink| kink.0);
            heights.set(node, best);
            if best >= own && !may_be_dammed {
                continue;
            }
        }
        if let Some(parent) = forest.parent(node) {
            has_cost[parent] = true;
            let sum = costs.entry(parent).or_default();
            sum.kinks.append(&mut cost.kinks);
            sum.fall += cost.fall;
        }
    }
    for node in unsettled.into_iter().rev().map(|node| node as usize) {
        let floor = forest.parent(node).map(|parent| heights.get(parent));
        if let Some(floor) = floor.filter(|&floor| forest.is_tied(node) || floor > heights.get(node)) {
            heights.set(node, floor);
        }
    }
}

/// Each node's parent, and no more.
impl Forest for Vec<Option<usize>> {
    fn parent(&self, node: usize) -> Option<usize> {
        self[node]
    }

    fn is_tied(&self, _: usize) -> bool {
        false
    }

    fn may_be_dammed(&self, _: usize) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LEVELS: usize = 8;

    struct Tree(Vec<Option<usize>>, Vec<f64>);

    impl Forest for Tree {
        fn parent(&self, node: usize) -> Option<usize> {
            self.0[node]
        }

        fn is_tied(&self, _: usize) -> bool {
            false
        }

        fn may_be_dammed(&self, node: usize) -> bool {
            std::iter::successors(self.0[node], |&above| self.0[above]).any(|above| self.1[above] > self.1[node])
        }
    }

    /// Tries every level for every node.
    fn least_change(Tree(parents, given): &Tree) -> f64 {
        let mut costs = vec![[0.0; LEVELS]; given.len()];
        for node in (0..given.len()).rev() {
            let mut least = f64::INFINITY;
            for level in (0..LEVELS).rev() {
                least = least.min(costs[node][level] + (level as f64 - given[node]).abs());
                match parents[node] {
                    Some(parent) => costs[parent][level] += least,
                    None if level == 0 => return least,
                    None => {}
                }
            }
        }
        unreachable!("the first node is the root")
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_monotone_fit_changes_less(nodes in prop::collection::vec((0..LEVELS, 1..4usize), 1..40)) {
            let parents = (0..nodes.len()).map(|node| (node > 0).then(|| node.saturating_sub(nodes[node].1))).collect();
            let tree = Tree(parents, nodes.iter().map(|&(level, _)| level as f64).collect());
            let mut fitted = Heights::Double(tree.1.clone());
            fit(&mut fitted, &tree, &(0..nodes.len() as u32).collect::<Vec<_>>());
            prop_assert!((1..nodes.len()).all(|node| fitted.get(node) >= fitted.get(tree.0[node].unwrap())));
            let change: f64 = (0..nodes.len()).map(|node| (fitted.get(node) - tree.1[node]).abs()).sum();
            prop_assert_eq!(change, least_change(&tree));
        }
    }
}

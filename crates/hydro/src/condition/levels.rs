//! Groups of nodes that keep one height: each lake, and the patch at the outlet.

use std::collections::VecDeque;

use hashbrown::HashSet;

use super::land::{INSIDE, LEVEL, Land, NO_DIRECTION, STRAIGHT, opposite};

/// The group of a node, that node first, each with its step towards it. Steps stay in the domain where they can.
pub fn group(land: &Land, first: usize) -> Vec<(usize, u8)> {
    let (mut members, mut seen) = (Vec::new(), HashSet::new());
    let (mut within, mut across) = (VecDeque::from([(first, NO_DIRECTION)]), VecDeque::new());
    while let Some((node, towards)) = within.pop_front().or_else(|| across.pop_front()) {
        if !seen.insert(node) {
            continue;
        }
        members.push((node, towards));
        for direction in STRAIGHT.into_iter().filter(|&direction| land.runs_along(node, direction, LEVEL)) {
            let stays = land.has(node, INSIDE) && !land.leaves(node, direction);
            if stays { &mut within } else { &mut across }.push_back((land.step(node, direction), opposite(direction)));
        }
    }
    members
}

/// Gives each lake the median of its open water, since the cells of its shore reach up the bank.
pub fn flatten(land: &mut Land, outlet: Option<usize>) {
    let mut is_done = vec![false; land.flags.len()];
    for cell in 0..land.flags.len() {
        if !land.has(cell, LEVEL) || is_done[cell] {
            continue;
        }
        let nodes: Vec<_> = group(land, cell).into_iter().map(|(node, _)| node).collect();
        let is_open_water = |node: usize| land.cells_around(node).into_iter().all(|cell| land.has(cell, LEVEL));
        let mut witnesses: Vec<_> = nodes.iter().copied().filter(|&node| is_open_water(node)).collect();
        if witnesses.is_empty() {
            witnesses = outlet.filter(|outlet| nodes.contains(outlet)).map_or(nodes.clone(), |outlet| vec![outlet]);
        }
        let middle = (witnesses.len() - 1) / 2;
        let median = *witnesses.select_nth_unstable_by(middle, |&a, &b| land.height(a).total_cmp(&land.height(b))).1;
        let level = land.height(median);
        for node in nodes {
            land.set_height(node, level);
            is_done[node] = true;
        }
    }
}

/// Lowers a node, with its group if it has one, and all that is higher on its way out.
pub fn lower(land: &mut Land, node: usize, height: f64) {
    let mut waiting = vec![node];
    while let Some(node) = waiting.pop() {
        if land.height(node) <= height {
            continue;
        }
        let members = if land.touches(node, LEVEL) { group(land, node) } else { vec![(node, NO_DIRECTION)] };
        for (node, _) in members {
            land.set_height(node, height);
            waiting.extend(land.downstream(node));
        }
    }
}

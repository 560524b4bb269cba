//! Cuts streams into links at their confluences, and gives each link the nodes that drain to it.

use std::cmp::Reverse;

use crate::Flow;
use crate::flow::UNSET;

pub(super) struct Link {
    /// In the direction of flow. The confluence at its lower end belongs to the next link.
    pub nodes: Vec<usize>,
    pub downstream: Option<usize>,
    pub strahler: u32,
    pub area_m2: f64,
    pub upstream_area_m2: f64,
}

pub(super) struct Network {
    /// Each comes after the one downstream of it.
    pub links: Vec<Link>,
    /// For each node, its link's index plus 1, or 0.
    pub units: Vec<u32>,
    /// In order.
    confluences: Vec<usize>,
}

impl Network {
    pub fn new(flow: &Flow, areas: &[f32], streams: &[u32]) -> Self {
        let mut units = flow.blank();
        streams.iter().for_each(|&node| units[node as usize] = 0);
        let mouths = streams.iter().map(|&node| node as usize).filter(|&node| units[flow.receiver(node)] == UNSET);
        let mut ends: Vec<(usize, Option<usize>)> = mouths.map(|node| (node, None)).collect();
        let largest_first = |node: usize| Reverse(areas[node].to_bits());
        ends.sort_by_key(|&(node, _)| largest_first(node));

        let (mut links, mut confluences) = (Vec::new(), Vec::new());
        while let Some(&(mut node, downstream)) = ends.get(links.len()) {
            let mut nodes = Vec::new();
            let mut branches = loop {
                nodes.push(node);
                units[node] = links.len() as u32 + 1;
                match flow.donors(node).filter(|&donor| units[donor] != UNSET).collect::<Vec<_>>() {
                    branches if branches.len() == 1 => node = branches[0],
                    branches => break branches,
                }
            };
            branches.sort_by_key(|&node| largest_first(node));
            confluences.extend((!branches.is_empty()).then_some(node));
            ends.extend(branches.into_iter().map(|branch| (branch, Some(links.len()))));
            nodes.reverse();
            links.push(Link { nodes, downstream, strahler: 1, area_m2: 0.0, upstream_area_m2: 0.0 });
        }
        confluences.sort_unstable();
        confluences.iter().for_each(|&node| share_slopes(flow, node, &mut units));

        let units = flow.spread_upstream(units);
        for (row, units) in units.chunks(flow.surface.stride).enumerate() {
            let cell = flow.surface.cell_area(row * flow.surface.stride);
            units.iter().filter(|&&unit| unit > 0).for_each(|&unit| links[unit as usize - 1].area_m2 += cell);
        }
        sum_downstream(&mut links);
        Self { links, units, confluences }
    }

    pub fn is_confluence(&self, node: usize) -> bool {
        self.confluences.binary_search(&node).is_ok()
    }
}

/// A slope that drains straight to a confluence joins the branch beside it, so that each unit stays in one piece.
fn share_slopes(flow: &Flow, confluence: usize, units: &mut [u32]) {
    let branches = [0, 1, 2, 3, 4, 5, 6, 7].map(|direction| match flow.surface.step(confluence, direction) {
        next if flow.flows(confluence, next) => units[confluence],
        next if flow.flows(next, confluence) => units[next],
        _ => UNSET,
    });
    for direction in 0..8 {
        let next = flow.surface.step(confluence, direction as u8);
        if flow.flows(next, confluence) {
            let nearest = [0, 1, 7, 2, 6, 3, 5, 4].map(|turn| branches[(direction + turn) % 8]);
            units[next] = nearest.into_iter().find(|&unit| unit != UNSET).unwrap_or(UNSET);
        }
    }
}

fn sum_downstream(links: &mut [Link]) {
    // For each link, the highest order that flows into it, and how often.
    let mut inflows = vec![(0, 0); links.len()];
    for index in (0..links.len()).rev() {
        let (link, (highest, count)) = (&mut links[index], inflows[index]);
        link.strahler = highest + u32::from(count != 1);
        link.upstream_area_m2 += link.area_m2;
        let (order, area) = (link.strahler, link.upstream_area_m2);
        if let Some(below) = link.downstream {
            links[below].upstream_area_m2 += area;
            let (highest, count) = inflows[below];
            inflows[below] = if order > highest { (order, 1) } else { (highest, count + u32::from(order == highest)) };
        }
    }
}

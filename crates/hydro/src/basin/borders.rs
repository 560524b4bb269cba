//! Traces the borders of units so that no flow path touches one, but at a confluence or a mouth.
//!
//! Each cell is halved along the diagonal that water takes, and each half is cut into six sectors around its centroid.
//! A sector belongs to the unit of its corner. Those of a confluence go to its neighbours, so that the units meet on it.

use std::collections::HashMap;

use rasputin_noding::Pixel;
use rayon::prelude::*;

use super::network::Network;
use crate::Flow;

/// Positions are in sixths of a cell, which makes middles and centroids whole.
pub(super) const SIXTHS: i64 = 6;

/// From a point to a point, with the unit on its inner side and the one on its outer side.
pub(super) struct Border {
    pub ends: [Pixel; 2],
    pub units: [u32; 2],
}

pub(super) fn sixths(flow: &Flow, node: usize) -> Pixel {
    flow.surface.position(node).map(|at| at as i64 * SIXTHS)
}

/// Each border twice, once for either side, in the order of the inner units.
pub(super) fn trace(flow: &Flow, network: &Network) -> Vec<Border> {
    let (stride, units) = (flow.surface.stride, &network.units);
    let rows = (0..units.len() / stride - 1).into_par_iter().flat_map_iter(|row| {
        let mut borders = Vec::new();
        for a in row * stride..(row + 1) * stride - 1 {
            // a b
            // d c
            let [b, c, d] = [a + 1, a + stride + 1, a + stride];
            if [b, c, d].iter().all(|&corner| units[corner] == units[a]) {
                continue;
            }
            let claim = |from: usize, to: usize| {
                let flows = flow.flows(from, to) || flow.flows(to, from);
                (flows && units[from] > 0 && units[to] > 0, flows, units[from] == units[to])
            };
            let halves = if claim(a, c) >= claim(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] };
            halves.into_iter().for_each(|half| cut(flow, network, half, &mut borders));
        }
        borders
    });
    let mut borders: Vec<Border> = rows.collect();
    borders.par_sort_unstable_by_key(|border| (border.units[0], border.ends));
    borders
}

fn cut(flow: &Flow, network: &Network, corners: [usize; 3], borders: &mut Vec<Border>) {
    let unit_towards = |corner: usize, other: usize| {
        let yields = network.is_confluence(corner)
            && network.units[other] > 0
            && !flow.flows(corner, other)
            && (flow.flows(other, corner) || !network.is_confluence(other));
        network.units[if yields { other } else { corner }]
    };
    let points = corners.map(|corner| sixths(flow, corner));
    let centroid = [0, 1].map(|k| points.iter().map(|point| point[k]).sum::<i64>() / 3);
    // The far end of each spoke where the unit changes, with the units before and after it.
    let mut spokes = Vec::with_capacity(6);
    for index in 0..3 {
        let [before, own, after] = [2, 0, 1].map(|turn| corners[(index + turn) % 3]);
        let middle = [0, 1].map(|k| (points[index][k] + points[(index + 1) % 3][k]) / 2);
        spokes.push((points[index], [unit_towards(own, before), unit_towards(own, after)]));
        spokes.push((middle, [unit_towards(own, after), unit_towards(after, own)]));
    }
    spokes.retain(|(_, [before, after])| before != after);
    let mut add = |[from, to]: [Pixel; 2], [inner, outer]: [u32; 2]| {
        borders.push(Border { ends: [from, to], units: [inner, outer] });
        borders.push(Border { ends: [to, from], units: [outer, inner] });
    };
    match spokes[..] {
        [(from, units), (to, _)] if !points.contains(&from) && !points.contains(&to) => add([from, to], units),
        _ => spokes.into_iter().for_each(|(end, units)| add([end, centroid], units)),
    }
}

/// Joins the borders of one area into rings that do not touch themselves. Shells have a positive area.
pub(super) fn rings(edges: impl Iterator<Item = [Pixel; 2]>) -> Vec<Vec<Pixel>> {
    let mut edges: Vec<_> = edges.collect();
    edges.sort_unstable();
    let (mut is_used, mut rings) = (vec![false; edges.len()], Vec::new());
    for first in 0..edges.len() {
        if is_used[first] {
            continue;
        }
        let mut path = vec![edges[first][0]];
        let mut places = HashMap::from([(path[0], 0)]);
        let mut index = first;
        while !std::mem::replace(&mut is_used[index], true) {
            let [from, at] = edges[index];
            if let Some(&place) = places.get(&at) {
                let ring: Vec<_> = [at].into_iter().chain(path.drain(place + 1..)).chain([at]).collect();
                ring[1..ring.len() - 1].iter().for_each(|point| _ = places.remove(point));
                rings.push(ring);
            } else {
                places.insert(at, path.len());
                path.push(at);
            }
            // The sharpest turn inwards keeps parts that touch apart.
            let heading = |to: Pixel| ((to[1] - at[1]) as f64).atan2((to[0] - at[0]) as f64);
            let turn = |next: usize| (heading(from) - heading(edges[next][1])).rem_euclid(std::f64::consts::TAU);
            let onward =
                (edges.partition_point(|edge| edge[0] < at)..edges.len()).take_while(|&next| edges[next][0] == at);
            index = onward.min_by(|&a, &b| turn(a).total_cmp(&turn(b))).unwrap_or(first);
        }
    }
    rings
}

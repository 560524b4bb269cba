//! Measures polygons, and shares out among their arcs the area that each must regain and may lose.

use rayon::prelude::*;

use super::network::{Network, Route};
use super::plane::{length, swept, winding};

/// The promise is 0.1 %. The rest is for rounding to the grid.
const TOLERANCE: f64 = 0.0009;
const BALANCING_SWEEPS: usize = 200;

pub struct Polygon {
    pub feature: usize,
    /// Its arcs, with 1 if it lies to the left and -1 if to the right.
    sides: Vec<(usize, f64)>,
}

impl Polygon {
    pub fn all(network: &Network) -> Vec<Self> {
        let features = network.routes.par_chunk_by(|a, b| a.feature == b.feature);
        features.filter(|rings| rings[0].is_ring).map(|rings| Self::new(network, rings)).collect()
    }

    /// Rings may cross and wind either way, so each arc finds its side by counting crossings along a ray.
    fn new(network: &Network, rings: &[Route]) -> Self {
        let mut walked: Vec<usize> = rings.iter().flat_map(|ring| &ring.arcs).map(|&(arc, _)| arc).collect();
        walked.sort_unstable();
        let borders = walked.chunk_by(|a, b| a == b).filter(|walks| walks.len() % 2 == 1);
        let mut rays: Vec<_> =
            borders.map(|walks| (walks[0], [0, 1].map(|place| network.arcs[walks[0]].pixels[place]))).collect();
        rays.sort_by_key(|(_, [p, q])| p[1] + q[1]);
        let rays_below = |y: i64| rays.partition_point(|(_, [p, q])| p[1] + q[1] < 2 * y);
        let mut starts_inside = vec![false; rays.len()];
        for edge in rays.iter().flat_map(|&(arc, _)| network.arcs[arc].pixels.windows(2)) {
            for ray in rays_below(edge[0][1].min(edge[1][1]))..rays_below(edge[0][1].max(edge[1][1])) {
                starts_inside[ray] ^= winding(rays[ray].1, edge[0], edge[1]) != 0;
            }
        }
        let sides = rays.iter().zip(starts_inside).map(|(&(arc, [p, q]), inside)| {
            let starts_left = if p[1] == q[1] { q[0] > p[0] } else { q[1] < p[1] };
            (arc, if inside == starts_left { 1.0 } else { -1.0 })
        });
        Self { feature: rings[0].feature, sides: sides.collect() }
    }

    pub fn area(&self, network: &Network) -> f64 {
        let Some(&(first, _)) = self.sides.first() else { return 0.0 };
        let pole = network.arcs[first].pixels[0];
        self.sides.iter().map(|&(arc, side)| side as i128 * swept(pole, &network.arcs[arc].pixels)).sum::<i128>() as f64
            / 2.0
    }

    pub fn has_area(&self, network: &Network, wanted: f64) -> bool {
        (self.area(network) - wanted).abs() <= TOLERANCE * wanted
    }
}

/// Sets the debts that bring the polygons back to the wanted areas, and allowances that keep them in tolerance.
pub fn budget(network: &mut Network, polygons: &[Polygon], wanted: &[f64]) {
    let lengths: Vec<f64> = (network.arcs.iter())
        .map(|arc| if arc.is_fixed { 0.0 } else { arc.pixels.windows(2).map(|edge| length(edge[0], edge[1])).sum() })
        .collect();
    let perimeters: Vec<f64> = polygons
        .iter()
        .map(|polygon| polygon.sides.iter().map(|&(arc, _)| lengths[arc]).sum::<f64>().max(1.0))
        .collect();
    let missing: Vec<f64> =
        polygons.iter().zip(wanted).map(|(polygon, wanted)| wanted - polygon.area(network)).collect();
    let still_missing = |network: &Network, index: usize| {
        missing[index] - polygons[index].sides.iter().map(|&(arc, side)| side * network.arcs[arc].debt).sum::<f64>()
    };
    // Each polygon in turn moves its whole outline evenly, which passes a part of its error on to its neighbours.
    for _ in 0..BALANCING_SWEEPS {
        let mut is_balanced = true;
        for (index, polygon) in polygons.iter().enumerate() {
            let (error, tolerated) = (still_missing(network, index), TOLERANCE * wanted[index]);
            if error.abs() > 0.7 * tolerated {
                is_balanced = false;
                let offset = (error - 0.5 * tolerated.copysign(error)) / perimeters[index];
                polygon.sides.iter().for_each(|&(arc, side)| network.arcs[arc].debt += side * offset * lengths[arc]);
            }
        }
        if is_balanced {
            break;
        }
    }
    for (index, polygon) in polygons.iter().enumerate() {
        let spare = (TOLERANCE * wanted[index] - still_missing(network, index).abs()).max(0.0);
        for &(arc, _) in &polygon.sides {
            let allowance = &mut network.arcs[arc].allowance;
            *allowance = allowance.min(spare * lengths[arc] / perimeters[index]);
        }
    }
}

pub fn of_polygons(network: &Network) -> Vec<f64> {
    Polygon::all(network).iter().map(|polygon| polygon.area(network)).collect()
}

//! Makes the bed of each river descend to its mouth.

mod network;
mod spot;

use rasputin_raster::{Block, Heights};

use super::land::{INSIDE, LEVEL, Land};
use super::{Departure, isotonic, levels};
use spot::Spot;

/// Neighbouring stations share corners, so burning one disturbs the next. What is left after these is cut away.
const FITS: usize = 6;
/// Cutting settles in a few sweeps. Should it not, the check of the mesh fails the run.
const MOST_SWEEPS: usize = 500;

struct Station {
    /// In the cell of the piece that leads downstream.
    spot: Spot,
    /// None at a mouth.
    next: Option<usize>,
}

pub struct Rivers {
    /// Each comes after the one downstream of it.
    stations: Vec<Station>,
    slack: f64,
}

/// The lowest point so far on the way down, and the lowest corner that it leans on.
#[derive(Clone, Copy, PartialEq)]
struct Low {
    height: f64,
    corner: f64,
}

impl Rivers {
    /// Burns the nearest profile that never rises into the corners of the cells. It both cuts and fills.
    pub fn fit(&self, land: &mut Land) {
        let parents: Vec<_> = self.stations.iter().map(|station| station.next).collect();
        let order: Vec<_> = (0..parents.len() as u32).collect();
        for _ in 0..FITS {
            let mut bed = Heights::Double(self.stations.iter().map(|station| station.spot.height(&land.dem)).collect());
            isotonic::fit(&mut bed, &parents, &order);
            for (index, Station { spot, .. }) in self.stations.iter().enumerate() {
                if (spot.height(&land.dem) - bed.get(index)).abs() > self.slack / 2.0 {
                    let moves = spot.moves(&land.dem, bed.get(index), |node| !land.touches(node, LEVEL));
                    moves.into_iter().for_each(|(node, height)| land.set_height(node, height));
                }
            }
        }
    }

    /// Cuts what still rises by more than the slack. It only lowers, and each way out with it, so the DEM still drains.
    pub fn remove_bumps(&self, land: &mut Land) {
        // What each station last saw and passed on, if it changed nothing. Late sweeps find nearly all as they were.
        let mut settled: Vec<Option<([f64; 4], Low, Low)>> = vec![None; self.stations.len()];
        for _ in 0..MOST_SWEEPS {
            let mut lows = vec![Low { height: f64::INFINITY, corner: f64::INFINITY }; self.stations.len()];
            let mut has_cut = false;
            for (index, &Station { spot, next }) in self.stations.iter().enumerate().rev() {
                let (corners, mut low) = (spot.corner_heights(&land.dem), lows[index]);
                match settled[index] {
                    Some((seen, arrived, left)) if seen == corners && arrived == low => low = left,
                    _ => {
                        self.pass(land, spot, next.is_none(), &mut low);
                        if let Some(end) = next.map(|next| Spot { at: self.stations[next].spot.at, ..spot }) {
                            let spots = spot.turn_towards(end.at, &land.dem).into_iter().chain([end]);
                            spots.for_each(|spot| self.pass(land, spot, false, &mut low));
                        }
                        let is_cut = spot.corner_heights(&land.dem).iter().zip(corners).any(|(&now, was)| now < was);
                        settled[index] = (!is_cut).then_some((corners, lows[index], low));
                        has_cut |= is_cut;
                    }
                }
                if let Some(next) = next.filter(|&next| low.height < lows[next].height) {
                    lows[next] = low;
                }
            }
            if !has_cut {
                return;
            }
        }
    }

    /// Takes the water past a spot, which is cut if need be.
    fn pass(&self, land: &mut Land, spot: Spot, is_mouth: bool, low: &mut Low) {
        // The mesh cannot take a bump out of a mouth or a lake.
        let is_strict = is_mouth || land.has(spot.cell, LEVEL);
        let limit = low.height + if is_strict { 0.0 } else { self.slack };
        let is_cut = spot.height(&land.dem) > limit;
        if is_cut && is_strict {
            // The cut may lower the low point too. Going a little further ends that chase.
            let target = (low.height - self.slack / 8.0).max(low.corner);
            spot.corners(&land.dem).for_each(|(node, _)| levels::lower(land, node, target));
        } else if is_cut {
            for spares_lakes_and_rim in [true, false] {
                let is_free = |node| !spares_lakes_and_rim || (land.has(node, INSIDE) && !land.touches(node, LEVEL));
                if spot.height(&land.dem) > limit {
                    let moves = spot.moves(&land.dem, low.height + self.slack / 2.0, is_free);
                    moves.into_iter().for_each(|(node, height)| levels::lower(land, node, height));
                }
            }
        }
        let height = spot.height(&land.dem);
        if height < low.height {
            *low = Low { height, corner: spot.lowest_corner(&land.dem) };
        }
    }

    pub fn deepest_cut(&self, source: &Block, conditioned: &Block) -> Option<Departure> {
        let cuts = (self.stations.iter()).map(|&Station { spot, .. }| Departure {
            metres: spot.height(source) - spot.height(conditioned),
            at: spot.at,
        });
        cuts.filter(|cut| cut.metres > 0.0).max_by(|a, b| a.metres.total_cmp(&b.metres))
    }
}

//! Cuts rivers into pieces of one cell, and finds which way each runs.

use super::spot::Spot;
use super::{Rivers, Station};
use crate::condition::land::{Land, MESHED};
use crate::condition::lines::{Line, along, cells_at, pieces};
use crate::condition::queue::Queue;
use crate::condition::{Position, Setting};

/// In cells: an end this near to the outlet is the mouth, whatever its height.
const AT_OUTLET: f64 = 2.0;

/// For each point, the pieces that meet there: the other end's number, and that end in the piece's cell.
type Links = Vec<Vec<(usize, Spot)>>;

impl Rivers {
    pub fn trace(land: &Land, lines: &[Line], setting: &Setting) -> Self {
        let links = link(land, lines);
        let spot_of = |point: usize| {
            let (other, _) = links[point][0];
            links[other].iter().find(|link| link.0 == point).expect("links go both ways").1
        };
        let is_at_outlet =
            |[col, row]: Position| setting.outlet.is_some_and(|[x, y]| (col - x).hypot(row - y) < AT_OUTLET);
        // The first of a network in this order is its mouth: its lowest end, or its lowest point if it is a ring.
        let mut mouths: Vec<_> = (0..links.len())
            .filter(|&point| !links[point].is_empty())
            .map(|point| (point, spot_of(point)))
            .map(|(point, spot)| ((links[point].len() > 1, !is_at_outlet(spot.at)), spot.height(&land.dem), point))
            .collect();
        mouths.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));

        let mut stations = Vec::new();
        // The station of each point that has been reached, and whether its pieces have been followed.
        let (mut reached, mut is_done) = (vec![None; links.len()], vec![false; links.len()]);
        let mut queue = Queue::default();
        for (_, height, mouth) in mouths {
            if reached[mouth].is_none() {
                reached[mouth] = Some(stations.len());
                stations.push(Station { spot: spot_of(mouth), next: None });
                queue.push(mouth, height);
            }
            // Lowest first, so that a loop parts at its highest point.
            while let Some(point) = queue.pop() {
                is_done[point] = true;
                for &(other, spot) in links[point].iter().filter(|link| !is_done[link.0]) {
                    if reached[other].is_none() {
                        reached[other] = Some(stations.len());
                        queue.push(other, spot.height(&land.dem));
                    }
                    stations.push(Station { spot, next: reached[point] });
                }
            }
        }
        Self { stations, slack: setting.river_slack }
    }
}

fn link(land: &Land, lines: &[Line]) -> Links {
    let vertices = lines.iter().flat_map(|line| line.vertices).max().map_or(0, |last| last as usize + 1);
    let mut links = vec![Vec::new(); vertices];
    for line in lines.iter().filter(|line| line.is_river) {
        let pieces = pieces(line.ends, land.dem.shape);
        let halves = pieces.iter().flat_map(|&piece| [[piece[0], along(piece, 0.5)], [along(piece, 0.5), piece[1]]]);
        let mut from = line.vertices[0] as usize;
        for (index, half) in halves.enumerate() {
            let to = if index + 1 == 2 * pieces.len() { line.vertices[1] as usize } else { links.len() };
            links.resize(links.len().max(to + 1), Vec::new());
            if let Some(cell) = cells_at(along(half, 0.5), land.dem.shape).find(|&cell| land.has(cell, MESHED)) {
                links[from].push((to, Spot { cell, at: half[1] }));
                links[to].push((from, Spot { cell, at: half[0] }));
            }
            from = to;
        }
    }
    links
}

//! Fewer vertices for the same lines: within a distance of the input, with its topology and its areas.

mod areas;
mod drawing;
mod ends;
mod merge;
mod nearby;
mod network;
mod obstacle;
mod partners;
mod plane;
mod reduce;
mod shortcut;
mod trail;

use areas::Polygon;
use drawing::{Drawing, has_length};
use network::Network;

use crate::{Feature, NodingError};

/// Pixels of the distance that are kept back for each rounding to the grid that no check follows.
const ROUNDING: f64 = 1.0;
/// How often merging starts again without the polygons whose area it spoilt, before it leaves all polygons alone.
const MERGING_ATTEMPTS: usize = 5;

/// Merges near copies, joins ends that stop short, and removes vertices. No path moves more than `distance` pixels,
/// and no polygon's area changes by more than 0.1 %.
///
/// Features and their paths keep their order and direction, but a ring may start elsewhere. The outline of the data
/// stays as it is, and so does everything if the distance is only a few pixels.
pub fn simplify(features: &[Feature], distance: f64) -> Result<Vec<Feature>, NodingError> {
    if distance.is_nan() || distance <= 4.0 * ROUNDING {
        return Ok(features.to_vec());
    }
    let (limit, reach) = (distance - ROUNDING, distance - 3.0 * ROUNDING);
    let input = Drawing::new(features).noded()?;
    let mut staying = vec![false; features.len()];
    let mut wanted: Option<Vec<f64>> = None;
    let mut attempt = 0;
    let network = loop {
        let mut drawing = match merge::merge(&input, &staying, reach).filter(|_| attempt <= MERGING_ATTEMPTS) {
            Some(merged) => Some(merged.noded()?),
            None => None,
        };
        let has_merged = drawing.is_some();
        let mut joined = drawing.take().unwrap_or_else(|| input.clone());
        if ends::join_ends(&mut joined, reach) {
            joined = joined.noded()?;
        }
        let mut network = Network::new(&joined);
        let polygons = Polygon::all(&network);
        let wanted = wanted.get_or_insert_with(|| areas::of_polygons(&Network::new(&input)));
        areas::budget(&mut network, &polygons, wanted);
        reduce::reduce(&mut network.arcs, limit);
        let spoilt = polygons.iter().zip(wanted).filter(|(polygon, wanted)| !polygon.has_area(&network, **wanted));
        let spoilt: Vec<usize> = spoilt.map(|(polygon, _)| polygon.feature).collect();
        if spoilt.is_empty() || !has_merged {
            break network;
        }
        attempt += 1;
        spoilt.into_iter().for_each(|feature| staying[feature] = true);
        if attempt == MERGING_ATTEMPTS {
            polygons.iter().for_each(|polygon| staying[polygon.feature] = true);
        }
    };
    let mut simplified = features.to_vec();
    let paths = simplified.iter_mut().flat_map(|feature| &mut feature.paths).filter(|path| has_length(path));
    paths.zip(&network.routes).for_each(|(path, route)| *path = network.path(route));
    Ok(simplified)
}

//! Fewer vertices for the same lines: within a distance of the input, with its topology and its areas.

mod areas;
mod copies;
mod drawing;
mod ends;
mod knots;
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
    reduced(features, distance, 0)
}

/// As [`simplify`], for a drawing that is clean already: nothing is merged or joined.
pub fn smooth(features: &[Feature], distance: f64) -> Result<Vec<Feature>, NodingError> {
    reduced(features, distance, MERGING_ATTEMPTS + 1)
}

fn reduced(features: &[Feature], distance: f64, mut attempt: usize) -> Result<Vec<Feature>, NodingError> {
    if distance.is_nan() || distance <= 6.0 * ROUNDING {
        return Ok(features.to_vec());
    }
    let (limit, reach) = (distance - ROUNDING, distance - 5.0 * ROUNDING);
    let input = Drawing::new(features).noded()?;
    let mut staying = vec![false; features.len()];
    let mut input_areas = None;
    let network = loop {
        let merged = if attempt <= MERGING_ATTEMPTS { merged(&input, &staying, reach)? } else { None };
        let mut network = Network::new(merged.as_ref().unwrap_or(&input));
        let polygons = Polygon::all(&network);
        let wanted = input_areas.get_or_insert_with(|| match merged {
            Some(_) => areas::of_polygons(&Network::new(&input)),
            None => polygons.iter().map(|polygon| polygon.area(&network)).collect(),
        });
        areas::budget(&mut network, &polygons, wanted);
        reduce::reduce(&mut network.arcs, limit);
        let spoilt = polygons.iter().zip(wanted).filter(|(polygon, wanted)| !polygon.has_area(&network, **wanted));
        let spoilt: Vec<&Polygon> = spoilt.map(|(polygon, _)| polygon).collect();
        if spoilt.is_empty() || merged.is_none() {
            break network;
        }
        attempt += 1;
        let held = if attempt < MERGING_ATTEMPTS { spoilt } else { polygons.iter().collect() };
        held.into_iter().for_each(|polygon| staying[polygon.feature] = true);
    };
    let mut simplified = features.to_vec();
    let paths = simplified.iter_mut().flat_map(|feature| &mut feature.paths).filter(|path| has_length(path));
    paths.zip(&network.routes).for_each(|(path, route)| *path = network.path(route));
    Ok(simplified)
}

/// The noded drawing with copies merged and ends joined, unless there are none.
fn merged(input: &Drawing, staying: &[bool], reach: f64) -> Result<Option<Drawing>, NodingError> {
    let mut merged = merge::merge(input, staying, reach).map(Drawing::noded).transpose()?;
    if let Some(pulled) = merged.as_ref().and_then(|merged| knots::pull_knots(merged, staying, reach)) {
        merged = Some(pulled.noded()?);
    }
    let joined = ends::join_ends(merged.as_ref().unwrap_or(input), reach);
    Ok(joined.map(Drawing::noded).transpose()?.or(merged))
}

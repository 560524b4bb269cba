//! Draws a network's outline, units and reaches, and smooths them together so that none crosses another.

use rasputin_noding::{Feature, NodingError, Pixel, Role, smooth};
use rayon::prelude::*;

use super::borders::{self, SIXTHS, sixths};
use super::network::{Link, Network};
use super::{Polygon, Position, Reach};
use crate::Flow;

/// In a sixth of a cell's longer side.
const PIXELS: f64 = 1024.0;
/// How far a line may move, in a cell's longer sides.
const FREEDOM: f64 = 1.0;

/// The outline is empty without an outlet.
pub(super) fn draw(
    flow: &Flow,
    network: &Network,
    outlet: Option<usize>,
) -> Result<(Vec<Polygon>, Vec<Reach>), NodingError> {
    let (surface, links) = (&flow.surface, &network.links);
    let Some(first) = links.first() else { return Ok(Default::default()) };
    let cell = surface.cell(first.nodes[0]);
    let scale = cell.map(|side| (PIXELS * side / cell[0].max(cell[1])).round().max(1.0) as i64);
    let feature = |paths: Vec<Vec<Pixel>>, role| {
        let scaled = |path: Vec<Pixel>| path.into_iter().map(|[x, y]| [x * scale[0], y * scale[1]]).collect();
        Feature { paths: paths.into_iter().map(scaled).collect(), mask: 0, role }
    };

    let borders = borders::trace(flow, network);
    let of_unit = |unit: u32| {
        let own = &borders[borders.partition_point(|border| border.units[0] < unit)..];
        own.iter().take_while(move |border| border.units[0] == unit).map(|border| border.ends)
    };
    let units = (1..=links.len() as u32).into_par_iter().map(|id| feature(borders::rings(of_unit(id)), Role::Unit(id)));
    let mut features: Vec<_> = units.collect();
    features.extend(links.iter().map(|link| feature(course(flow, link, outlet), Role::Line)));
    let outline = of_unit(0).filter(|_| outlet.is_some()).map(|[from, to]| [to, from]);
    features.push(feature(borders::rings(outline), Role::Shore));
    drop(borders);
    let features = smooth(&features, FREEDOM * PIXELS * SIXTHS as f64)?;

    let position = |pixel: &Pixel| [0, 1].map(|k| pixel[k] as f64 / (scale[k] * SIXTHS) as f64);
    let shape =
        |feature: &Feature| polygons(feature.paths.iter().map(|ring| ring.iter().map(position).collect()).collect());
    let reaches = links.iter().enumerate().map(|(index, link)| {
        let mut line: Vec<_> = features[links.len() + index].paths.iter().flatten().map(position).collect();
        line.dedup();
        let length_m: f64 = line.windows(2).map(|pair| surface.distance(pair[0], pair[1])).sum();
        let last = link.nodes[link.nodes.len() - 1];
        let [top, end, below] = [link.nodes[0], last, flow.receiver(last)].map(|node| f64::from(surface.heights[node]));
        let bottom = match link.downstream {
            Some(_) => below,
            None if below.is_nan() => end,
            None => (end + below) / 2.0,
        };
        Reach {
            id: index as u32 + 1,
            downstream: link.downstream.map(|below| below as u32 + 1),
            strahler: link.strahler,
            area_m2: link.area_m2,
            upstream_area_m2: link.upstream_area_m2,
            length_m,
            slope: ((top - bottom) / length_m).max(0.0),
            line,
            unit: shape(&features[index]),
        }
    });
    Ok((shape(&features[2 * links.len()]), reaches.collect()))
}

/// A link runs on to its confluence, or half a step to the border. The outlet ends a path, which keeps it in place.
fn course(flow: &Flow, link: &Link, outlet: Option<usize>) -> Vec<Vec<Pixel>> {
    let mut path: Vec<_> = link.nodes.iter().map(|&node| sixths(flow, node)).collect();
    let last = link.nodes[link.nodes.len() - 1];
    let (from, to) = (sixths(flow, last), sixths(flow, flow.receiver(last)));
    let end = if link.downstream.is_some() { to } else { [0, 1].map(|k| (from[k] + to[k]) / 2) };
    if outlet == Some(last) && path.len() > 1 {
        return vec![path, vec![from, end]];
    }
    path.push(end);
    vec![path]
}

/// Gives each hole to the smallest shell around it.
fn polygons(rings: Vec<Vec<Position>>) -> Vec<Polygon> {
    let (mut shells, holes): (Vec<_>, Vec<_>) = rings.into_iter().partition(|ring| area(ring) > 0.0);
    shells.sort_by(|a, b| area(b).total_cmp(&area(a)));
    let mut polygons: Vec<Polygon> = shells.into_iter().map(|shell| vec![shell]).collect();
    for hole in holes {
        // A corner may be on the shell.
        let point = [0, 1].map(|k| (hole[0][k] + hole[1][k]) / 2.0);
        let around = polygons.iter_mut().rfind(|polygon| holds(&polygon[0], point));
        around.into_iter().for_each(|polygon| polygon.push(hole.clone()));
    }
    polygons
}

fn area(ring: &[Position]) -> f64 {
    ring.windows(2).map(|pair| (pair[0][0] - pair[1][0]) * (pair[0][1] + pair[1][1] - 2.0 * ring[0][1])).sum::<f64>()
        / 2.0
}

fn holds(ring: &[Position], [x, y]: Position) -> bool {
    let crosses = |pair: &&[Position]| {
        let (a, b) = (pair[0], pair[1]);
        (a[1] > y) != (b[1] > y) && x < a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1])
    };
    ring.windows(2).filter(crosses).count() % 2 == 1
}

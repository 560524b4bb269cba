//! Lets what routing found stand in for layers, and tells the mesh's river edges which reach they lie on.

use rasputin_hydro::Polygon;
use rasputin_mesh::{Kind, Line, Tin};
use rasputin_noding::Feature;
use rasputin_pog::Dem;
use rasputin_vector::{Flaws, Point, Shape, Source};
use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Line as Segment};
use rstar::{PointDistance, RTree};

use super::catchments::NO_ID;
use super::grid::Grid;
use super::input::Input;
use crate::Unusable;
use crate::routing::Routed;

/// In pixels: how far noding may have moved an edge from its reach.
const ROUNDING: f64 = 4.0;

/// The streams come last, one shape for each reach. A user's own catchments take the place of the units.
pub(super) fn inputs(routed: &Routed, dem: &Dem, with_units: bool) -> Vec<Input> {
    let path = |path: &Vec<Point>| path.iter().map(|&position| routed.within(dem, position)).collect::<Vec<_>>();
    let area = |parts: &[Polygon], feature| Shape {
        paths: parts.iter().flatten().map(path).collect(),
        is_polygon: true,
        feature,
    };
    let input = |flag: &str, kind, shapes: Vec<Shape>| Input {
        source: Source { file: flag.into(), layer: None, field: None },
        kind,
        files: Vec::new(),
        crs: dem.crs().cloned(),
        values: vec![None; shapes.len()],
        shapes,
        flaws: Flaws::default(),
        ignored_lines: 0,
        outside: 0,
        cut: false,
        original: Vec::new(),
        no_overlap: Unusable::NoWholeCell,
    };
    let mut inputs = Vec::new();
    if !routed.outline.is_empty() {
        let mut original = area(&routed.outline, 0);
        let domain = input("--outlet", Kind::Domain, vec![original.clone()]);
        original.paths.iter_mut().flatten().for_each(|point| *point = dem.geometry.point(*point));
        inputs.push(Input { original: vec![original], ..domain });
    }
    if !routed.reaches.is_empty() {
        let reaches = || routed.reaches.iter().enumerate();
        let units = reaches().map(|(index, reach)| area(&reach.unit, index));
        inputs.extend(with_units.then(|| input("--streams", Kind::Catchment, units.collect())));
        let lines =
            reaches().map(|(feature, reach)| Shape { paths: vec![path(&reach.line)], is_polygon: false, feature });
        inputs.push(input("--streams", Kind::River, lines.collect()));
    }
    inputs
}

/// One id for each line of a mesh that is still on the lattice, or none if there is no reach.
pub(super) fn reach_ids(reaches: &[Feature], grid: &Grid, tin: &Tin) -> Vec<i64> {
    if reaches.is_empty() {
        return Vec::new();
    }
    let segments = reaches.iter().zip(1..).flat_map(|(reach, id)| {
        reach.paths.iter().flat_map(|path| path.windows(2)).filter(|pair| pair[0] != pair[1]).map(move |pair| {
            GeomWithData::new(Segment::new(pair[0].map(|at| at as f64), pair[1].map(|at| at as f64)), id)
        })
    });
    let segments = RTree::bulk_load(segments.collect());
    let id = |line: &Line| {
        let [a, b] = line.ends.map(|vertex| tin.points[vertex as usize]);
        let middle = [0, 1].map(|axis| (a[axis] + b[axis]) / 2.0 * f64::from(grid.pixels_per_cell[axis]));
        let nearest = (line.mask & Kind::River.bit() != 0).then(|| segments.nearest_neighbor(middle)).flatten();
        nearest
            .filter(|segment| segment.distance_2(&middle) <= ROUNDING * ROUNDING)
            .map_or(NO_ID, |segment| segment.data)
    };
    tin.lines.par_iter().map(id).collect()
}

//! The outlines of triangles in another CRS, where their sides bend.
//!
//! A side is worked out from its lesser end, so both of its triangles get the same points and nothing is lost between them.

use rasputin_mesh::Tin;
use rasputin_raster::{Crs, reproject_where_possible, turned_towards};
use rasputin_vector::{Point, between, unroll};
use rayon::prelude::*;

/// The share of its length by which a side may miss its true course.
const COURSE: f64 = 2e-7;
/// A shorter side keeps to that as a straight line.
const STRAIGHT_M: f64 = 10.0;
/// Over this length a side is a parabola through three points.
const ARC_M: f64 = 5000.0;
const MOST_STEPS: f64 = 64.0;
const METRES_PER_DEGREE: f64 = 111_320.0;

pub struct Rings<'a> {
    tin: &'a Tin,
    /// The map's CRS and the source's, where they differ.
    way: Option<(&'a Crs, &'a Crs)>,
    metres_per_unit: f64,
    /// NaN where a vertex has no place.
    vertices: Vec<Point>,
}

impl<'a> Rings<'a> {
    pub fn new(tin: &'a Tin, map: Option<&'a Crs>, source: Option<&'a Crs>) -> Result<Self, String> {
        let way = map.zip(source).filter(|(map, source)| !map.is_same(source));
        let metres_per_unit = map.map_or(1.0, |map| map.unit * map.full_turn().map_or(1.0, |_| METRES_PER_DEGREE));
        let mut rings = Self { tin, way, metres_per_unit, vertices: Vec::new() };
        rings.vertices = rings.carried(tin.points.par_iter().map(|&[x, y, _]| [x, y]).collect())?;
        Ok(rings)
    }

    pub fn corner(&self, triangle: usize) -> Point {
        self.vertices[self.tin.triangles[triangle][0] as usize]
    }

    fn carried(&self, mut points: Vec<Point>) -> Result<Vec<Point>, String> {
        if let Some((map, source)) = self.way {
            reproject_where_possible(&mut points, map, source).map_err(|error| error.to_string())?;
        }
        Ok(points)
    }

    /// Each side's vertices, its ends on the map, and the number of its arcs.
    fn sides(&self, triangle: u32) -> [([u32; 2], [Point; 2], usize); 3] {
        let [a, b, c] = self.tin.triangles[triangle as usize];
        [[a, b], [b, c], [c, a]].map(|side| {
            let [from, to] = side.map(|vertex| self.tin.points[vertex as usize]).map(|[x, y, _]| [x, y]);
            let metres = ((to[0] - from[0]).powi(2) + (to[1] - from[1]).powi(2)).sqrt() * self.metres_per_unit;
            (side, [from, to], if metres > STRAIGHT_M { (metres / ARC_M) as usize + 1 } else { 0 })
        })
    }

    /// For each batch of triangles, the points along their sides that `trace` takes.
    pub fn stations(&self, batches: &[&[u32]]) -> Result<Vec<Vec<Point>>, String> {
        let on_map = |batch: &&[u32]| {
            let mut points = Vec::new();
            for (_, [from, to], arcs) in batch.iter().filter(|_| self.way.is_some()).flat_map(|&own| self.sides(own)) {
                let (from, to) = if from < to { (from, to) } else { (to, from) };
                points.extend((1..2 * arcs).map(|step| between(from, to, step as f64 / (2 * arcs) as f64)));
            }
            points
        };
        let mut stations: Vec<_> = batches.par_iter().map(on_map).collect();
        let carried = self.carried(stations.concat())?;
        stations.iter_mut().flatten().zip(carried).for_each(|(point, to)| *point = to);
        Ok(stations)
    }

    /// Takes the triangle's own from the front of `stations`. False if part of it has no place.
    pub fn trace(&self, triangle: u32, stations: &mut &[Point], ring: &mut Vec<Point>) -> bool {
        ring.clear();
        let Some((_, source)) = self.way else {
            let [a, b, c] = self.tin.triangles[triangle as usize];
            ring.extend([a, b, c, a].map(|vertex| self.vertices[vertex as usize]));
            return true;
        };
        let turn = source.full_turn();
        for (side, [from, to], arcs) in self.sides(triangle) {
            let [start, end] = side.map(|vertex| self.vertices[vertex as usize]);
            ring.push(start);
            let first = ring.len();
            let own = stations.split_off(..(2 * arcs).saturating_sub(1)).expect("made for these triangles");
            let (mut last, end) = if from < to { (start, end) } else { (end, start) };
            for (index, pair) in own.chunks(2).enumerate() {
                let near = |[x, y]: Point| [turn.map_or(x, |turn| turned_towards(x, last[0], turn)), y];
                let (middle, next) = (near(pair[0]), near(*pair.get(1).unwrap_or(&end)));
                ring.extend((index > 0).then_some(last));
                ring.extend(parabola(last, middle, next));
                last = next;
            }
            if from >= to {
                ring[first..].reverse();
            }
        }
        ring.push(ring[0]);
        let has_place = ring.iter().all(|point| point[0].is_finite());
        if let Some(turn) = turn.filter(|_| has_place) {
            let start = ring[0][0];
            unroll(ring, start, turn);
        }
        has_place
    }
}

/// As few points between the ends as keep to the course.
fn parabola(from: Point, middle: Point, to: Point) -> impl Iterator<Item = Point> {
    let (chord, halfway) = ([to[0] - from[0], to[1] - from[1]], between(from, to, 0.5));
    let bulge = [middle[0] - halfway[0], middle[1] - halfway[1]];
    let off_course = (chord[0] * bulge[1] - chord[1] * bulge[0]).abs() / (chord[0].powi(2) + chord[1].powi(2));
    let steps = (off_course / COURSE).sqrt().clamp(0.0, MOST_STEPS) as usize + 1;
    (1..steps).map(move |step| {
        let share = step as f64 / steps as f64;
        [0, 1].map(|axis| from[axis] + share * (chord[axis] + 4.0 * (1.0 - share) * bulge[axis]))
    })
}

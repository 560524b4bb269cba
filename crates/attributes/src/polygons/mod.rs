//! What polygons give a triangle.

mod reading;
mod tree;

use rasputin_raster::turned_towards;
use rasputin_vector::{Extent, Point, between};

use crate::globe::Globe;
use crate::tally::{Areas, Cover, SLIVER, Tally};
use tree::Tree;

/// The share of a turn over which the slope and the bend of the globe's density are taken.
const STEP: f64 = 1e-4;

/// What some area stands for.
#[derive(Clone, Copy)]
enum Unit {
    /// Covered, and no more.
    Plain,
    Class(i64),
    Value(f64),
    /// An amount per area. These may lie on each other and on other units, and cover nothing.
    Density(f64),
}

pub struct Polygons {
    tree: Tree,
    units: Vec<Unit>,
    globe: Option<Globe>,
}

impl Polygons {
    pub fn classes(&self) -> Vec<i64> {
        self.units.iter().filter_map(|unit| if let &Unit::Class(class) = unit { Some(class) } else { None }).collect()
    }
}

/// A triangle's outline, counted from one of its corners.
struct Outline<'a> {
    ring: &'a [Point],
    /// The terms in y, y² and y³ of the ground in a strip of unit width from 0 to y.
    ground: [f64; 3],
}

impl Outline<'_> {
    /// The ground in it that lies north of a segment, signed by the way that the ring runs.
    fn north_of(&self, [west, east]: [Point; 2]) -> f64 {
        let [a, b, c] = self.ground;
        let strip = |[floor, roof]: [f64; 2]| {
            (roof - floor) * (a + b * (roof + floor) + c * (roof * roof + roof * floor + floor * floor))
        };
        let y_at = |from: Point, to: Point, x: f64| from[1] + (x - from[0]) / (to[0] - from[0]) * (to[1] - from[1]);
        let mut sum = 0.0;
        for pair in self.ring.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            let xs = [from[0].min(to[0]).max(west[0]), from[0].max(to[0]).min(east[0])];
            if xs[0] >= xs[1] {
                continue;
            }
            let mut ends = xs.map(|x| [y_at(west, east, x), y_at(from, to, x)]);
            let (gaps, mut width) = (ends.map(|[floor, roof]| roof - floor), xs[1] - xs[0]);
            if gaps[0] <= 0.0 && gaps[1] <= 0.0 {
                continue;
            }
            if let Some(shut) = gaps.iter().position(|&gap| gap < 0.0) {
                let open = gaps[1 - shut] / (gaps[1 - shut] - gaps[shut]);
                (ends[shut], width) = (between(ends[1 - shut], ends[shut], open), width * open);
            }
            // Simpson's rule is exact for a cubic.
            let mean = (strip(ends[0]) + 4.0 * strip(between(ends[0], ends[1], 0.5)) + strip(ends[1])) / 6.0;
            sum += mean * width.copysign(from[0] - to[0]);
        }
        sum
    }
}

impl Cover for Polygons {
    type Scratch = Areas;

    fn measure(&self, ring: &mut Vec<Point>, areas: &mut Areas, tally: &mut Tally) -> Result<(), String> {
        let [x, y] = ring[0];
        ring.iter_mut().for_each(|point| *point = [point[0] - x, point[1] - y]);
        let ground = self.globe.map_or([1.0, 0.0, 0.0], |globe| {
            let step = STEP * globe.turn;
            let [south, here, north] = [-step, 0.0, step].map(|offset| globe.density(y + offset));
            [here, (north - south) / (4.0 * step), (north - 2.0 * here + south) / (6.0 * step * step)]
        });
        let (Extent { min, max }, outline) = (Extent::around(&*ring), Outline { ring, ground });
        let whole = outline.north_of([min, [max[0], min[1]]]);

        areas.0.clear();
        let middle = between(self.tree.extent.min, self.tree.extent.max, 0.5)[0];
        let turned = |Globe { turn }| [0.0, -turn, turn].map(|shift| turned_towards(x, middle, turn) + shift);
        for x in self.globe.map(turned).into_iter().flatten().chain(self.globe.is_none().then_some(x)) {
            let window = Extent { min: [min[0] + x, min[1] + y], max: [max[0] + x, max[1] + y] };
            self.tree.visit(window, &mut |top, pieces| {
                for piece in pieces {
                    let ends @ [west, east] = piece.ends.map(|end| [end[0] - x, end[1] - y]);
                    if west[0] >= max[0] || east[0] <= min[0] || west[1].min(east[1]) >= max[1] {
                        continue;
                    }
                    // From far away, a piece would bring only its rounding.
                    let floor = if west[1].max(east[1]) < min[1] { ends.map(|end| [end[0], min[1]]) } else { ends };
                    let beyond =
                        if top - y < max[1] { outline.north_of(ends.map(|end| [end[0], top - y])) } else { 0.0 };
                    areas.add(piece.unit.into(), f64::from(piece.sign) * (outline.north_of(floor) - beyond));
                }
            });
        }
        for (unit, area) in areas.0.iter().map(|&(unit, area)| (self.units[unit as usize], area * whole.signum())) {
            match unit {
                Unit::Density(density) => {
                    tally.sum += area * density;
                    continue;
                }
                Unit::Class(class) => tally.classes.add(class, area),
                Unit::Value(value) if area > SLIVER * whole.abs() => {
                    (tally.sum, tally.weight) = (tally.sum + area * value, tally.weight + area);
                }
                Unit::Value(_) => continue,
                Unit::Plain => {}
            }
            tally.covered += area;
        }
        (tally.uncovered, tally.least) = (whole.abs() - tally.covered, SLIVER * whole.abs());
        Ok(())
    }
}

//! Brings shapes from their own coordinates to the DEM's columns and rows, and leaves behind what is far away.

use rasputin_raster::{Crs, CrsError, CrsKind, turned_towards};
use rasputin_vector::{Extent, Point, Shape, subdivide};

use super::clip::clip;
use super::grid::Grid;
use crate::Unusable;

/// This near the DEM, a point has a sound place in the DEM's CRS and in the mesh's.
const SURROUNDINGS_M: f64 = 100_000.0;
const PROBES_PER_SIDE: usize = 17;
/// A share of a box's size, for curves that bulge past the points that it was drawn around.
const BULGE: f64 = 0.05;
/// A segment that leaves the surroundings keeps its course in its own CRS, in steps of this share of their size.
const FAR_STEP: f64 = 1.0 / 256.0;

pub(super) struct Route<'a> {
    grid: &'a Grid,
    /// The shapes' CRS, if it is not the DEM's.
    crs: Option<&'a Crs>,
    /// Longitudes repeat after this much, and the DEM's may be a turn off the shapes'.
    turn: Option<f64>,
    /// Around the DEM, in the shapes' coordinates.
    pub dem: Extent,
    surroundings: Extent,
}

/// Shapes in columns and rows.
#[derive(Default)]
pub(super) struct Arrived {
    pub shapes: Vec<Shape>,
    pub left_behind: usize,
    /// Whether any shape lost a part.
    pub cut: bool,
}

impl<'a> Route<'a> {
    /// Without a CRS, the shapes are in the DEM's own coordinates.
    pub fn new(grid: &'a Grid, crs: Option<&'a Crs>) -> Result<Self, CrsError> {
        let crs = crs.filter(|crs| grid.crs.as_ref().is_some_and(|own| !own.is_same(crs)));
        let mut turn = crs.or(grid.crs.as_ref()).and_then(Crs::full_turn);
        let boxes = [grid.nodes(), grid.nodes().grown(grid.cell_m().map(|side| SURROUNDINGS_M / side))];
        let mut probes: Vec<_> = boxes.into_iter().flat_map(probes_over).collect();
        grid.leave(&mut probes, crs)?;
        let [centre, latitude] = probes[PROBES_PER_SIDE.pow(2) / 2];
        if let Some(turn) = turn {
            probes.iter_mut().for_each(|probe| probe[0] = turned_towards(probe[0], centre, turn));
        }
        let (mut dem, mut surroundings) = (Extent::around(&probes[..probes.len() / 2]), Extent::around(&probes));

        if let Some(full) = turn.filter(|full| surroundings.size()[0] > full / 2.0) {
            if grid.crs.as_ref().is_some_and(|own| own.kind == CrsKind::Geographic) {
                (surroundings.min[0], surroundings.max[0]) = (centre - full / 2.0, centre + full / 2.0);
            } else {
                // A pole is near, so any longitude may be.
                let pole = (full / 4.0).copysign(latitude);
                let cap = |around: Extent| Extent::around(&[around.min, around.max, [-full, pole], [full, pole]]);
                (dem, surroundings, turn) = (cap(dem), cap(surroundings), None);
            }
        }
        Ok(Self { grid, crs, turn, dem, surroundings })
    }

    /// The part of a layer with this extent that must be read, if that is not all of it.
    pub fn window(&self, layer: Extent) -> Option<Extent> {
        let windows = self.shifts().map(|shift| self.surroundings.moved_east(shift));
        match windows.filter(|window| window.overlaps(layer)).collect::<Vec<_>>()[..] {
            [window] if !window.contains(layer) => Some(window),
            _ => None,
        }
    }

    /// With `keep_near`, shapes that miss the DEM come along too, if they safely can.
    pub fn carry(&self, shapes: Vec<Shape>, keep_near: bool) -> Result<Arrived, Unusable> {
        let mut departed = Arrived::default();
        for shape in shapes {
            let count = departed.shapes.len();
            self.select(shape, keep_near, &mut departed);
            departed.left_behind += usize::from(departed.shapes.len() == count);
        }
        move_all(&mut departed.shapes, |points| self.grid.enter(points, self.crs))?;

        let mut arrived = Arrived { shapes: Vec::with_capacity(departed.shapes.len()), ..departed };
        for shape in departed.shapes {
            if shape.paths.iter().flatten().all(|&point| self.grid.reach().holds(point)) {
                arrived.shapes.push(shape);
                continue;
            }
            let rest = self.with_a_place(shape)?.and_then(|shape| clip(&shape, self.grid.reach()));
            arrived.cut = true;
            arrived.left_behind += usize::from(rest.is_none());
            arrived.shapes.extend(rest);
        }
        Ok(arrived)
    }

    fn shifts(&self) -> impl Iterator<Item = f64> {
        [0.0].into_iter().chain(self.turn.into_iter().flat_map(|turn| [-turn, turn]))
    }

    /// Adds the parts of `shape` that can be transformed and may matter.
    fn select(&self, mut shape: Shape, keep_near: bool, selected: &mut Arrived) {
        let bends = self.crs.is_some() || self.grid.map.is_some();
        let mut extent = shape.extent();
        if let Some(turn) = self.turn.filter(|_| !self.surroundings.contains(extent)) {
            // This also joins the ends of a segment that steps over the antimeridian.
            let centre = (self.surroundings.min[0] + self.surroundings.max[0]) / 2.0;
            let turned = |[x, y]: Point| [turned_towards(x, centre, turn), y];
            let is_near = |&point: &Point| self.surroundings.holds(turned(point));
            if extent.size()[0] < turn
                && self.surroundings.size()[0] < turn
                && shape.paths.iter().flatten().all(is_near)
            {
                shape.paths.iter_mut().flatten().for_each(|point| *point = turned(*point));
                extent = shape.extent();
            }
        }
        let margin = BULGE * (extent.size().into_iter().chain(self.dem.size())).fold(0.0, f64::max);
        let matters = |shift| keep_near || extent.moved_east(shift).overlaps(self.dem.grown([margin; 2]));
        if self.surroundings.contains(extent) || (!bends && self.turn.is_none()) {
            selected.shapes.extend(matters(0.0).then_some(shape));
            return;
        }
        selected.cut = true;
        for shift in self.shifts().filter(|&shift| matters(shift)) {
            let window = self.surroundings.moved_east(-shift);
            let Some(mut part) = window.overlaps(extent).then(|| clip(&shape, window)).flatten() else { continue };
            let is_on_side =
                |point: Point| (0..2).any(|axis| [window.min[axis], window.max[axis]].contains(&point[axis]));
            let steps = |from: Point, to: Point| match bends && (is_on_side(from) || is_on_side(to)) {
                true => (0..2).map(|k| ((to[k] - from[k]).abs() / window.size()[k] / FAR_STEP) as usize + 1).sum(),
                false => 1,
            };
            part.paths.iter_mut().for_each(|path| *path = subdivide(path, steps));
            part.paths.iter_mut().flatten().for_each(|point| point[0] += shift);
            selected.shapes.push(part);
        }
    }

    /// Breaks a line where its points have no place. A polygon cannot do without any.
    fn with_a_place(&self, shape: Shape) -> Result<Option<Shape>, Unusable> {
        let is_lost = |point: &Point| !point.iter().all(|value| value.is_finite());
        if !shape.is_polygon {
            let paths = shape.paths.iter().flat_map(|path| path.split(is_lost)).map(<[Point]>::to_vec).collect();
            Ok(Some(Shape { paths, ..shape }))
        } else if !shape.paths.iter().flatten().any(is_lost) {
            Ok(Some(shape))
        } else if shape.extent().overlaps(self.grid.nodes()) {
            Err(Unusable::NoPlace)
        } else {
            Ok(None)
        }
    }
}

/// Hands all points to `transform` at once.
pub(super) fn move_all(
    shapes: &mut [Shape],
    transform: impl FnOnce(&mut [Point]) -> Result<(), CrsError>,
) -> Result<(), CrsError> {
    let mut points: Vec<_> = shapes.iter().flat_map(|shape| &shape.paths).flatten().copied().collect();
    transform(&mut points)?;
    shapes.iter_mut().flat_map(|shape| &mut shape.paths).flatten().zip(points).for_each(|(point, to)| *point = to);
    Ok(())
}

fn probes_over(area: Extent) -> impl Iterator<Item = Point> {
    (0..PROBES_PER_SIDE.pow(2)).map(move |index| {
        let steps = [index % PROBES_PER_SIDE, index / PROBES_PER_SIDE];
        [0, 1].map(|axis| area.min[axis] + area.size()[axis] * steps[axis] as f64 / (PROBES_PER_SIDE - 1) as f64)
    })
}

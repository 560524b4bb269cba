//! What the cells of a raster give a triangle.

mod tiles;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rasputin_pog::Class;
use rasputin_raster::{CellLimit, Geometry, Overlap, Shape, Span, Window, turned_towards};
use rasputin_vector::{Extent, Point, between};
use rayon::prelude::*;

use crate::globe::Globe;
use crate::opened::{Frame, Opened, Values};
use crate::tally::{Cover, SLIVER, Tally};
use crate::{Attribute, Region};
use tiles::{Tile, Tiles};

/// A share of a cell that single floats cannot tell from the whole.
const NEARLY_WHOLE: f64 = 1.0 - 1e-6;

pub struct Grid {
    tiles: Tiles,
    geometry: Geometry,
    middle: Point,
    /// Present if the rows are parallels.
    globe: Option<Globe>,
    /// The columns after which a raster that goes round the globe repeats.
    period: Option<i64>,
}

#[derive(Default)]
pub struct Scratch {
    overlap: Overlap,
    spans: Vec<Span>,
    ring: Vec<Point>,
    tile: Option<Arc<Tile>>,
}

impl Grid {
    pub fn open(asked: &Attribute, region: Region) -> Result<Opened, String> {
        let tiles = Tiles::open(asked)?;
        let (geometry, frame) = (tiles.dem.geometry, Frame::new(tiles.dem.crs(), region)?);
        let extent = extent_of(&geometry);
        let window = frame.windows_on(extent).next().ok_or_else(|| frame.no_overlap(extent))?;
        let globe = Globe::of(frame.crs.as_ref()).filter(|_| geometry.axes.is_none());
        let period = globe.map(|globe| (globe.turn / geometry.spacing[0]).round() as i64);
        let period = period.filter(|&period| (1..=geometry.shape.cols as i64).contains(&period));
        let grid = Self { tiles, geometry, middle: between(extent.min, extent.max, 0.5), globe, period };
        CellLimit::PASS.check(grid.windows_in(&frame).map(Window::shape), "give a coarser raster")?;

        // One tile shows most faults, before the time for a mesh is spent.
        let (row, col) = grid.nearest_cell(between(window.min, window.max, 0.5));
        grid.tiles.at(row, col)?;
        let Tiles { class, class_from, ref dem, .. } = grid.tiles;
        let (files, values) = (dem.files.clone(), Values::Grid(Box::new(grid)));
        Ok(Opened {
            asked: asked.clone(),
            class: Some(class),
            class_from,
            frame,
            labels: None,
            files,
            values,
            expected: Vec::new(),
        })
    }

    /// Those in and around the frame's region. `check` is told how many there are so far.
    pub fn classes(
        &self,
        frame: &Frame,
        check: impl Fn(usize) -> Result<(), String> + Sync,
    ) -> Result<Vec<i64>, String> {
        let tiles: Vec<_> = self.windows_in(frame).flat_map(|window| self.tiles.parts_of(window)).collect();
        let add = |mut classes: BTreeSet<i64>, &window: &Window| {
            let values = self.tiles.read(window)?.values;
            classes.extend(values.chunk_by(|a, b| a == b).filter(|run| !run[0].is_nan()).map(|run| run[0] as i64));
            check(classes.len()).map(|()| classes)
        };
        let found =
            tiles.par_iter().try_fold(BTreeSet::new, add).try_reduce(BTreeSet::new, |one, other| Ok(&one | &other));
        Ok(found?.into_iter().collect())
    }

    /// The cells in and around the frame's region.
    fn windows_in(&self, frame: &Frame) -> impl Iterator<Item = Window> {
        frame.windows_on(extent_of(&self.geometry)).filter_map(|Extent { min, max }| {
            let corners = [min, [max[0], min[1]], max, [min[0], max[1]]].map(|corner| self.geometry.position(corner));
            let Extent { min, max } = Extent::around(&corners).grown([1.0; 2]);
            Window::between(min, max, self.geometry.shape)
        })
    }

    pub fn close(&self) {
        self.tiles.close();
    }

    /// What brings a longitude to the raster's side of the globe.
    fn shift(&self, x: f64) -> f64 {
        self.globe.map_or(0.0, |globe| {
            ((turned_towards(x, self.middle[0], globe.turn) - x) / globe.turn).round() * globe.turn
        })
    }

    fn nearest_cell(&self, [x, y]: Point) -> (usize, usize) {
        let ([col, row], Shape { rows, cols }) = (self.geometry.position([x + self.shift(x), y]), self.geometry.shape);
        ((row as usize).min(rows - 1), (col as usize).min(cols - 1))
    }

    fn latitude(&self, row: f64) -> f64 {
        self.geometry.point([0.0, row])[1]
    }

    /// Moves points within their rows, so that equal shares of a cell are equal areas on the ground.
    fn even_out(&self, globe: Globe, ring: &[Point], even: &mut Vec<Point>) {
        even.clear();
        for pair in ring.windows(2) {
            let ([x, y], row) = (pair[0], pair[0][1].floor());
            let widening = globe.radians(self.latitude(row)).tan() * globe.radians(self.geometry.spacing[1]) / 2.0;
            even.push([x, y - widening.clamp(-1.0, 1.0) * (y - row) * (row + 1.0 - y)]);
            // The borders of rows stay, so a side is pinned where it leaves its first row and enters its last.
            let (top, bottom) = if y < pair[1][1] { (pair[0], pair[1]) } else { (pair[1], pair[0]) };
            let mut borders = [top[1].floor() + 1.0, bottom[1].ceil() - 1.0];
            if borders[0] <= borders[1] {
                borders.rotate_left(usize::from(y > top[1]));
                even.extend(borders.map(|at| [between(top, bottom, (at - top[1]) / (bottom[1] - top[1]))[0], at]));
            }
        }
        even.push(even[0]);
    }

    /// Adds `share` of some cells of one tile, each of the area `cell`.
    #[inline]
    fn add(&self, tile: &Tile, cells: Range<usize>, share: f64, cell: f64, tally: &mut Tally) {
        let [weights, observed] = &tile.parts;
        let (mut index, is_plain) = (cells.start, weights.is_none() && observed.is_none());
        for run in tile.values[cells].chunk_by(|a, b| a == b && is_plain) {
            let (value, count) = (run[0], share * run.len() as f64);
            let seen = observed.as_ref().map(|parts| parts[index]).filter(|&part| part < NEARLY_WHOLE).unwrap_or(1.0);
            let (area, seen) = (count * cell, if value.is_nan() { 0.0 } else { seen });
            tally.covered += area * seen;
            tally.uncovered += area * (1.0 - seen);
            match self.tiles.class {
                _ if seen == 0.0 => {}
                Class::Categorical { .. } => tally.classes.add(value as i64, area * seen),
                Class::Extensive => tally.sum += count * value,
                Class::Intensive(_) | Class::Covariate => {
                    let weight = area * weights.as_ref().map_or(1.0, |parts| parts[index]);
                    (tally.sum, tally.weight) = (tally.sum + weight * value, tally.weight + weight);
                }
            }
            index += run.len();
        }
    }

    /// Adds a run of cells that may leave the raster.
    fn add_run(
        &self,
        (row, mut cols): (i64, Range<i64>),
        (share, cell): (f64, f64),
        held: &mut Option<Arc<Tile>>,
        tally: &mut Tally,
    ) -> Result<(), String> {
        let Shape { rows, cols: width } = self.geometry.shape;
        let width = self.period.unwrap_or(width as i64);
        while !cols.is_empty() {
            let (col, left) =
                (self.period.map_or(cols.start, |period| cols.start.rem_euclid(period)), cols.end - cols.start);
            if !(0..rows as i64).contains(&row) || !(0..width).contains(&col) {
                let count = if col < 0 { left.min(-col) } else { left };
                tally.uncovered += share * cell * count as f64;
                cols.start += count;
                continue;
            }
            let (left, row, col) = (left.min(width - col) as usize, row as usize, col as usize);
            let holds = |tile: &Arc<Tile>| {
                row.wrapping_sub(tile.window.row) < tile.window.rows
                    && col.wrapping_sub(tile.window.col) < tile.window.cols
            };
            let tile = match held {
                Some(tile) if holds(tile) => tile,
                _ => held.insert(self.tiles.at(row, col)?),
            };
            let window = tile.window;
            let (first, count) =
                ((row - window.row) * window.cols + col - window.col, left.min(window.col + window.cols - col));
            self.add(tile, first..first + count, share, cell, tally);
            cols.start += count as i64;
        }
        Ok(())
    }
}

fn extent_of(geometry: &Geometry) -> Extent {
    let [east, south] = geometry.last().map(|last| last + 0.5);
    Extent::around(&[[-0.5; 2], [east, -0.5], [east, south], [-0.5, south]].map(|at| geometry.point(at)))
}

impl Cover for Grid {
    type Scratch = Scratch;

    fn place(&self, corner: Point) -> u32 {
        let (row, col) = self.nearest_cell(corner);
        self.tiles.number(row, col) as u32
    }

    fn measure(&self, ring: &mut Vec<Point>, scratch: &mut Scratch, tally: &mut Tally) -> Result<(), String> {
        let shift = self.shift(ring[0][0]);
        ring.iter_mut()
            .for_each(|at| *at = self.geometry.position([at[0] + shift, at[1]]).map(|centred| centred + 0.5));
        let (around, Shape { rows, cols }) = (Extent::around(&*ring), self.geometry.shape);
        if self.period.is_none() && !around.overlaps(Extent { min: [0.0; 2], max: [cols as f64, rows as f64] }) {
            return Ok(());
        }
        if let Some(globe) = self.globe {
            self.even_out(globe, ring, &mut scratch.ring);
            std::mem::swap(ring, &mut scratch.ring);
        }
        // On a grid of the triangle's own, what lies beyond the raster is measured too.
        let [west, north] = around.min.map(f64::floor);
        let own = Shape { rows: (around.max[1] - north) as usize + 1, cols: (around.max[0] - west) as usize + 1 };
        let sides = ring.windows(2).map(|pair| [pair[0], pair[1]].map(|[x, y]| [x - west, y - north]));
        scratch.overlap.spans(sides, own, |span| scratch.spans.push(span));

        let mut cell = 1.0;
        for spans in scratch.spans.chunk_by(|a, b| a.row == b.row) {
            let row = north as i64 + spans[0].row as i64;
            cell = self.globe.map_or(1.0, |globe| globe.density(self.latitude(row as f64)).abs());
            for Span { cols, share, .. } in spans {
                let cols = west as i64 + cols.start as i64..west as i64 + cols.end as i64;
                self.add_run((row, cols), (*share, cell), &mut scratch.tile, tally)?;
            }
        }
        scratch.spans.clear();
        tally.least = SLIVER * cell.min(tally.covered + tally.uncovered);
        Ok(())
    }
}

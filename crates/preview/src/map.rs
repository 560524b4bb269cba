//! Fills the frame, a band of rows to a thread: relief, then lakes, then lines.

use std::ops::Range;

use rasputin_mesh::Kind;
use rayon::prelude::*;
use tiny_skia::{FillRule, Mask, PathBuilder, Transform};

use crate::legend::FRAME_CORNER;
use crate::lines::{Layer, Style};
use crate::page::Page;
use crate::relief::{BLANK, Relief, SAMPLES, Sample};
use crate::tints::{self, Colour, LAKE, NO_MESH, Tints};
use crate::view::View;
use crate::{Polygon, Scene};

const BAND_ROWS: usize = 32;
const ITEMS_PER_TASK: usize = 1 << 15;

/// What the legend has to explain.
pub struct Drawn {
    pub lines: Vec<(Kind, Style)>,
    pub has_edges: bool,
    pub exaggeration: f64,
}

pub fn draw(page: &mut Page, scene: &Scene, view: &View, tints: &Tints, layers: &[Layer]) -> Drawn {
    let [width, height] = view.size;
    let relief = Relief::new(scene.tin, view, tints);
    let bands = height.div_ceil(BAND_ROWS);
    let (triangles, water) = rayon::join(
        || Bins::new(scene.tin.triangles.len(), bands, BAND_ROWS * SAMPLES, |triangle| relief.rows(triangle)),
        || water(scene.lakes, view),
    );
    let bin = |layer: &Layer| Bins::new(layer.segments.len(), bands, BAND_ROWS, |segment| layer.rows(segment));
    let segments: Vec<_> = layers.iter().map(bin).collect();

    let mut frame: Vec<_> = page.rows(FRAME_CORNER, view.size).collect();
    let edges_seen = frame.par_chunks_mut(BAND_ROWS).enumerate().map(|(band, pixels)| {
        let rows = band * BAND_ROWS..band * BAND_ROWS + pixels.len();
        let mut samples = vec![BLANK; rows.len() * width * SAMPLES * SAMPLES];
        let paint = |&triangle: &usize| relief.paint(triangle, rows.start * SAMPLES..rows.end * SAMPLES, &mut samples);
        let edges_seen = triangles.of(band).filter(paint).count();
        let water = water.data()[rows.start * width..].chunks(width);
        for ((pixels, samples), water) in pixels.iter_mut().zip(samples.chunks(width * SAMPLES * SAMPLES)).zip(water) {
            let (upper, lower) = samples.as_chunks::<SAMPLES>().0.split_at(width);
            for (((pixel, upper), lower), &water) in pixels.iter_mut().zip(upper).zip(lower).zip(water) {
                pixel[..3].copy_from_slice(&blend([*upper, *lower].as_flattened(), water, tints));
            }
        }
        let mut cover = vec![0.0; rows.len() * width];
        for (layer, segments) in layers.iter().zip(&segments) {
            segments.of(band).for_each(|segment| layer.cover(segment, rows.clone(), &mut cover));
            let covered = pixels.iter_mut().flat_map(|row| row.iter_mut()).zip(&mut cover);
            for ([red, green, blue, _], share) in covered.filter(|(_, share)| **share > 0.0) {
                [*red, *green, *blue] = tints::mix([*red, *green, *blue], layer.style.colour, std::mem::take(share));
            }
        }
        edges_seen
    });
    let has_edges = edges_seen.sum::<usize>() > 0;
    let lines = layers.iter().rev().map(|layer| (layer.kind, layer.style)).collect();
    Drawn { lines, has_edges, exaggeration: relief.exaggeration }
}

/// The colour of a pixel, of which `water` in 255 parts is lake.
#[inline]
fn blend(samples: &[Sample], water: u8, tints: &Tints) -> Colour {
    let mut sum = [0u32; 3];
    for sample in samples {
        let ground = tints.colours[usize::from(sample.level)];
        let (colour, brightness) = match (sample.level, water) {
            (NO_MESH, _) => ([u8::MAX; 3], u8::MAX),
            (_, 0) => (ground, sample.brightness),
            _ => (tints::mix(ground, LAKE, f32::from(water) / 255.0), sample.brightness),
        };
        sum = [0, 1, 2].map(|k| sum[k] + u32::from(colour[k]) * u32::from(brightness));
    }
    sum.map(|sum| (sum / (255 * samples.len() as u32)) as u8)
}

fn water(lakes: &[Polygon], view: &View) -> Mask {
    let mut mask = Mask::new(view.size[0] as u32, view.size[1] as u32).expect("the frame has a size");
    for lake in lakes {
        let mut path = PathBuilder::new();
        for (index, &[x, y]) in lake.iter().flat_map(|ring| ring.iter().enumerate()) {
            let draw = if index == 0 { PathBuilder::move_to } else { PathBuilder::line_to };
            draw(&mut path, view.pixel_along(0, x) as f32, view.pixel_along(1, y) as f32);
        }
        if let Some(path) = path.finish() {
            mask.fill_path(&path, FillRule::EvenOdd, true, Transform::identity());
        }
    }
    mask
}

/// For each run of items and each band, the items that reach into the band, by their place in the run.
struct Bins(Vec<Vec<Vec<u16>>>);

impl Bins {
    fn new(items: usize, bands: usize, band_rows: usize, rows: impl Fn(usize) -> Range<usize> + Sync) -> Self {
        let run = |task: usize| {
            let mut bins = vec![Vec::new(); bands];
            for (place, item) in (0..).zip(task * ITEMS_PER_TASK..items.min((task + 1) * ITEMS_PER_TASK)) {
                let rows = rows(item);
                if !rows.is_empty() {
                    bins[rows.start / band_rows..rows.end.div_ceil(band_rows)]
                        .iter_mut()
                        .for_each(|bin| bin.push(place));
                }
            }
            bins
        };
        Self((0..items.div_ceil(ITEMS_PER_TASK)).into_par_iter().map(run).collect())
    }

    fn of(&self, band: usize) -> impl Iterator<Item = usize> {
        let runs = self.0.iter().enumerate();
        runs.flat_map(move |(task, bins)| {
            bins[band].iter().map(move |&place| task * ITEMS_PER_TASK + usize::from(place))
        })
    }
}

//! The look of each kind of line, and the pixels that it covers.

use std::ops::Range;

use rasputin_mesh::{Kind, Tin};
use rayon::prelude::*;

use crate::tints::Colour;
use crate::view::View;

#[derive(Clone, Copy)]
pub struct Style {
    pub label: &'static str,
    pub colour: Colour,
    /// In pixels.
    pub width: f32,
}

/// Later kinds are drawn over earlier ones.
const STYLES: [(Kind, &str, Colour, f32); 12] = [
    (Kind::Contour, "Contour", [150, 105, 60], 1.2),
    (Kind::Breakline, "Breakline", [125, 70, 160], 1.6),
    (Kind::Catchment, "Catchment border", [165, 40, 45], 1.6),
    (Kind::Wall, "Wall", [95, 95, 95], 2.0),
    (Kind::Road, "Road", [230, 120, 20], 2.0),
    (Kind::Railway, "Railway", [55, 40, 70], 2.0),
    (Kind::Ditch, "Ditch", [0, 160, 170], 1.6),
    (Kind::Coastline, "Coastline", [20, 60, 110], 1.8),
    (Kind::Lake, "Lake", [40, 110, 185], 1.4),
    (Kind::River, "River", [15, 90, 205], 2.6),
    (Kind::DataEdge, "Edge of the data", [110, 110, 110], 1.6),
    (Kind::Domain, "Outline", [25, 25, 25], 2.4),
];
/// A kind of line is drawn thinner if it would cover more than this share of the frame.
const MOST_COVER: f32 = 0.04;
const THINNEST: f32 = 0.3;

/// All lines of one kind, in pixels.
pub struct Layer {
    pub kind: Kind,
    pub style: Style,
    pub segments: Vec<[[f32; 2]; 2]>,
}

/// The kinds that the mesh has.
pub fn layers(tin: &Tin, view: &View) -> Vec<Layer> {
    let place = |vertex: u32| {
        let [x, y, _] = view.place(tin.points[vertex as usize]);
        [x as f32, y as f32]
    };
    let layer = |&(kind, label, colour, width): &(Kind, _, _, f32)| {
        let lines = tin.lines.iter().filter(|line| line.mask & kind.bit() != 0);
        let segments: Vec<_> = lines.map(|line| line.ends.map(place)).collect();
        let length: f32 = segments.iter().map(|[a, b]| (b[0] - a[0]).hypot(b[1] - a[1])).sum();
        let width = (MOST_COVER * (view.size[0] * view.size[1]) as f32 / length).clamp(THINNEST, width);
        (!segments.is_empty()).then_some(Layer { kind, style: Style { label, colour, width }, segments })
    };
    STYLES.par_iter().filter_map(layer).collect()
}

impl Layer {
    /// The rows of pixels that a segment may touch.
    pub fn rows(&self, segment: usize) -> Range<usize> {
        let [a, b] = self.segments[segment];
        self.around(a[1], b[1])
    }

    /// Raises `cover`, which holds `rows`, to the share of each pixel that a segment hides.
    pub fn cover(&self, segment: usize, rows: Range<usize>, cover: &mut [f32]) {
        let ([a, b], own, stride) = (self.segments[segment], self.rows(segment), cover.len() / rows.len());
        let run = [b[0] - a[0], b[1] - a[1]];
        let square = (run[0] * run[0] + run[1] * run[1]).max(f32::MIN_POSITIVE);
        for row in own.start.max(rows.start)..own.end.min(rows.end) {
            let down = row as f32 + 0.5 - a[1];
            let x_at = |down: f32| a[0] + run[0] * (down / run[1]).clamp(0.0, 1.0);
            let [from, to] =
                if run[1] == 0.0 { [a[0], b[0]] } else { [down - self.reach(), down + self.reach()].map(x_at) };
            for col in self.around(from, to) {
                let across = col as f32 + 0.5 - a[0];
                let along = ((across * run[0] + down * run[1]) / square).clamp(0.0, 1.0);
                let distance = ((across - along * run[0]).powi(2) + (down - along * run[1]).powi(2)).sqrt();
                let share = &mut cover[(row - rows.start) * stride + col];
                *share = share.max((self.reach() - distance).min(1.0).min(self.style.width));
            }
        }
    }

    fn reach(&self) -> f32 {
        self.style.width / 2.0 + 0.5
    }

    fn around(&self, a: f32, b: f32) -> Range<usize> {
        (a.min(b) - self.reach() + 0.5) as usize..(a.max(b) + self.reach() + 0.5) as usize
    }
}

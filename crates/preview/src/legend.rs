//! All that stands around the map: titles, coordinates, the key, the scale bar and north.

use rasputin_mesh::Kind;
use tiny_skia::Transform;

use crate::Scene;
use crate::lines::Style;
use crate::map::Drawn;
use crate::page::{Anchor, INK, Page};
use crate::tints::{Colour, LAKE, Tints};
use crate::view::{View, round_step, ticks};

/// All lengths are in pixels.
pub const FRAME_CORNER: [usize; 2] = [64, 112];
const PANEL_WIDTH: usize = 320;
const FOOT: usize = 60;
const TEXT: f32 = 22.0;
const SMALL_TEXT: f32 = 19.0;
const ROW: f32 = 34.0;
const SWATCH: [f32; 2] = [40.0, 22.0];
const RAMP_HEIGHT: f32 = 240.0;
const LONGEST_BAR: f64 = 240.0;
/// Without the kinds of line.
const PANEL_HEIGHT: f32 = 580.0;
const EDGE: Style = Style { label: "Triangle edge", colour: [130, 130, 120], width: 1.0 };

pub fn page_size(view: &View, kinds_of_line: usize) -> [usize; 2] {
    let panel = PANEL_HEIGHT + ROW * kinds_of_line as f32;
    [FRAME_CORNER[0] + view.size[0] + PANEL_WIDTH, FRAME_CORNER[1] + view.size[1].max(panel as usize) + FOOT]
}

pub fn draw(page: &mut Page, scene: &Scene, view: &View, tints: &Tints, drawn: &Drawn) {
    let [left, top] = FRAME_CORNER.map(|pixel| pixel as f32);
    page.text(scene.title, 30.0, Anchor::Start, [left, 40.0]);
    let subtitle = match drawn.exaggeration {
        1.0 => scene.subtitle.into(),
        times => format!("{} · shading exaggerated {times}×", scene.subtitle),
    };
    page.text(&subtitle, SMALL_TEXT, Anchor::Start, [left, 80.0]);
    frame(page, view);

    let mut panel = Panel { page, left: left + view.size[0] as f32 + 36.0, top };
    panel.heights(tints);
    for &(kind, style) in &drawn.lines {
        if kind == Kind::Lake && !scene.lakes.is_empty() {
            panel.area(style.label, LAKE, style.colour);
        } else {
            panel.line(style);
        }
    }
    if drawn.has_edges {
        panel.line(EDGE);
    }
    panel.scale_bar(view.metres_per_pixel);
    scene.north.into_iter().for_each(|angle| panel.north(angle));
}

fn frame(page: &mut Page, view: &View) {
    const TICK: f32 = 8.0;
    const LEAST_SPACING: usize = 380;
    let ([left, top], size) = (FRAME_CORNER.map(|pixel| pixel as f32), view.size.map(|pixels| pixels as f32));
    page.border([left, top], size, INK);
    let marks = |axis: usize| {
        let ticks = ticks(view.range(axis), view.size[axis].div_ceil(LEAST_SPACING));
        ticks.into_iter().map(move |(tick, text)| (view.pixel_along(axis, tick).floor() as f32, text))
    };
    for (x, text) in marks(0) {
        page.rectangle([left + x, top + size[1]], [1.0, TICK], INK);
        page.text(&text, SMALL_TEXT, Anchor::Middle, [left + x, top + size[1] + 3.0 * TICK]);
    }
    for (y, text) in marks(1) {
        page.rectangle([left - TICK, top + y], [TICK, 1.0], INK);
        page.text(&text, SMALL_TEXT, Anchor::Upright, [left - 3.0 * TICK, top + y]);
    }
}

/// Fills the column beside the map from the top down.
struct Panel<'a> {
    page: &'a mut Page,
    left: f32,
    top: f32,
}

impl Panel<'_> {
    fn heights(&mut self, tints: &Tints) {
        self.page.text("Height (m)", TEXT, Anchor::Start, [self.left, self.top + 10.0]);
        let (top, [low, high]) = (self.top + 44.0, tints.land_m);
        for row in 0..RAMP_HEIGHT as usize {
            let height = high - (high - low) * (row as f64 + 0.5) / f64::from(RAMP_HEIGHT);
            self.page.rectangle([self.left, top + row as f32], [SWATCH[0], 1.0], tints.colour(height));
        }
        self.page.border([self.left, top], [SWATCH[0], RAMP_HEIGHT], INK);
        for (height, text) in ticks(tints.land_m, 3) {
            let share = if high > low { (high - height) / (high - low) } else { 0.5 };
            let y = top + (share as f32 * RAMP_HEIGHT).floor();
            self.page.rectangle([self.left + SWATCH[0], y], [6.0, 1.0], INK);
            self.page.text(&text, SMALL_TEXT, Anchor::Start, [self.left + SWATCH[0] + 14.0, y]);
        }
        self.top = top + RAMP_HEIGHT + ROW;
        if tints.has_sea {
            self.area("0 m or below", tints.colour(0.0), INK);
        }
    }

    fn area(&mut self, label: &str, fill: Colour, outline: Colour) {
        self.page.rectangle([self.left, self.top], SWATCH, fill);
        self.page.border([self.left, self.top], SWATCH, outline);
        self.label(label);
    }

    fn line(&mut self, style: Style) {
        let width = style.width.ceil();
        self.page.rectangle(
            [self.left, self.top + ((SWATCH[1] - width) / 2.0).floor()],
            [SWATCH[0], width],
            style.colour,
        );
        self.label(style.label);
    }

    fn label(&mut self, text: &str) {
        self.page.text(text, TEXT, Anchor::Start, [self.left + SWATCH[0] + 14.0, self.top + SWATCH[1] / 2.0]);
        self.top += ROW;
    }

    fn scale_bar(&mut self, metres_per_pixel: f64) {
        const THICKNESS: f32 = 8.0;
        let metres = round_step(LONGEST_BAR * metres_per_pixel);
        let (length, top) = ((metres / metres_per_pixel).round() as f32, self.top + 48.0);
        self.page.rectangle([self.left, top], [length / 2.0, THICKNESS], INK);
        self.page.border([self.left, top], [length, THICKNESS], INK);
        let text = if metres >= 1000.0 { format!("{} km", metres / 1000.0) } else { format!("{} m", metres as f32) };
        self.page.text("0", SMALL_TEXT, Anchor::Middle, [self.left, top - 18.0]);
        self.page.text(&text, SMALL_TEXT, Anchor::Middle, [self.left + length, top - 18.0]);
        self.top = top + THICKNESS;
    }

    fn north(&mut self, angle: f64) {
        const ARROW: [[f32; 2]; 4] = [[0.0, -26.0], [12.0, 26.0], [0.0, 15.0], [-12.0, 26.0]];
        const TO_LETTER: f32 = 42.0;
        let ([x, y], angle) = ([self.left + 20.0, self.top + 84.0], angle as f32);
        self.page.polygon(&ARROW, Transform::from_rotate(angle.to_degrees()).post_translate(x, y));
        self.page.text("N", TEXT, Anchor::Middle, [x + TO_LETTER * angle.sin(), y - TO_LETTER * angle.cos()]);
    }
}

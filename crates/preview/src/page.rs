//! A white sheet that takes boxes, shapes and text.

use std::io::{self, Write};

use tiny_skia::{Color, FillRule, Paint, PathBuilder, Pixmap, Rect, Transform};
use ttf_parser::{Face, OutlineBuilder};

use crate::tints::Colour;

pub const INK: Colour = [40, 40, 40];
/// 200 to the inch, at which the widest picture fits across a page.
const PIXELS_PER_METRE: u32 = 7874;

pub struct Page {
    pixmap: Pixmap,
    font: Face<'static>,
}

/// The point of a text that is put at the given place. That is always halfway up a digit.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    /// The middle of a text that reads upwards.
    Upright,
}

impl Page {
    pub fn new([width, height]: [usize; 2]) -> Self {
        let mut pixmap = Pixmap::new(width as u32, height as u32).expect("the page has a size");
        pixmap.fill(Color::WHITE);
        Self { pixmap, font: Face::parse(dejavu::sans::regular(), 0).expect("the font is built in") }
    }

    /// The rows of a rectangle, as red, green, blue and an opacity to leave alone.
    pub fn rows(&mut self, [left, top]: [usize; 2], size: [usize; 2]) -> impl Iterator<Item = &mut [[u8; 4]]> {
        let stride = self.pixmap.width() as usize;
        let rows = self.pixmap.data_mut().as_chunks_mut().0.chunks_mut(stride);
        rows.skip(top).take(size[1]).map(move |row| &mut row[left..][..size[0]])
    }

    pub fn rectangle(&mut self, [left, top]: [f32; 2], [width, height]: [f32; 2], colour: Colour) {
        let mut path = PathBuilder::new();
        Rect::from_xywh(left, top, width, height).into_iter().for_each(|rectangle| path.push_rect(rectangle));
        self.fill(path, colour, Transform::identity());
    }

    /// A line one pixel wide, just outside a rectangle.
    pub fn border(&mut self, [left, top]: [f32; 2], [width, height]: [f32; 2], colour: Colour) {
        for y in [top - 1.0, top + height] {
            self.rectangle([left - 1.0, y], [width + 2.0, 1.0], colour);
        }
        for x in [left - 1.0, left + width] {
            self.rectangle([x, top], [1.0, height], colour);
        }
    }

    pub fn polygon(&mut self, corners: &[[f32; 2]], placing: Transform) {
        let mut path = PathBuilder::new();
        path.move_to(corners[0][0], corners[0][1]);
        corners[1..].iter().for_each(|&[x, y]| path.line_to(x, y));
        self.fill(path, INK, placing);
    }

    pub fn text(&mut self, text: &str, size: f32, anchor: Anchor, [x, y]: [f32; 2]) {
        const HALF_A_DIGIT: f32 = 0.365;
        let mut pen = Pen { path: PathBuilder::new(), advance: 0.0 };
        for glyph in text.chars().map(|letter| self.font.glyph_index(letter).unwrap_or_default()) {
            self.font.outline_glyph(glyph, &mut pen);
            pen.advance += f32::from(self.font.glyph_hor_advance(glyph).unwrap_or(0));
        }
        let scale = size / f32::from(self.font.units_per_em());
        let (back, turn) = match anchor {
            Anchor::Start => (0.0, 0.0),
            Anchor::Middle => (pen.advance / 2.0, 0.0),
            Anchor::Upright => (pen.advance / 2.0, -90.0),
        };
        let placing = Transform::from_row(scale, 0.0, 0.0, -scale, -back * scale, HALF_A_DIGIT * size);
        self.fill(pen.path, INK, placing.post_rotate(turn).post_translate(x, y));
    }

    fn fill(&mut self, path: PathBuilder, [red, green, blue]: Colour, placing: Transform) {
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, u8::MAX);
        if let Some(path) = path.finish() {
            self.pixmap.fill_path(&path, &paint, FillRule::Winding, placing, None);
        }
    }

    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.pixmap.width(), self.pixmap.height());
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let (xppu, yppu) = (PIXELS_PER_METRE, PIXELS_PER_METRE);
        encoder.set_pixel_dims(Some(png::PixelDimensions { xppu, yppu, unit: png::Unit::Meter }));
        let opaque: Vec<_> =
            self.pixmap.data().as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
        let mut writer = encoder.write_header()?;
        writer.write_image_data(opaque.as_flattened())?;
        Ok(writer.finish()?)
    }
}

/// Sets glyphs one after the other.
struct Pen {
    path: PathBuilder,
    advance: f32,
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(x + self.advance, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(x + self.advance, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(x1 + self.advance, y1, x + self.advance, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(x1 + self.advance, y1, x2 + self.advance, y2, x + self.advance, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}

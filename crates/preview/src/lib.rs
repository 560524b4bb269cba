//! A picture of a mesh for a report: shaded relief, edges, lines, lakes, a scale bar and a legend.
//!
//! It knows no file and no CRS.

mod legend;
mod lines;
mod map;
mod page;
mod relief;
mod tints;
mod view;

use std::io::{self, Write};

use rasputin_mesh::Tin;

/// The rings of one polygon, which holds what an odd number of them go round.
pub type Polygon = Vec<Vec<[f64; 2]>>;

/// What to draw.
pub struct Scene<'a> {
    pub tin: &'a Tin,
    pub lakes: &'a [Polygon],
    /// The metres on the ground in one unit of x, y and z.
    pub metres_per_unit: [f64; 3],
    /// The angle from the y axis clockwise to true north, in radians, if that is known.
    pub north: Option<f64>,
    pub title: &'a str,
    pub subtitle: &'a str,
}

/// The place at the middle of the picture, where its scale and north should be true.
pub fn centre(tin: &Tin) -> [f64; 2] {
    let [x, y, _] = view::ranges(tin).map(|[low, high]| low.midpoint(high));
    [x, y]
}

/// Draws a mesh that has at least one triangle, as a PNG.
pub fn write(out: impl Write, scene: &Scene) -> io::Result<()> {
    let view = view::View::of(scene);
    let tints = tints::Tints::between(view.heights_m);
    let layers = lines::layers(scene.tin, &view);
    let mut page = page::Page::new(legend::page_size(&view, layers.len()));
    let drawn = map::draw(&mut page, scene, &view, &tints, &layers);
    legend::draw(&mut page, scene, &view, &tints, &drawn);
    page.write_png(out)
}

//! Draws small meshes and looks at their pixels.

use std::io::Cursor;

use rasputin_mesh::{Kind, Line, Tin};
use rasputin_preview::{Polygon, Scene};

/// Where a square mesh lies on the page.
const CORNER: [f64; 2] = [88.0, 136.0];
const SIDE: f64 = 1352.0;

struct Picture {
    width: usize,
    pixels: Vec<u8>,
}

impl Picture {
    fn of(tin: &Tin, lakes: &[Polygon]) -> Self {
        let scene = Scene { tin, lakes, metres_per_unit: [1.0; 3], north: Some(0.0), title: "漢 <&>", subtitle: "" };
        let mut file = Vec::new();
        rasputin_preview::write(&mut file, &scene).unwrap();
        let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        Self { width: reader.next_frame(&mut pixels).unwrap().width as usize, pixels }
    }

    /// At a point of a mesh that is 1,000 m square.
    fn at(&self, x: f64, y: f64) -> [u8; 3] {
        let [col, row] = [CORNER[0] + x / 1000.0 * SIDE, CORNER[1] + (1.0 - y / 1000.0) * SIDE];
        self.pixels.as_chunks().0[row as usize * self.width + col as usize]
    }

    fn brightness(&self, x: f64, y: f64) -> u32 {
        self.at(x, y).into_iter().map(u32::from).sum()
    }
}

fn square(cells: u32, height: impl Fn(f64, f64) -> f64) -> Tin {
    let places = || (0..=cells).map(|step| 1000.0 * f64::from(step) / f64::from(cells));
    let points = places().flat_map(|y| places().map(move |x| [x, y])).map(|[x, y]| [x, y, height(x, y)]).collect();
    let corners = (0..cells).flat_map(|row| (0..cells).map(move |col| row * (cells + 1) + col));
    let triangles = corners.flat_map(|a| [[a, a + 1, a + cells + 2], [a, a + cells + 2, a + cells + 1]]).collect();
    Tin { points, triangles, ..Tin::default() }
}

#[test]
fn light_comes_from_the_north_west() {
    let ridge = |across: f64| 600.0 - (across - 500.0).abs();
    let picture = Picture::of(&square(2, |x, _| ridge(x)), &[]);
    assert!(picture.brightness(250.0, 100.0) > picture.brightness(750.0, 100.0) + 100);
    let picture = Picture::of(&square(2, |_, y| ridge(y)), &[]);
    assert!(picture.brightness(100.0, 750.0) > picture.brightness(100.0, 250.0) + 100);
}

#[test]
fn edges_show_only_where_they_can_be_resolved_and_nothing_falls_between_triangles() {
    let coarse = Picture::of(&square(2, |_, _| 7.0), &[]);
    assert!(coarse.brightness(500.0, 100.0) < coarse.brightness(400.0, 100.0) - 50);
    let fine = Picture::of(&square(700, |_, _| 7.0), &[]);
    let level = coarse.at(400.0, 100.0);
    assert!((1..999).all(|x| (1..999).all(|y| fine.at(f64::from(x), f64::from(y)) == level)));
}

#[test]
fn water_is_blue_within_the_mesh_and_holes_stay_white() {
    let mut tin = square(2, |_, _| 7.0);
    tin.triangles.truncate(6);
    tin.lines.push(Line { ends: [0, 4], mask: Kind::River.bit() | Kind::Catchment.bit() });
    let ring = |[west, south, east, north]: [f64; 4]| vec![[west, south], [east, south], [east, north], [west, north]];
    let lake = vec![ring([600.0, 50.0, 2000.0, 900.0]), ring([800.0, 100.0, 900.0, 200.0])];
    let picture = Picture::of(&tin, &[lake]);
    let is_blue = |x, y| matches!(picture.at(x, y), [red, green, blue] if blue > green && green > red);
    assert_eq!([is_blue(250.0, 250.0), is_blue(700.0, 400.0), is_blue(850.0, 150.0)], [true, true, false]);
    assert_eq!(picture.at(700.0, 800.0), [255; 3]);
}

#[test]
fn a_mesh_far_longer_than_wide_is_drawn() {
    let mut tin = square(50, |x, y| x - y);
    tin.points.iter_mut().for_each(|point| point[1] *= 1e-7);
    tin.lines.push(Line { ends: [0, 50], mask: Kind::Domain.bit() });
    let picture = Picture::of(&tin, &[]);
    let middle_row = &picture.pixels.as_chunks::<3>().0[(112 + 320) * picture.width..][100..1400];
    assert!(middle_row.iter().all(|pixel| pixel[0] < 50));
}

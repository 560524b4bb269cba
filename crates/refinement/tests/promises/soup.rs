//! Random lines and polygons, as nasty as those that users bring, in cells.

use proptest::prelude::*;
use rasputin_mesh::Kind;
use rasputin_noding::{Feature, Role};
use rasputin_raster::Shape;
use rasputin_refinement::Constraints;

type Path = Vec<[f64; 2]>;

/// Paths in shares of the grid's width and height, which may reach past it.
#[derive(Clone, Debug)]
pub enum Dirt {
    Wander(Path),
    /// From node to node, so along grid lines and through nodes.
    OnNodes(Path),
    /// This many lines through one point.
    Star([f64; 2], usize),
    /// A line, and a copy whose ends are off by so many cells.
    Twins([[f64; 2]; 2], [f64; 2]),
    /// A hair off a row of nodes.
    Grazing(f64, [f64; 2]),
    Unit(Path),
    Domain(Path),
}

#[derive(Clone, Debug)]
pub struct Soup {
    pub dirt: Vec<Dirt>,
    pub pixels_per_cell: u32,
    pub start_min_angle_deg: f64,
    pub feet: bool,
}

pub fn soups() -> impl Strategy<Value = Soup> {
    let point = || [-0.1..1.1, -0.1..1.1];
    let path = || prop::collection::vec(point(), 3..8);
    let hair = || (-5.0..-0.5, any::<bool>()).prop_map(|(power, up)| 10f64.powf(power) * if up { 1.0 } else { -1.0 });
    let dirt = prop_oneof![
        path().prop_map(Dirt::Wander),
        path().prop_map(Dirt::OnNodes),
        (point(), 3..20usize).prop_map(|(centre, count)| Dirt::Star(centre, count)),
        ([point(), point()], [hair(), hair()]).prop_map(|(ends, offsets)| Dirt::Twins(ends, offsets)),
        (0.0..1.0, [hair(), hair()]).prop_map(|(row, offsets)| Dirt::Grazing(row, offsets)),
        path().prop_map(Dirt::Unit),
        path().prop_map(Dirt::Domain),
    ];
    let pixels = prop::sample::select(&[1, 7, 1000, 10_000, 10_000, 30_922, Constraints::MAX_PIXELS_PER_CELL]);
    (prop::collection::vec(dirt, 1..5), pixels, prop::sample::select(&[0.0, 25.0, 25.0, 40.0]), any::<bool>()).prop_map(
        |(dirt, pixels_per_cell, start_min_angle_deg, feet)| Soup { dirt, pixels_per_cell, start_min_angle_deg, feet },
    )
}

impl Soup {
    pub fn of(dirt: Vec<Dirt>) -> Self {
        Self { dirt, pixels_per_cell: 10_000, start_min_angle_deg: 25.0, feet: true }
    }

    pub fn on(&self, shape: Shape) -> Constraints {
        let size = [shape.cols as f64 - 1.0, shape.rows as f64 - 1.0];
        let cells = |path: &[[f64; 2]]| -> Path { path.iter().map(|[x, y]| [x * size[0], y * size[1]]).collect() };
        let ring = |path: &Path| vec![cells(&[&path[..], &path[..1]].concat())];
        let features = (0..).zip(&self.dirt).map(|(number, dirt)| {
            let river = |paths: Vec<Path>| (paths, Kind::River, Role::Line);
            let (paths, kind, role) = match dirt {
                Dirt::Wander(path) => river(vec![cells(path)]),
                Dirt::OnNodes(path) => {
                    let nodes: Path = cells(path).iter().map(|point| point.map(f64::round)).collect();
                    river(vec![nodes.windows(2).flat_map(|pair| [pair[0], [pair[1][0], pair[0][1]]]).collect(), nodes])
                }
                &Dirt::Star([x, y], count) => {
                    let arms = (0..count).map(|arm| (arm as f64 * 2.4).sin_cos());
                    river(arms.map(|(dx, dy)| cells(&[[x - dx, y - dy], [x + dx / 3.0, y + dy / 3.0]])).collect())
                }
                Dirt::Twins(ends, offsets) => {
                    let copy = cells(ends).iter().zip(offsets).map(|([x, y], by)| [x + by, y - by / 2.0]).collect();
                    river(vec![cells(ends), copy])
                }
                Dirt::Grazing(row, [first, last]) => {
                    let row = (row * size[1]).round();
                    river(vec![vec![[-0.3, row + first], [size[0] * 0.9, row + last]]])
                }
                Dirt::Unit(path) => (ring(path), Kind::Catchment, Role::Unit(number)),
                Dirt::Domain(path) => (ring(path), Kind::Domain, Role::Domain),
            };
            let pixel = |point: &[f64; 2]| point.map(|cells| (cells * f64::from(self.pixels_per_cell)).round() as i64);
            Feature {
                paths: paths.iter().map(|path| path.iter().map(pixel).collect()).collect(),
                mask: kind.bit(),
                role,
            }
        });
        Constraints {
            pixels_per_cell: [self.pixels_per_cell; 2],
            features: features.collect(),
            start_min_angle_deg: self.start_min_angle_deg,
            feet: self.feet,
        }
    }
}

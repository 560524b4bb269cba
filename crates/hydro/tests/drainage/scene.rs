//! Random terrain with flats, nested depressions and holes, and random lines on it.

use std::f64::consts::TAU;

use fastrand::Rng;
use rasputin_mesh::Kind;
use rasputin_noding::{Feature, Pixel, Role};
use rasputin_raster::{Block, Heights, Shape};

pub const PIXELS: u32 = 10_000;

pub struct Scene {
    pub dem: Block,
    pub features: Vec<Feature>,
    pub outlet: Option<[f64; 2]>,
    rng: Rng,
}

impl Scene {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let shape = Shape { rows: rng.usize(12..48), cols: rng.usize(12..48) };
        let mut bowls = Vec::new();
        for _ in 0..rng.usize(1..6) {
            let (centre, radius) =
                ([shape.cols, shape.rows].map(|count| rng.f64() * count as f64), 3.0 + 12.0 * rng.f64());
            bowls.push((centre, radius, 40.0 * rng.f64() - 10.0));
            bowls.push(([centre[0] + radius / 3.0, centre[1]], radius / 4.0, 10.0 * rng.f64()));
        }
        let [tilt, noise, terrace] =
            [[0.0, 0.1, 1.5], [0.0, 0.3, 4.0], [0.0, 0.0, 2.0]].map(|sizes| sizes[rng.usize(..3)]);
        let heights = (0..shape.rows * shape.cols).map(|node| {
            let (col, row) = ((node % shape.cols) as f64, (node / shape.cols) as f64);
            let depth = |&([x, y], radius, depth): &([f64; 2], f64, f64)| {
                depth * (1.0 - (col - x).hypot(row - y) / radius).max(0.0)
            };
            let height = 20.1 + tilt * (col + row / 3.0) + noise * rng.f64() - bowls.iter().map(depth).sum::<f64>();
            if terrace > 0.0 { height - height.rem_euclid(terrace) } else { height }
        });
        let heights: Vec<_> = heights.collect();
        let heights = if rng.bool() {
            Heights::Double(heights)
        } else {
            Heights::Single(heights.iter().map(|&height| height as f32).collect())
        };
        Self { dem: Block { shape, heights }, features: Vec::new(), outlet: None, rng }
    }

    pub fn with_holes(mut self) -> Self {
        let Shape { rows, cols } = self.dem.shape;
        for _ in 0..self.rng.usize(..4) {
            let (row, col, side) = (self.rng.usize(..rows), self.rng.usize(..cols), self.rng.usize(1..5));
            for row in row..rows.min(row + side) {
                (col..cols.min(col + side)).for_each(|col| self.dem.heights.set(row * cols + col, f64::NAN));
            }
        }
        self
    }

    pub fn with_domain(mut self) -> Self {
        let ring = self.ring([0.5; 2], 0.48);
        self.with(Kind::Domain, Role::Domain, ring)
    }

    /// On a corner of the domain, which must be there.
    pub fn with_outlet(mut self) -> Self {
        self.outlet = Some(self.features[0].paths[0][0].map(|pixel| pixel as f64 / f64::from(PIXELS)));
        self
    }

    pub fn with_lake(mut self) -> Self {
        let centre = [(); 2].map(|()| 0.3 + 0.4 * self.rng.f64());
        let ring = self.ring(centre, 0.15);
        self.with(Kind::Lake, Role::Shore, ring)
    }

    /// A stem and a tributary that pay no heed to the terrain.
    pub fn with_rivers(mut self) -> Self {
        let shares = [0.05, 0.3, 0.5, 0.7, 0.95].map(|east| [east, 0.4 + 0.2 * self.rng.f64()]);
        let stem = shares.map(|share| self.pixel(share));
        let head = [self.rng.f64(), 0.1];
        let tributary = vec![stem[2], self.pixel(head)];
        self.with(Kind::River, Role::Line, stem.into()).with(Kind::River, Role::Line, tributary)
    }

    fn with(mut self, kind: Kind, role: Role, path: Vec<Pixel>) -> Self {
        self.features.push(Feature { paths: vec![path], mask: kind.bit(), role });
        self
    }

    fn ring(&mut self, [x, y]: [f64; 2], radius: f64) -> Vec<Pixel> {
        let corners = self.rng.usize(6..14);
        let mut corner = |index: usize| {
            let (angle, radius) = (TAU * index as f64 / corners as f64, radius * (0.8 + 0.2 * self.rng.f64()));
            self.pixel([x + radius * angle.cos(), y + radius * angle.sin()])
        };
        let mut ring: Vec<_> = (0..corners).map(&mut corner).collect();
        ring.push(ring[0]);
        ring
    }

    /// At these shares of the width and the height.
    fn pixel(&self, [east, south]: [f64; 2]) -> Pixel {
        let Shape { rows, cols } = self.dem.shape;
        [east * (cols - 1) as f64, south * (rows - 1) as f64].map(|at| (at * f64::from(PIXELS)) as i64)
    }
}

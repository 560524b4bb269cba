//! The 25 cell sizes of the global grids, as exact fractions, and how they nest.

use std::fmt;

use num_rational::Ratio;
use rasputin_raster::Shape;

type Fraction = Ratio<u64>;

/// Arcseconds as numerator and denominator. Each main rung divides the next.
const MAIN: [(u64, u64); 16] = [
    (1, 9),
    (1, 3),
    (1, 1),
    (2, 1),
    (10, 1),
    (30, 1),
    (150, 1),
    (300, 1),
    (900, 1),
    (1800, 1),
    (3600, 1),
    (18_000, 1),
    (36_000, 1),
    (108_000, 1),
    (324_000, 1),
    (648_000, 1),
];
const SIDE: [(u64, u64); 9] = [(3, 10), (9, 10), (3, 1), (9, 1), (15, 1), (90, 1), (180, 1), (360, 1), (600, 1)];

/// The share of a cell by which snapping may move a grid's far edge.
const NEGLIGIBLE_DRIFT: f64 = 0.01;

/// A cell size of the ladder. Finer rungs sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rung {
    arcseconds: Fraction,
}

impl Rung {
    /// Finest first.
    pub fn all() -> Vec<Self> {
        let mut rungs: Vec<_> = MAIN.into_iter().chain(SIDE).map(|size| Self { arcseconds: size.into() }).collect();
        rungs.sort();
        rungs
    }

    /// The rung with this many arcseconds, written like `30` or `1/3`.
    pub fn from_arcseconds(text: &str) -> Option<Self> {
        let rung = Self { arcseconds: text.trim().parse().ok()? };
        Self::all().contains(&rung).then_some(rung)
    }

    /// The rung that a grid with these cells, in degrees, was meant to have.
    pub fn snap([dx, dy]: [f64; 2], shape: Shape) -> Option<Self> {
        Self::all().into_iter().find(|rung| {
            let fits = |size: f64, count: usize| (size / rung.degrees() - 1.0).abs() * count as f64 <= NEGLIGIBLE_DRIFT;
            fits(dx, shape.cols) && fits(dy, shape.rows)
        })
    }

    pub fn arcseconds(self) -> Fraction {
        self.arcseconds
    }

    /// The canonical cell size: one division of exact integers gives the nearest double.
    pub fn degrees(self) -> f64 {
        *self.arcseconds.numer() as f64 / (self.arcseconds.denom() * 3600) as f64
    }

    /// The size of the global grid.
    pub fn shape(self) -> Shape {
        let rows = (Fraction::from(180 * 3600) / self.arcseconds).to_integer() as usize;
        Shape { rows, cols: 2 * rows }
    }

    pub fn is_main(self) -> bool {
        MAIN.contains(&self.arcseconds.into())
    }

    /// How many cells of this rung lie along one of `coarser`, if they nest.
    pub fn factor_to(self, coarser: Self) -> Option<u64> {
        let ratio = coarser.arcseconds / self.arcseconds;
        ratio.is_integer().then(|| ratio.to_integer())
    }

    /// The finest main rung that this one divides: itself, for a main rung.
    pub fn join(self) -> Self {
        let join = Self::all().into_iter().find(|&rung| rung.is_main() && self.factor_to(rung).is_some());
        join.expect("every rung divides the top one")
    }

    /// The factors of a global POG's overviews, finest first.
    pub fn overview_levels(self) -> Vec<u64> {
        let join = self.join();
        let on_the_way = |rung: Self| if rung.is_main() { rung >= join } else { rung.factor_to(join).is_some() };
        let levels = Self::all().into_iter().filter(|&rung| rung > self && on_the_way(rung));
        levels.filter_map(|rung| self.factor_to(rung)).collect()
    }
}

/// The name used in files, such as `3-10sec`.
impl fmt::Display for Rung {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}sec", self.arcseconds.to_string().replace('/', "-"))
    }
}

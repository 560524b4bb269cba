//! The 25 cell sizes of the global grids, as exact fractions, and how they nest.

use std::fmt;
use std::str::FromStr;

use num_rational::Ratio;
use rasputin_raster::{Geometry, Shape};

use crate::Extent;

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

    /// The nodes of some of this rung's cells: their centres, moved back by half of a shift of `undone` degrees.
    pub fn geometry(self, cells: Extent, undone: f64) -> Geometry {
        let inset = (self.degrees() - undone) / 2.0;
        let global = Geometry::new(cells.shape(), [-180.0 + inset, 90.0 - inset], [self.degrees(); 2]);
        Geometry { first: cells.start().map(|index| index as f64), ..global }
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

impl FromStr for Rung {
    type Err = String;

    /// Takes arcseconds as people write them: `3`, `1/3`, `0.3`, `0.333` or `1-3sec`.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().trim_end_matches("sec");
        let (over, under) = text.split_once(['/', '-']).unwrap_or((text, "1"));
        let size =
            over.trim().parse::<f64>().ok().zip(under.trim().parse::<f64>().ok()).map(|(over, under)| over / under);
        let size =
            size.filter(|size| size.is_finite() && *size > 0.0).ok_or("give arcseconds such as 3, 1/3 or 0.3")?;
        let (all, ratio) = (Self::all(), |rung: &Self| size / (rung.degrees() * 3600.0));
        // A third and a ninth have no exact decimal, so three digits will do.
        let slack = |rung: &Self| if rung.arcseconds.denom().is_multiple_of(3) { 1.1e-3 } else { 1e-12 };
        all.iter().copied().find(|rung| (ratio(rung) - 1.0).abs() <= slack(rung)).ok_or_else(|| {
            let above = all.partition_point(|rung| ratio(rung) > 1.0).clamp(1, all.len() - 1);
            let [finer, coarser] = [all[above - 1], all[above]].map(Self::arcseconds);
            format!("no rung has that many arcseconds; the nearest are {finer} and {coarser}")
        })
    }
}

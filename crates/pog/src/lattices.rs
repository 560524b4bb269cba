//! Sorts tiles by the lattice that their nodes lie on, and finds the one that a mosaic of them takes.

use rasputin_raster::{Bounds, Crs, Geometry, Shape, Window};

use crate::Dem;

/// The share of a cell by which a tile's corners may miss a lattice and still lie on it.
const ON_LATTICE: f64 = 0.01;
/// Cells whose areas differ by less than this share are equally fine.
const SAME_AREA: f64 = 1e-3;

/// The first and the last column and row.
pub(crate) type Corners = [[f64; 2]; 2];

/// Tiles that mosaic by whole indices, on the lattice of the first.
pub(crate) struct Lattice(pub Vec<Dem>);

impl Lattice {
    pub fn geometry(&self) -> &Geometry {
        &self.0[0].geometry
    }

    /// Of each tile.
    pub fn corners(&self) -> impl Iterator<Item = Corners> {
        self.0.iter().map(|tile| {
            let first = self.geometry().position(tile.geometry.node(0, 0)).map(f64::round);
            [first, [0, 1].map(|axis| first[axis] + tile.geometry.last()[axis])]
        })
    }

    /// 0 if its cells are as fine as those of `finest`, and more the coarser they are.
    pub fn coarseness(&self, finest: &Geometry) -> u32 {
        ((cell_area(self.geometry()) / cell_area(finest)).ln() / SAME_AREA) as u32
    }

    fn holds(&self, tile: &Geometry) -> bool {
        let [first, last] = [[0.0; 2], tile.last()].map(|corner| self.geometry().position(tile.point(corner)));
        (0..2).all(|axis| {
            let whole = first[axis].round();
            (first[axis] - whole).abs().max((last[axis] - whole - tile.last()[axis]).abs()) <= ON_LATTICE
        })
    }
}

fn cell_area(geometry: &Geometry) -> f64 {
    geometry.spacing[0] * geometry.spacing[1]
}

/// The finest first, and of equally fine ones that with the most nodes. The order of `tiles` has no say.
pub(crate) fn sorted(mut tiles: Vec<Dem>) -> Vec<Lattice> {
    join_across_antimeridian(&mut tiles);
    tiles.sort_by(|one, other| {
        let ([x, y], [other_x, other_y]) = (one.geometry.node(0, 0), other.geometry.node(0, 0));
        let by_name = || (one.name.file_name(), &one.name).cmp(&(other.name.file_name(), &other.name));
        other_y.total_cmp(&y).then(x.total_cmp(&other_x)).then_with(by_name)
    });
    let mut lattices: Vec<Lattice> = Vec::new();
    for tile in tiles {
        match lattices.iter_mut().find(|lattice| lattice.holds(&tile.geometry)) {
            Some(lattice) => lattice.0.push(tile),
            None => lattices.push(Lattice(vec![tile])),
        }
    }
    let geometries = lattices.iter().map(|lattice| *lattice.geometry());
    if let Some(finest) = geometries.min_by(|one, other| cell_area(one).total_cmp(&cell_area(other))) {
        lattices.sort_by_cached_key(|lattice| {
            let nodes: usize = lattice.0.iter().map(|tile| Window::whole(tile.geometry.shape).nodes()).sum();
            (lattice.coarseness(&finest), std::cmp::Reverse(nodes))
        });
    }
    lattices
}

/// The grid on a lattice that holds all of `corners`, and their places in it.
pub(crate) fn around(lattice: &Geometry, corners: &[Corners]) -> (Geometry, Vec<Window>) {
    let least = [0, 1].map(|axis| corners.iter().map(|[first, _]| first[axis]).fold(f64::INFINITY, f64::min));
    let place = |[first, last]: &Corners| {
        let [col, row] = [0, 1].map(|axis| (first[axis] - least[axis]) as usize);
        let [cols, rows] = [0, 1].map(|axis| (last[axis] - first[axis] + 1.0) as usize);
        Window { row, col, rows, cols }
    };
    let places: Vec<_> = corners.iter().map(place).collect();
    let shape = places.iter().copied().reduce(Window::joined).map_or(Shape { rows: 0, cols: 0 }, Window::shape);
    (Geometry { shape, first: [0, 1].map(|axis| lattice.first[axis] + least[axis]), ..*lattice }, places)
}

/// Counts longitudes on from the widest gap between tiles, if that makes the mosaic narrower.
fn join_across_antimeridian(tiles: &mut [Dem]) {
    let Some(turn) = tiles[0].crs().and_then(Crs::full_turn) else { return };
    let mut spans: Vec<_> = tiles.iter().map(|tile| Bounds::of(&tile.geometry)).collect();
    spans.sort_by(|one, other| one.west.rem_euclid(turn).total_cmp(&other.west.rem_euclid(turn)));
    let end_of = |span: &Bounds| span.west.rem_euclid(turn) + span.east - span.west;
    let mut reached = spans.iter().map(end_of).fold(f64::MIN, f64::max) - turn;
    let (mut widest, mut start) = (f64::MIN, 0.0);
    for span in &spans {
        let gap = span.west.rem_euclid(turn) - reached;
        if gap > widest {
            (widest, start) = (gap, span.west);
        }
        reached = reached.max(end_of(span));
    }
    let [west, east] = spans.iter().fold([f64::MAX, f64::MIN], |[w, e], span| [w.min(span.west), e.max(span.east)]);
    if turn - widest + tiles[0].geometry.spacing[0] >= east - west {
        return;
    }
    for Dem { geometry, on_global_grid, .. } in tiles {
        let shift = turn * ((start - geometry.node(0, 0)[0]) / turn).ceil();
        match on_global_grid {
            true => geometry.first[0] += (shift / geometry.spacing[0]).round(),
            false => geometry.origin[0] += shift,
        }
    }
}

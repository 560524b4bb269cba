//! What counts as a node, and which corners a height needs. `reading.rs` shows that sentinels arrive here as NaN.

use rasputin_raster::{Block, Geometry, Heights, Shape, bilinear};

struct Grid {
    geometry: Geometry,
    values: Vec<f64>,
}

impl Grid {
    fn new(rows: usize, cols: usize, origin: [f64; 2], spacing: [f64; 2]) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let values = (0..rows * cols).map(|_| random.f64() * 1000.0).collect();
        Self { geometry: Geometry::new(Shape { rows, cols }, origin, spacing), values }
    }

    fn utm(rows: usize, cols: usize) -> Self {
        Self::new(rows, cols, [500_000.0, 7_900_000.0], [10.0, 5.0])
    }

    fn value(&self, row: usize, col: usize) -> f64 {
        self.values[row * self.geometry.shape.cols + col]
    }

    fn nodes(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let Shape { rows, cols } = self.geometry.shape;
        (0..rows * cols).map(move |index| (index / cols, index % cols))
    }

    fn sampler(&self, void: Option<(usize, usize)>) -> impl Fn([f64; 2]) -> Option<f64> {
        let values = self.nodes().zip(&self.values).map(|(node, &z)| if Some(node) == void { f64::NAN } else { z });
        let block = Block { shape: self.geometry.shape, heights: Heights::Double(values.collect()) };
        move |point| bilinear(&self.geometry, &block, point)
    }
}

fn next_floats([x, y]: [f64; 2]) -> [[f64; 2]; 4] {
    [[x.next_up(), y], [x.next_down(), y], [x, y.next_up()], [x, y.next_down()]]
}

#[test]
fn a_node_depends_on_its_own_value_alone() {
    let grid = Grid::utm(4, 5);
    for void in grid.nodes() {
        let sample = grid.sampler(Some(void));
        for (row, col) in grid.nodes() {
            let expected = ((row, col) != void).then(|| grid.value(row, col));
            assert_eq!(sample(grid.geometry.node(row, col)), expected, "{row}, {col} with a void at {void:?}");
        }
    }
}

#[test]
fn any_other_point_needs_all_four_corners() {
    let grid = Grid::utm(4, 5);
    let [x, y] = grid.geometry.node(1, 1);
    for point in [[x + 3.0, y - 2.0], [x + 3.0, y], [x, y - 2.0], [x.next_up(), y], [x, y.next_down()]] {
        assert_eq!(grid.sampler(Some((2, 2)))(point), None, "{point:?}");
        assert!(grid.sampler(Some((3, 3)))(point).is_some(), "{point:?}");
    }
}

#[test]
fn the_last_row_and_column_belong_to_the_cell_before() {
    let grid = Grid::utm(4, 5);
    let [x, y] = grid.geometry.node(3, 4);
    assert_eq!(grid.sampler(None)([x - 5.0, y]), Some((grid.value(3, 3) + grid.value(3, 4)) / 2.0));
    assert_eq!(grid.sampler(Some((2, 3)))([x - 5.0, y]), None);
    assert_eq!(grid.sampler(Some((2, 3)))([x, y + 1.0]), None);
}

#[test]
fn heights_between_nodes_follow_the_formula_to_the_bit() {
    let grid = Grid::utm(4, 5);
    let (sample, mut random) = (grid.sampler(None), fastrand::Rng::with_seed(2));
    for _ in 0..1000 {
        let [x, y] = [500_000.0 + 40.0 * random.f64(), 7_900_000.0 - 15.0 * random.f64()];
        let (across, down) = ((x - 500_000.0) / 10.0, (7_900_000.0 - y) / 5.0);
        let (tx, ty) = (across.fract(), down.fract());
        let [nw, ne, sw, se] = [0, 1, 2, 3].map(|k| grid.value(down as usize + k / 2, across as usize + k % 2));
        assert_eq!(sample([x, y]), Some((1.0 - ty) * ((1.0 - tx) * nw + tx * ne) + ty * ((1.0 - tx) * sw + tx * se)));
    }
}

#[test]
fn nodes_are_exact_where_the_spacing_is_not() {
    let grid = Grid::new(200, 300, [500_000.3, 7_900_000.7], [0.7, 0.3]);
    let sample = grid.sampler(None);
    assert!(grid.nodes().all(|(row, col)| sample(grid.geometry.node(row, col)) == Some(grid.value(row, col))));
}

#[test]
fn only_the_point_made_from_a_column_and_row_is_that_node() {
    let mut random = fastrand::Rng::with_seed(3);
    for (origin, spacing) in [([0.0, 100.0], 1.0), ([0.5, 64.25], 0.125), ([0.1, 100.1], 0.1)] {
        let grid = Grid::new(30, 40, origin, [spacing; 2]);
        let geometry = grid.geometry;
        for (row, col) in grid.nodes() {
            let [across, down] = [col as f64, row as f64];
            let node = geometry.point([across, down]);
            assert_eq!(node, [origin[0] + across * spacing, origin[1] - down * spacing]);
            assert_eq!(geometry.node_at(node), Some((row, col)));
            let between = [[0.5, 0.0], [0.0, 0.5], [random.f64(), random.f64()]];
            let between = between.map(|[right, lower]| geometry.point([across + right, down + lower]));
            assert!(next_floats(node).into_iter().chain(between).all(|point| geometry.node_at(point).is_none()));
        }
    }
}

#[test]
fn nothing_lies_outside_the_nodes() {
    let grid = Grid::utm(4, 5);
    let ([west, north], [east, south]) = (grid.geometry.node(0, 0), grid.geometry.node(3, 4));
    let xs = [west.next_down(), east.next_up(), east + 10.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
    let ys = [north.next_up(), south.next_down(), south - 5.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
    for point in xs.map(|x| [x, north]).into_iter().chain(ys.map(|y| [west, y])) {
        assert_eq!((grid.geometry.node_at(point), grid.sampler(None)(point)), (None, None), "{point:?}");
    }
}

#[test]
fn a_single_row_or_column_has_nodes_but_no_heights() {
    for grid in [Grid::utm(1, 5), Grid::utm(5, 1)] {
        for (row, col) in grid.nodes() {
            let node = grid.geometry.node(row, col);
            assert_eq!(grid.geometry.node_at(node), Some((row, col)));
            assert!(next_floats(node).into_iter().chain([node]).all(|point| grid.sampler(None)(point).is_none()));
        }
    }
}

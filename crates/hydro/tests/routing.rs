//! Flow and catchments against brute force, on terrain with flats, nested depressions and holes.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rasputin_hydro::{CellSizes, Flow, Land, Polygon, Position, Surface};
use rasputin_raster::{Block, Heights, Shape, Window};

fn block(cols: usize, heights: Vec<f32>) -> Block {
    Block { shape: Shape { rows: heights.len() / cols, cols }, heights: Heights::Single(heights) }
}

fn terrain() -> impl Strategy<Value = Block> {
    (3..28usize, 3..28usize, 2..30u8, 0..3usize, 0..4u8).prop_flat_map(|(rows, cols, levels, tilt, holes)| {
        prop::collection::vec((0..levels, 0..60u8), rows * cols).prop_map(move |nodes| {
            let height = |(index, (level, lot)): (usize, (u8, u8))| match lot < holes && index > 0 {
                true => f32::NAN,
                false => f32::from(level) + (tilt * (index / cols + (index % cols).abs_diff(cols / 2))) as f32 - 5.0,
            };
            block(cols, nodes.into_iter().enumerate().map(height).collect())
        })
    })
}

fn route(dem: &Block, cells: &CellSizes) -> Flow {
    Flow::new(Surface::read(dem, Window::whole(dem.shape), cells).unwrap())
}

fn nodes(dem: &Block) -> Vec<[usize; 2]> {
    let all = (0..dem.shape.rows).flat_map(|row| (0..dem.shape.cols).map(move |col| [col, row]));
    all.filter(|&[col, row]| !dem.heights.get(row * dem.shape.cols + col).is_nan()).collect()
}

/// The columns and rows that water passes from a node on.
fn path(flow: &Flow, from: [usize; 2]) -> Vec<[usize; 2]> {
    let all = std::iter::successors(Some(flow.surface.node(from)), |&node| Some(flow.receiver(node)));
    let valid = all.take_while(|&node| !flow.surface.is_void(node)).take(10_000);
    valid.map(|node| flow.surface.position(node).map(|at| at as usize)).collect()
}

/// The level that each node must be flooded to, by lowering all levels until none changes.
fn spill_levels(dem: &Block) -> Vec<f64> {
    let Shape { rows, cols } = dem.shape;
    let mut levels = vec![f64::INFINITY; rows * cols];
    loop {
        let before = levels.clone();
        for [col, row] in nodes(dem) {
            for (c, r) in (0..9).map(|k| ((col + k % 3).wrapping_sub(1), (row + k / 3).wrapping_sub(1))) {
                let is_out = c >= cols || r >= rows || dem.heights.get(r * cols + c).is_nan();
                let beyond = if is_out { f64::NEG_INFINITY } else { levels[r * cols + c] };
                levels[row * cols + col] = levels[row * cols + col].min(beyond.max(dem.heights.get(row * cols + col)));
            }
        }
        if levels == before {
            return levels;
        }
    }
}

fn edges(polygons: &[Polygon]) -> impl Iterator<Item = (Position, Position)> {
    polygons.iter().flatten().flat_map(|ring| ring.windows(2)).map(|pair| (pair[0], pair[1]))
}

fn area(polygons: &[Polygon]) -> f64 {
    edges(polygons).map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>() / 2.0
}

fn holds(polygons: &[Polygon], [x, y]: Position) -> bool {
    let crossed = edges(polygons).filter(|(a, b)| (a[1] > y) != (b[1] > y));
    crossed.filter(|(a, b)| x < a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1])).count() % 2 == 1
}

fn land(dem: &Block) -> Land<'_> {
    Land { heights: dem, cells: &|_| Ok(CellSizes::uniform(10.0, 10.0)), max_nodes: usize::MAX }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 300, ..ProptestConfig::default() })]

    #[test]
    fn water_leaves_over_the_lowest_pass_and_areas_add_up(dem in terrain()) {
        let Shape { rows, cols } = dem.shape;
        let flow = route(&dem, &CellSizes { sides: vec![[10.0, 30.0], [20.0, 30.0]], squareness: 1.0 });
        let (levels, areas, exits) = (spill_levels(&dem), flow.contributing_areas(), flow.exits());
        let mut expected = vec![0.0; rows * cols];
        for [col, row] in nodes(&dem) {
            let path = path(&flow, [col, row]);
            prop_assert!(path.len() <= rows * cols);
            let highest = path.iter().map(|[c, r]| dem.heights.get(r * cols + c)).fold(f64::MIN, f64::max);
            prop_assert_eq!(highest, levels[row * cols + col]);
            prop_assert_eq!(exits[flow.surface.node([col, row])] as usize, flow.surface.node(path[path.len() - 1]));
            path.iter().for_each(|[c, r]| expected[r * cols + c] += 300.0 * (1.0 + row as f64 / (rows - 1) as f64));
        }
        for [col, row] in nodes(&dem) {
            prop_assert!((f64::from(areas[flow.surface.node([col, row])]) / expected[row * cols + col] - 1.0).abs() < 1e-5);
        }
    }

    #[test]
    fn units_tile_the_catchment_and_hold_their_reaches(dem in terrain(), cells in 2..20u8) {
        let flow = route(&dem, &CellSizes::uniform(10.0, 10.0));
        let areas = flow.contributing_areas();
        let inland = nodes(&dem).into_iter().filter(|&at| path(&flow, at).len() > 1);
        let Some(outlet) = inland.max_by_key(|&at| areas[flow.surface.node(at)] as u32) else { return Ok(()) };
        let found = land(&dem).catchment(outlet.map(|at| at as f64), Some(0.0), Some(100.0 * f64::from(cells))).unwrap();
        let count = nodes(&dem).into_iter().filter(|&at| path(&flow, at).contains(&outlet)).count() as f64;
        prop_assert_eq!((found.outlet, found.area_m2), (outlet, 100.0 * count));
        prop_assert!(holds(&found.outline, outlet.map(|at| at as f64)));
        prop_assert!((area(&found.outline) - count).abs() < 1.0 + 0.05 * count);
        prop_assert_eq!(found.reaches.is_empty(), count < f64::from(cells));
        for reach in &found.reaches {
            for pair in reach.line.windows(2) {
                prop_assert!(holds(&reach.unit, [0, 1].map(|k| (pair[0][k] + pair[1][k]) / 2.0)), "{reach:?}");
            }
            let end = reach.line[reach.line.len() - 1];
            match reach.downstream {
                Some(below) => prop_assert_eq!(end, found.reaches[below as usize - 1].line[0]),
                None => prop_assert!(edges(&found.outline).any(|(corner, _)| corner == end)),
            }
            let above: Vec<_> = found.reaches.iter().filter(|other| other.downstream == Some(reach.id)).collect();
            let highest = above.iter().map(|other| other.strahler).max().unwrap_or(0);
            let is_tie = above.iter().filter(|other| other.strahler == highest).count() != 1;
            prop_assert_eq!(reach.strahler, highest + u32::from(is_tie));
            // Each edge of a unit is an edge of the outline, or of a neighbour the other way round.
            for (a, b) in edges(&reach.unit) {
                let shared = found.reaches.iter().flat_map(|other| edges(&other.unit)).filter(|&edge| edge == (b, a));
                prop_assert_eq!(shared.chain(edges(&found.outline).filter(|&edge| edge == (a, b))).count(), 1);
            }
        }
    }
}

/// Valleys 100 nodes apart that fall to the south, from a ridge at row 500.
fn valleys() -> Block {
    let height = |index: usize| (index % 100).abs_diff(50) as f32 - 0.1 * (index / 1500).abs_diff(500) as f32;
    block(1500, (0..1500 * 1200).map(height).collect())
}

#[test]
fn the_window_grows_with_the_catchment_and_no_further() {
    let dem = valleys();
    let found = land(&dem).catchment([753.0, 1100.0], None, None).unwrap();
    assert_eq!((found.outlet, found.moved_m, found.cut), ([750, 1100], 30.0, None));
    let flow = route(&dem, &CellSizes::uniform(10.0, 10.0));
    assert_eq!(found.area_m2, f64::from(flow.contributing_areas()[flow.surface.node([750, 1100])]));
    assert!(found.window.nodes() < 1500 * 1200 && found.window.row < 500, "{:?}", found.window);
    assert!(edges(&found.outline).count() < 20);
}

#[test]
fn a_lake_that_is_longer_than_the_first_window_is_found_whole() {
    // A level trough from column 20 on, which spills at column 1400.
    let height = |index: usize| match (index % 1500, (index / 1500).abs_diff(10)) {
        (..20, _) | (_, 9..) => -50.0,
        (20, _) | (_, 8) => 9.0,
        (col @ 1400.., off) => off as f32 - (col - 1399) as f32 / 10.0,
        _ => 0.0,
    };
    let dem = block(1500, (0..1500 * 21).map(height).collect());
    let found = land(&dem).catchment([1450.0, 10.0], Some(0.0), None).unwrap();
    assert!(found.area_m2 > 100.0 * 1370.0 * 13.0, "{}", found.area_m2);
}

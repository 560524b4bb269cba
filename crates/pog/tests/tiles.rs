//! Boxes, tile names, tile matrices, and the areas of cells that nest.

use std::collections::HashSet;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rasputin_pog::{DegreeBox, Extent, Rung, TileIndex, TileName, tile_matrix_set};

fn rung(arcseconds: &str) -> Rung {
    arcseconds.parse().unwrap()
}

#[test]
fn names_and_indices_are_a_bijection_over_every_matrix() {
    let set = tile_matrix_set();
    assert_eq!(set["tileMatrices"].as_array().unwrap().len(), 25);
    for (rung, matrix) in Rung::all().into_iter().zip(set["tileMatrices"].as_array().unwrap()) {
        let [rows, cols, height, width] = ["matrixHeight", "matrixWidth", "tileHeight", "tileWidth"]
            .map(|key| matrix[key].as_u64().unwrap() as usize);
        assert_eq!((rows * height, cols * width), (rung.shape().rows, rung.shape().cols));
        let mut names = HashSet::new();
        for (row, col) in (0..rows).flat_map(|row| (0..cols).map(move |col| (row, col))) {
            let index = TileIndex { row: row as u32, col: col as u32 };
            let place = rung.tile_at(index).unwrap();
            let cells = Extent { row: (row * height) as i64, col: (col * width) as i64, rows: height, cols: width };
            assert_eq!((rung.cells_in(place), rung.tile_index(place)), (Some(cells), Some(index)));
            // The finer rungs have the names of 2 arcseconds.
            if rung.arcseconds() >= 2.into() {
                let name = TileName { stem: "a_b".into(), rung, place };
                assert_eq!(TileName::of(Path::new(&name.to_string())).as_ref(), Some(&name));
                assert!(names.insert(name.to_string()));
            }
        }
        assert_eq!(rung.tile_at(TileIndex { row: rows as u32, col: 0 }), None);
        assert_eq!(rung.tile_at(TileIndex { row: 0, col: cols as u32 }), None);
    }
    assert_eq!(set["tileMatrices"][6]["tileWidth"], 6000);
}

#[test]
fn names_are_those_of_the_specification() {
    let name = TileName::of(Path::new("x/lulc_esa_2020_10sec_40N_130W_10_10.tif")).unwrap();
    assert_eq!((&*name.stem, name.rung.tile_index(name.place)), ("lulc_esa_2020", Some(TileIndex { row: 4, col: 5 })));
    let padded = TileName::of(Path::new("a_3-10sec_00N_005W_01_01.tif")).unwrap();
    assert_eq!(padded.to_string(), "a_3-10sec_0N_5W_1_1.tif");
    assert_eq!(TileName::of(Path::new("lulc_10sec_10deg_N40W130.tif")), None);
    assert_eq!(rung("10").tile_index(DegreeBox { south: 20, west: 30, height: 30, width: 60 }), None);
    assert_eq!(rung("10").tile_index(DegreeBox { south: 25, west: 30, height: 10, width: 10 }), None);
    let stems = ["a_1-3sec.tif", "a_7sec.tif", "a_1sec_0N_0E_2_2.tif"].map(|name| TileName::stem_of(Path::new(name)));
    assert_eq!(stems, ["a", "a_7sec", "a"]);
}

#[test]
fn a_box_snaps_outward_and_stays_on_the_globe() {
    let snapped = |sides: [f64; 4]| rung("900").snap_box(sides.into()).map(|cells| rung("900").bounds(cells).into());
    assert_eq!(snapped([10.1, 20.0 - 1e-10, 30.0 + 1e-10, 40.01]), Ok([10.0, 20.0, 30.0, 40.25]));
    assert_eq!(snapped([-190.0, -95.0, 190.0, 95.0]), Ok([-180.0, -90.0, 180.0, 90.0]));
    for sides in
        [[170.0, 0.0, -170.0, 1.0], [170.0, 0.0, 190.0, 1.0], [0.0, 91.0, 1.0, 92.0], [0.0, 0.0, 1.0, f64::NAN]]
    {
        assert!(snapped(sides).is_err(), "{sides:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn the_bounds_of_cells_snap_to_those_cells(rung in prop::sample::select(Rung::all()), at in any::<[u32; 2]>()) {
        let [row, col] = [at[0] as usize % rung.shape().rows, at[1] as usize % rung.shape().cols].map(|at| at as i64);
        let cell = Extent { row, col, rows: 1, cols: 1 };
        prop_assert_eq!(rung.snap_box(rung.bounds(cell)), Ok(cell));
    }

    #[test]
    fn the_areas_of_children_sum_to_that_of_their_parent(
        pair in prop::sample::subsequence(Rung::all(), 2).prop_filter("they nest", |pair| {
            pair[0].factor_to(pair[1]).is_some_and(|factor| factor <= 20_000)
        }),
        at in prop_oneof![Just(0), any::<u32>()],
    ) {
        let (factor, row) = (pair[0].factor_to(pair[1]).unwrap() as i64, at as i64 % pair[1].shape().rows as i64);
        let column: f64 = (row * factor..(row + 1) * factor).map(|row| pair[0].hectares(row)).sum();
        prop_assert!((column * factor as f64 / pair[1].hectares(row) - 1.0).abs() < 1e-12);
    }
}

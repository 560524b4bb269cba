//! Meshes that drain, on DEMs that a plain flood has filled.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use proptest::prelude::*;
use rasputin_mesh::{Kind, Tin};
use rasputin_raster::{Block, Heights, Shape};
use rasputin_refinement::{Drainage, Goal};

use crate::soup::{Dirt, Soup};
use crate::terrain::{shapes, terrains};
use crate::{SQUARE, checked_around, flat, goals, seeded};

const STEPS: [(isize, isize); 8] = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];

/// Floods inwards from the outline of the valid cells, over every `stride`th of the eight steps.
fn filled(block: &Block, stride: usize) -> (Block, Drainage) {
    let Shape { rows, cols } = block.shape;
    let mut heights: Vec<_> = (0..rows * cols).map(|node| block.heights.get(node)).collect();
    let beside = |node: usize, (east, south): (isize, isize)| {
        let (col, row) = ((node % cols).checked_add_signed(east)?, (node / cols).checked_add_signed(south)?);
        (col < cols && row < rows && !block.heights.get(row * cols + col).is_nan()).then_some(row * cols + col)
    };
    let is_inner = |node| beside(node, (0, 0)).is_some() && STEPS.iter().all(|&step| beside(node, step).is_some());
    let key = |height: f64| height.to_bits() as i64 ^ ((height.to_bits() as i64 >> 63) & i64::MAX);
    let outline = (0..rows * cols).filter(|&node| !heights[node].is_nan() && !is_inner(node));
    let mut waiting: BinaryHeap<_> = outline.map(|node| Reverse((key(heights[node]), node))).collect();
    let mut directions = vec![8; rows * cols];
    while let Some(Reverse((_, node))) = waiting.pop() {
        for (direction, &step) in STEPS.iter().enumerate().step_by(stride) {
            if let Some(other) = beside(node, step).filter(|&other| directions[other] == 8 && is_inner(other)) {
                (directions[other], heights[other]) = ((direction as u8 + 4) % 8, heights[other].max(heights[node]));
                waiting.push(Reverse((key(heights[other]), other)));
            }
        }
    }
    let drainage = Drainage { directions: directions.into(), exit_height: f64::INFINITY };
    (Block { shape: block.shape, heights: Heights::Double(heights) }, drainage)
}

/// The vertices that cannot be reached from the outline without going down.
fn undrained(tin: &Tin) -> usize {
    let mut onward = vec![Vec::new(); tin.points.len()];
    for &[a, b, c] in &tin.triangles {
        [(a, b), (b, c), (c, a)].into_iter().for_each(|(from, to)| onward[from as usize].push(to as usize));
    }
    let is_open = |&vertex: &usize| onward[vertex].iter().any(|&other| !onward[other].contains(&vertex));
    let (mut waiting, mut is_reached) = (Vec::from_iter((0..onward.len()).filter(is_open)), vec![false; onward.len()]);
    while let Some(vertex) = waiting.pop() {
        if !std::mem::replace(&mut is_reached[vertex], true) {
            waiting.extend(onward[vertex].iter().filter(|&&other| tin.points[other][2] >= tin.points[vertex][2]));
        }
    }
    is_reached.iter().filter(|&&is_reached| !is_reached).count()
}

fn points() -> impl Strategy<Value = Vec<[f64; 2]>> {
    prop::collection::vec([0.0..1.0, 0.0..1.0], 3..7)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn no_pit_is_left(terrain in terrains(shapes()), goal in goals()) {
        let (block, drainage) = filled(&terrain.block(), 1);
        let goal = Goal { drainage: Some(drainage), ..goal };
        if let Some((refined, _)) = checked_around(&block, &flat(&SQUARE), None, &SQUARE, &goal) {
            prop_assert_eq!(undrained(&refined.tin), 0);
        }
    }

    #[test]
    fn no_pit_is_left_among_lines(terrain in terrains(shapes()), goal in goals(), domain in points(), line in points()) {
        let (block, drainage) = filled(&terrain.block(), 2);
        let mut constraints = Soup::of(vec![Dirt::Domain(domain), Dirt::Wander(line)]).on(terrain.shape);
        constraints.features.iter_mut().for_each(|line| line.mask = line.mask & !Kind::River.bit() | Kind::Road.bit());
        let goal = Goal { drainage: Some(drainage), ..goal };
        if let Some((refined, _)) = checked_around(&block, &flat(&SQUARE), Some(constraints), &SQUARE, &goal) {
            prop_assert_eq!(undrained(&refined.tin), 0);
        }
    }
}

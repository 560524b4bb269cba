//! The promises when a number of triangles takes the place of the tolerance.

use proptest::prelude::*;
use rasputin_refinement::{Goal, Ground, RefineError, refine};
use rasputin_verify::Placement;

use crate::soup::soups;
use crate::terrain::{Relief, Storage, Terrain, shapes, terrains};
use crate::{Cone, SQUARE, checked, checked_around, flat, goals, seeded};

fn with_budget(budget: usize) -> Goal {
    Goal { budget: Some(budget), ..Goal::within(0.0) }
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn it_is_filled_and_the_bound_holds(
        terrain in terrains(shapes()),
        soup in prop::option::of(soups()),
        goal in goals(),
        is_curved in prop::bool::weighted(0.25),
        asked in prop_oneof![1..40usize, 40..4000usize],
    ) {
        let (block, cone) = (terrain.block(), Cone { radius: 1e5 });
        let (ground, placement): (_, &dyn Placement) = match is_curved {
            true => (Ground::curved(terrain.shape, |points| cone.to_written(points)).unwrap(), &cone),
            false => (flat(&SQUARE), &SQUARE),
        };
        let lines = || soup.as_ref().map(|soup| soup.on(terrain.shape));
        let goal = |budget| Goal { budget: Some(budget), ..goal.clone() };
        // The number in a refusal must be enough.
        let budget = match refine(&block, &ground, lines(), &goal(asked), &|_| ()) {
            Err(RefineError::OverBudget { needed, .. }) => needed,
            _ => asked,
        };
        prop_assert!(budget >= asked);
        if let Some((refined, _)) = checked_around(&block, &ground, lines(), placement, &goal(budget)) {
            let (count, error) = (refined.tin.triangles.len(), refined.errors.unwrap().max);
            prop_assert!(count <= budget);
            // No vertex mends what the bend of a map adds to a single cell.
            let is_exact = error < if is_curved { 1e-3 } else { 1e-6 };
            prop_assert!(is_exact || budget < 200 || 50 * count >= 49 * budget, "{count} of {budget}, {error} m");
        }
    }
}

#[test]
fn it_finds_the_tolerance_that_takes_as_many() {
    let block = Terrain::hills(500, 600).block();
    let mesh = |goal| checked(&block, &flat(&SQUARE), &SQUARE, &goal).unwrap().0;
    for tolerance in [2.0, 20.0] {
        let found = mesh(with_budget(mesh(Goal::within(tolerance)).tin.triangles.len())).tolerance;
        assert!((0.9..1.1).contains(&(found / tolerance)), "{found} for {tolerance}");
    }
}

#[test]
fn errors_that_tie_do_not_leave_it_unspent() {
    let block = Terrain { relief: Relief::Spikes, storage: Storage::Whole, ..Terrain::hills(300, 300) }.block();
    let (refined, _) = checked(&block, &flat(&SQUARE), &SQUARE, &with_budget(300)).unwrap();
    assert!((294..=300).contains(&refined.tin.triangles.len()));
}

#[test]
fn it_is_not_spent_once_the_error_is_zero() {
    for relief in [Relief::Flat, Relief::Plane] {
        let block = Terrain { relief, ..Terrain::hills(300, 300) }.block();
        let (refined, _) = checked(&block, &flat(&SQUARE), &SQUARE, &with_budget(1000)).unwrap();
        assert_eq!((refined.tin.triangles.len(), refined.tolerance), (2, 0.0));
    }
    let block = Terrain::hills(30, 30).block();
    assert_eq!(checked(&block, &flat(&SQUARE), &SQUARE, &with_budget(usize::MAX)).unwrap().0.tolerance, 0.0);
}

#[test]
fn one_past_the_memory_limit_is_refused() {
    let goal = Goal { max_triangles: 40_000, ..with_budget(50_000) };
    let outcome = refine(&Terrain::hills(300, 300).block(), &flat(&SQUARE), None, &goal, &|_| ());
    assert!(matches!(outcome, Err(RefineError::BudgetTooLarge { limit: 10_000 })));
}

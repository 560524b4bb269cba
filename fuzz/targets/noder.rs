//! Any lines and polygons through the noder and the simplifier, judged by the brute force of the noder's tests.
#![no_main]

#[path = "../../crates/noding/tests/noder/brute.rs"]
mod brute;

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;
use rasputin_noding::{Feature, MAX_COORDINATE, Pixel, Role, arrange, simplify, smooth};

/// The brute force is cubic.
const MOST_POINTS: usize = 40;

fuzz_target!(|bytes: &[u8]| run(&mut Unstructured::new(bytes)).unwrap_or(()));

fn run(input: &mut Unstructured) -> Result<()> {
    let step = *input.choose(&[1, 2, 7, 1000, 30_000, 1 << 24, MAX_COORDINATE / 256])?;
    let (reach, reduces, cells): (i64, bool, u8) =
        (*input.choose(&[3, 8, 127])?, input.arbitrary()?, input.arbitrary()?);
    let (mut features, mut points) = (Vec::<Feature>::new(), 0);
    while !input.is_empty() && points < MOST_POINTS {
        let role = *input.choose(&[Role::Line, Role::Shore, Role::Unit(features.len() as u32), Role::Domain])?;
        let mut feature = Feature { paths: Vec::new(), mask: 1 << input.int_in_range(0..=2)?, role };
        for _ in 0..input.int_in_range(1..=2)? {
            let mut path = Vec::new();
            for _ in 0..input.int_in_range(0..=9)? {
                // A coarse lattice makes ties, and the nudge near misses.
                let (nudge, [x, y]): (u8, [i8; 2]) = input.arbitrary()?;
                let place = |at: i8, by: u8| i64::from(at) % (reach + 1) * step + i64::from(by as i8 >> 5);
                path.push([place(x, nudge), place(y, nudge << 4)]);
            }
            path.extend(path.first().copied().filter(|_| role != Role::Line));
            points += path.len() + 1;
            feature.paths.push(path);
        }
        features.push(feature);
    }
    if !reduces {
        brute::check_arrangement(&features);
    } else {
        check_reduction(&features, f64::from(cells >> 1).powi(2) / 256.0 * step as f64, cells & 1 == 0);
    }
    Ok(())
}

fn check_reduction(features: &[Feature], distance: f64, merges: bool) {
    let reduced = if merges { simplify(features, distance) } else { smooth(features, distance) }.unwrap();
    arrange(&reduced).unwrap();
    assert_eq!(reduced.len(), features.len());
    for (old, new) in features.iter().zip(&reduced) {
        assert_eq!((old.role, old.mask, old.paths.len()), (new.role, new.mask, new.paths.len()));
        for (before, after) in old.paths.iter().zip(&new.paths).filter(|(before, after)| before != after) {
            let moved = farthest(before, after).max(farthest(after, before));
            assert!(moved <= distance + 1e-3, "{before:?} became {after:?}: {moved} of {distance} in {features:?}");
            assert!(old.role == Role::Line || after.first() == after.last());
        }
    }
}

/// The farthest that a vertex of `from` lies from `to`.
fn farthest(from: &[Pixel], to: &[Pixel]) -> f64 {
    let gap = |point: &Pixel, index: usize| {
        let (start, end) = (to[index.saturating_sub(1)], to[index]);
        let [[x, y], [dx, dy]] = [*point, end].map(|at| [0, 1].map(|axis| (at[axis] - start[axis]) as f64));
        let share = ((x * dx + y * dy) / (dx * dx + dy * dy).max(1.0)).clamp(0.0, 1.0);
        (x - share * dx).hypot(y - share * dy)
    };
    let nearest = |point| (0..to.len()).map(|index| gap(point, index)).fold(f64::INFINITY, f64::min);
    from.iter().map(nearest).fold(0.0, f64::max)
}

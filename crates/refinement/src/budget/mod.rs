//! Finds the least tolerance that a number of triangles can meet, by taking one mesh through a few tolerances.
//!
//! Each step ends in a mesh that keeps every promise at its tolerance, so the last one is a proven bound.

mod curve;
mod trials;

use crate::mesh::Layout;
use crate::worker::Job;
use crate::{Effort, Goal, RefineError, errors, schedule};
use curve::{Curve, Sample, USUAL_POWER, rounded_up};
use trials::Trials;

/// The share of the budget that counts as all of it.
const FULL: f64 = 0.98;
/// A step of the approach multiplies the triangles by no more than this.
const GROWTH: f64 = 12.0;
/// In metres. The next tolerance below this is zero.
const LEAST_TOLERANCE: f64 = 1e-6;
/// Tolerances nearer than this ratio are as good as equal.
const SAME: f64 = 1.002;
/// With fewer triangles, the worst of them can be well within the tolerance.
const SPARSE: usize = 2000;
/// Bounds on the steps of a stage, for ground on which the count jumps.
const MOST_STEPS: usize = 24;
const MOST_COSTLY_STEPS: usize = 6;

/// The slots that the steps may use, with those that are freed or left in part-used chunks.
pub fn room(budget: usize, nodes: usize, outline_points: usize) -> usize {
    budget.saturating_mul(8).saturating_add(nodes / 16 + 64 * outline_points + (1 << 20))
}

/// Leaves a mesh of at most `budget` triangles, and returns the tolerance that it meets.
pub fn spend(
    job: &Job,
    layout: &mut Layout,
    budget: usize,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<f64, RefineError> {
    let mut trials = Trials::new(*job, layout, budget, rounded_up(job.terrain.relief()), progress)?;
    let mut curve = Curve::new(trials.now.count);
    if budget / 2 >= job.terrain.valid_nodes() {
        trials.meet(0.0, job.goal.effort)?;
        trials.settle();
    }
    if trials.kept.tolerance > 0.0 {
        approach(&mut trials, &mut curve)?;
        if job.goal.effort != Effort::Fast {
            economise(&mut trials, curve)?;
        }
        trials.settle();
        // A searched mesh is so tight that insertion cannot lower its tolerance to any purpose.
        if job.goal.effort != Effort::Best || (trials.kept.count as f64) < 0.8 * budget as f64 {
            close_in(&mut trials, curve)?;
        }
    }
    if trials.kept.tolerance > 0.0 && (!is_full(&trials) || budget < SPARSE) {
        top_up(&mut trials)?;
        tighten(&mut trials)?;
    }
    Ok(trials.kept.tolerance)
}

fn is_full(trials: &Trials) -> bool {
    trials.kept.count as f64 >= FULL * trials.budget as f64
}

/// About the share of insertion's triangles that an effort leaves.
fn share_left(effort: Effort) -> f64 {
    match effort {
        Effort::Fast => 1.0,
        Effort::Balanced => 0.8,
        Effort::Best => 0.37,
    }
}

/// The tolerance to try for a count. It stays clear of one that is known to take too many.
fn aim(curve: &Curve, from: Sample, count: f64, too_low: Option<f64>) -> f64 {
    let mut tolerance = curve.tolerance_for(from, count).min(from.tolerance / SAME);
    if let Some(low) = too_low {
        let gap = from.tolerance - low;
        tolerance = tolerance.clamp(low + 0.25 * gap, low + 0.9 * gap);
    }
    if tolerance < LEAST_TOLERANCE { 0.0 } else { rounded_up(tolerance) }
}

fn is_cornered(from: Sample, too_low: Option<f64>) -> bool {
    from.tolerance == 0.0 || too_low.is_some_and(|low| from.tolerance <= (low * SAME).max(4.0 * LEAST_TOLERANCE))
}

/// Inserts until the budget is near enough to aim at. A single run would insert the same vertices.
fn approach(trials: &mut Trials, curve: &mut Curve) -> Result<(), RefineError> {
    let whole = trials.budget as f64 / share_left(trials.job.goal.effort);
    let halfway = curve.grown(0, 0.0) + 0.6 * curve.excess(whole);
    let (mut from, mut too_low) = (sketch(trials, curve, halfway)?, None);
    let mut is_guess = from.tolerance < trials.now.tolerance;
    for _ in 0..MOST_STEPS {
        let tolerance = aim(curve, from, curve.grown(from.count, GROWTH).min(halfway), too_low);
        let reached = trials.meet(tolerance, Effort::Fast)?;
        curve.fit(from, reached);
        if std::mem::take(&mut is_guess) {
            // A sketch has too few triangles for its tolerance, so the count seems to rise faster than it does.
            curve.power = (0.75 * curve.power).min(USUAL_POWER);
        }
        if reached.count as f64 > 1.1 * whole {
            too_low = Some(tolerance);
            trials.go_back();
        }
        from = trials.now;
        if curve.excess(from.count as f64) >= 0.35 * curve.excess(whole) || is_cornered(from, too_low) {
            break;
        }
    }
    Ok(())
}

/// Takes the first steps by the sample rows, which cost no pass over the DEM. Returns a guess, not a proven sample.
fn sketch(trials: &mut Trials, curve: &Curve, count: f64) -> Result<Sample, RefineError> {
    /// With fewer nodes to a triangle, a sketch leaves too many faults to be a guide.
    const NODES_PER_TRIANGLE: f64 = 8000.0;
    let (job, mut guess) = (trials.job, trials.now);
    let enough = (curve.excess(count) / GROWTH).min(job.terrain.valid_nodes() as f64 / NODES_PER_TRIANGLE);
    for _ in 0..5 {
        if curve.excess(guess.count as f64) * 2.0 > enough {
            break;
        }
        let goal = &Goal { tolerance: guess.tolerance / 2.0, effort: Effort::Fast, ..job.goal.clone() };
        schedule::sketch(&Job { goal, ..job }, trials.layout)?;
        guess = Sample { tolerance: goal.tolerance, count: trials::count(&job, trials.layout) };
    }
    Ok(guess)
}

/// Spends the goal's effort at a tolerance that leaves a little of the budget; once, if the aim is good.
fn economise(trials: &mut Trials, mut curve: Curve) -> Result<(), RefineError> {
    let (effort, budget) = (trials.job.goal.effort, trials.budget as f64);
    // What is left goes to plain insertion, which wastes more of it the better the mesh is.
    let (near, target) = if effort == Effort::Balanced { (0.86, 0.96) } else { (0.94, 0.975) };
    let mut tolerance = curve.tolerance_for(trials.now, target * budget / share_left(effort));
    // Removal alone answers slowly to a new tolerance. The search ends near the same count from wherever it starts.
    curve.power = curve.power.max(0.5) * if effort == Effort::Balanced { 0.7 } else { 1.0 };
    let mut last: Option<Sample> = None;
    for _ in 0..MOST_COSTLY_STEPS {
        let reached = trials.meet(rounded_up(tolerance.min(trials.kept.tolerance)), effort)?;
        let fits = reached.count <= trials.budget;
        let is_done =
            if fits { reached.count as f64 >= near * budget } else { reached.tolerance >= trials.kept.tolerance };
        if is_done || reached.tolerance == 0.0 {
            break;
        }
        if effort == Effort::Balanced {
            curve.power *= 0.85;
        } else if let Some(last) =
            last.replace(reached).filter(|last| 10 * last.count.abs_diff(reached.count) > last.count)
        {
            curve.fit(last, reached);
        }
        tolerance = curve.tolerance_for(reached, target * budget);
    }
    Ok(())
}

/// Lowers the tolerance by insertion alone, and takes back each step that passes the budget.
fn close_in(trials: &mut Trials, mut curve: Curve) -> Result<(), RefineError> {
    // In a large mesh, a second miss means that errors tie, and more aiming would be in vain.
    let (mut too_low, mut misses_left) = (None, if trials.budget < 10 * SPARSE { MOST_STEPS } else { 2 });
    // A thinned mesh has many triangles just within its tolerance.
    curve.power /= share_left(trials.job.goal.effort).powi(2);
    for _ in 0..MOST_STEPS {
        let from = trials.kept;
        if is_full(trials) || misses_left == 0 || is_cornered(from, too_low) {
            break;
        }
        let tolerance = aim(&curve, from, (1.0 + FULL) / 2.0 * trials.budget as f64, too_low);
        let reached = trials.meet(tolerance, Effort::Fast)?;
        curve.fit(from, reached);
        if reached.count > trials.budget {
            (too_low, misses_left) = (Some(tolerance), misses_left - 1);
            trials.settle();
        }
    }
    Ok(())
}

/// For when any lower tolerance takes too many triangles, as where errors tie: mends as many of the worst as fit.
fn top_up(trials: &mut Trials) -> Result<(), RefineError> {
    let (mut faults, mut cost, mut misses, mut ranked_at) =
        (Vec::new(), if trials.job.goal.effort == Effort::Best { 16 } else { 4 }, 0, 0);
    while !is_full(trials) && misses < 2 * MOST_STEPS {
        let before = trials.kept;
        if faults.is_empty() && before.count > ranked_at {
            (faults, ranked_at) = (errors::ranked(&trials.job, trials.layout)?, before.count);
        }
        if faults.is_empty() {
            break;
        }
        let batch = ((trials.budget - before.count) / cost).max(1).min(faults.len());
        let worst: Vec<_> = faults.drain(faults.len() - batch..).rev().map(|(_, ticket)| ticket).collect();
        let reached =
            trials.attempt(before.tolerance, Effort::Fast, |job, layout| schedule::insert(job, worst, layout))?;
        if reached.count > trials.budget {
            cost = (2 * cost).min(trials.budget);
            trials.settle();
        }
        misses += usize::from(trials.kept.count == before.count);
    }
    Ok(())
}

/// Lowers the tolerance to the error that the mesh has, if the kernel can prove that within the budget.
fn tighten(trials: &mut Trials) -> Result<(), RefineError> {
    let tolerance = rounded_up(errors::measure(&trials.job, trials.layout)?.max);
    if tolerance < trials.kept.tolerance {
        trials.meet(tolerance, Effort::Fast)?;
        trials.settle();
    }
    Ok(())
}

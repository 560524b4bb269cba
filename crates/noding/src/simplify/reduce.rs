//! Takes shortcuts in rounds: all arcs propose, all proposals are checked, and those that pass are made.

use rayon::prelude::*;

use super::nearby::{Edges, Nearby};
use super::network::Arc;
use super::obstacle::Sweep;
use super::shortcut::Move::{self, Collapse, Drop, Pay};
use super::shortcut::Shortcut;
use crate::exact::Bounds;

const REDUCING: &[Move] = &[Drop(15), Collapse(8), Drop(4), Collapse(4), Drop(2), Collapse(3), Drop(1), Collapse(2)];
const PAYING: &[Move] = &[Pay(1, 0.5), Pay(1, 0.125), Pay(0, 0.5), Pay(0, 0.125), Pay(1, 0.03)];
/// Small moves come first, so that the corners that last are the ones that matter.
const SHARES_OF_LIMIT: [f64; 4] = [0.3, 0.6, 1.0, 1.0];
const MOST_ROUNDS: usize = 48;
const VERTICES_PER_TASK: usize = 4096;
/// After a change, so many vertices before it try again.
const LOOK_BACK: usize = 5;

struct Proposal {
    arc: usize,
    shortcut: Shortcut,
}

pub fn reduce(arcs: &mut [Arc], limit: f64) {
    for share in SHARES_OF_LIMIT {
        // A round costs as much as there are vertices, so early stages leave their last few moves to the next.
        let worthwhile = if share < 1.0 { 0.02 } else { 0.0 };
        run_stage(arcs, REDUCING, share * limit, worthwhile, |_| true);
    }
    run_stage(arcs, PAYING, limit, 0.0, |arc| arc.debt.abs() > arc.allowance);
}

fn run_stage(arcs: &mut [Arc], moves: &[Move], limit: f64, worthwhile: f64, takes_part: fn(&Arc) -> bool) {
    // For each vertex, how many of the moves have been tried since its surroundings changed.
    let mut tried: Vec<Vec<u8>> = arcs.iter().map(|arc| vec![0; arc.pixels.len()]).collect();
    for _ in 0..MOST_ROUNDS {
        let proposals: Vec<Proposal> = (arcs.par_iter().zip(&mut tried).enumerate())
            .filter(|(_, (arc, _))| !arc.is_fixed && takes_part(arc))
            .flat_map_iter(|(index, (arc, tried))| {
                propose(arc, tried, moves, limit).into_iter().map(move |shortcut| Proposal { arc: index, shortcut })
            })
            .collect();
        if proposals.len() as f64 <= worthwhile * tried.iter().map(Vec::len).sum::<usize>() as f64 {
            return;
        }
        let unblocked = unblocked(arcs, &proposals, limit);
        for group in unblocked.chunk_by(|a, b| a.arc == b.arc) {
            take(&mut arcs[group[0].arc], &mut tried[group[0].arc], group, takes_part);
        }
    }
}

/// Shortcuts in order along the arc, which share no edge.
fn propose(arc: &Arc, tried: &mut [u8], moves: &[Move], limit: f64) -> Vec<Shortcut> {
    let tasks = tried.par_chunks_mut(VERTICES_PER_TASK).enumerate().flat_map_iter(|(task, tried)| {
        let (mut shortcuts, mut free_from) = (Vec::new(), 0);
        for (first, tried) in (task * VERTICES_PER_TASK..).zip(tried) {
            while first >= free_from && usize::from(*tried) < moves.len() {
                if let Some(shortcut) = Shortcut::new(arc, first, moves[usize::from(*tried)], limit) {
                    free_from = shortcut.span[1];
                    shortcuts.push(shortcut);
                }
                *tried += 1;
            }
        }
        shortcuts
    });
    let mut shortcuts: Vec<Shortcut> = tasks.collect();
    shortcuts.dedup_by(|later, earlier| later.span[0] < earlier.span[1]);
    shortcuts
}

/// The proposals that neither an edge nor an earlier proposal stands in the way of.
fn unblocked<'a>(arcs: &[Arc], proposals: &'a [Proposal], limit: f64) -> Vec<&'a Proposal> {
    const GROUP: usize = 4;
    let lines: Vec<&[_]> = arcs.iter().map(|arc| arc.pixels.as_slice()).collect();
    let groups: Vec<&[Proposal]> =
        proposals.chunk_by(|a, b| a.arc == b.arc).flat_map(|all| all.chunks(GROUP)).collect();
    let bounds =
        |group: &[Proposal]| Bounds::around(group.iter().flat_map(|proposal| proposal.shortcut.chain()).copied());
    let (edges, rivals) =
        rayon::join(|| Edges::new(&lines), || Nearby::new(groups.iter().map(|&group| (bounds(group), group))));
    let is_free = |proposal: &&Proposal| {
        let (arc, [from, to]) = (proposal.arc, proposal.shortcut.span);
        let sweep = Sweep::new(&lines[arc][from..=to], proposal.shortcut.chain(), limit);
        let mut others =
            edges.within(sweep.bounds, |_| true).filter(|(line, at)| *line != arc || !(from..to).contains(at));
        let earlier =
            rivals.within(sweep.bounds).copied().flatten().filter(|r| (r.arc, r.shortcut.span[0]) < (arc, from));
        !others.any(|(line, at)| sweep.is_blocked_by(lines[line][at], lines[line][at + 1]))
            && !earlier
                .flat_map(|rival| rival.shortcut.chain().windows(2))
                .any(|edge| sweep.is_blocked_by(edge[0], edge[1]))
    };
    proposals.par_iter().filter(is_free).collect()
}

fn take(arc: &mut Arc, tried: &mut Vec<u8>, proposals: &[&Proposal], takes_part: fn(&Arc) -> bool) {
    let mut taken = Vec::new();
    for Proposal { shortcut, .. } in proposals {
        if takes_part(arc) && shortcut.is_affordable(arc) {
            arc.debt -= shortcut.paid;
            tried[shortcut.span[0].saturating_sub(LOOK_BACK)..=shortcut.span[1]].fill(0);
            taken.push(shortcut);
        }
    }
    splice(&mut arc.pixels, &taken, |shortcut| shortcut.chain()[1]);
    splice(tried, &taken, |_| 0);
    for (index, trail) in arc.trails.iter_mut().enumerate() {
        splice(&mut trail.marks, &taken, |shortcut| shortcut.marks[index]);
    }
}

/// Makes a list with one value for each vertex follow the shortcuts.
fn splice<T: Copy>(values: &mut Vec<T>, shortcuts: &[&Shortcut], at_bend: impl Fn(&Shortcut) -> T) {
    let (mut spliced, mut kept_from) = (Vec::new(), 0);
    for shortcut in shortcuts {
        spliced.extend(&values[kept_from..=shortcut.span[0]]);
        spliced.extend((shortcut.chain().len() == 3).then(|| at_bend(shortcut)));
        kept_from = shortcut.span[1];
    }
    spliced.extend(&values[kept_from..]);
    *values = spliced;
}

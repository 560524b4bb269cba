//! Looks for a mesh with fewer vertices: removes one, puts one in the place of two, or moves one to make room.

mod aim;
mod journal;
mod slide;

use super::insert::{Need, Place};
use super::{Foreign, RimEdge, Worker};
use crate::RefineError;
use crate::geometry::{Node, Point};
use crate::mesh::{Corner, Role, Side, Triangle, Vertex};
use crate::scan::{BATCH, Worst};
use aim::Places;
use journal::{Flaw, Journal, Mark};

// The next three are in tolerances.
/// A removal that leaves a larger error than this is seldom mended by replacing a neighbour.
const WORTH_A_PAIR: f32 = 1.8;
/// The aim knows nothing of flips, so a place that it thinks this bad may still be sound.
const WORTH_A_TRIAL: f32 = 1.5;
const WORTH_WITNESSING: f32 = 0.6;

const PARTNERS: usize = 4;
const PLACES_FOR_A_PAIR: usize = 4;
const PLACES_FOR_A_MOVE: usize = 3;
/// The farthest that a vertex looks, as a share of its edges.
const REACH: f64 = 0.125;

/// What a worker keeps from one vertex to the next.
#[derive(Default)]
pub struct Search {
    journal: Journal,
    /// Nodes near the vertex in hand that were the worst of some triangle.
    witnesses: Vec<Point>,
    neighbours: Vec<Corner>,
    /// Those that the removal of the vertex in hand left.
    first_flaws: Vec<Flaw>,
    star: Vec<RimEdge>,
    luck: u64,
}

enum Trial {
    /// The cavity is open, and the fan keeps every promise.
    Sound,
    /// The cavity is open.
    Unsound,
    NoPlace,
}

impl Worker<'_> {
    /// Tries each vertex near which something has changed, and leaves those that reach beyond the window.
    #[inline(always)]
    pub(super) fn search(&mut self, pass: u32) -> Result<(), RefineError> {
        self.search.luck = (u64::from(pass) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut foreign = Vec::new();
        for (vertex, _) in std::mem::take(&mut self.left.vertices) {
            if self.mesh.role(vertex) != Role::Vacant && !self.mesh.is_undisturbed(vertex) && !self.improve(vertex)? {
                foreign.push(vertex);
            }
        }
        foreign.retain(|&vertex| self.mesh.role(vertex) != Role::Vacant);
        self.left.vertices = foreign.into_iter().map(|vertex| (vertex, self.mesh.point(vertex).node())).collect();
        Ok(())
    }

    /// The same numbers on every run.
    #[inline(always)]
    fn draw(&mut self) -> u32 {
        self.search.luck =
            self.search.luck.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.search.luck >> 40) as u32
    }

    /// False if the vertex is not this worker's to change.
    #[inline(always)]
    fn improve(&mut self, vertex: Vertex) -> Result<bool, RefineError> {
        self.search.journal.flaws.clear();
        self.fresh.clear();
        if self.mesh.role(vertex) == Role::OnEdge {
            return self.slide(vertex);
        }
        if self.open_star(self.mesh.side_from(vertex)).is_err() {
            return Ok(false);
        }
        let (point, tolerance) = (self.mesh.point(vertex), self.goal.tolerance as f32);
        self.search.neighbours.clear();
        self.search.neighbours.extend(self.rim.iter().map(|edge| edge.start));
        let reach = self.reach(point);
        if !self.take_out(vertex) {
            return Ok(true);
        }
        if self.search.journal.flaws.is_empty() {
            self.keep_removals(false);
            return Ok(true);
        }
        let near = self.hole[0];
        let worst = self.search.journal.flaws.iter().map(|flaw| flaw.worst.error).fold(0.0, f32::max);
        let mut found = None;
        if worst <= WORTH_A_PAIR * tolerance {
            found = self.replace_pair(point);
        }
        if found.is_none() {
            found = self.find_move(point, near, reach);
        }
        match found {
            Some(place) => {
                self.keep_removals(true);
                self.fill_around(place, Need::Wish)?;
            }
            None => {
                self.undo_to(Mark::default());
                self.mesh.set_first_side_from(vertex, self.mesh.side_from(vertex));
            }
        }
        Ok(true)
    }

    /// How far to look from a vertex whose rim is open.
    #[inline(always)]
    fn reach(&mut self, point: Point) -> u32 {
        let spokes = self.rim.iter().map(|edge| (edge.start.at - point).reach()).sum::<f64>() / self.rim.len() as f64;
        1 + self.draw() % (1 + (REACH * spokes) as u32)
    }

    /// With the vertex at `first` out, takes out a neighbour too and finds one place for both.
    #[inline(always)]
    fn replace_pair(&mut self, first: Point) -> Option<Point> {
        let mark = self.search.journal.mark();
        self.search.first_flaws.clone_from(&self.search.journal.flaws);
        // Those nearest to the worst node are likeliest to make up for the vertex.
        let flaw = self.search.first_flaws.iter().max_by(|a, b| a.worst.error.total_cmp(&b.worst.error))?;
        let (worst, metric) = (flaw.worst.node.at(0.0), self.ground.metric_at(first));
        let mut neighbours = std::mem::take(&mut self.search.neighbours);
        neighbours.sort_by(|a, b| metric.square(a.at - worst).total_cmp(&metric.square(b.at - worst)));
        let mut found = None;
        for &Corner { vertex, at: second } in neighbours.iter().take(PARTNERS) {
            if self.mesh.role(vertex) != Role::Free || self.open_star(self.mesh.side_from(vertex)).is_err() {
                continue;
            }
            let reach = self.reach(second);
            if !self.take_out(vertex) {
                continue;
            }
            self.search.witnesses.clear();
            self.search.witnesses.extend([first, second]);
            for index in 0..self.search.first_flaws.len() {
                self.note_witness(self.search.first_flaws[index].worst);
            }
            let start = first.towards(second, 0.15 + 0.7 * f64::from(self.draw() % 16) / 15.0);
            found = self.descend(Node { col: (start.x + 0.5) as u32, row: (start.y + 0.5) as u32 }, reach);
            if found.is_some() {
                break;
            }
            self.undo_to(mark);
            self.search.journal.flaws.clone_from(&self.search.first_flaws);
        }
        self.search.neighbours = neighbours;
        found
    }

    /// Steps from `node` to a sound place. Each trial that fails adds witnesses, which aim the next.
    #[inline(always)]
    fn descend(&mut self, mut node: Node, mut reach: u32) -> Option<Point> {
        let near = self.hole[0];
        for left in (0..PLACES_FOR_A_PAIR).rev() {
            let place = self.node_point(node);
            match self.try_place(place, near) {
                Trial::Sound => return Some(place),
                Trial::Unsound if left > 0 => {
                    node = self.places_around(place, reach).take_best(WORTH_A_TRIAL * self.goal.tolerance as f32)?;
                    reach = 1;
                }
                _ => break,
            }
        }
        None
    }

    /// With the vertex at `old` out, finds it another place.
    #[inline(always)]
    fn find_move(&mut self, old: Point, near: Triangle, reach: u32) -> Option<Point> {
        let tolerance = self.goal.tolerance as f32;
        self.search.witnesses.clear();
        self.search.witnesses.push(old);
        if let Trial::NoPlace = self.try_place(old, near) {
            return None;
        }
        self.search.star.clone_from(&self.rim);
        let mut places = self.places_around(old, reach);
        for _ in 0..PLACES_FOR_A_MOVE {
            let node = places.take_best(WORTH_A_TRIAL * tolerance)?;
            let (place, known) = (self.node_point(node), self.search.witnesses.len());
            if let Trial::Sound = self.try_place(place, near) {
                return Some(place);
            }
            places.judge(&self.search.star, &self.search.witnesses[known..]);
        }
        None
    }

    #[inline(always)]
    fn places_around(&mut self, centre: Point, reach: u32) -> Places {
        let mut places = Places::around(centre, reach, &mut self.scanner.nearby);
        places.within_circles(&self.search.journal.flaws, self.ground.metric_at(centre));
        places.judge(&self.rim, &self.search.witnesses);
        places
    }

    /// Opens the cavity for a free vertex, and judges the fan that would fill it.
    #[inline(always)]
    fn try_place(&mut self, place: Point, near: Triangle) -> Trial {
        let Ok(Place::Inside(home)) = self.locate(near, place) else { return Trial::NoPlace };
        if place.z.is_nan() || self.open_sound_cavity(home.side(0), false, place).is_err() {
            return Trial::NoPlace;
        }
        let clears_flaws = self.search.journal.flaws.iter().all(|flaw| self.hole.contains(&flaw.triangle));
        if self.fan_is_sound(place) && clears_flaws { Trial::Sound } else { Trial::Unsound }
    }

    #[inline(always)]
    fn open_sound_cavity(&mut self, first: Side, splits: bool, place: Point) -> Result<(), Foreign> {
        self.open_cavity(first, splits, place, self.ground.metric_at(place))?;
        if self.rim.len() > BATCH || (self.has_lines && !self.sees_whole_rim(place, Need::Wish)) {
            Err(Foreign)
        } else {
            Ok(())
        }
    }

    /// Also notes the worst nodes of the fan.
    #[inline(always)]
    fn fan_is_sound(&mut self, apex: Point) -> bool {
        let count = self.rim.len() - 1;
        for (index, edge) in self.rim.windows(2).enumerate() {
            self.batch.set(index, &[apex, edge[0].start.at, edge[1].start.at]);
        }
        let beyond = self.scanner.beyond_tolerance(&mut self.batch, count);
        for index in 0..count {
            self.note_witness(self.batch.worst[index]);
        }
        beyond == 0 && self.fan_is_shapely(apex)
    }

    #[inline(always)]
    fn note_witness(&mut self, Worst { error, node }: Worst) {
        if error > WORTH_WITNESSING * self.goal.tolerance as f32 {
            let point = self.node_point(node);
            self.search.witnesses.extend(Some(point).filter(|point| !point.z.is_nan()));
        }
    }
}

//! Makes rivers descend, and keeps any triangle from lying wholly on them.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use crate::RefineError;
use crate::borders::onward;
use crate::geometry::Point;
use crate::mesh::{Mesh, Triangle, Vertex};
use crate::worker::Worker;
use crate::worker::insert::{Need, Place};
use crate::worker::refine::Outcome;

/// How far a vertex may be lowered, as a share of the tolerance.
const DEEPEST_CUT: f64 = 0.5;

/// The vertices on rivers in a fixed order, and the neighbours of each along them.
#[derive(Default)]
pub struct Network {
    vertices: Vec<Vertex>,
    along: HashMap<Vertex, Vec<Vertex>>,
}

impl Network {
    pub fn holds(&self, vertex: Vertex) -> bool {
        self.along.contains_key(&vertex)
    }

    pub fn of(mesh: &Mesh, rivers: &[[Vertex; 2]]) -> Self {
        let mut network = Self::default();
        for &[start, end] in rivers {
            // On the outline, sides run one way only.
            let chains = [(start, end), (end, start)].into_iter().flat_map(|(from, to)| {
                let firsts = mesh.spokes(from).filter(|&side| mesh.across(side).is_fixed());
                let chains =
                    firsts.map(|first| Vec::from_iter(std::iter::successors(Some(first), |&side| onward(mesh, side))));
                chains.filter(move |chain| mesh.start_of(chain[chain.len() - 1].next()) == to)
            });
            for side in chains.take(1).flatten() {
                let [a, b] = [side, side.next()].map(|side| mesh.start_of(side));
                for (from, to) in [(a, b), (b, a)] {
                    network.vertices.extend((!network.along.contains_key(&from)).then_some(from));
                    network.along.entry(from).or_default().push(to);
                }
            }
        }
        network
    }
}

impl Worker<'_> {
    pub(super) fn tend_rivers(&mut self, rivers: &[[Vertex; 2]]) -> Result<(), RefineError> {
        let (mesh, network) = (self.mesh, Network::of(&self.mesh, rivers));
        let mut tried = HashSet::new();
        for &vertex in &network.vertices {
            let height = mesh.point(vertex).z;
            if network.along[&vertex].iter().all(|&other| mesh.point(other).z >= height) && tried.insert(vertex) {
                self.cut_through_bumps(vertex, &network, &mut tried);
            }
        }
        let is_on_rivers = |triangle: Triangle| (0..3).all(|side| network.holds(mesh.start_of(triangle.side(side))));
        for &vertex in &network.vertices {
            let star: Vec<_> = mesh.spokes(vertex).map(|side| side.triangle()).collect();
            for triangle in star {
                if is_on_rivers(triangle) {
                    self.add_bank(triangle)?;
                }
            }
        }
        Ok(())
    }

    /// Lowers the low bumps between a dip and the next place along the river that is no higher.
    fn cut_through_bumps(&mut self, dip: Vertex, network: &Network, tried: &mut HashSet<Vertex>) {
        let (mesh, level) = (self.mesh, self.mesh.point(dip).z);
        let (mut came_from, mut waiting) = (HashMap::<_, _>::from([(dip, dip)]), VecDeque::from([dip]));
        while let Some(vertex) = waiting.pop_front() {
            let (at, local) = (mesh.point(vertex), self.goal.local_tolerance.as_ref());
            let tolerance = local
                .map_or(self.goal.tolerance, |local| local.0.least_along([at; 2], f64::INFINITY))
                .min(self.goal.tolerance);
            if at.z <= level {
                let mut bump = came_from[&vertex];
                while mesh.point(bump).z > level {
                    mesh.place(bump, Point { z: level, ..mesh.point(bump) }, mesh.role(bump));
                    mesh.set_side_from(bump, mesh.side_from(bump));
                    mesh.spokes(bump).for_each(|side| self.look_again(side.triangle()));
                    bump = came_from[&bump];
                }
                if at.z < level {
                    return;
                }
                tried.insert(vertex);
            } else if self.scanner.nearby.drape_line(at.x, at.y).z - level > DEEPEST_CUT * tolerance {
                continue;
            }
            for &other in &network.along[&vertex] {
                came_from.entry(other).or_insert_with(|| {
                    waiting.push_back(other);
                    vertex
                });
            }
        }
    }

    /// Breaks a triangle up with a vertex beyond its longest free side, on it, or at its centre.
    fn add_bank(&mut self, triangle: Triangle) -> Result<(), RefineError> {
        let (mesh, [a, b, c]) = (self.mesh, self.mesh.points(triangle));
        let free = (0..3).map(|index| triangle.side(index)).filter(|&side| !mesh.across(side).is_fixed());
        let length = |[start, end]: &[Point; 2]| (*end - *start).length();
        let longest = free.map(|side| mesh.ends(side)).max_by(|a, b| length(a).total_cmp(&length(b)));
        let beyond = |[start, end]: [Point; 2], share: f64| {
            let (middle, along) = (start.towards(end, 0.5), end - start);
            Point { x: middle.x + share * along.y, y: middle.y - share * along.x, ..middle }
        };
        let centre = a.towards(b, 0.5).towards(c, 1.0 / 3.0);
        let places = |shares: &[f64]| -> Vec<Point> {
            shares.iter().filter_map(|&share| Some(beyond(longest?, share))).chain([centre]).collect()
        };
        let shapely = places(&[0.45, 0.8, 0.3, 0.15, 0.0]).into_iter().map(|at| (at, true));
        for (at, must_be_shapely) in shapely.chain(places(&[0.0]).into_iter().map(|at| (at, false))) {
            let Ok(Place::Inside(home)) = self.locate(triangle, at) else { continue };
            let point = self.scanner.nearby.drape(at.x, at.y);
            let point = if must_be_shapely { point } else { self.scanner.nearby.drape_line(at.x, at.y) };
            if self.open_cavity(home.side(0), false, point, self.ground.metric_at(point)).is_ok()
                && self.hole.contains(&triangle)
                && (!must_be_shapely || self.fan_is_shapely(point))
                && let Outcome::Inserted = self.fill_around(point, Need::Wish)?
            {
                self.spared.extend(self.left.vertices.last().filter(|_| !must_be_shapely).map(|&(added, _)| added));
                break;
            }
        }
        Ok(())
    }
}

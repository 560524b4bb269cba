//! Says what covers each face. A tour of the faces switches a polygon on or off at each of its edges, so the work does not
//! grow with how deeply polygons nest.

use std::collections::BTreeSet;

use crate::cycles::{Cycles, Step};
use crate::{Cover, Edge, Feature, Graph, Role};

#[derive(Clone, Copy, Default)]
pub(crate) struct Face {
    pub in_domain: bool,
    pub in_data: bool,
    pub in_several_units: bool,
    pub unit: Option<u32>,
}

impl Face {
    pub fn is_inside(&self) -> bool {
        self.in_domain && self.in_data
    }

    pub fn cover(&self) -> Cover {
        if self.is_inside() { Cover::Inside(self.unit) } else { Cover::Outside }
    }
}

/// Twice the area of a polygon, and of its part that is meshed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    pub whole: i128,
    pub inside: i128,
}

pub(crate) struct Faces {
    cycles: Cycles,
    of_cycle: Vec<Face>,
    /// By feature; zero for lines and shores.
    pub extents: Vec<Extent>,
}

impl Faces {
    pub fn new(graph: &Graph, features: &[Feature]) -> Self {
        let switched_by = |edge: &Edge| {
            let odd = graph.passes(edge).iter().filter(|pass| pass.count() % 2 == 1).map(|pass| pass.feature as usize);
            odd.filter(|&feature| !matches!(features[feature].role, Role::Line | Role::Shore | Role::Seam))
        };
        let cycles = Cycles::new(graph);
        let tour = cycles.tour(graph, |edge| switched_by(edge).next().is_some());
        let mut of_cycle = vec![Face::default(); cycles.cycles.len()];

        // A role that no feature has covers everything.
        let [mut domains, mut data] =
            [Role::Domain, Role::Data].map(|role| i64::from(features.iter().all(|feature| feature.role != role)));
        let mut is_on = vec![false; features.len()];
        let (mut extents, mut toured) = (vec![Extent::default(); features.len()], Extent::default());
        for &step in &tour {
            match step {
                Step::CrossEdge(edge) => {
                    for feature in switched_by(&graph.edges[edge as usize]) {
                        is_on[feature] ^= true;
                        let change = if is_on[feature] { 1 } else { -1 };
                        // A polygon's area is what the tour visits while it is on.
                        extents[feature].whole -= i128::from(change) * toured.whole;
                        extents[feature].inside -= i128::from(change) * toured.inside;
                        match features[feature].role {
                            Role::Domain => domains += change,
                            Role::Data => data += change,
                            _ => {}
                        }
                    }
                }
                Step::VisitCycle(cycle) => {
                    let (face, area) = (&mut of_cycle[cycle as usize], cycles.cycles[cycle as usize].double_area);
                    (face.in_domain, face.in_data) = (domains > 0, data > 0);
                    toured.whole += area;
                    toured.inside += if face.is_inside() { area } else { 0 };
                }
            }
        }

        // The smallest unit wins, which takes a second tour now that the areas are known.
        let mut units = BTreeSet::new();
        for &step in &tour {
            match step {
                Step::CrossEdge(edge) => {
                    for feature in switched_by(&graph.edges[edge as usize]) {
                        if let Role::Unit(number) = features[feature].role {
                            let unit = (extents[feature].whole, feature, number);
                            if !units.remove(&unit) {
                                units.insert(unit);
                            }
                        }
                    }
                }
                Step::VisitCycle(cycle) => {
                    let face = &mut of_cycle[cycle as usize];
                    (face.unit, face.in_several_units) = (units.first().map(|unit| unit.2), units.len() > 1);
                }
            }
        }
        Self { cycles, of_cycle, extents }
    }

    /// Left, then right.
    pub fn beside(&self, edge: usize) -> [Face; 2] {
        [0, 1].map(|side| self.of_cycle[self.cycles.of_half[2 * edge + side] as usize])
    }

    /// The area of the faces that pass a test, in square pixels.
    pub fn area(&self, counts: impl Fn(&Face) -> bool) -> f64 {
        let counted = self.cycles.cycles.iter().zip(&self.of_cycle).filter(|(_, face)| counts(face));
        counted.map(|(cycle, _)| cycle.double_area).sum::<i128>() as f64 / 2.0
    }
}

//! Joins borders at the vertices that a mesh has no use for.

use crate::exact::side;
use crate::graph::Origin;
use crate::hot_pixels::HotPixels;
use crate::{Border, Cover, Feature, Graph};

impl Border {
    fn leaving(self, vertex: u32) -> Self {
        let Self { ends: [a, b], sides: [left, right], mask } = self;
        if a == vertex { self } else { Self { ends: [b, a], sides: [right, left], mask } }
    }
}

/// The first two borders at a vertex, and how many there are.
#[derive(Clone, Copy, Default)]
struct Joint {
    borders: [u32; 2],
    count: u32,
}

struct Joints {
    borders: Vec<Border>,
    at: Vec<Joint>,
}

impl Joints {
    fn new(borders: Vec<Border>, vertices: usize) -> Self {
        let mut at = vec![Joint::default(); vertices];
        for (border, index) in borders.iter().zip(0..) {
            for end in border.ends {
                let joint = &mut at[end as usize];
                joint.borders[usize::from(joint.count > 0)] = index;
                joint.count += 1;
            }
        }
        Self { borders, at }
    }

    /// The one border that could replace those at a vertex, if they are two and alike.
    fn bridge(&self, vertex: u32) -> Option<Border> {
        let joint = self.at[vertex as usize];
        if joint.count != 2 {
            return None;
        }
        let [back, on] = joint.borders.map(|index| self.borders[index as usize].leaving(vertex));
        (back.mask == on.mask && back.sides == [on.sides[1], on.sides[0]])
            .then_some(Border { ends: [back.ends[1], on.ends[1]], ..on })
    }

    /// Leaves the second border with no length.
    fn join(&mut self, vertex: u32, bridge: Border) {
        let [kept, gone] = std::mem::take(&mut self.at[vertex as usize]).borders;
        self.borders[kept as usize] = bridge;
        self.borders[gone as usize].ends = [vertex; 2];
        for index in &mut self.at[bridge.ends[1] as usize].borders {
            if *index == gone {
                *index = kept;
            }
        }
    }

    /// Takes out the kinks where a line crossed an edge that has since dissolved. A straight border that enters their pixels
    /// and no others passes no vertex on its way there, so it crosses nothing. The outline stays as it was measured.
    fn straighten(&mut self, graph: &Graph, features: &[Feature]) {
        let (mut hot, mut entered) = (None, Vec::new());
        let lines = (0..features.len()).filter(|&index| features[index].role.is_constraint());
        for path in lines.flat_map(|index| graph.paths(index)) {
            let mut start = 0;
            for (end, &vertex) in path.iter().enumerate().skip(1) {
                let is_kink = graph.origins[vertex as usize] != Origin::Given
                    && self.bridge(vertex).is_some_and(|bridge| !bridge.sides.contains(&Cover::Outside));
                if is_kink {
                    continue;
                }
                let kinks = &path[start + 1..end];
                if !kinks.is_empty() {
                    entered.clear();
                    hot.get_or_insert_with(|| HotPixels::new(&graph.vertices))
                        .between([vertex, path[start]], &mut entered);
                    if entered == kinks {
                        for &kink in kinks {
                            if let Some(bridge) = self.bridge(kink) {
                                self.join(kink, bridge);
                            }
                        }
                    }
                }
                start = end;
            }
        }
    }
}

pub(crate) fn join_borders(borders: Vec<Border>, graph: &Graph, features: &[Feature]) -> Vec<Border> {
    let mut joints = Joints::new(borders, graph.vertices.len());
    joints.straighten(graph, features);
    for (&pixel, vertex) in graph.vertices.iter().zip(0..) {
        if let Some(bridge) = joints.bridge(vertex)
            && side(bridge.ends.map(|end| graph.pixel(end)), pixel) == 0
        {
            joints.join(vertex, bridge);
        }
    }
    joints.borders.retain(|border| border.ends[0] != border.ends[1]);
    joints.borders
}

//! Paths over shared vertices, each tied to the input that it stands for.

use super::plane::{Point, between, distance, point, share};
use crate::{Feature, NodingError, Pixel, Role, node};

/// A vertex and a point of the input. From one step to the next, both move in a straight line, so a path is nowhere
/// farther from its input than at one of its steps. Steps in a row may share their vertex.
#[derive(Clone, Copy)]
pub struct Step {
    pub vertex: u32,
    pub origin: Point,
}

#[derive(Clone)]
pub struct Path {
    pub feature: usize,
    pub role: Role,
    pub mask: u32,
    pub steps: Vec<Step>,
}

#[derive(Clone, Default)]
pub struct Drawing {
    pub vertices: Vec<Pixel>,
    pub paths: Vec<Path>,
}

impl Path {
    pub fn is_ring(&self) -> bool {
        self.role.has_rings()
    }

    pub fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        self.steps.windows(2).map(|pair| [pair[0].vertex, pair[1].vertex]).filter(|[a, b]| a != b)
    }
}

/// A path of one point, or none, is left as it is.
pub fn has_length(path: &[Pixel]) -> bool {
    path.iter().any(|&pixel| pixel != path[0])
}

impl Drawing {
    pub fn new(features: &[Feature]) -> Self {
        let mut drawing = Self::default();
        for (feature, &Feature { ref paths, mask, role }) in features.iter().enumerate() {
            for path in paths.iter().filter(|path| has_length(path)) {
                let closing = path.first().filter(|&first| role.has_rings() && Some(first) != path.last());
                let mut pixels: Vec<Pixel> = path.iter().chain(closing).copied().collect();
                pixels.dedup();
                let steps = pixels.iter().map(|&at| Step { vertex: drawing.add(at), origin: point(at) }).collect();
                drawing.paths.push(Path { feature, role, mask, steps });
            }
        }
        drawing
    }

    pub fn add(&mut self, pixel: Pixel) -> u32 {
        self.vertices.push(pixel);
        self.vertices.len() as u32 - 1
    }

    pub fn at(&self, vertex: u32) -> Pixel {
        self.vertices[vertex as usize]
    }

    /// How far a step would be from its origin at this vertex.
    pub fn offset(&self, step: Step, vertex: u32) -> f64 {
        distance(step.origin, point(self.at(vertex)))
    }

    /// For each path, the pixel of each step.
    pub fn lines(&self) -> Vec<Vec<Pixel>> {
        self.paths.iter().map(|path| path.steps.iter().map(|step| self.at(step.vertex)).collect()).collect()
    }

    /// The same paths on a planar graph.
    pub fn noded(mut self) -> Result<Self, NodingError> {
        let count = self.paths.last().map_or(0, |path| path.feature + 1);
        let mut features = vec![Feature { paths: Vec::new(), mask: 0, role: Role::Line }; count];
        self.paths.iter().zip(self.lines()).for_each(|(path, line)| features[path.feature].paths.push(line));
        let graph = node(&features)?;
        let noded =
            features.iter().enumerate().flat_map(|(index, feature)| feature.paths.iter().zip(graph.paths(index)));
        for (path, (line, chain)) in self.paths.iter_mut().zip(noded) {
            let mut steps = vec![Step { vertex: chain[0], ..path.steps[0] }];
            let mut reached = 0;
            for (pair, edge) in path.steps.windows(2).zip(line.windows(2)) {
                while graph.vertices[chain[reached] as usize] != edge[1] {
                    reached += 1;
                    let passed = graph.vertices[chain[reached] as usize];
                    if passed != edge[1] {
                        let share = share(point(passed), point(edge[0]), point(edge[1]));
                        steps.push(Step {
                            vertex: chain[reached],
                            origin: between(pair[0].origin, pair[1].origin, share),
                        });
                    }
                }
                steps.push(Step { vertex: chain[reached], ..pair[1] });
            }
            path.steps = steps;
        }
        self.vertices = graph.vertices;
        Ok(self)
    }

    /// Whether each vertex has other than two neighbours, or a line ends or turns back there.
    pub fn junctions(&self) -> Vec<bool> {
        let mut neighbours = vec![[None; 2]; self.vertices.len()];
        let mut junctions = vec![false; self.vertices.len()];
        for path in &self.paths {
            let mut edges = path.edges().peekable();
            let mut before = if path.is_ring() { path.edges().last().map(|[from, _]| from) } else { None };
            while let Some([vertex, after]) = edges.next() {
                let mut pair = [before, Some(after)];
                pair.sort_unstable();
                let known = &mut neighbours[vertex as usize];
                junctions[vertex as usize] |=
                    pair[0].is_none() || pair[0] == pair[1] || (known[1].is_some() && *known != pair);
                junctions[after as usize] |= !path.is_ring() && edges.peek().is_none();
                (*known, before) = (pair, Some(vertex));
            }
        }
        junctions
    }
}

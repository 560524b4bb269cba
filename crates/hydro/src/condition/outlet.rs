//! The one place where water leaves a catchment, and the rim that keeps it in elsewhere.

use super::Position;
use super::land::{INSIDE, LEVEL, Land, MESHED, NO_DIRECTION, STRAIGHT, opposite};
use super::queue::Queue;

/// In metres: the least that the rim stands above the outlet, so that a flat as low as that is no second way out.
const RIM: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct Exit {
    /// The last node inside the domain.
    pub inner: usize,
    /// Its step across the outline. None where the data ends first.
    direction: Option<u8>,
}

impl Exit {
    /// Takes the way out that is nearest to `outlet`, and makes the cells beside it level.
    pub fn open(land: &mut Land, outlet: Position) -> Option<Self> {
        let way_out = |node: usize| {
            let leaving =
                STRAIGHT.into_iter().filter(|&way| land.runs_along(node, way, MESHED) && land.leaves(node, way));
            leaving.min_by(|&a, &b| land.height(land.step(node, a)).total_cmp(&land.height(land.step(node, b))))
        };
        let distance = |exit: &Self| {
            let [col, row] = land.position(exit.inner);
            (col - outlet[0]).hypot(row - outlet[1])
        };
        let exit = (0..land.flags.len())
            .filter(|&node| land.has(node, INSIDE) && land.touches(node, MESHED))
            .map(|inner| Self { inner, direction: way_out(inner).filter(|_| !land.is_on_edge(inner)) })
            .filter(|exit| exit.direction.is_some() || land.is_on_edge(exit.inner))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        if let Some(direction) = exit.direction {
            land.cells_beside(exit.inner, direction).into_iter().for_each(|cell| land.make_level(cell));
        }
        Some(exit)
    }

    /// Raises each node that the flood did not reach to those that it did in the same cells, and leads it inwards.
    pub fn close_the_rest(self, land: &mut Land) {
        let mut is_reached: Vec<_> = land.directions.iter().map(|&direction| direction != NO_DIRECTION).collect();
        is_reached[self.inner] = true;
        let cols = land.dem.shape.cols;
        let mut is_queued = vec![false; is_reached.len()];
        let mut queue = Queue::default();
        for cell in 0..is_reached.len() {
            let corners = [0, 1, cols, cols + 1].map(|corner| cell + corner);
            if !land.has(cell, MESHED) || corners.iter().all(|&corner| is_reached[corner]) {
                continue;
            }
            let reached = corners.into_iter().filter(|&corner| is_reached[corner]);
            let highest =
                reached.clone().map(|corner| land.height(corner)).fold(land.height(self.inner) + RIM, f64::max);
            for corner in reached {
                if !std::mem::replace(&mut is_queued[corner], true) {
                    queue.push(corner, land.height(corner));
                }
            }
            for corner in corners.into_iter().filter(|&corner| !is_reached[corner]) {
                if !land.touches(corner, LEVEL) {
                    land.set_height(corner, land.height(corner).max(highest));
                }
            }
        }
        while let Some(node) = queue.pop() {
            for direction in STRAIGHT {
                let next = land.step(node, direction);
                if land.runs_along(node, direction, MESHED) && !std::mem::replace(&mut is_reached[next], true) {
                    land.directions[next] = opposite(direction);
                    land.set_height(next, land.height(next).max(land.height(node)));
                    queue.push(next, land.height(next));
                }
            }
        }
    }

    /// Until now the outer node led to the inner one, as all others do.
    pub fn lead_out(self, land: &mut Land) {
        if let Some(direction) = self.direction {
            let outer = land.step(self.inner, direction);
            if !land.has(outer, INSIDE) {
                land.directions[outer] = NO_DIRECTION;
                land.directions[self.inner] = direction;
            }
        }
    }
}

//! Leads water over level ground: away from its shores, and along its middle to the way out.

use std::collections::VecDeque;

use super::{Flow, NOWHERE, SIDES_FIRST, Surface};

/// Gives a direction to all nodes but one in each closed hollow, and returns those.
pub(super) fn drain(flow: &mut Flow) -> Vec<u32> {
    let Flow { surface, directions, .. } = flow;
    let level = surface.nodes_where(|node| directions[node] == NOWHERE);
    let level = || level.iter().map(|&node| node as usize);
    let from_shore = steps_from_shore(surface, level());
    let mut front = Front { surface, from_shore, queues: vec![VecDeque::new(); 256], farthest: 0 };

    // A way down comes before the edge of the data, where a river may just as well be coming in.
    for node in level() {
        let leads_down = |&next: &usize| directions[next] != NOWHERE && surface.heights[next] == surface.heights[node];
        surface.around(node).into_iter().filter(leads_down).for_each(|next| front.push(next));
    }
    front.spread(directions);

    for node in level() {
        if directions[node] == NOWHERE
            && front.from_shore[node] == 1
            && let Some(out) = SIDES_FIRST.into_iter().find(|&direction| surface.is_void(surface.step(node, direction)))
        {
            directions[node] = out;
            front.push(node);
        }
    }
    front.spread(directions);

    let mut pits = Vec::new();
    for node in level() {
        if directions[node] == NOWHERE {
            // Any direction keeps its neighbours from claiming it.
            directions[node] = 0;
            front.push(node);
            front.spread(directions);
            pits.push(node as u32);
        }
    }
    pits.iter().for_each(|&pit| directions[pit as usize] = NOWHERE);
    pits
}

/// 1 beside another height or a void, and 0 off the level nodes.
fn steps_from_shore(surface: &Surface, level: impl Iterator<Item = usize>) -> Vec<u8> {
    let (mut steps, mut queue) = (vec![0; surface.heights.len()], VecDeque::new());
    for node in level {
        let is_shore = surface.around(node).iter().any(|&next| surface.heights[next] != surface.heights[node]);
        steps[node] = if is_shore { 1 } else { u8::MAX };
        queue.extend(is_shore.then_some(node as u32));
    }
    while let Some(node) = queue.pop_front() {
        let further = steps[node as usize] + 1;
        for next in surface.around(node as usize) {
            if steps[next] > further {
                steps[next] = further;
                queue.push_back(next as u32);
            }
        }
    }
    steps
}

/// Nodes that drain and may have level neighbours that do not. The farthest from the shore goes first.
struct Front<'a> {
    surface: &'a Surface,
    from_shore: Vec<u8>,
    queues: Vec<VecDeque<u32>>,
    farthest: usize,
}

impl Front<'_> {
    fn push(&mut self, node: usize) {
        let steps = usize::from(self.from_shore[node]);
        self.queues[steps].push_back(node as u32);
        self.farthest = self.farthest.max(steps);
    }

    fn pop(&mut self) -> Option<usize> {
        while self.farthest > 0 && self.queues[self.farthest].is_empty() {
            self.farthest -= 1;
        }
        self.queues[self.farthest].pop_front().map(|node| node as usize)
    }

    fn spread(&mut self, directions: &mut [u8]) {
        while let Some(node) = self.pop() {
            for direction in SIDES_FIRST {
                let next = self.surface.step(node, direction);
                if directions[next] == NOWHERE && self.surface.heights[next] == self.surface.heights[node] {
                    directions[next] = direction ^ 4;
                    self.push(next);
                }
            }
        }
    }
}

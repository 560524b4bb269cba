//! Steps that span several triangles.

use std::iter::successors;

use super::{Mesh, Side, Triangle, Vertex};

impl Mesh<'_> {
    /// The sides that start at a vertex, across fixed edges too.
    pub fn spokes(&self, vertex: Vertex) -> impl Iterator<Item = Side> {
        let (own, back) = (self.side_from(vertex), |side: &Side| self.across(*side).side().map(Side::next));
        // On the outline there is a first one.
        let first = successors(back(&own), back).take_while(|&side| side != own).last().unwrap_or(own);
        successors(Some(first), move |side| self.across(side.previous()).side().filter(|&next| next != first))
    }

    /// Whether a neighbour of a vertex passes a test. Unlike [`Self::spokes`], it need not first go round to find the start.
    #[inline]
    pub fn any_neighbour(&self, vertex: Vertex, test: impl Fn(Vertex) -> bool) -> bool {
        let own = self.side_from(vertex);
        let mut side = own;
        while !test(self.start_of(side.previous())) {
            match self.across(side.previous()).side() {
                Some(next) if next == own => return false,
                Some(next) => side = next,
                None => {
                    let mut back = successors(Some(own), |&side| self.across(side).side().map(Side::next));
                    return back.any(|side| test(self.start_of(side.next())));
                }
            }
        }
        true
    }

    /// Puts the other diagonal in the place of an edge that is not fixed. Sides 0 and 1 of the results are the outer ones.
    pub fn flip(&self, ab: Side) -> [Triangle; 2] {
        //     c               c
        //   /   \           / | \
        //  a --- b   ->    a  |  b
        //   \   /           \ | /
        //     d               d
        let ba = self.across(ab).open_side().expect("a free edge has two sides");
        let [a, b, c, d] = [ab, ba, ab.previous(), ba.previous()].map(|side| self.start_of(side));
        let [bc, ca, ad, db] = [ab.next(), ab.previous(), ba.next(), ba.previous()].map(|side| self.across(side));
        let (left, right) = (ab.triangle(), ba.triangle());
        self.set_corners(left, [c, a, d]);
        self.set_corners(right, [d, b, c]);
        self.join(left.side(2), right.side(2).link());
        for (side, across) in [(left.side(0), ca), (left.side(1), ad), (right.side(0), db), (right.side(1), bc)] {
            self.join(side, across);
            self.set_side_from(self.start_of(side), side);
        }
        [left, right]
    }
}

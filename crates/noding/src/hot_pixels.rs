//! The pixels that hold a vertex, and the way that a segment takes through them.

use crate::exact::{Bounds, enters};
use crate::{MAX_COORDINATE, Pixel};

/// A leaf has a bit for each pixel in one mask.
const LEAF_SIZE: usize = u32::BITS as usize;

/// The place of a pixel on the Z-order curve, in 84 bits.
pub(crate) fn z_order(pixel: Pixel) -> u128 {
    let spread = |half: u64| {
        let masks = [
            (16, 0x0000_ffff_0000_ffff),
            (8, 0x00ff_00ff_00ff_00ff),
            (4, 0x0f0f_0f0f_0f0f_0f0f),
            (2, 0x3333_3333_3333_3333),
            (1, 0x5555_5555_5555_5555),
        ];
        masks.into_iter().fold(half, |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    let [x, y] = pixel.map(|coordinate| (coordinate + MAX_COORDINATE) as u64);
    let weave = |shift: u32| u128::from(spread(x >> shift & 0xffff_ffff) | spread(y >> shift & 0xffff_ffff) << 1);
    weave(32) << 64 | weave(0)
}

/// A tree of boxes over pixels that are distinct and in Z-order.
pub(crate) struct HotPixels<'a> {
    pixels: &'a [Pixel],
    /// Each branch comes just before its children.
    branches: Vec<Branch>,
}

struct Branch {
    bounds: Bounds,
    /// All the pixels in some rectangle.
    own: std::ops::Range<u32>,
    /// The first branch that is not below this one.
    after: u32,
}

impl<'a> HotPixels<'a> {
    pub fn new(pixels: &'a [Pixel]) -> Self {
        let mut tree = Self { pixels, branches: Vec::new() };
        tree.grow(0, pixels.len());
        tree
    }

    fn grow(&mut self, start: usize, end: usize) -> Bounds {
        let pixels = &self.pixels[start..end];
        let index = self.branches.len();
        self.branches.push(Branch { bounds: Bounds::EMPTY, own: start as u32..end as u32, after: 0 });
        let bounds = if pixels.len() <= LEAF_SIZE {
            pixels.iter().map(|&pixel| Bounds::of([pixel; 2])).fold(Bounds::EMPTY, Bounds::union)
        } else {
            let bit = (z_order(pixels[0]) ^ z_order(pixels[pixels.len() - 1])).ilog2() as usize;
            let middle =
                start + pixels.partition_point(|pixel| (pixel[bit % 2] + MAX_COORDINATE) >> (bit / 2) & 1 == 0);
            self.grow(start, middle).union(self.grow(middle, end))
        };
        self.branches[index].bounds = bounds;
        self.branches[index].after = self.branches.len() as u32;
        bounds
    }

    /// The smallest branch that has both ends, and so every pixel between them.
    fn smallest_with(&self, [a, b]: [u32; 2]) -> usize {
        let mut index = 0;
        while self.branches[index].own.len() > LEAF_SIZE {
            let first = &self.branches[index + 1];
            if (a < first.own.end) != (b < first.own.end) {
                break;
            }
            index = if a < first.own.end { index + 1 } else { first.after as usize };
        }
        index
    }

    /// Appends the pixels that the segment enters between its ends, the last one first.
    pub fn between(&self, ends: [u32; 2], entered: &mut Vec<u32>) {
        let segment = ends.map(|end| self.pixels[end as usize]);
        let reach = Bounds::of(segment);
        let start = entered.len();
        let mut index = self.smallest_with(ends);
        let stop = self.branches[index].after as usize;
        while index < stop {
            let Branch { bounds, own, after } = &self.branches[index];
            index += 1;
            if !bounds.overlaps(&reach) || !bounds.meets_line(segment) {
                index = *after as usize;
            } else if own.len() <= LEAF_SIZE {
                // Most pixels are out of reach, and a mask finds that with no jump to mispredict.
                let pixels = &self.pixels[own.start as usize..own.end as usize];
                let mut near = pixels.iter().rfold(0u32, |near, &pixel| near << 1 | u32::from(reach.holds(pixel)));
                for end in ends {
                    near &= !1u32.unbounded_shl(end.wrapping_sub(own.start));
                }
                while near != 0 {
                    let id = own.start + near.trailing_zeros();
                    entered.extend(enters(segment, self.pixels[id as usize]).then_some(id));
                    near &= near - 1;
                }
            }
        }
        let [x, y] = segment[1];
        entered[start..].sort_unstable_by_key(|&id| {
            let pixel = self.pixels[id as usize];
            (pixel[0] - x).abs() + (pixel[1] - y).abs()
        });
    }

    /// Appends the vertices after `ends[0]` of a chain whose links enter no pixel but those of their own ends.
    /// `ahead` is scratch space.
    ///
    /// A link that enters one is bent through it and tried again. The pixel lies within the link's bounds, so each new
    /// link is at least one step shorter in x plus y, and this ends.
    pub fn route(&self, ends: [u32; 2], chain: &mut Vec<u32>, ahead: &mut Vec<u32>) {
        let mut at = ends[0];
        ahead.push(ends[1]);
        while let Some(&next) = ahead.last() {
            let known = ahead.len();
            self.between([at, next], ahead);
            if ahead.len() == known {
                ahead.pop();
                chain.push(next);
                at = next;
            }
        }
    }
}

//! The vector loop: the worst node of a triangle within one strip of columns, in single precision.
//!
//! A node's error comes from the same operations in the same order at any vector width, and its place is packed
//! into the error's last bits, so one maximum finds both, and finds the same on every instruction set.

use pulp::Simd;

use super::facet::Patch;
use super::group::{Group, Linear};
use crate::geometry::Node;
use crate::terrain::{STRIP, TILE, Tile};

const PLACE: u32 = (STRIP * TILE) as u32 - 1;
/// The share of an error that making room for the place can take off it.
pub const KEY_PRECISION: f64 = (STRIP * TILE) as f64 * f32::EPSILON as f64;
const SIGN: u32 = 1 << 31;
const COLUMNS: [f32; STRIP] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
const PLACES: [u32; STRIP] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    pub error: f32,
    pub node: Node,
}

/// Scans every `1 << skip`th row of a strip, from a tile that holds only those. `WHOLE` says that the strip is the
/// triangle's whole bounding box.
#[inline(always)]
pub fn sweep<S: Simd, const WHOLE: bool>(
    simd: S,
    group: &Group,
    lane: usize,
    tile: &Tile,
    strip: &Patch,
    skip: u32,
) -> Worst {
    let splat = |value: f32| simd.splat_f32s(value);
    let offset = |index: usize, first: u32| (index as i32 - first as i32) as f32;
    let (col, row) = (offset(strip.cols.start, group.col[lane]), offset(strip.rows.start, group.row[lane]));
    let down = |of: &Linear| splat(of.per_row[lane] * (1 << skip) as f32);
    let [a, b, c] = &group.weights;
    let (a_down, b_down, c_down, rise_down) = (down(a), down(b), down(c), down(&group.rise));
    let first = ((strip.rows.start % TILE) >> skip) * tile.stride + strip.cols.start % TILE;

    let mut worst = simd.splat_u32s(0);
    let lanes = S::as_simd_f32s(&COLUMNS).0.iter().zip(S::as_simd_u32s(&PLACES).0);
    for (vector, (&columns, &places)) in lanes.enumerate() {
        if vector > 0 && vector * S::F32_LANES >= strip.cols.len() {
            break;
        }
        let top = |of: &Linear| {
            let first =
                if WHOLE { of.first[lane] } else { of.first[lane] + of.per_col[lane] * col + of.per_row[lane] * row };
            simd.add_f32s(splat(first), simd.mul_f32s(splat(of.per_col[lane]), columns))
        };
        let in_strip = simd.less_than_u32s(places, simd.splat_u32s((strip.cols.end - strip.cols.start) as u32));
        let (mut a, mut b, mut c) = (simd.select_f32s(in_strip, top(a), splat(f32::MIN)), top(b), top(c));
        let (mut rise, mut places, mut index) = (top(&group.rise), places, first + vector * S::F32_LANES);
        for _ in 0..=(strip.rows.end - strip.rows.start - 1) >> skip {
            let heights = &tile.heights[index as u32 as usize..index as u32 as usize + S::F32_LANES];
            let heights: S::f32s = bytemuck::pod_read_unaligned(bytemuck::cast_slice(heights));
            let error =
                simd.transmute_u32s_f32s(simd.sub_f32s(simd.sub_f32s(heights, splat(group.origin[lane])), rise));
            // The sign of a negative weight makes the key negative, so that it loses.
            let signs = [a, b, c].map(|weight| simd.transmute_u32s_f32s(weight));
            let outside =
                simd.and_u32s(simd.or_u32s(simd.or_u32s(signs[0], signs[1]), signs[2]), simd.splat_u32s(SIGN));
            let key =
                simd.or_u32s(simd.and_u32s(error, simd.splat_u32s(!(SIGN | PLACE))), simd.or_u32s(outside, places));
            worst = bytemuck::cast(simd.max_i32s(bytemuck::cast(worst), bytemuck::cast(key)));

            (a, b, c) = (simd.add_f32s(a, a_down), simd.add_f32s(b, b_down), simd.add_f32s(c, c_down));
            rise = simd.add_f32s(rise, rise_down);
            places = simd.add_u32s(places, simd.splat_u32s(STRIP as u32));
            index += tile.stride;
        }
    }
    let key = simd.reduce_max_f32s(simd.transmute_f32s_u32s(worst)).to_bits();
    let place = (key & PLACE) as usize;
    let (col, row) = (strip.cols.start + place % STRIP, strip.rows.start + ((place / STRIP) << skip));
    Worst { error: f32::from_bits(key & !PLACE), node: Node { col: col as u32, row: row as u32 } }
}

//! The vector loop: the worst node of a triangle within one strip of columns, in single precision.
//!
//! A node's error comes from the same operations in the same order at any vector width, and its place is packed
//! into the error's last bits, so one maximum finds both, and finds the same on every instruction set.

use pulp::Simd;

use super::facet::{Facet, Patch};
use crate::geometry::Node;
use crate::terrain::{STRIP, TILE, Tile};

const PLACE_BITS: u32 = (STRIP * TILE).ilog2();
const PLACE: u32 = (1 << PLACE_BITS) - 1;
const SIGN: u32 = 1 << 31;
const ULP: f64 = f32::EPSILON as f64;
const COLUMNS: [f32; STRIP] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
const PLACES: [u32; STRIP] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    pub error: f32,
    pub node: Node,
}

/// How far the true largest error of a facet may be from the `error` that its sweeps found.
#[inline(always)]
pub fn uncertainty(facet: &Facet, error: f32) -> f64 {
    let (size, origin) = (facet.high - facet.low, facet.corners[0].z);
    let rise = facet.slope.x.abs() * size.x + facet.slope.y.abs() * size.y + (origin - f64::from(origin as f32)).abs();
    rounding_share(facet) * rise + f64::from(error) * ULP * f64::from(PLACE + 8)
}

/// The relative rounding error of a value that is stepped down a strip.
#[inline(always)]
fn rounding_share(facet: &Facet) -> f64 {
    (crate::geometry::lesser(facet.high.y - facet.low.y, TILE as f64) + 6.0) * ULP
}

/// Scans every `step`th row of `strip`, from a tile that holds only those rows.
#[inline(always)]
pub fn sweep<S: Simd>(simd: S, facet: &Facet, tile: &Tile, strip: &Patch, step: usize) -> Worst {
    let (x, y) = (strip.cols.start as f64, strip.rows.start as f64);
    let splat = |value: f64| simd.splat_f32s(value as f32);
    let size = facet.high - facet.low;
    let least_weight = splat(-(facet.fringe * size.reach() + 2.0 * rounding_share(facet) * size.x * size.y));
    let origin = facet.corners[0].z as f32;
    let first_rise = splat(facet.rise_at(x, y) + (facet.corners[0].z - f64::from(origin)));
    let first_weights = facet.weights(x, y);
    let [a, b, c] = facet.sides;
    let down = [splat(a.x * step as f64), splat(b.x * step as f64), splat(c.x * step as f64)];
    let rise_down = splat(facet.slope.y * step as f64);
    let heights = &tile.heights[strip.rows.start % TILE / step * tile.stride + strip.cols.start % TILE..];

    let mut worst = simd.splat_u32s(0);
    let lanes = S::as_simd_f32s(&COLUMNS).0.iter().zip(S::as_simd_u32s(&PLACES).0);
    for (vector, (&columns, &places)) in lanes.enumerate() {
        let mut index = vector * S::F32_LANES;
        if index >= strip.cols.len() {
            break;
        }
        let across =
            |first: f64, per_column: f64| simd.add_f32s(splat(first), simd.mul_f32s(splat(per_column), columns));
        let in_strip = simd.less_than_f32s(columns, simd.splat_f32s(strip.cols.len() as u32 as f32));
        let mut weights = [
            simd.select_f32s(in_strip, across(first_weights[0], -a.y), simd.splat_f32s(f32::MIN)),
            across(first_weights[1], -b.y),
            across(first_weights[2], -c.y),
        ];
        let mut rise = simd.add_f32s(first_rise, simd.mul_f32s(splat(facet.slope.x), columns));
        let mut places = places;
        for _ in 0..strip.rows.len().div_ceil(step) {
            let row: S::f32s =
                bytemuck::pod_read_unaligned(bytemuck::cast_slice(&heights[index..index + S::F32_LANES]));
            let error = simd.sub_f32s(simd.sub_f32s(row, simd.splat_f32s(origin)), rise);
            let key =
                simd.or_u32s(simd.and_u32s(simd.transmute_u32s_f32s(error), simd.splat_u32s(!(SIGN | PLACE))), places);
            let weight = simd.min_f32s(simd.min_f32s(weights[0], weights[1]), weights[2]);
            worst = simd.select_u32s(
                simd.greater_than_or_equal_f32s(weight, least_weight),
                simd.max_u32s(worst, key),
                worst,
            );

            weights = [
                simd.add_f32s(weights[0], down[0]),
                simd.add_f32s(weights[1], down[1]),
                simd.add_f32s(weights[2], down[2]),
            ];
            rise = simd.add_f32s(rise, rise_down);
            places = simd.add_u32s(places, simd.splat_u32s(STRIP as u32));
            index += tile.stride;
        }
    }
    let key = simd.reduce_max_f32s(simd.transmute_f32s_u32s(worst)).to_bits();
    let place = (key & PLACE) as usize;
    let node =
        Node { col: (strip.cols.start + place % STRIP) as u32, row: (strip.rows.start + place / STRIP * step) as u32 };
    Worst { error: f32::from_bits(key & !PLACE), node }
}

//! From values to the bytes of a tile.

use std::cell::RefCell;

use gdal::raster::GdalDataType;
use libdeflater::{CompressionLvl, Compressor};

use super::{Pog, SIDE, WriteError};
use crate::{Class, Value, nodata_of};

/// With the codes of TIFF's tag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Predictor {
    None = 1,
    Differences = 2,
    BytePlanes = 3,
}

impl Pog {
    /// Fields are smooth. The other classes repeat whole values, which a predictor would hide.
    pub(super) fn predictor(&self) -> Predictor {
        match self.metadata.class {
            Class::Covariate if self.data_type.is_floating() => Predictor::BytePlanes,
            Class::Covariate if self.data_type.bytes() < 8 => Predictor::Differences,
            _ => Predictor::None,
        }
    }

    /// Makes base cells what a reader will find.
    pub(super) fn settle<V: Value>(&self, values: &mut [V]) {
        if let Some(empty) = self.metadata.class.empty_value().map(V::from_i64) {
            values.iter_mut().for_each(|value| *value = if value.is_missing() { empty } else { *value });
        }
        if self.data_type == GdalDataType::Float32 {
            values.iter_mut().for_each(|value| *value = V::exact(value.to_f64() as f32 as f64));
        }
    }

    /// Fails unless the type holds every value from `least` to `most`, and none of `base` is its NoData.
    pub(super) fn admit<V: Value>(&self, [least, most]: [V; 2], base: &[V]) -> Result<(), WriteError> {
        let (kind, bits) = (self.data_type, i32::from(self.data_type.bits()));
        let range = match kind {
            GdalDataType::Float32 => f32::MIN.into()..=f32::MAX.into(),
            GdalDataType::Float64 => f64::MIN..=f64::MAX,
            _ if kind.is_signed() => -(2_f64.powi(bits - 1))..=2_f64.powi(bits - 1) - 1.0,
            _ => 0.0..=2_f64.powi(bits) - 1.0,
        };
        if let Some(value) = [least, most].map(V::to_f64).into_iter().find(|value| !range.contains(value)) {
            return Err(WriteError::OutOfRange(value, kind));
        }
        match i64::try_from(nodata_of(kind)).map(V::from_i64) {
            Ok(nodata) if (least..=most).contains(&nodata) && base.contains(&nodata) => {
                Err(WriteError::HoldsNoData(nodata_of(kind), kind))
            }
            _ => Ok(()),
        }
    }

    /// Rows of `cols` values, as one compressed tile.
    pub(super) fn encode<V: Value>(&self, values: &[V], cols: usize) -> Vec<u8> {
        let nodata = nodata_of(self.data_type) as i64;
        let (float, whole) =
            (V::from_i64(nodata), |value: V| if value.is_missing() { nodata as u64 } else { value.bits() });
        let float = |value: V| if value.is_missing() { float } else { value }.to_f64();
        let predictor = self.predictor();
        let bytes = match (self.data_type.is_floating(), self.data_type.bytes()) {
            (true, 4) => pack::<V, 4>(values, cols, predictor, |value| (float(value) as f32).to_bits().into()),
            (true, _) => pack::<V, 8>(values, cols, predictor, |value| float(value).to_bits()),
            (false, 1) => pack::<V, 1>(values, cols, predictor, whole),
            (false, 2) => pack::<V, 2>(values, cols, predictor, whole),
            (false, 4) => pack::<V, 4>(values, cols, predictor, whole),
            (false, _) => pack::<V, 8>(values, cols, predictor, whole),
        };
        deflate(&bytes, predictor != Predictor::None)
    }
}

/// A short row goes on with its last value, so that the tile at the end of a run is like the others.
fn pack<V: Value, const N: usize>(values: &[V], cols: usize, predictor: Predictor, bits: impl Fn(V) -> u64) -> Vec<u8> {
    let (mut bytes, mut words, mut planes) = (vec![0; SIDE * SIDE * N], [0_u64; SIDE + 1], vec![0_u8; SIDE * N + 1]);
    for (row, out) in values.chunks(cols).zip(bytes.chunks_mut(SIDE * N)) {
        // Both buffers start with a 0, from which the first item differs by itself.
        words[1..].iter_mut().zip(row).for_each(|(word, &value)| *word = bits(value));
        let last = words[cols];
        words[cols..].fill(last);
        if predictor == Predictor::BytePlanes {
            for (index, plane) in planes[1..].chunks_mut(SIDE).enumerate() {
                plane
                    .iter_mut()
                    .zip(&words[1..])
                    .for_each(|(byte, word)| *byte = (word >> (8 * (N - 1 - index))) as u8);
            }
            let pairs = planes[1..].iter().zip(&planes);
            out.iter_mut().zip(pairs).for_each(|(out, (byte, before))| *out = byte.wrapping_sub(*before));
        } else {
            let mask = if predictor == Predictor::Differences { u64::MAX } else { 0 };
            for (out, (word, before)) in out.as_chunks_mut::<N>().0.iter_mut().zip(words[1..].iter().zip(&words)) {
                out.copy_from_slice(&word.wrapping_sub(before & mask).to_le_bytes()[..N]);
            }
        }
    }
    bytes
}

/// What a predictor leaves is noise, in which a long search for matches gains little.
pub(crate) fn deflate(bytes: &[u8], quick: bool) -> Vec<u8> {
    thread_local! {
        static COMPRESSORS: RefCell<[Compressor; 2]> =
            RefCell::new([7, 1].map(|level| Compressor::new(CompressionLvl::new(level).expect("a level up to 12"))));
    }
    COMPRESSORS.with_borrow_mut(|compressors| {
        let compressor = &mut compressors[usize::from(quick)];
        let mut packed = vec![0; compressor.zlib_compress_bound(bytes.len())];
        let length = compressor.zlib_compress(bytes, &mut packed).expect("the bound is room enough");
        packed.truncate(length);
        packed
    })
}

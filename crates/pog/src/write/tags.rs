//! The TIFF and GeoTIFF tags of each level, but for its index of tiles.

use std::path::Path;

use gdal::raster::GdalDataType;

use super::{Level, Pog, SIDE, SOFTWARE};
use crate::nodata_of;

pub(super) const LONG: u16 = 4;
pub(super) const LONG8: u16 = 16;

pub(super) struct Tag {
    pub code: u16,
    pub kind: u16,
    pub count: usize,
    pub bytes: Vec<u8>,
}

fn shorts(code: u16, values: &[u16]) -> Tag {
    Tag { code, kind: 3, count: values.len(), bytes: values.iter().flat_map(|value| value.to_le_bytes()).collect() }
}

fn long(code: u16, value: usize) -> Tag {
    Tag { code, kind: LONG, count: 1, bytes: (value as u32).to_le_bytes().into() }
}

fn doubles(code: u16, values: &[f64]) -> Tag {
    Tag { code, kind: 12, count: values.len(), bytes: values.iter().flat_map(|value| value.to_le_bytes()).collect() }
}

fn text(code: u16, text: &str) -> Tag {
    Tag { code, kind: 2, count: text.len() + 1, bytes: text.bytes().chain([0]).collect() }
}

impl Pog {
    pub(super) fn level_tags(&self, level: Level) -> Vec<Tag> {
        let (kind, colours) = (self.data_type, &self.legend.colours);
        let has_palette = kind == GdalDataType::UInt8 && !colours.is_empty();
        let sample_format = if kind.is_floating() { 3 } else { 1 + u16::from(kind.is_signed()) };
        let mut tags = vec![
            long(254, usize::from(level.step > 1)),          // NewSubfileType: an overview
            long(256, level.shape.cols),                     // ImageWidth
            long(257, level.shape.rows),                     // ImageLength
            shorts(258, &[kind.bits().into()]),              // BitsPerSample
            shorts(259, &[8]),                               // Compression: DEFLATE
            shorts(262, &[if has_palette { 3 } else { 1 }]), // PhotometricInterpretation
            shorts(277, &[1]),                               // SamplesPerPixel
            shorts(284, &[1]),                               // PlanarConfiguration
            shorts(317, &[self.predictor() as u16]),         // Predictor
            long(322, SIDE),                                 // TileWidth
            long(323, SIDE),                                 // TileLength
            shorts(339, &[sample_format]),                   // SampleFormat
            text(42113, &nodata_of(kind).to_string()),       // GDAL_NODATA
        ];
        if has_palette {
            let part = |index: usize| colours.get(index % 256).map_or(0, |colour| u16::from(colour[index / 256]) * 257);
            tags.push(shorts(320, &(0..3 * 256).map(part).collect::<Vec<_>>())); // ColorMap
        }
        tags
    }

    /// Those that only the base has.
    pub(super) fn file_tags(&self, path: &Path, statistics: &[(&str, String)]) -> Vec<Tag> {
        let (p, q) = (*self.rung.arcseconds().numer() as i64, *self.rung.arcseconds().denom() as i64);
        let degrees = |seconds_times_q: i64| seconds_times_q as f64 / (3600 * q) as f64;
        let [west, north] = [self.extent.col * p - 648_000 * q, 324_000 * q - self.extent.row * p].map(degrees);
        vec![
            text(305, SOFTWARE),
            doubles(33550, &[self.rung.degrees(), self.rung.degrees(), 0.0]), // ModelPixelScale
            doubles(33922, &[0.0, 0.0, 0.0, west, north, 0.0]),               // ModelTiepoint
            // GeoKeyDirectory, with three keys: geographic, cells are areas, EPSG:4326.
            shorts(34735, &[1, 1, 0, 3, 1024, 0, 1, 2, 1025, 0, 1, 1, 2048, 0, 1, 4326]),
            text(42112, &self.gdal_metadata(path, statistics)),
        ]
    }

    fn gdal_metadata(&self, path: &Path, statistics: &[(&str, String)]) -> String {
        let escaped = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let mut xml = String::from("<GDALMetadata>\n");
        // GDAL unescapes a value twice.
        let mut add = |name: &str, attributes: &str, value: &str| {
            xml += &format!("  <Item name=\"{name}\"{attributes}>{}</Item>\n", escaped(&escaped(value)));
        };
        self.metadata.items(path).iter().for_each(|(name, value)| add(name, "", value));
        statistics.iter().for_each(|(name, value)| add(name, " sample=\"0\"", value));
        if let Some([scale, offset]) = self.legend.scaling {
            add("SCALE", " sample=\"0\" role=\"scale\"", &format!("{scale:?}"));
            add("OFFSET", " sample=\"0\" role=\"offset\"", &format!("{offset:?}"));
        }
        if !self.legend.unit.is_empty() {
            add("UNITTYPE", " sample=\"0\" role=\"unittype\"", &self.legend.unit);
        }
        xml + "</GDALMetadata>"
    }
}

//! Spares GDAL the headers of GeoTIFF tiles that differ from another only in where they lie.
//!
//! It takes a millisecond to work out one file's CRS and sidecars, which is longer than a small tile takes to mesh.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use rayon::prelude::*;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use crate::{Declared, HeightSource, RasterFile};

const FILES_WORTH_IT: usize = 32;
/// More overviews and masks than any tile has.
const MOST_IMAGES: usize = 40;

/// For each path, the file if it is a twin of an earlier one. The others are left to [`RasterFile::open`].
pub fn open_twins(paths: &[&Path], declared: &Declared) -> Vec<Option<RasterFile>> {
    if paths.len() < FILES_WORTH_IT {
        return paths.iter().map(|_| None).collect();
    }
    let mut folders = HashMap::new();
    for folder in paths.iter().filter_map(|path| path.parent()) {
        folders.entry(folder).or_insert_with(|| names_in(folder));
    }
    let tags_of = |path: &&Path| is_alone(path, folders.get(path.parent()?)?).then(|| tags(path))?;
    let tags: Vec<_> = paths.par_iter().map(tags_of).collect();
    let mut firsts = HashMap::new();
    paths
        .iter()
        .zip(tags)
        .map(|(&path, tags)| {
            let (shared, [x, y]) = tags?;
            let &mut (first, [first_x, first_y], ref mut model) = firsts.entry(shared).or_insert((path, [x, y], None));
            if first == path {
                return None;
            }
            model
                .get_or_insert_with(|| RasterFile::open(first, declared).inspect(RasterFile::close).ok())
                .as_ref()?
                .twin(path, [x - first_x, y - first_y])
        })
        .collect()
}

fn names_in(folder: &Path) -> BTreeSet<String> {
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().to_lowercase()).collect()
}

/// Whether no other file has its stem, as a sidecar would.
fn is_alone(path: &Path, names: &BTreeSet<String>) -> bool {
    let start = format!("{}.", path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase());
    names.range(start.clone()..).take_while(|name| name.starts_with(&start)).count() == 1
}

/// All that a TIFF says but for its place and the places of its blocks, and then its place.
fn tags(path: &Path) -> Option<(String, [f64; 2])> {
    use Tag::{ModelTiepointTag, StripByteCounts, StripOffsets, TileByteCounts, TileOffsets};
    let mut tiff = Decoder::new(BufReader::new(File::open(path).ok()?)).ok()?;
    let [0.0, 0.0, 0.0, x, y, 0.0] = tiff.get_tag_f64_vec(ModelTiepointTag).ok()?[..] else { return None };
    let mut shared = String::new();
    for _ in 0..MOST_IMAGES {
        for entry in tiff.tag_iter() {
            let (tag, value) = entry.ok()?;
            if ![ModelTiepointTag, StripByteCounts, StripOffsets, TileByteCounts, TileOffsets].contains(&tag) {
                write!(shared, "{tag:?}{value:?}").ok()?;
            }
        }
        if !tiff.more_images() {
            return (x.is_finite() && y.is_finite()).then_some((shared, [x, y]));
        }
        tiff.next_image().ok()?;
    }
    None
}

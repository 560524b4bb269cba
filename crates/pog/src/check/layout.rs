//! The criteria that a TIFF's structure decides: its compression, and what makes it cloud-optimized.

use std::io::{Read, Seek, SeekFrom};

use super::report::{Criterion, Finding, ensure};
use super::tiff::{Image, Tiff};

/// GDAL's validator lets an image this small be in strips.
const LARGEST_UNTILED: usize = 512;

/// Judges any bytes, without GDAL.
pub fn check_layout(mut file: impl Read + Seek) -> Vec<Criterion> {
    match Tiff::read(&mut file) {
        Ok(tiff) => criteria(&tiff, file),
        Err(cause) => vec![Criterion::new("tiff", Err(cause))],
    }
}

pub(super) fn criteria(tiff: &Tiff, file: impl Read + Seek) -> Vec<Criterion> {
    let levels = tiff.levels();
    vec![
        Criterion::new("tiff", one_band(tiff, &levels)),
        Criterion::new("compression", compression(&levels)),
        Criterion::new("cog-tiles", tiled(&levels)),
        Criterion::new("cog-directories", directories(tiff, &levels)),
        Criterion::new("cog-data-order", data_order(tiff, &levels)),
        Criterion::new("cog-tile-bytes", tile_bytes(tiff, &levels, file)),
    ]
}

pub(super) fn level_name(level: usize) -> String {
    if level == 0 { "the base".into() } else { format!("overview {level}") }
}

fn one_band(tiff: &Tiff, levels: &[&Image]) -> Finding {
    for (level, image) in levels.iter().enumerate() {
        ensure!(image.bands == 1, "it has {} bands, and a POG has one", image.bands);
        ensure!(image.subfile_type & 5 == u64::from(level > 0), "image {} is not {}", level + 1, level_name(level));
    }
    Ok(format!("{}, one band", if tiff.is_big { "BigTIFF" } else { "classic TIFF" }))
}

fn compression(levels: &[&Image]) -> Finding {
    for (level, image) in levels.iter().enumerate() {
        let found = match image.compression {
            8 | 32946 => continue,
            1 => "no compression".into(),
            5 => "LZW".into(),
            50000 => "ZSTD".into(),
            code => format!("compression {code}"),
        };
        return Err(format!("{} has {found}, not DEFLATE", level_name(level)));
    }
    Ok("DEFLATE".into())
}

fn tiled(levels: &[&Image]) -> Finding {
    for (level, image) in levels.iter().enumerate() {
        let is_small = image.shape.rows.max(image.shape.cols) <= LARGEST_UNTILED;
        ensure!(image.is_tiled || is_small, "{} is in strips, not tiles", level_name(level));
    }
    Ok(format!("{} x {} cells each", levels[0].tile.rows, levels[0].tile.cols))
}

fn directories(tiff: &Tiff, levels: &[&Image]) -> Finding {
    ensure!(!tiff.notes.contains("KNOWN_INCOMPATIBLE_EDITION=YES"), "it was edited after it was laid out");
    let first = levels[0].directory_at;
    ensure!(first == tiff.header_end, "the first is at byte {first}, not at {}", tiff.header_end);
    for (level, pair) in (1..).zip(levels.windows(2)) {
        let (finer, coarser) = (pair[0], pair[1]);
        ensure!(coarser.directory_at > finer.directory_at, "that of overview {level} precedes the finer level's");
        let shrinks = coarser.shape.rows <= finer.shape.rows && coarser.shape.cols <= finer.shape.cols;
        ensure!(shrinks, "overview {level} is larger than the level before it");
    }
    Ok("at the start, finest first".into())
}

fn data_order(tiff: &Tiff, levels: &[&Image]) -> Finding {
    let mut last = tiff.images.iter().map(|image| image.directory_at).max().unwrap_or(0);
    for (level, image) in levels.iter().enumerate().rev() {
        for (index, &offset) in image.offsets.iter().enumerate().filter(|&(_, &offset)| offset != 0) {
            ensure!(
                offset >= last,
                "tile {index} of {} lies before a directory, a coarser level or an earlier tile",
                level_name(level)
            );
            last = offset;
        }
    }
    Ok("after the directories, coarsest first, row by row".into())
}

fn tile_bytes(tiff: &Tiff, levels: &[&Image], mut file: impl Read + Seek) -> Finding {
    let has_leaders = tiff.notes.contains("BLOCK_LEADER=SIZE_AS_UINT4");
    let has_trailers = tiff.notes.contains("BLOCK_TRAILER=LAST_4_BYTES_REPEATED");
    let mut read = |at: Option<u64>, bytes: &mut [u8]| {
        at.is_some_and(|at| file.seek(SeekFrom::Start(at)).and_then(|_| file.read_exact(bytes)).is_ok())
    };
    let (mut stored, mut previous) = (0, (0, 0));
    for (level, image) in levels.iter().enumerate() {
        for (index, (&offset, &length)) in image.offsets.iter().zip(&image.lengths).enumerate() {
            if offset == 0 || previous == (offset, length) {
                continue;
            }
            (stored, previous) = (stored + 1, (offset, length));
            let (tile, end) = (|| format!("tile {index} of {}", level_name(level)), offset.saturating_add(length));
            ensure!(end <= tiff.length, "{} ends beyond the file, which is truncated", tile());
            let (mut leader, mut ending) = ([0; 4], [0; 8]);
            if has_leaders {
                let is_right =
                    read(offset.checked_sub(4), &mut leader) && length == u64::from(u32::from_le_bytes(leader));
                ensure!(is_right, "{} does not follow its length", tile());
            }
            if has_trailers && length >= 4 {
                let is_right = read(Some(end - 4), &mut ending) && ending[..4] == ending[4..];
                ensure!(is_right, "{} is not followed by its last four bytes", tile());
            }
        }
    }
    Ok(format!("{stored} stored, all whole"))
}

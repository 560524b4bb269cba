//! Lays out a BigTIFF as a COG: directories, then indexes, then tiles from the coarsest level to the base.

use std::io::{self, Write};
use std::iter::repeat_n;
use std::path::Path;

use super::pyramid::Run;
use super::statistics::Statistics;
use super::tags::{LONG, LONG8, Tag};
use super::{Blob, INDEX_BYTES_PER_TILE, Level, Pog, Scratch};
use crate::Value;

/// The promises by which GDAL knows a COG, and reads a remote tile in one request.
const LAYOUT: &str = "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n\
                      BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n ";
/// The bytes before a tile, and those after it.
const FRAME: usize = 4;
const TILE_OFFSETS: u16 = 324;
const TILE_BYTE_COUNTS: u16 = 325;

/// Tiles that follow each other in one level, and share their bytes in the file.
struct Shared {
    blob: Blob,
    count: usize,
    /// From the first tile of the file.
    offset: usize,
}

pub(super) fn assemble<V: Value>(
    out: &mut impl Write,
    pog: &Pog,
    path: &Path,
    levels: &[Level],
    mut runs: Vec<Run<V>>,
    scratch: &Scratch,
) -> io::Result<()> {
    runs.sort_unstable_by_key(|run| (std::cmp::Reverse(run.level), run.start));
    // Tile by tile, so that no bit depends on how they were found to be equal.
    let base = runs.iter().filter(|run| run.level == 0).flat_map(|run| repeat_n(run.tile.statistics, run.count));
    let statistics = Statistics::items(base.flatten().reduce(Statistics::joined), pog.extent.rows * pog.extent.cols);
    let tiles = share(&runs, levels.len(), scratch)?;

    let head = |indexes: usize| {
        let mut head = b"II\x2b\0\x08\0\0\0\0\0\0\0\0\0\0\0".to_vec();
        head.extend(format!("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{LAYOUT}", LAYOUT.len()).bytes());
        let (mut link, mut index, data) = (8, indexes, indexes + index_bytes(levels));
        for (number, (&level, tiles)) in levels.iter().zip(&tiles).enumerate() {
            let (mut tags, count) = (pog.level_tags(level), level.tile_count());
            tags.extend((number == 0).then(|| pog.file_tags(path, &statistics)).into_iter().flatten());
            // Up to eight bytes of entries stand in the directory itself.
            let [offsets, lengths] = match count {
                1 => [data + tiles[0].offset, tiles[0].blob.length as usize],
                2 => [index, tiles[0].blob.length as usize | (tiles[tiles.len() - 1].blob.length as usize) << 32],
                _ => [index, index + 8 * count],
            };
            tags.push(Tag { code: TILE_OFFSETS, kind: LONG8, count, bytes: word(offsets).into() });
            tags.push(Tag { code: TILE_BYTE_COUNTS, kind: LONG, count, bytes: word(lengths).into() });
            index += index_bytes(&[level]);
            link = add_directory(&mut head, link, tags);
        }
        head
    };
    let indexes = head(0).len();
    out.write_all(&head(indexes))?;

    let data = indexes + index_bytes(levels);
    for (_, tiles) in levels.iter().zip(&tiles).filter(|(level, _)| level.tile_count() > 1) {
        let each = || tiles.iter().flat_map(|tile| repeat_n(tile, tile.count));
        each().try_for_each(|tile| out.write_all(&word(data + tile.offset)))?;
        each().try_for_each(|tile| out.write_all(&tile.blob.length.to_le_bytes()))?;
    }
    for tile in tiles.iter().rev().flatten() {
        let bytes = scratch.get(tile.blob)?;
        let framed = [&tile.blob.length.to_le_bytes()[..], &bytes, &bytes[bytes.len() - FRAME..]];
        framed.into_iter().try_for_each(|part| out.write_all(part))?;
    }
    Ok(())
}

/// For each level. Only neighbours share bytes, since a COG's offsets may never decrease.
fn share<V>(runs: &[Run<V>], levels: usize, scratch: &Scratch) -> io::Result<Vec<Vec<Shared>>> {
    let (mut tiles, mut end): (Vec<Vec<Shared>>, _) = ((0..levels).map(|_| Vec::new()).collect(), 0);
    for run in runs {
        let (blob, level) = (run.tile.blob, &mut tiles[run.level]);
        match level.last_mut() {
            Some(last)
                if last.blob == blob
                    || last.blob.length == blob.length && scratch.get(last.blob)? == scratch.get(blob)? =>
            {
                (last.blob, last.count) = (blob, last.count + run.count);
            }
            _ => {
                level.push(Shared { blob, count: run.count, offset: end + FRAME });
                end += blob.length as usize + 2 * FRAME;
            }
        }
    }
    Ok(tiles)
}

fn index_bytes(levels: &[Level]) -> usize {
    levels.iter().map(|level| level.tile_count()).filter(|&count| count > 1).sum::<usize>() * INDEX_BYTES_PER_TILE
}

/// Writes the directory's address at `link`, and returns where that of the next one goes.
fn add_directory(head: &mut Vec<u8>, link: usize, mut tags: Vec<Tag>) -> usize {
    let start = head.len().next_multiple_of(2);
    head.resize(start, 0);
    head[link..][..8].copy_from_slice(&word(start));
    tags.sort_by_key(|tag| tag.code);
    head.extend(word(tags.len()));
    let (next_link, mut values) = (head.len() + 20 * tags.len(), Vec::new());
    for Tag { code, kind, count, mut bytes } in tags {
        head.extend([&code.to_le_bytes()[..], &kind.to_le_bytes(), &word(count)].concat());
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        if bytes.len() == 8 {
            head.extend(bytes);
        } else {
            head.extend(word(next_link + 8 + values.len()));
            values.extend(bytes);
        }
    }
    head.extend(word(0).into_iter().chain(values));
    next_link
}

fn word(value: usize) -> [u8; 8] {
    (value as u64).to_le_bytes()
}

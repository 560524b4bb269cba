//! Cuts a POG into a folder of tiles and their VRT.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rasputin_staging::Staged;
use rayon::prelude::*;

use super::gaps::Gaps;
use super::original::Original;
use super::{DeriveError, Destination};
use crate::tiles::index_text;
use crate::{Band, CellSource, DegreeBox, Extent, Pog, TileIndex, TileName, Value, WriteError};

#[derive(Clone, Debug)]
pub struct TileSet {
    pub index: PathBuf,
    pub tiles: usize,
    /// Those that would hold nothing.
    pub left_out: usize,
}

/// Writes `<stem>_<rung>_<edge>deg` and its VRT in the folder `to`. The edge is the rung's, unless given.
pub fn write_tile_set(pog: &Path, degrees: Option<i32>, to: &Destination) -> Result<TileSet, DeriveError> {
    let original = Original::open(pog)?;
    let (rung, stem) = (original.pog.rung, TileName::stem_of(pog));
    let set = to.with_path(format!("the tiles of {}", pog.display()).into());
    let edge = degrees.or(rung.tile_degrees());
    let edge =
        edge.ok_or_else(|| set.refusal(format!("a POG at {rung} is one tile, unless --tile-degrees is given")))?;
    if DegreeBox::at(TileIndex { row: 0, col: 0 }, edge).and_then(|place| rung.cells_in(place)).is_none() {
        return Err(set.refusal(format!("--tile-degrees must divide 180, and be a whole number of cells at {rung}")));
    }
    let name = format!("{stem}_{rung}_{edge}deg");
    let (folder, index) = (to.with_path(to.path.join(&name)), to.with_path(to.path.join(format!("{name}.vrt"))));
    let is_own = |tile: TileName| (&tile.stem, tile.rung, tile.place.height) == (&stem, rung, edge);
    let present = fs::read_dir(&folder.path).into_iter().flatten().flatten().map(|entry| entry.path());
    let old: Vec<_> = present.filter(|file| TileName::of(file).is_some_and(is_own)).collect();
    let inputs = original.files();
    old.par_iter().try_for_each(|tile| to.with_path(tile.clone()).ensure_free(&inputs))?;
    if old.is_empty() {
        index.ensure_free(&inputs)?;
    }

    // Beside the folder, so that the tiles' relative paths stay true.
    let create = || rasputin_staging::scratch_folder(&to.path);
    let unfinished = fs::create_dir_all(&to.path).and_then(|()| create()).map_err(|error| folder.refusal(error))?;
    let cut = if original.pog.data_type.is_integer() { cut::<i64> } else { cut::<f64> };
    let tiles = cut(&original, &stem, edge, unfinished.path()).map_err(|error| folder.failure(error))?;
    let finish = || {
        let mut staged = Staged::create(&index.path, false)?;
        staged.write_all(index_text(&original.pog, &name, &tiles).as_bytes())?;
        fs::create_dir_all(&folder.path)?;
        old.iter().try_for_each(fs::remove_file)?;
        for (tile, _) in &tiles {
            fs::rename(unfinished.path().join(tile), folder.path.join(tile))?;
        }
        rasputin_staging::commit([staged]).map_err(|(_, cause)| cause)
    };
    finish().map_err(|error: io::Error| folder.refusal(error))?;
    Ok(TileSet { index: index.path, tiles: tiles.len(), left_out: 2 * (180 / edge as usize).pow(2) - tiles.len() })
}

/// Returns the names and the cells of the tiles that it wrote, sorted.
fn cut<V: Value>(original: &Original, stem: &str, edge: i32, folder: &Path) -> Result<Vec<(String, Extent)>, WriteError>
where
    Band: CellSource<V>,
{
    let (rung, rows) = (original.pog.rung, 180 / edge as u32);
    let (cells, weights) = (original.cells::<V>(), original.weights()?);
    let gaps = Gaps::of(original, &cells)?;
    let indices = (0..rows).flat_map(|row| (0..2 * rows).map(move |col| TileIndex { row, col }));
    let places = indices.filter_map(|index| DegreeBox::at(index, edge));
    let places: Vec<_> = places.filter_map(|place| Some((place, rung.cells_in(place)?))).collect();
    let write = |&(place, extent): &(DegreeBox, Extent)| {
        let (name, tile) =
            (TileName { stem: stem.into(), rung, place }.to_string(), Pog { extent, ..original.pog.clone() });
        let staged = tile.stage_weighted(&folder.join(&name), &cells, weights.as_ref().map(|weights| weights as _))?;
        crate::commit_pogs([staged])?;
        Ok::<_, WriteError>((name, extent))
    };
    let filled = places.par_iter().map(|place| Ok((!gaps.cover(place.1)?).then_some(place)));
    let mut filled: Vec<_> = filled.collect::<Result<Vec<_>, WriteError>>()?.into_iter().flatten().collect();
    // Only a tile can say what class the set is of.
    if filled.is_empty() {
        filled.push(&places[0]);
    }
    let mut tiles = Vec::new();
    // Each tile holds files open while its threads help with others.
    for batch in filled.chunks(4 * rayon::current_num_threads()) {
        tiles.extend(batch.par_iter().map(|place| write(place)).collect::<Result<Vec<_>, _>>()?);
    }
    tiles.sort_by(|one, other| one.0.cmp(&other.0));
    Ok(tiles)
}

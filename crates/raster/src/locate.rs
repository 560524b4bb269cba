//! Finds the rasters that a path stands for: a file, a folder, a zip or an address.

use std::path::{Path, PathBuf};

use gdal::config::{get_config_option, set_config_option};
use gdal::{Dataset, DatasetOptions};

use crate::ReadError;

/// In a folder, a file with one of these is a tile, and an error if it cannot be read. Others are passed over.
const RASTER_SUFFIXES: [&str; 21] = [
    "asc", "bil", "bip", "bsq", "bt", "dem", "dt0", "dt1", "dt2", "flt", "grd", "gtiff", "hgt", "img", "jp2", "nc",
    "rst", "sdat", "tif", "tiff", "xyz",
];

/// GDAL's settings, unless the user has chosen others.
const DEFAULTS: [(&str, &str); 5] = [
    // Listing a large folder for each of its tiles takes longer than asking for the sidecars by name.
    ("GDAL_READDIR_LIMIT_ON_OPEN", "100"),
    ("GDAL_HTTP_MAX_RETRY", "3"),
    ("GDAL_HTTP_RETRY_DELAY", "1"),
    // A server that falls silent ends the run, instead of holding it for ever.
    ("GDAL_HTTP_LOW_SPEED_TIME", "60"),
    ("GDAL_HTTP_LOW_SPEED_LIMIT", "1"),
];

/// The names by which GDAL opens them, sorted.
pub fn rasters_at(path: &Path) -> Result<Vec<PathBuf>, ReadError> {
    for (key, value) in DEFAULTS {
        let chosen = get_config_option(key, value).and_then(|chosen| set_config_option(key, &chosen));
        chosen.map_err(|error| failure(path, error))?;
    }
    // Without the prefix, GDAL would fetch the whole file.
    let place = if is_address(path) { format!("/vsicurl/{}", path.display()).into() } else { path.to_owned() };
    if !place.is_dir() && !has_suffix(&place, "zip") {
        return Ok(vec![place]);
    }
    let mut files = Vec::new();
    gather(&place, &mut files)?;
    files.sort();
    // A VRT among tiles is their index.
    let (indexes, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| has_suffix(file, "vrt"));
    let tiles: Vec<_> = others.into_iter().filter(|file| is_raster(file)).collect();
    let found = [tiles, indexes].into_iter().find(|found| !found.is_empty());
    found.ok_or_else(|| failure(path, "it holds no raster with a known suffix; give --dem the files themselves"))
}

/// The last part of a path, without the query of an address, which may hold a key.
pub fn short_name(path: &Path) -> Option<PathBuf> {
    let text = path.to_string_lossy();
    let path = if text.contains("://") { Path::new(text.split(['?', '#']).next()?) } else { path };
    let name = path.file_name().map(PathBuf::from);
    name.or_else(|| Some(path.canonicalize().ok()?.file_name()?.into()))
}

pub(crate) fn is_remote(name: &Path) -> bool {
    name.to_string_lossy().contains("/vsicurl/")
}

fn is_address(path: &Path) -> bool {
    let text = path.to_string_lossy();
    text.split_once("://").is_some_and(|(scheme, _)| ["http", "https"].contains(&scheme.to_lowercase().as_str()))
}

pub(crate) fn has_suffix(path: &Path, suffix: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(suffix))
}

fn is_raster(file: &Path) -> bool {
    let as_ascii_grid = DatasetOptions { allowed_drivers: Some(&["AAIGrid"]), ..Default::default() };
    RASTER_SUFFIXES.iter().any(|suffix| has_suffix(file, suffix))
        // An ArcInfo grid is a folder of files.
        || file.file_name().is_some_and(|name| name.eq_ignore_ascii_case("hdr.adf"))
        || (has_suffix(file, "txt") && Dataset::open_ex(file, as_ascii_grid).is_ok())
}

/// Every file in a folder or a zip, and in the folders and zips that it holds.
fn gather(place: &Path, files: &mut Vec<PathBuf>) -> Result<(), ReadError> {
    const DEEPEST_ZIP: usize = 4;
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX";
    let members = if place.is_dir() {
        let walk = walkdir::WalkDir::new(place).follow_links(true).min_depth(1).into_iter();
        let entries = walk.filter_entry(|entry| !is_hidden(entry.file_name())).collect::<Result<Vec<_>, _>>();
        let entries = entries.map_err(|error| failure(place, error))?.into_iter();
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
    } else if place.to_string_lossy().matches("/vsizip/").count() < DEEPEST_ZIP {
        let top = PathBuf::from(format!("/vsizip/{{{}}}", place.display()));
        let members = gdal::vsi::read_dir(&top, true).map_err(|_| failure(place, "it is missing, empty or no zip"))?;
        let is_file = |member: &PathBuf| !member.as_os_str().as_encoded_bytes().ends_with(b"/");
        let shown = members.into_iter().filter(|member| is_file(member) && !member.iter().any(is_hidden));
        shown.map(|member| top.join(member)).collect::<Vec<_>>()
    } else {
        return Err(failure(place, "it lies too deep among zips; unpack it"));
    };
    for member in members {
        if has_suffix(&member, "zip") { gather(&member, files)? } else { files.push(member) }
    }
    Ok(())
}

/// The file on disk that a name in a zip is read from.
pub fn archive_of(path: &Path) -> Option<PathBuf> {
    let (_, inner) = path.to_str()?.rsplit_once("/vsizip/{")?;
    Some(inner.split_once("}/")?.0.into())
}

fn failure(path: &Path, cause: impl ToString) -> ReadError {
    ReadError { name: path.display().to_string(), cause: cause.to_string() }
}

//! The `.prj` file beside a mesh whose format has no place for its CRS.

use std::fs;
use std::path::{Path, PathBuf};

use rasputin_mesh::Format;

/// Suffixes of files for which no reader looks for a `.prj`.
const SELF_CONTAINED: [&str; 13] =
    ["tif", "tiff", "geojson", "json", "png", "zip", "qgz", "qgs", "pdf", "md", "log", "py", "sh"];

/// The mesh's whole name and `.prj`, which no other dataset can claim.
pub(crate) fn sidecar_of(mesh: &Path) -> PathBuf {
    let mut name = mesh.as_os_str().to_owned();
    name.push(".prj");
    name.into()
}

/// The stem and `.prj`, which SMS and GDAL look for, unless that may belong to another dataset.
///
/// `is_replaced` tells the files that this run writes.
pub(crate) fn shared_sidecar(mesh: &Path, is_replaced: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let shared = mesh.with_extension("prj");
    // One that is there is an earlier mesh's only if that mesh is there too, and did not have to avoid it.
    if shared.exists() && (!mesh.exists() || sidecar_of(mesh).exists()) {
        return None;
    }
    let folder = mesh.parent()?.join(".");
    let has_claim = |other: &PathBuf| {
        let is_plain = other.extension().is_none_or(|suffix| {
            suffix == "prj" || SELF_CONTAINED.iter().any(|plain| suffix.eq_ignore_ascii_case(plain))
        });
        other.file_stem() == mesh.file_stem()
            && !is_plain
            && Format::of(other).is_none_or(Format::shares_sidecar)
            && !is_replaced(other)
    };
    let mut others = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    (!others.any(|other| has_claim(&other))).then_some(shared)
}

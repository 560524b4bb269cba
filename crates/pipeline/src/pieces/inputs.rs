//! Fingerprints of the files that a plan was made from.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rasputin_raster::{archive_of, short_name, virtual_stat};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Plan;
use crate::Error;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Input {
    /// From the plan's folder.
    pub path: PathBuf,
    is_dem: bool,
    bytes: u64,
    /// The SHA-256 of a file on disk, or the time at which a server says that it was changed.
    content: String,
    /// While a file on disk keeps these times, it need not be read again.
    stamp: Option<[i64; 4]>,
}

impl Input {
    /// `folder` leads from the plan's folder to the current one.
    pub fn list(dem: &[PathBuf], others: &[PathBuf], folder: &Path) -> Result<Vec<Self>, (PathBuf, io::Error)> {
        let mut files: Vec<_> =
            others.iter().map(|file| (file, false)).chain(dem.iter().map(|file| (file, true))).collect();
        // A zip answers for its members.
        files.retain(|(file, _)| archive_of(file).is_none() && !file.is_dir());
        files.sort();
        files.dedup_by_key(|(file, _)| *file);
        let input = |&(file, is_dem): &(&PathBuf, bool)| {
            let (bytes, stamp) = size_and_stamp(file).map_err(|error| (file.clone(), error))?;
            let content = content(file).map_err(|error| (file.clone(), error))?;
            Ok(Self { path: folder.join(file), is_dem, bytes, content, stamp })
        };
        files.par_iter().map(input).collect()
    }
}

impl Plan {
    /// Of the DEM's files that are not among those `read`, only the size is compared, and only on disk.
    pub(super) fn check_inputs(&self, read: Option<&[PathBuf]>) -> Result<(), Error> {
        let read = read.map(|files| files.iter().map(|file| self.folder.join(file)).collect::<HashSet<_>>());
        let check = |input: &Input| {
            let path = self.beside(&input.path);
            let is_read = !input.is_dem || read.as_ref().is_none_or(|read| read.contains(&input.path));
            let is_same = || {
                let (bytes, stamp) = size_and_stamp(&path)?;
                let is_trusted = !is_read || (stamp.is_some() && stamp == input.stamp);
                Ok::<_, io::Error>(bytes == input.bytes && (is_trusted || content(&path)? == input.content))
            };
            let name = || short_name(&path).unwrap_or_default().display().to_string();
            match (is_read || input.stamp.is_some()).then(is_same) {
                None | Some(Ok(true)) => None,
                Some(Ok(false)) => Some(format!("{} has changed since it was made; plan again", name())),
                Some(Err(error)) => Some(format!("its input {} cannot be read: {error}", name())),
            }
        };
        self.inputs.par_iter().find_map_first(check).map_or(Ok(()), |cause| Err(self.failure(cause)))
    }
}

fn is_virtual(path: &Path) -> bool {
    path.to_string_lossy().starts_with("/vsi")
}

fn size_and_stamp(path: &Path) -> io::Result<(u64, Option<[i64; 4]>)> {
    if is_virtual(path) {
        return Ok((virtual_stat(path)?.0, None));
    }
    // No program can set the second time, so an edit shows even if it puts the first one back.
    fs::metadata(path)
        .map(|file| (file.len(), Some([file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()])))
}

fn content(path: &Path) -> io::Result<String> {
    if is_virtual(path) {
        return Ok(format!("modified at {}", virtual_stat(path)?.1));
    }
    let mut hasher = Sha256::new();
    io::copy(&mut io::BufReader::with_capacity(1 << 18, File::open(path)?), &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

//! Keeps a file from being written where it would fail or do harm.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use rasputin_staging::Staged;
use rasputin_vector::mesh_package;

use crate::Error;

/// Fails if a file could not be written, is named twice, or is one of `inputs`.
pub(crate) fn check_writable(paths: impl Iterator<Item = PathBuf>, inputs: &[PathBuf]) -> Result<(), Error> {
    let mut destinations = HashSet::new();
    for path in paths {
        if inputs.iter().any(|input| is_same_file(&path, input)) {
            return Err(refusal(
                &path,
                "it is one of the input files; choose another name with --out, --preview, --record or --save-dem",
            ));
        }
        // Dropped at once, so that an interrupted run leaves nothing behind.
        let trial = Staged::create(&path, false).map_err(failure(&path))?;
        check_not_in_use(&path, &trial)?;
        if !destinations.insert(trial.destination().to_owned()) {
            return Err(refusal(&path, "it is named twice among --out, --preview, --record and --save-dem"));
        }
    }
    Ok(())
}

/// Fails if the file is a GeoPackage that another program is editing.
pub(crate) fn check_not_in_use(path: &Path, file: &Staged) -> Result<(), Error> {
    mesh_package::pending_edits(file.destination()).map_or(Ok(()), |journal| {
        let journal = journal.display();
        Err(refusal(path, &format!("another program keeps edits to it in {journal}; close it there, or change --out")))
    })
}

pub(super) fn is_same_file(one: &Path, other: &Path) -> bool {
    same_file::is_same_file(one, other).unwrap_or(false)
}

pub(crate) fn failure(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Write { path: path.into(), cause }
}

pub(crate) fn refusal(path: &Path, cause: &str) -> Error {
    failure(path)(io::Error::other(cause))
}

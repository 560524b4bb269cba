//! Files that appear whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

const PREFIX: &str = ".rasputin-";

/// The temporary names that have been given out and not committed.
fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static NAMES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    NAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that is told to stop. Until `end` returns, no file is begun or committed.
pub fn discard_all_then<T>(end: impl FnOnce() -> T) -> T {
    let names = unfinished();
    // Those that were dropped are gone already.
    names.iter().for_each(|name| drop(fs::remove_file(name).or_else(|_| fs::remove_dir_all(name))));
    end()
}

/// A hidden folder in `parent`, removed with what it holds when it is dropped or the process is told to stop.
pub fn scratch_folder(parent: &Path) -> io::Result<TempDir> {
    let mut names = unfinished();
    let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(std::path::absolute(parent.join("."))?)?;
    names.insert(folder.path().into());
    Ok(folder)
}

/// Gives the files their names, with no interruption between the first and the last. An error names its file.
pub fn commit(files: impl IntoIterator<Item = Staged>) -> Result<(), (PathBuf, io::Error)> {
    let files: Vec<_> = files.into_iter().collect();
    let mut names = unfinished();
    files.into_iter().try_for_each(|Staged { file, destination, .. }| {
        names.remove(file.path());
        file.persist(&destination).map(drop).map_err(|failure| (destination, failure.error))
    })
}

/// A file under a temporary name, removed when dropped unless it was committed.
pub struct Staged {
    file: NamedTempFile,
    destination: PathBuf,
    hasher: Option<Sha256>,
}

impl Staged {
    pub fn create(path: &Path, hashed: bool) -> io::Result<Self> {
        let destination = resolve(path)?;
        let permissions = match fs::metadata(&destination) {
            Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
            Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            Ok(old) => old.permissions(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Permissions::from_mode(0o666),
            Err(error) => return Err(error),
        };
        let folder = destination.parent().unwrap_or(&destination);
        let mut names = unfinished();
        let file = tempfile::Builder::new().prefix(PREFIX).permissions(permissions).tempfile_in(folder);
        // The kind alone, since the full message would name the temporary file.
        let file = file.map_err(|error| io::Error::from(error.kind()))?;
        names.insert(file.path().into());
        Ok(Self { file, destination, hasher: hashed.then(Sha256::new) })
    }

    pub fn destination(&self) -> &Path {
        &self.destination
    }

    /// Of what has been written, if the file is hashed.
    pub fn sha256(&self) -> Option<String> {
        self.hasher.clone().map(|hasher| format!("{:x}", hasher.finalize()))
    }

    /// The temporary name, for a library that opens files itself.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Brings the digest up to date after a library has written to [`Self::path`].
    pub fn rehash(&mut self) -> io::Result<()> {
        if let Some(hasher) = &mut self.hasher {
            hasher.reset();
            io::copy(&mut io::BufReader::with_capacity(1 << 18, self.file.reopen()?), hasher)?;
        }
        Ok(())
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.as_file().write(bytes)?;
        if let Some(hasher) = &mut self.hasher {
            hasher.update(&bytes[..written]);
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// The file's real name, so that a link is written through and two spellings of one name compare equal.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.parent(), path.file_name()) {
        (Some(folder), _) if matches!(folder.try_exists(), Ok(false)) => {
            Err(io::Error::new(io::ErrorKind::NotFound, "its folder does not exist; make that first"))
        }
        (Some(folder), Some(name)) if !path.exists() => Ok(folder.canonicalize()?.join(name)),
        _ => path.canonicalize(),
    }
}

//! Files that appear whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

/// A file under a temporary name, removed when dropped unless it was committed.
pub(crate) struct Staged {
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
        let file = tempfile::Builder::new().prefix(".rasputin-").permissions(permissions).tempfile_in(folder);
        // The kind alone, since the full message would name the temporary file.
        let file = file.map_err(|error| io::Error::from(error.kind()))?;
        Ok(Self { file, destination, hasher: hashed.then(Sha256::new) })
    }

    pub fn destination(&self) -> &Path {
        &self.destination
    }

    /// Of what has been written, if the file is hashed.
    pub fn sha256(&self) -> Option<String> {
        self.hasher.clone().map(|hasher| format!("{:x}", hasher.finalize()))
    }

    pub fn commit(self) -> io::Result<()> {
        self.file.persist(self.destination)?;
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
        (Some(folder), Some(name)) if !path.exists() => Ok(folder.canonicalize()?.join(name)),
        _ => path.canonicalize(),
    }
}

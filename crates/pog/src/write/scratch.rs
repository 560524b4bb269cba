//! A file with no name, to which any thread can add.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) struct Scratch {
    file: File,
    length: AtomicU64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Blob {
    start: u64,
    pub length: u32,
}

impl Scratch {
    /// In the folder of an output, since the system's temporary folder may be small, or be memory.
    pub fn beside(output: &Path) -> io::Result<Self> {
        let folder = std::path::absolute(output)?.with_file_name("");
        Ok(Self { file: tempfile::tempfile_in(folder)?, length: AtomicU64::new(0) })
    }

    pub fn put(&self, bytes: &[u8]) -> io::Result<Blob> {
        let start = self.length.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        self.file.write_all_at(bytes, start)?;
        Ok(Blob { start, length: bytes.len() as u32 })
    }

    pub fn get(&self, blob: Blob) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; blob.length as usize];
        self.file.read_exact_at(&mut bytes, blob.start)?;
        Ok(bytes)
    }
}

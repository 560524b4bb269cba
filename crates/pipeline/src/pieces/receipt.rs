//! The small file beside a piece that says that it is whole, and what it holds.

use std::fs::{self, File};
use std::io::{self, Write};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Piece, Plan};
use crate::Error;

/// More would bury the message.
const MOST_NAMED: usize = 12;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Receipt {
    /// The plan's digest.
    pub plan: String,
    pub id: String,
    pub bytes: u64,
    pub crc32: u32,
    pub triangles: usize,
    pub vertices: usize,
    pub constraint_edges: usize,
    pub columns: usize,
    /// Those that the record's errors are over.
    pub nodes: f64,
    /// In square pixels: meshed, and in no catchment.
    pub areas: [f64; 2],
    /// Null for a piece that has no triangle.
    pub record: Value,
}

/// Passes bytes on, and keeps their count and checksum.
pub(super) struct Summed<W>(W, crc32fast::Hasher, u64);

impl<W> Summed<W> {
    pub fn new(out: W) -> Self {
        Self(out, crc32fast::Hasher::new(), 0)
    }

    pub fn sum(self) -> (u64, u32) {
        (self.2, self.1.finalize())
    }
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        self.2 += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Plan {
    /// Of a piece whose file has the right length.
    pub(super) fn receipt(&self, piece: &Piece) -> Result<Receipt, &'static str> {
        let text = fs::read(self.file_of(piece, "json")).map_err(|_| "missing")?;
        let receipt: Receipt = serde_json::from_slice(&text).map_err(|_| "damaged")?;
        match fs::metadata(self.file_of(piece, "vtu")) {
            Err(_) => Err("missing"),
            Ok(_) if receipt.plan != self.digest => Err("from another plan"),
            Ok(file) if file.len() != receipt.bytes || receipt.id != piece.id => Err("damaged"),
            Ok(_) => Ok(receipt),
        }
    }

    /// Names every piece that is missing or damaged. Each is read through, in constant memory.
    pub(super) fn check_pieces(&self) -> Result<(), Error> {
        let fault = |piece: &Piece| {
            let mut summed = Summed::new(io::sink());
            let receipt = self.receipt(piece)?;
            let file = File::open(self.file_of(piece, "vtu")).map_err(|_| "unreadable")?;
            io::copy(&mut io::BufReader::with_capacity(1 << 18, file), &mut summed).map_err(|_| "unreadable")?;
            if summed.sum() == (receipt.bytes, receipt.crc32) { Ok(()) } else { Err("damaged") }
        };
        let faults: Vec<_> = self
            .pieces
            .par_iter()
            .filter_map(|piece| Some(format!("{} is {}", piece.id, fault(piece).err()?)))
            .collect();
        let (named, others) = faults.split_at(faults.len().min(MOST_NAMED));
        let others = if others.is_empty() { String::new() } else { format!(", and so are {} more", others.len()) };
        match named {
            [] => Ok(()),
            _ => Err(self.failure(format!("piece {}{others}; make each with `rasputin pieces run`", named.join(", ")))),
        }
    }

    /// For a piece that changed after it was checked.
    pub(super) fn lost(&self, piece: &Piece, cause: impl std::fmt::Display) -> Error {
        self.failure(format!("piece {} is {cause}; make it with `rasputin pieces run`", piece.id))
    }
}

//! The plan's file: what it holds, reading it, and where the files that belong to it lie.

use std::fs;
use std::path::{Path, PathBuf};

use rasputin_raster::{Crs, Window};
use rasputin_refinement::pieces::Spacing;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::grid::{Grid, Mosaic};
use super::inputs::Input;
use super::lines::Stretch;
use crate::{CatchmentName, Error};

pub(super) const FORMAT: &str = "rasputin pieces plan";
/// It rises also when seams are divided differently, since pieces from before would then not fit those from after.
pub(super) const VERSION: u64 = 1;

/// Columns and rows count from the north-west node of `extent`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    #[serde(skip)]
    pub(super) path: PathBuf,
    pub(super) format: String,
    pub(super) version: u64,
    /// Of all that decides the pieces' bytes.
    pub(super) digest: String,
    /// What the caller needs to make the settings again.
    pub flags: Vec<String>,
    /// Where their relative paths start, from the plan's folder.
    pub(super) folder: PathBuf,
    pub(super) crs_wkt: Option<String>,
    pub(super) dem_crs_wkt: Option<String>,
    pub(super) inputs: Vec<Input>,
    pub(super) extent: Grid,
    /// Spares each piece the opening of all tiles.
    pub(super) mosaic: Option<Mosaic>,
    /// The columns, then the rows, on which pieces meet or end.
    pub(super) cuts: [Vec<usize>; 2],
    #[serde(with = "SpacingFields")]
    pub(super) seams: Spacing,
    /// Present with a domain or features.
    pub(super) lines: Option<Lines>,
    /// For each attribute, the classes that get a column in every piece.
    pub(super) classes: Vec<Vec<i64>>,
    pub pieces: Vec<Piece>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Piece {
    pub id: String,
    /// Its place among the pieces.
    pub(super) row: usize,
    pub(super) col: usize,
    /// Enough for a vertex at every node.
    pub memory_mb: u64,
    pub(super) edges: Stretch,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Spacing")]
struct SpacingFields {
    #[serde(rename = "tolerance_m")]
    tolerance: f64,
    longest_edge: f64,
    bend: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Lines {
    pub pixels_per_cell: [u32; 2],
    /// By the number that edges have for a catchment.
    pub catchment_ids: Vec<i64>,
    pub catchment_names: Vec<CatchmentName>,
    /// In square pixels.
    pub domain_area: Option<f64>,
    pub area_in_several_catchments: f64,
    pub crossings: usize,
    pub merged_edges: usize,
    pub self_intersecting: usize,
    pub clipped: usize,
    pub wholly_outside: usize,
}

impl Plan {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let failure = |cause: String| Error::Plan { plan: path.into(), cause };
        let bytes = fs::read(path).map_err(|error| failure(error.to_string()))?;
        let path = std::path::absolute(path).map_err(|error| failure(error.to_string()))?;
        Ok(Self { path, ..Self::parse(&bytes).map_err(failure)? })
    }

    /// Reads a plan's text. Such a plan has no files beside it.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let value: Value =
            serde_json::from_slice(bytes).map_err(|error| format!("it is no whole JSON file: {error}"))?;
        if value["format"] != FORMAT {
            return Err("it is no plan; make one with `rasputin pieces plan`".into());
        }
        if value["version"] != VERSION {
            return Err(format!(
                "its version is {}, and this rasputin reads {VERSION}; use a newer one",
                value["version"]
            ));
        }
        let plan = Self::deserialize(&value).map_err(|error| format!("it is damaged: {error}"))?;
        if plan.digest != digest(value) || !plan.is_sound() {
            return Err("it was edited, and only memory_mb may be; make it again with `rasputin pieces plan`".into());
        }
        Ok(plan)
    }

    fn is_sound(&self) -> bool {
        let spans = |cuts: &Vec<usize>, nodes: usize| {
            cuts.first() == Some(&0) && cuts.last().copied() == nodes.checked_sub(1) && cuts.is_sorted_by(|a, b| a < b)
        };
        let [cols, rows] = &self.cuts;
        let is_placed = |piece: &Piece| {
            piece.col < cols.len() - 1 && piece.row < rows.len() - 1 && piece.id == id_of([piece.row, piece.col])
        };
        let shape = self.extent.geometry().shape;
        spans(cols, shape.cols) && spans(rows, shape.rows) && self.pieces.iter().all(is_placed)
    }

    /// The folder from which the relative paths of its settings were given.
    pub fn working_folder(&self) -> PathBuf {
        self.beside(&self.folder)
    }

    pub(super) fn beside(&self, path: &Path) -> PathBuf {
        self.path.parent().map_or(path.into(), |folder| folder.join(path))
    }

    pub(super) fn lines_file(&self) -> PathBuf {
        self.path.with_extension("lines")
    }

    pub(super) fn file_of(&self, piece: &Piece, suffix: &str) -> PathBuf {
        self.path.with_extension("pieces").join(format!("{}.{suffix}", piece.id))
    }

    /// All that its steps read.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        let pieces = self.pieces.iter().flat_map(|piece| ["vtu", "json"].map(|suffix| self.file_of(piece, suffix)));
        let inputs = self.inputs.iter().map(|input| self.beside(&input.path));
        inputs.chain([self.path.clone(), self.lines_file()]).chain(pieces).collect()
    }

    pub(super) fn crs(&self) -> Result<Option<Crs>, Error> {
        self.crs_wkt.as_deref().map(Crs::from_wkt).transpose().map_err(|error| self.failure(error))
    }

    pub(super) fn pixels_per_cell(&self) -> [u32; 2] {
        self.lines.as_ref().map_or([1; 2], |lines| lines.pixels_per_cell)
    }

    /// A piece's own nodes, and `rim` more beyond each seam.
    pub(super) fn window(&self, [row, col]: [usize; 2], rim: usize) -> Window {
        let [[col, cols], [row, rows]] = [(&self.cuts[0], col), (&self.cuts[1], row)].map(|(cuts, index)| {
            let (first, last) = (cuts[index].saturating_sub(rim), (cuts[index + 1] + rim).min(cuts[cuts.len() - 1]));
            [first, last - first + 1]
        });
        Window { row, col, rows, cols }
    }

    pub(super) fn failure(&self, cause: impl ToString) -> Error {
        Error::Plan { plan: self.path.file_name().unwrap_or_default().into(), cause: cause.to_string() }
    }
}

pub(super) fn id_of([row, col]: [usize; 2]) -> String {
    format!("r{row}c{col}")
}

pub(super) fn digest(mut plan: Value) -> String {
    let remove = |object: &mut Value, key: &str| drop(object.as_object_mut().and_then(|object| object.remove(key)));
    remove(&mut plan, "digest");
    for (list, key) in [("inputs", "stamp"), ("pieces", "memory_mb")] {
        plan[list].as_array_mut().into_iter().flatten().for_each(|item| remove(item, key));
    }
    format!("{:x}", Sha256::digest(plan.to_string()))
}

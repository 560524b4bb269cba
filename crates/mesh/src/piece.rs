//! A `.vtu` that is one piece of a mesh: what it holds besides, reading it back, and the `.pvtu` that lists such files.

use std::io::{self, BufRead};
use std::path::PathBuf;

use crate::export::CATCHMENT_ID;
use crate::field::FEATURE_MASK;
use crate::text::xml_attribute;
use crate::{Line, Tin};

pub(crate) const GLOBAL_ID: &str = "global_id";
pub(crate) const LATTICE: &str = "column_row";
const DATA_START: &str = "<AppendedData encoding=\"raw\">\n_";

/// For each vertex of a piece.
#[derive(Clone, Debug, Default)]
pub struct Positions {
    pub global_ids: Vec<i64>,
    pub lattice: Vec<[f64; 2]>,
}

pub struct StoredPiece {
    /// With columns and rows in place of x and y.
    pub tin: Tin,
    pub global_ids: Vec<i64>,
}

impl StoredPiece {
    /// Reads only what this crate wrote.
    pub fn read(file: &[u8], triangles: usize) -> Option<Self> {
        let start = file.windows(DATA_START.len()).position(|bytes| bytes == DATA_START.as_bytes())?;
        let (head, data) = (str::from_utf8(&file[..start]).ok()?, &file[start + DATA_START.len()..]);
        // An attribute may have the name of an array in another section.
        let array = |section: &str, name: &str| {
            let (_, tags) = head.split_once(&format!("\n<{section}"))?;
            let (_, tag) = tags.split_once(&format!("\n</{section}>"))?.0.split_once(&format!(" Name=\"{name}\""))?;
            let offset = tag.split_once("offset=\"")?.1.split_once('"')?.0.parse().ok()?;
            let (length, rest) = data.get(offset..)?.split_first_chunk()?;
            rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?)
        };
        let longs = |bytes: &[u8]| bytes.as_chunks().0.iter().copied().map(i64::from_le_bytes).collect::<Vec<_>>();
        let (lattice, heights) =
            (array("PointData", LATTICE)?.as_chunks().0, array("PointData", "elevation")?.as_chunks().0);
        let point = |(&[x, y], &z): (&[[u8; 8]; 2], &[u8; 8])| [x, y, z].map(f64::from_le_bytes);
        let points: Vec<_> = lattice.as_chunks().0.iter().zip(heights).map(point).collect();
        let (corners, ends) =
            array("Cells", "connectivity")?.as_chunks().0.split_at_checked(triangles.checked_mul(3)?)?;
        let masks = array("CellData", FEATURE_MASK)?.as_chunks().0.get(triangles..)?;
        let line = |(ends, &mask): (&[_; 2], &[u8; 4])| Line {
            ends: ends.map(u32::from_le_bytes),
            mask: u32::from_le_bytes(mask),
        };
        let ids = array("CellData", CATCHMENT_ID).map_or(Some(&[][..]), |ids| ids.get(..8 * triangles))?;
        let global_ids = longs(array("PointData", GLOBAL_ID)?);
        let is_vertex = |&index: &[u8; 4]| (u32::from_le_bytes(index) as usize) < points.len();
        (corners.iter().chain(ends).all(is_vertex) && global_ids.len() == points.len()).then(|| {
            let triangles =
                corners.as_chunks().0.iter().map(|corners: &[_; 3]| corners.map(u32::from_le_bytes)).collect();
            let lines = ends.as_chunks().0.iter().zip(masks).map(line).collect();
            Self { tin: Tin { points, triangles, lines, catchment_ids: longs(ids), ..Tin::default() }, global_ids }
        })
    }
}

/// The text of a `.pvtu`. All pieces have the arrays of the first.
pub fn piece_index(first: impl BufRead, sources: &[PathBuf]) -> io::Result<String> {
    let mut text = String::new();
    for line in first.lines() {
        let line = line?;
        let line = match line.split([' ', '>']).next().unwrap_or_default() {
            "<Cells" => break,
            "<Piece" => continue,
            "<VTKFile" => line.replace("\"UnstructuredGrid", "\"PUnstructuredGrid"),
            "<UnstructuredGrid" => r#"<PUnstructuredGrid GhostLevel="0">"#.into(),
            "<PointData" | "<CellData" | "<Points" => line.replacen('<', "<P", 1),
            "</PointData" | "</CellData" | "</Points" => line.replacen("</", "</P", 1),
            _ => match line.strip_prefix("<DataArray").and_then(|tag| tag.split_once(r#" format="appended""#)) {
                Some((declaration, _)) => format!("<PDataArray{declaration}/>"),
                None => line,
            },
        };
        text += &(line + "\n");
    }
    text.extend(sources.iter().map(|path| format!("<Piece Source=\"{}\"/>\n", xml_attribute(&path.to_string_lossy()))));
    Ok(text + "</PUnstructuredGrid>\n</VTKFile>\n")
}

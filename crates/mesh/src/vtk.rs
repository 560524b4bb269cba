//! Legacy VTK 4.2 unstructured grids, which old and new readers alike can load.

use std::io::{self, Read};

use crate::encoder::{Layout, Sink, write_numbers};
use crate::number::Number;
use crate::{Encoding, Export, Line, Tin};

/// The first line, and the words that open the title on the second.
const SIGNATURE: &str = "# vtk DataFile Version 4.2\nrasputin mesh";
pub(crate) const TRIANGLE_CELL: u32 = 5;
pub(crate) const LINE_CELL: u32 = 3;
/// What `catchment_id` holds for a line cell, and `reach_id` for a triangle.
const NO_ID: i64 = -1;
/// A double holds every whole number up to this one.
const LARGEST_EXACT_DOUBLE: u64 = 1 << f64::MANTISSA_DIGITS;

/// Writes `tin`, with `facts` as `key=value` in the title line.
pub fn write(out: &mut Sink, export: &Export) -> io::Result<()> {
    let &Export { tin, facts, encoding, .. } = export;
    let (points, triangles, lines) = (tin.points.len(), tin.triangles.len(), tin.lines.len());
    let (cells, numbers) = (triangles + lines, 4 * triangles + 3 * lines);
    if i32::try_from(numbers).is_err() {
        return Err(io::Error::other(format!("{triangles} triangles overflow the 32-bit counts of a .vtk file")));
    }
    let facts: String = facts.iter().map(|(key, value)| format!(" {key}={value}")).collect();
    let keyword = if encoding == Encoding::Ascii { "ASCII" } else { "BINARY" };
    out.write_all(format!("{SIGNATURE}{facts}\n{keyword}\nDATASET UNSTRUCTURED_GRID\n").as_bytes())?;

    let mut file = Sections { out, encoding, tin };
    file.points(format!("POINTS {points} double"), |&point| point)?;
    let corners = |&[a, b, c]: &[u32; 3]| [3, a, b, c];
    file.cells(format!("CELLS {cells} {numbers}"), &tin.triangles, corners, |line| [2, line.ends[0], line.ends[1]])?;
    file.cells(format!("CELL_TYPES {cells}"), &tin.triangles, |_| [TRIANGLE_CELL], |_| [LINE_CELL])?;
    file.points(format!("POINT_DATA {points}\nSCALARS elevation double 1\nLOOKUP_TABLE default"), |point| [point[2]])?;

    if lines > 0 || !tin.catchment_ids.is_empty() {
        file.line(format!("CELL_DATA {cells}"))?;
    }
    if lines > 0 {
        let heading = "SCALARS feature_mask unsigned_int 1\nLOOKUP_TABLE default".into();
        file.cells(heading, &tin.triangles, |_| [0], |line| [line.mask])?;
    }
    // In a `FIELD` block, since VTK loads only the first `SCALARS` by default.
    let arrays = [&tin.catchment_ids, &tin.reach_ids].iter().filter(|ids| !ids.is_empty()).count();
    if arrays > 0 {
        file.line(format!("FIELD FieldData {arrays}"))?;
    }
    // VTK misreads a binary `long`, and meshio knows no other 64-bit integer, so a double serves while it is exact.
    match tin.catchment_ids.iter().map(|id| id.unsigned_abs()).max() {
        None => Ok(()),
        Some(largest) if largest <= i32::MAX as u64 => file.catchment_ids("int", |id| id as i32),
        Some(..=LARGEST_EXACT_DOUBLE) => file.catchment_ids("double", |id| id as f64),
        Some(_) => file.catchment_ids("vtktypeint64", |id| id),
    }?;
    if !tin.reach_ids.is_empty() {
        file.line(format!("reach_id 1 {cells} int"))?;
        file.array(&tin.triangles, |_| [NO_ID as i32])?;
        file.array(&tin.reach_ids, |&id| [id as i32])?;
        file.line(String::new())?;
    }
    Ok(())
}

/// Whether a file starts as those of [`write`] do.
pub fn is_ours(mut file: impl Read) -> bool {
    let mut start = [0; SIGNATURE.len()];
    file.read_exact(&mut start).is_ok() && start == SIGNATURE.as_bytes()
}

struct Sections<'a, 'b> {
    out: &'a mut Sink<'b>,
    encoding: Encoding,
    tin: &'a Tin,
}

impl Sections<'_, '_> {
    fn line(&mut self, text: String) -> io::Result<()> {
        self.out.write_all((text + "\n").as_bytes())
    }

    fn points<const N: usize>(
        &mut self,
        heading: String,
        numbers: impl Fn(&[f64; 3]) -> [f64; N] + Sync,
    ) -> io::Result<()> {
        self.line(heading)?;
        self.array(&self.tin.points, numbers)?;
        self.out.write_all(b"\n")
    }

    fn cells<T: Sync, V: Number, const N: usize, const M: usize>(
        &mut self,
        heading: String,
        per_triangle: &[T],
        of_triangle: impl Fn(&T) -> [V; N] + Sync,
        of_line: impl Fn(&Line) -> [V; M] + Sync,
    ) -> io::Result<()> {
        self.line(heading)?;
        self.array(per_triangle, of_triangle)?;
        self.array(&self.tin.lines, of_line)?;
        self.out.write_all(b"\n")
    }

    fn catchment_ids<V: Number>(&mut self, type_name: &str, convert: impl Fn(i64) -> V + Sync) -> io::Result<()> {
        let ids = &self.tin.catchment_ids;
        let heading = format!("catchment_id 1 {} {type_name}", ids.len() + self.tin.lines.len());
        self.cells(heading, ids, |&id| [convert(id)], |_| [convert(NO_ID)])
    }

    fn array<T: Sync, V: Number, const N: usize>(
        &mut self,
        items: &[T],
        numbers: impl Fn(&T) -> [V; N] + Sync,
    ) -> io::Result<()> {
        write_numbers(self.out, self.encoding.layout(Layout::BigEndian), items.len(), |index| numbers(&items[index]))
    }
}

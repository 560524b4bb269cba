//! Legacy VTK 4.2 unstructured grids, which old and new readers alike can load.

use std::io::{self, Read};

use crate::encoder::{Layout, Sink, write_numbers};
use crate::export::CATCHMENT_ID;
use crate::field::{FEATURE_MASK, REACH_ID, Width};
use crate::text::word;
use crate::{Encoding, Export};

const VERSION: &str = "# vtk DataFile Version 4.2\n";
pub(crate) const TRIANGLE_CELL: u32 = 5;
pub(crate) const LINE_CELL: u32 = 3;

pub(crate) fn write(out: &mut Sink, export: &Export) -> io::Result<()> {
    let (tin, layout) = (export.tin, export.encoding.layout(Layout::BigEndian));
    let (points, triangles, lines) = (tin.points.len(), tin.triangles.len(), tin.lines.len());
    let cells = triangles + lines;
    let keyword = if export.encoding == Encoding::Ascii { "ASCII" } else { "BINARY" };
    // Each heading also ends the array before it.
    let heading = |out: &mut Sink, text: String| out.write_all(format!("\n{text}\n").as_bytes());
    out.write_all(format!("{VERSION}{}\n{keyword}\nDATASET UNSTRUCTURED_GRID", export.title()).as_bytes())?;

    heading(out, format!("POINTS {points} double"))?;
    write_numbers(out, layout, points, |point| tin.points[point])?;
    heading(out, format!("CELLS {cells} {}", 4 * triangles + 3 * lines))?;
    write_numbers(out, layout, triangles, |triangle| {
        let [a, b, c] = tin.triangles[triangle];
        [3, a, b, c]
    })?;
    write_numbers(out, layout, lines, |line| [2, tin.lines[line].ends[0], tin.lines[line].ends[1]])?;
    heading(out, format!("CELL_TYPES {cells}"))?;
    write_numbers(out, layout, cells, |cell| [if cell < triangles { TRIANGLE_CELL } else { LINE_CELL }])?;

    let legend = export.legend(word);
    if !legend.is_empty() {
        out.write_all(format!("\nFIELD FieldData {}", legend.len()).as_bytes())?;
    }
    for (name, number) in legend {
        heading(out, format!("{name} 1 1 int"))?;
        write_numbers(out, layout, 1, |_| [number as i32])?;
    }
    heading(out, format!("POINT_DATA {points}\nSCALARS elevation double 1\nLOOKUP_TABLE default"))?;
    write_numbers(out, layout, points, |point| [tin.points[point][2]])?;

    // Readers take the first two for keywords, and `verify` would take the third for the mesh's own.
    let taken = ["METADATA", "NULL_ARRAY", CATCHMENT_ID];
    let fields = export.fields(&taken[..2 + usize::from(tin.catchment_ids.is_empty())], word);
    let arrays = fields.len() + usize::from(!tin.reach_ids.is_empty());
    if lines + arrays > 0 {
        out.write_all(format!("\nCELL_DATA {cells}").as_bytes())?;
    }
    if lines > 0 {
        heading(out, format!("SCALARS {FEATURE_MASK} unsigned_int 1\nLOOKUP_TABLE default"))?;
        write_numbers(out, layout, cells, |cell| [export.feature_mask(cell)])?;
    }
    // In a `FIELD` block, since VTK loads only the first `SCALARS` by default.
    if arrays > 0 {
        out.write_all(format!("\nFIELD FieldData {arrays}").as_bytes())?;
    }
    for field in &fields {
        let type_name = match field.width {
            Width::Int => "int",
            Width::Double => "double",
            // VTK misreads a binary `long`.
            Width::Long => "vtktypeint64",
        };
        heading(out, format!("{} 1 {cells} {type_name}", field.name))?;
        field.write(out, layout, cells)?;
    }
    if !tin.reach_ids.is_empty() {
        heading(out, format!("{REACH_ID} 1 {cells} int"))?;
        write_numbers(out, layout, cells, |cell| [export.reach_id(cell)])?;
    }
    out.write_all(b"\n")
}

pub(crate) fn is_ours(mut file: impl Read) -> bool {
    let signature = format!("{VERSION}{}", crate::export::MARK);
    let mut start = vec![0; signature.len()];
    file.read_exact(&mut start).is_ok() && start == signature.as_bytes()
}

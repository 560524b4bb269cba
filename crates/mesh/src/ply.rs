//! The Stanford polygon format, with coordinates as doubles.

use std::io;

use crate::Export;
use crate::encoder::{Layout, Sink, write_numbers, write_rows};
use crate::field::{FEATURE_MASK, REACH_ID, Width};
use crate::number::Number;
use crate::text::ascii_word;

/// Names that viewers take for something else than a value.
const TAKEN: [&str; 8] = ["vertex_indices", "vertex_index", "red", "green", "blue", "alpha", "flags", "texcoord"];

pub(crate) fn write(out: &mut Sink, export: &Export) -> io::Result<()> {
    let (tin, layout) = (export.tin, export.encoding.layout(Layout::LittleEndian));
    let mut fields = export.fields(&TAKEN, ascii_word);
    fields.retain(|field| field.width != Width::Long);
    let has_reaches = !tin.reach_ids.is_empty();

    let format = if layout == Layout::Text { "ascii" } else { "binary_little_endian" };
    let mut header = vec!["ply".into(), format!("format {format} 1.0"), format!("comment {}", export.title())];
    header.extend(export.crs.and_then(|crs| crs.code).map(|code| format!("comment crs: {}", ascii_word(code))));
    header.extend(export.legend(ascii_word).iter().map(|(name, number)| format!("comment class {number} {name}")));
    header.push(format!("element vertex {}", tin.points.len()));
    header.extend(["x", "y", "z"].map(|axis| format!("property double {axis}")));
    header.push(format!("element face {}\nproperty list uchar int vertex_indices", tin.triangles.len()));
    header.extend(
        fields.iter().map(|field| {
            format!("property {} {}", if field.width == Width::Int { "int" } else { "double" }, field.name)
        }),
    );
    if !tin.lines.is_empty() {
        header.push(format!("element edge {}", tin.lines.len()));
        let names = ["vertex1", "vertex2", FEATURE_MASK].into_iter().chain(has_reaches.then_some(REACH_ID));
        header.extend(names.map(|name| format!("property int {name}")));
    }
    out.write_all((header.join("\n") + "\nend_header\n").as_bytes())?;

    write_numbers(out, layout, tin.points.len(), |point| tin.points[point])?;
    let (count, end) = if layout == Layout::Text { (b'3', &b"\n"[..]) } else { (3, &[][..]) };
    write_rows(out, tin.triangles.len(), |triangle, bytes| {
        bytes.push(count);
        tin.triangles[triangle].iter().for_each(|vertex| vertex.push(layout, bytes));
        fields.iter().for_each(|field| field.push(triangle, layout, bytes));
        bytes.extend(end);
    })?;
    let edge = |line: usize| {
        let crate::Line { ends: [from, to], mask } = tin.lines[line];
        [from as i32, to as i32, mask as i32, tin.reach_id(line)]
    };
    if has_reaches {
        write_numbers(out, layout, tin.lines.len(), edge)
    } else {
        write_numbers(out, layout, tin.lines.len(), |line| [0, 1, 2].map(|index| edge(line)[index]))
    }
}

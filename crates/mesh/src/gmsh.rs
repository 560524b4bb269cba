//! Gmsh 2.2 meshes as text, which is the version that most models read.

use std::io;

use crate::encoder::{Layout, Sink, write_rows};
use crate::field::REACH_ID;
use crate::groups::Groups;
use crate::number::Number;
use crate::text::{ascii_word, one_line};
use crate::{Export, Kind};

const LINE: usize = 1;
const TRIANGLE: usize = 2;
/// Lines have their kind's bit plus 1.
const FIRST_SURFACE_TAG: usize = 101;
/// The elementary tag of a derived stream is its reach's id plus this.
const REACH_TAG_BASE: usize = 1000;

pub(crate) fn write(out: &mut Sink, export: &Export) -> io::Result<()> {
    let (tin, triangles) = (export.tin, export.tin.triangles.len());
    // The format cannot escape a quote.
    let fields = export.fields(&["gmsh:physical", "gmsh:geometrical"], |name| one_line(name).replace('"', "'"));
    let groups = Groups::new(fields.first().filter(|_| !tin.catchment_ids.is_empty()), triangles);
    // An element is in one group, so a line of two kinds is there twice.
    let (mut lines, mut names) = (Vec::new(), Vec::new());
    for kind in Kind::in_mask(u32::MAX) {
        let (before, tag) = (lines.len(), kind as usize + 1);
        lines.extend(
            (0..tin.lines.len()).filter(|&line| tin.lines[line].mask & kind.bit() != 0).map(|line| (line, tag)),
        );
        names.extend((lines.len() > before).then(|| format!("1 {tag} \"{}\"\n", kind.name())));
    }
    names.extend(groups.values.iter().zip(FIRST_SURFACE_TAG..).map(|(id, tag)| match id {
        Some(id) => format!("2 {tag} \"catchment_{id}\"\n"),
        None => format!("2 {tag} \"terrain\"\n"),
    }));
    let elements = triangles + lines.len();

    writeln!(out, "$MeshFormat\n2.2 0 8\n$EndMeshFormat")?;
    writeln!(out, "$PhysicalNames\n{}\n{}$EndPhysicalNames", names.len(), names.concat())?;
    section(out, "Nodes", "", tin.points.len(), |point, text| {
        tin.points[point].iter().for_each(|number| number.push(Layout::Text, text));
    })?;
    section(out, "Elements", "", elements, |element, text| {
        let (shape, tag, vertices) = match element.checked_sub(triangles).map(|line| lines[line]) {
            None => (TRIANGLE, FIRST_SURFACE_TAG + groups.of(element), &tin.triangles[element][..]),
            Some((line, tag)) => (LINE, tag, &tin.lines[line].ends[..]),
        };
        let river = (tag == Kind::River as usize + 1).then(|| lines[element - triangles].0);
        let reach = river.and_then(|line| usize::try_from(tin.reach_id(line)).ok());
        [shape, 2, tag, reach.map_or(tag, |reach| REACH_TAG_BASE + reach)]
            .iter()
            .for_each(|number| number.push(Layout::Text, text));
        vertices.iter().for_each(|vertex| (vertex + 1).push(Layout::Text, text));
    })?;

    // One name, one time, and then the step, the number of components and the count.
    let tags = |name: &str| format!("1\n\"{name}\"\n1\n0\n3\n0\n1\n");
    // The tags already hold the ids, and meshio cannot read data beside both triangles and lines.
    let has_data = fields.len() > usize::from(!tin.catchment_ids.is_empty());
    for field in fields.iter().filter(|_| has_data) {
        section(out, "ElementData", &tags(&field.name), elements, |cell, text| field.push(cell, Layout::Text, text))?;
    }
    if has_data && !tin.reach_ids.is_empty() {
        section(out, "ElementData", &tags(REACH_ID), elements, |element, text| {
            let cell = element.checked_sub(triangles).map_or(element, |line| triangles + lines[line].0);
            export.reach_id(cell).push(Layout::Text, text);
        })?;
    }
    // Readers pass over sections that they do not know.
    if let Some(crs) = export.crs {
        writeln!(out, "$Projection\nWKT\n{}\n$EndProjection", crs.wkt.replace(char::is_control, " "))?;
    }
    let legend = export.legend(ascii_word);
    let legend: String = legend.iter().map(|(name, number)| format!("class {number} {name}\n")).collect();
    writeln!(out, "$Comments\n{}\n{legend}$EndComments", export.title())
}

/// Rows that are numbered from 1.
fn section(
    out: &mut Sink,
    name: &str,
    tags: &str,
    count: usize,
    row: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    writeln!(out, "${name}\n{tags}{count}")?;
    write_rows(out, count, |index, text| {
        (index + 1).push_text(text);
        row(index, text);
        text.push(b'\n');
    })?;
    writeln!(out, "$End{name}")
}

//! The `.2dm` meshes of SMS, which TUFLOW, SRH-2D, BASEMENT and QGIS read too.

use std::io;

use rayon::prelude::*;

use crate::cell_geometry::is_neighbour;
use crate::chains::{Chain, chains};
use crate::encoder::{Layout, Sink, write_rows};
use crate::export::NO_ID;
use crate::field::{Field, Width};
use crate::groups::Groups;
use crate::number::Number;
use crate::text::ascii_word;
use crate::{Export, Kind, Tin, Values};

const NODES_PER_CARD: usize = 10;

pub(crate) fn write(out: &mut Sink, export: &Export) -> io::Result<()> {
    let tin = export.tin;
    let fields = export.fields(&[], ascii_word);
    let (catchments, attributes) = fields.split_at(usize::from(!tin.catchment_ids.is_empty()));
    let is_class = |field: &&Field| !matches!(field.values, Values::Real(_)) && !is_neighbour(&field.name);
    let source = attributes.iter().find(is_class).or(catchments.first());
    let groups = Groups::new(source, tin.triangles.len());
    let materials = material_ids(&groups.values, source);
    // QGIS and BASEMENT take a second material for the height of the bed, so that is what it must be.
    let per_element = if fields.is_empty() { 1 } else { 2 + fields.len() };

    out.write_all(format!("MESH2D\nNUM_MATERIALS_PER_ELEM {per_element}\n").as_bytes())?;
    write_rows(out, tin.triangles.len(), |triangle, text| {
        text.extend(b"E3T");
        (triangle + 1).push(Layout::Text, text);
        tin.triangles[triangle].iter().for_each(|vertex| (vertex + 1).push(Layout::Text, text));
        materials[groups.of(triangle)].push(Layout::Text, text);
        if !fields.is_empty() {
            tin.centroid(triangle)[2].push(Layout::Text, text);
            fields.iter().for_each(|field| field.push(triangle, Layout::Text, text));
        }
        text.push(b'\n');
    })?;
    write_rows(out, tin.points.len(), |point, text| {
        text.extend(b"ND");
        (point + 1).push(Layout::Text, text);
        tin.points[point].iter().for_each(|number| number.push(Layout::Text, text));
        text.push(b'\n');
    })?;
    let strings = node_strings(tin);
    write_rows(out, strings.len(), |string, text| {
        let (name, vertices) = &strings[string];
        for (index, &vertex) in vertices.iter().enumerate() {
            if index % NODES_PER_CARD == 0 {
                text.extend(if index == 0 { &b"NS"[..] } else { b"\nNS" });
            }
            let id = i64::from(vertex) + 1;
            if index + 1 < vertices.len() { id } else { -id }.push(Layout::Text, text);
        }
        text.extend(format!(" {name}\n").bytes());
    })?;

    // The format names no column. These remarks come last, where a strict reader has all that it needs.
    let mut remarks = format!("# {}\n", export.title());
    if let Some(source) = source {
        for (id, value) in materials.iter().zip(&groups.values) {
            remarks += &format!("# material {id} {} {}\n", source.name, value.map_or("none".into(), |v| v.to_string()));
        }
    }
    remarks.extend(fields.iter().zip(3..).map(|(field, column)| format!("# column {column} {}\n", field.name)));
    remarks.extend(export.legend(ascii_word).iter().map(|(name, number)| format!("# class {number} {name}\n")));
    out.write_all(remarks.as_bytes())
}

/// Models switch off material 0. Codes are kept if all are above it, and else numbered from 1.
fn material_ids(values: &[Option<i64>], source: Option<&Field>) -> Vec<i64> {
    let is_code = source.is_some_and(|field| field.width == Width::Int && field.values.names().is_empty());
    let keep = is_code && values.iter().flatten().all(|value| (1..i32::MAX.into()).contains(value));
    let next = |id: &mut i64, value: &Option<i64>| {
        *id = value.filter(|_| keep).unwrap_or(*id + 1);
        Some(*id)
    };
    values.iter().scan(0, next).collect()
}

/// The outline with the mesh on its left, rivers from their higher end, and then the other kinds.
fn node_strings(tin: &Tin) -> Vec<(String, Vec<u32>)> {
    let neighbours = tin.neighbours();
    let sides = neighbours.iter().enumerate().flat_map(|(corner, across)| {
        let open = across.par_iter().positions(|&neighbour| neighbour == NO_ID);
        open.map(|triangle| tin.side(triangle, corner)).collect::<Vec<_>>()
    });
    let mut sides: Vec<_> = sides.collect();
    // The westernmost point is on an outer ring, which so comes first.
    let start = |side: &[u32; 2]| tin.points[side[0] as usize];
    sides.sort_by(|a, b| start(a)[0].total_cmp(&start(b)[0]).then(start(a)[1].total_cmp(&start(b)[1])));
    let outline = chains(&sides, |_| 0).into_iter().zip(1..);
    let mut strings: Vec<_> = outline.map(|(chain, number)| (format!("outline_{number}"), chain.vertices)).collect();

    for kind in Kind::in_mask(!(Kind::Domain.bit() | Kind::DataEdge.bit())) {
        let lines = tin.lines.iter().enumerate().filter(|(_, line)| line.mask & kind.bit() != 0);
        let (indices, edges): (Vec<_>, Vec<_>) = lines.map(|(index, line)| (index, line.ends)).unzip();
        let reach = |edge: usize| if kind == Kind::River { tin.reach_id(indices[edge]) } else { NO_ID as i32 };
        for (Chain { mut vertices, edge }, number) in chains(&edges, reach).into_iter().zip(1..) {
            let height = |index: usize| tin.points[vertices[index] as usize][2];
            if kind == Kind::River && height(0) < height(vertices.len() - 1) {
                vertices.reverse();
            }
            let reach = if reach(edge) < 0 { String::new() } else { format!("_reach_{}", reach(edge)) };
            strings.push((format!("{}_{number}{reach}", kind.name()), vertices));
        }
    }
    strings
}

//! A two-dimensional mesh by the UGRID 1.0 conventions.

use std::collections::HashSet;
use std::io::{self, Read};

use rayon::prelude::*;

use crate::cell_geometry::units_of;
use crate::encoder::{Layout, Sink, write_numbers};
use crate::export::{MARK, NO_ID};
use crate::field::{FEATURE_MASK, Field, REACH_ID, Width};
use crate::netcdf::{self, Attribute, Attributes, Data, Type, Variable};
use crate::number::Number;
use crate::text::{distinct, identifier, one_line};
use crate::{Export, Kind, Tin};

const MESH: &str = "mesh2d";
const COORDINATES: [&str; 3] = ["mesh2d_node_x", "mesh2d_node_y", "mesh2d_node_z"];
const FACE_NODES: &str = "mesh2d_face_nodes";
const EDGE_NODES: &str = "mesh2d_edge_nodes";
const CRS: &str = "crs";
const DIMENSIONS: [&str; 5] = ["mesh2d_nNodes", "mesh2d_nFaces", "mesh2d_nMax_face_nodes", "mesh2d_nEdges", "Two"];
const NODES: usize = 0;
const FACES: usize = 1;
const THREE: usize = 2;
const EDGES: usize = 3;
const TWO: usize = 4;
/// The dimensions and the file's attributes end before this.
const MARK_WITHIN: u64 = 256;

pub(crate) fn write(out: &mut Sink, export: &Export) -> io::Result<()> {
    let tin = export.tin;
    let (points, triangles, edges) = (tin.points.len(), tin.triangles.len(), &edges(tin));
    // QGIS passes over a variable called time.
    let taken = [&[MESH, FACE_NODES, EDGE_NODES, CRS, "time", "timestep"][..], &COORDINATES, &DIMENSIONS].concat();
    let fields = export.fields(&taken, identifier);
    let located = |location: &str, mut attributes: Attributes| {
        attributes.extend(texts([("mesh", MESH), ("location", location)]));
        attributes.extend(export.crs.map(|_| text("grid_mapping", CRS)));
        attributes
    };

    let mut variables = vec![scalar(MESH, topology(!edges.is_empty()))];
    if let Some(crs) = export.crs {
        // CF reads the first, and QGIS the second.
        let mut attributes = texts([("crs_wkt", crs.wkt), ("wkt", crs.wkt)]);
        attributes.extend(crs.epsg().map(|code| int("epsg", code)));
        variables.push(scalar(CRS, attributes));
    }
    for (axis, (name, attributes)) in COORDINATES.into_iter().zip(axes(export)).enumerate() {
        let data = numbers(points, move |point| [tin.points[point][axis]]);
        let attributes = located("node", attributes);
        variables.push(Variable { name, dimensions: vec![NODES], attributes, of: Type::Double, data });
    }
    let indices = |role| vec![text("cf_role", role), int("start_index", 0), int("_FillValue", NO_ID as i32)];
    let faces = numbers(triangles, |triangle| tin.triangles[triangle]);
    variables.push(ints(FACE_NODES, &[FACES, THREE], indices("face_node_connectivity"), faces));
    if !edges.is_empty() {
        let ends = numbers(edges.len(), |edge| edges[edge]);
        variables.push(ints(EDGE_NODES, &[EDGES, TWO], indices("edge_node_connectivity")[..2].into(), ends));
        let bits = Attribute::Ints(Kind::in_mask(u32::MAX).map(|kind| kind.bit() as i32).collect());
        let kinds: Vec<_> = Kind::in_mask(u32::MAX).map(Kind::name).collect();
        let flags = vec![("flag_masks", bits), text("flag_meanings", &kinds.join(" "))];
        let masks = numbers(edges.len(), |edge| [tin.lines.get(edge).map_or(0, |line| line.mask)]);
        variables.push(ints(FEATURE_MASK, &[EDGES], located("edge", flags), masks));
    }
    if !tin.reach_ids.is_empty() {
        let attributes = located("edge", vec![int("_FillValue", NO_ID as i32)]);
        variables.push(ints(REACH_ID, &[EDGES], attributes, numbers(edges.len(), |edge| [tin.reach_id(edge)])));
    }
    let long_names = export.column_names(&[], one_line);
    for (field, long_name) in fields.iter().zip(long_names).filter(|(field, _)| field.width != Width::Long) {
        variables.push(Variable {
            name: &field.name,
            dimensions: vec![FACES],
            attributes: located("face", describe(field, &long_name)),
            of: if field.width == Width::Int { Type::Int } else { Type::Double },
            data: Box::new(move |out| field.write(out, Layout::BigEndian, triangles)),
        });
    }

    let dimensions: Vec<_> = DIMENSIONS.into_iter().zip([points, triangles, 3, edges.len(), 2]).collect();
    let attributes = texts([("source", &export.title()), ("Conventions", "CF-1.8 UGRID-1.0")]);
    netcdf::write(out, &dimensions[..if edges.is_empty() { EDGES } else { DIMENSIONS.len() }], &attributes, &variables)
}

/// A file to which a model has added its time steps is no longer ours.
pub(crate) fn is_ours(file: impl Read) -> bool {
    let mut start = Vec::new();
    let holds = |start: &[u8], text: &str| start.windows(text.len()).any(|part| part == text.as_bytes());
    file.take(MARK_WITHIN).read_to_end(&mut start).is_ok()
        && start.starts_with(netcdf::MAGIC)
        && start
            .get(netcdf::MAGIC.len() + 4..)
            .and_then(|rest| rest.first_chunk())
            .is_some_and(|&count| [EDGES, DIMENSIONS.len()].contains(&(u32::from_be_bytes(count) as usize)))
        && holds(&start, MARK)
}

/// None without lines. Else the lines and then all other edges, since readers take the list to be complete.
fn edges(tin: &Tin) -> Vec<[u32; 2]> {
    if tin.lines.is_empty() {
        return Vec::new();
    }
    let mut edges: Vec<_> = tin.lines.iter().map(|line| line.ends).collect();
    let lines: HashSet<_> = edges.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
    let mut is_on_line = vec![false; tin.points.len()];
    edges.as_flattened().iter().for_each(|&end| is_on_line[end as usize] = true);
    let is_line =
        |[a, b]: [u32; 2]| is_on_line[a as usize] && is_on_line[b as usize] && lines.contains(&[a.min(b), a.max(b)]);
    let neighbours = &tin.neighbours();
    edges.par_extend((0..tin.triangles.len()).into_par_iter().flat_map_iter(|triangle| {
        let own = (0..3).filter(move |&corner| neighbours[corner][triangle] < triangle as i64);
        own.map(move |corner| tin.side(triangle, corner)).filter(|&side| !is_line(side))
    }));
    edges
}

fn topology(has_edges: bool) -> Attributes {
    let mut attributes = texts([
        ("cf_role", "mesh_topology"),
        ("node_coordinates", &COORDINATES[..2].join(" ")),
        ("node_dimension", DIMENSIONS[NODES]),
        ("face_node_connectivity", FACE_NODES),
        ("face_dimension", DIMENSIONS[FACES]),
    ]);
    attributes.push(int("topology_dimension", 2));
    if has_edges {
        attributes.extend(texts([("edge_node_connectivity", EDGE_NODES), ("edge_dimension", DIMENSIONS[EDGES])]));
    }
    attributes
}

fn axes(export: &Export) -> [Attributes; 3] {
    let unit = export.crs.map_or(1.0, |crs| crs.unit);
    let scaled = |base: &str| if unit == 1.0 { base.into() } else { format!("{unit} {base}") };
    let axes = if export.crs.is_some_and(|crs| crs.is_geographic) {
        [("longitude", scaled("degrees_east")), ("latitude", scaled("degrees_north")), ("altitude", "m".into())]
    } else {
        ["projection_x_coordinate", "projection_y_coordinate", "altitude"].map(|name| (name, scaled("m")))
    };
    axes.map(|(name, units)| texts([("standard_name", name), ("units", &units)]))
}

fn describe(field: &Field, long_name: &str) -> Attributes {
    let mut attributes = texts([("long_name", long_name)]);
    attributes.extend(units_of(&field.name).map(|units| text("units", units)));
    attributes.push(match (field.width, field.none) {
        (Width::Int, Some(none)) => int("_FillValue", none as i32),
        (_, none) => ("_FillValue", Attribute::Double(none.map_or(f64::NAN, |none| none as f64))),
    });
    let classes = field.values.names();
    if !classes.is_empty() {
        attributes.push(("flag_values", Attribute::Ints((0..classes.len() as i32).collect())));
        let meanings = distinct(classes.iter().map(|class| identifier(class)), &[], str::to_owned);
        attributes.push(text("flag_meanings", &meanings.join(" ")));
    }
    attributes
}

fn numbers<'a, V: Number, const N: usize>(count: usize, of: impl Fn(usize) -> [V; N] + Sync + 'a) -> Data<'a> {
    Box::new(move |out| write_numbers(out, Layout::BigEndian, count, &of))
}

fn ints<'a>(name: &'a str, dimensions: &[usize], attributes: Attributes, data: Data<'a>) -> Variable<'a> {
    Variable { name, dimensions: dimensions.into(), attributes, of: Type::Int, data }
}

/// A variable that is there for its attributes.
fn scalar(name: &str, attributes: Attributes) -> Variable<'_> {
    ints(name, &[], attributes, numbers(1, |_| [0]))
}

fn int(name: &'static str, number: i32) -> (&'static str, Attribute) {
    (name, Attribute::Ints(vec![number]))
}

fn text(name: &'static str, text: &str) -> (&'static str, Attribute) {
    (name, Attribute::Text(text.into()))
}

fn texts<const N: usize>(pairs: [(&'static str, &str); N]) -> Attributes {
    pairs.map(|(name, value)| text(name, value)).into()
}

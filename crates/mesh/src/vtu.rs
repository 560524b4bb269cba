//! VTK's XML unstructured grids, with raw appended data.

use std::io;

use crate::Export;
use crate::encoder::{Layout, Sink, write_numbers};
use crate::field::{FEATURE_MASK, Field, REACH_ID, Width};
use crate::number::Number;
use crate::piece::{GLOBAL_ID, LATTICE};
use crate::text::{one_line, xml_attribute};
use crate::vtk::{LINE_CELL, TRIANGLE_CELL};

type Writer<'a> = Box<dyn Fn(&mut Sink, Layout) -> io::Result<()> + 'a>;

struct Array<'a> {
    name: &'a str,
    type_name: &'static str,
    components: usize,
    bytes: usize,
    write: Writer<'a>,
}

impl<'a> Array<'a> {
    fn new<V: Number, const N: usize>(
        name: &'a str,
        count: usize,
        numbers: impl Fn(usize) -> [V; N] + Sync + 'a,
    ) -> Self {
        let write: Writer = Box::new(move |out, layout| write_numbers(out, layout, count, &numbers));
        Self { name, type_name: V::XML_TYPE, components: N, bytes: count * N * size_of::<V>(), write }
    }

    fn of_field(field: &'a Field, cells: usize) -> Self {
        let (type_name, size) = match field.width {
            Width::Int => (i32::XML_TYPE, 4),
            Width::Double => (f64::XML_TYPE, 8),
            Width::Long => (i64::XML_TYPE, 8),
        };
        let write: Writer = Box::new(move |out, layout| field.write(out, layout, cells));
        Self { name: &field.name, type_name, components: 1, bytes: cells * size, write }
    }

    /// In half the room, unless `largest` forbids it.
    fn of_indices(name: &'a str, count: usize, largest: usize, index: impl Fn(usize) -> usize + Sync + 'a) -> Self {
        match i32::try_from(largest) {
            Ok(_) => Self::new(name, count, move |item| [index(item) as i32]),
            Err(_) => Self::new(name, count, move |item| [index(item) as i64]),
        }
    }
}

pub(crate) fn write(out: &mut Sink, export: &Export) -> io::Result<()> {
    let tin = export.tin;
    let (points, triangles, lines) = (tin.points.len(), tin.triangles.len(), tin.lines.len());
    let (cells, corners) = (triangles + lines, tin.triangles.as_flattened());
    let mut fields = export.fields(&[], one_line);

    let mut point_data = vec![Array::new("elevation", points, |point| [tin.points[point][2]])];
    let mut scalars = String::from(r#" Scalars="elevation""#);
    // Every piece must have the same arrays, whatever its own values.
    if let Some(positions) = export.positions {
        fields.iter_mut().for_each(Field::widen);
        point_data.push(Array::new(GLOBAL_ID, points, |point| [positions.global_ids[point]]));
        point_data.push(Array::new(LATTICE, points, |point| positions.lattice[point]));
        scalars += &format!(r#" GlobalIds="{GLOBAL_ID}""#);
    }
    let has_masks = lines > 0 || export.positions.is_some();
    let masks = has_masks.then(|| Array::new(FEATURE_MASK, cells, |cell| [export.feature_mask(cell)]));
    let reaches = (!tin.reach_ids.is_empty()).then(|| Array::new(REACH_ID, cells, |cell| [export.reach_id(cell)]));
    let cell_data = masks.into_iter().chain(fields.iter().map(|field| Array::of_field(field, cells))).chain(reaches);
    let vertex = |at: usize| match at.checked_sub(corners.len()) {
        None => corners[at] as usize,
        Some(end) => tin.lines[end / 2].ends[end % 2] as usize,
    };
    let ends = corners.len() + 2 * lines;
    let topology = vec![
        Array::of_indices("connectivity", ends, points, vertex),
        Array::of_indices("offsets", cells, ends, |cell| 2 * (cell + 1) + triangles.min(cell + 1)),
        Array::new("types", cells, |cell| [if cell < triangles { TRIANGLE_CELL } else { LINE_CELL } as u8]),
    ];
    let sections = [
        ("PointData", &scalars[..], point_data),
        ("CellData", "", cell_data.collect()),
        ("Points", "", vec![Array::new("points", points, |point| tin.points[point])]),
        ("Cells", "", topology),
    ];

    let head = format!(
        "<?xml version=\"1.0\"?>\n<!-- {} -->\n\
        <VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n\
        <UnstructuredGrid>\n{}<Piece NumberOfPoints=\"{points}\" NumberOfCells=\"{cells}\">\n",
        export.title().replace("--", "-%2D"),
        field_data(export)
    );
    out.write_all(head.as_bytes())?;
    let layout = export.encoding.layout(Layout::LittleEndian);
    // The data lie last to first: meshio renumbers offsets as it goes, and could else mistake one array for another.
    let arrays = || sections.iter().flat_map(|(_, _, arrays)| arrays).rev();
    let mut offset: usize = arrays().map(|array| size_of::<u64>() + array.bytes).sum();
    for (section, attributes, arrays) in &sections {
        writeln!(out, "<{section}{attributes}>")?;
        for Array { name, type_name, components, bytes, write } in arrays {
            let components = if *components > 1 { format!(r#" NumberOfComponents="{components}""#) } else { "".into() };
            let tag = format!(r#"<DataArray type="{type_name}" Name="{}"{components}"#, xml_attribute(name));
            if layout == Layout::Text {
                writeln!(out, r#"{tag} format="ascii">"#)?;
                write(out, layout)?;
                writeln!(out, "</DataArray>")?;
            } else {
                offset -= size_of::<u64>() + bytes;
                writeln!(out, r#"{tag} format="appended" offset="{offset}"/>"#)?;
            }
        }
        writeln!(out, "</{section}>")?;
    }
    writeln!(out, "</Piece>\n</UnstructuredGrid>")?;
    if layout != Layout::Text {
        write!(out, "<AppendedData encoding=\"raw\">\n_")?;
        for array in arrays() {
            out.write_all(&(array.bytes as u64).to_le_bytes())?;
            (array.write)(out, layout)?;
        }
        writeln!(out, "\n</AppendedData>")?;
    }
    writeln!(out, "</VTKFile>")
}

/// The CRS and the names of classes, all as numbers, since meshio refuses a file with an array of strings.
fn field_data(export: &Export) -> String {
    let array = |type_name: &str, name: &str, numbers: &[String]| {
        let (name, count, numbers) = (xml_attribute(name), numbers.len(), numbers.join(" "));
        format!(
            "<DataArray type=\"{type_name}\" Name=\"{name}\" NumberOfTuples=\"{count}\" format=\"ascii\">{numbers}</DataArray>\n"
        )
    };
    let epsg = export.crs.and_then(|crs| crs.epsg()).map(|code| array("Int32", "epsg", &[code.to_string()]));
    let bytes = export.crs.map(|crs| crs.wkt.bytes().map(|byte| byte.to_string()).collect::<Vec<_>>());
    let wkt = bytes.map(|bytes| array("UInt8", "crs_wkt", &bytes));
    let legend = export.legend(one_line).into_iter().map(|(name, number)| array("Int32", &name, &[number.to_string()]));
    let arrays: String = epsg.into_iter().chain(wkt).chain(legend).collect();
    if arrays.is_empty() { arrays } else { format!("<FieldData>\n{arrays}</FieldData>\n") }
}

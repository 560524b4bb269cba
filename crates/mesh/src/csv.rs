//! The cell table: one row for each triangle.

use std::io;

use crate::encoder::{Sink, write_rows};
use crate::number::Number;
use crate::{Export, Values, csv_text};

const PLACES: [&str; 12] = ["id", "x", "y", "x0", "y0", "z0", "x1", "y1", "z1", "x2", "y2", "z2"];

pub(crate) fn write(out: &mut Sink, export: &Export) -> io::Result<()> {
    let tin = export.tin;
    let names = export.column_names(&PLACES, str::to_owned);
    let header = names.iter().fold(PLACES.join(","), |header, name| header + "," + &csv_text(name));
    out.write_all((header + "\n").as_bytes())?;
    let labels = export.columns.iter().map(|column| column.values.names().iter().map(|name| csv_text(name)).collect());
    let labels: Vec<Vec<_>> = labels.collect();
    write_rows(out, tin.triangles.len(), |triangle, text| {
        triangle.push_text(text);
        let (centroid, corners) = (tin.centroid(triangle), tin.corners(triangle));
        centroid[..2].iter().chain(corners.as_flattened()).for_each(|number| number.push_after(b',', text));
        for (column, labels) in export.columns.iter().zip(&labels) {
            text.push(b',');
            match &column.values {
                Values::Real(numbers) if !numbers[triangle].is_nan() => numbers[triangle].push_text(text),
                // -1 keeps a column of ids whole for readers that would turn one with gaps into floats.
                Values::Whole { numbers, none } if numbers[triangle] != *none || *none == -1 => {
                    numbers[triangle].push_text(text);
                }
                Values::Named { indices, .. } if indices[triangle] >= 0 => {
                    text.extend_from_slice(labels[indices[triangle] as usize].as_bytes());
                }
                _ => {}
            }
        }
        text.push(b'\n');
    })
}

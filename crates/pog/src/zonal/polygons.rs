//! Zones from polygons, with the exact share of each border cell.

use std::collections::HashMap;

use rasputin_noding::{Cover, Feature, Role, arrange};
use rasputin_raster::{Crs, CrsKind, Overlap, ReadError, reproject_where_possible};
use rasputin_vector::{Contents, Extent, Layer, Point, Shape, Source, subdivide, unroll};
use rayon::prelude::*;

use super::levels::{Level, Levels};
use super::{Outlines, check_cells, refusal};

/// Corners are rounded to 0.2 mm, so that flawed polygons can be mended exactly. Every rung has whole pixels.
const PIXELS_PER_DEGREE: f64 = 3600.0 * 180_000.0;
/// A side is straight in its own CRS, and is followed in steps of this length.
const STEP_M: f64 = 100.0;
const MOST_STEPS: usize = 10_000;

/// Polygons with one value of the field are one zone. With no field each feature is one, numbered from 1.
pub fn read(source: &Source, levels: &Levels) -> Result<Outlines, ReadError> {
    let layer = Layer::open(source)?;
    let crs = layer.crs.clone();
    let Contents { mut shapes, mut values, .. } = layer.read(None)?;
    shapes.retain(|shape| shape.is_polygon);
    if shapes.is_empty() {
        return Err(refusal(&source.file, "it holds no polygon"));
    }
    to_degrees(&mut shapes, crs.as_ref()).map_err(|cause| refusal(&source.file, cause))?;
    if source.field.is_none() {
        values = (1..=values.len()).map(|number| Some(number.to_string())).collect();
    }
    let (mut names, mut by_name) = (Vec::new(), HashMap::new());
    for name in &values {
        by_name.entry(name).or_insert_with(|| {
            names.push(name.clone());
            names.len() - 1
        });
    }
    let mut members = vec![Vec::new(); names.len()];
    shapes.iter().for_each(|shape| members[by_name[&values[shape.feature]]].push(shape));

    let base = levels.base();
    let cover = |overlap: &mut Overlap, shapes: &Vec<&Shape>| {
        let (edges, is_cut) = border(shapes, base).map_err(|error| refusal(&source.file, error))?;
        // The spans of so large a zone take gigabytes by themselves.
        if levels.all.len() == 1 {
            let cells = rasputin_raster::Shape { rows: 1, cols: cells_within(&edges, base) };
            check_cells([cells], &source.file)?;
        }
        let mut spans = Vec::new();
        overlap.spans(edges, base.extent.shape(), |span| spans.push(span));
        Ok((vec![spans], is_cut))
    };
    let (spans, cut): (_, Vec<_>) =
        members.par_iter().map_init(Overlap::default, cover).collect::<Result<_, ReadError>>()?;
    Ok(Outlines { names, spans, is_cut: cut.contains(&true) })
}

/// Rough where the raster cuts the border.
fn cells_within(edges: &[[Point; 2]], base: &Level) -> usize {
    let held = |[x, y]: Point| [x.clamp(0.0, base.extent.cols as f64), y.clamp(0.0, base.extent.rows as f64)];
    let strips = edges.iter().map(|ends| ends.map(held)).map(|[a, b]| (a[0] + b[0]) * (b[1] - a[1]) / 2.0);
    strips.sum::<f64>().abs() as usize
}

fn to_degrees(shapes: &mut [Shape], crs: Option<&Crs>) -> Result<(), String> {
    let globe: Crs = "EPSG:4326".parse().map_err(|error| format!("{error}"))?;
    if let Some(crs) = crs.filter(|crs| !crs.is_same(&globe)) {
        let is_projected = crs.kind == CrsKind::Projected;
        let steps = |[x0, y0]: Point, [x1, y1]: Point| {
            (((x1 - x0).hypot(y1 - y0) * crs.unit / STEP_M) as usize).min(MOST_STEPS)
        };
        let mut rings: Vec<_> = shapes.iter_mut().flat_map(|shape| &mut shape.paths).collect();
        rings.iter_mut().filter(|_| is_projected).for_each(|ring| **ring = subdivide(ring, steps));
        let mut points: Vec<_> = rings.iter().flat_map(|ring| ring.iter().copied()).collect();
        if reproject_where_possible(&mut points, crs, &globe).map_err(|error| error.to_string())? > 0 {
            return Err(format!("some of its points in {crs} have no place on the globe"));
        }
        rings.into_iter().flatten().zip(points).for_each(|(point, moved)| *point = moved);
        for shape in shapes.iter_mut().filter(|_| is_projected) {
            let start = shape.paths[0][0][0];
            shape.paths.iter_mut().for_each(|ring| unroll(ring, start, 360.0));
        }
    }
    let Extent { min, max } = Extent::around(shapes.iter().flat_map(|shape| &shape.paths).flatten());
    match min[0] >= -540.0 && max[0] <= 540.0 && min[1] >= -90.1 && max[1] <= 90.1 {
        true => Ok(()),
        false => Err("its numbers are not degrees, and it names no other CRS; give it one with ogr2ogr -a_srs".into()),
    }
}

/// The border of the polygons' union in the raster's cells, and whether the raster cuts it.
fn border(shapes: &[&Shape], base: &Level) -> Result<(Vec<[Point; 2]>, bool), String> {
    let [west, north] = base.extent.start().map(|cell| cell as f64 * base.rung.degrees());
    let centre = -180.0 + west + base.extent.cols as f64 * base.rung.degrees() / 2.0;
    // Pixels count from the meridian opposite the raster's middle, and from the north pole.
    let pixel =
        |[x, y]: Point| [x - centre + 180.0, 90.0 - y].map(|degrees| (degrees * PIXELS_PER_DEGREE).round() as i64);
    let (turn, half_turn) = ((360.0 * PIXELS_PER_DEGREE) as i64, (180.0 * PIXELS_PER_DEGREE) as i64);
    let globe = vec![vec![[0, 0], [turn, 0], [turn, half_turn], [0, half_turn], [0, 0]]];
    let mut features = vec![Feature { paths: globe, mask: 0, role: Role::Data }];
    for shape in shapes {
        let Extent { min, max } = shape.extent();
        for shift in [-360.0, 0.0, 360.0]
            .into_iter()
            .filter(|shift| max[0] + shift > centre - 180.0 && min[0] + shift < centre + 180.0)
        {
            let paths = shape.paths.iter().map(|ring| ring.iter().map(|&[x, y]| pixel([x + shift, y])).collect());
            features.push(Feature { paths: paths.collect(), mask: 0, role: Role::Domain });
        }
    }
    if features.len() == 1 {
        return Ok((Vec::new(), false));
    }
    let union = arrange(&features).map_err(|error| error.to_string())?;
    let origin = pixel([west - 180.0, 90.0 - north]);
    let per_cell = (base.rung.degrees() * PIXELS_PER_DEGREE).round();
    let cells: Vec<Point> =
        union.vertices.iter().map(|at| [0, 1].map(|axis| (at[axis] - origin[axis]) as f64 / per_cell)).collect();
    let raster = Extent { min: [0.0; 2], max: [base.extent.cols as f64, base.extent.rows as f64] };
    let edges = union.borders.iter().map(|border| {
        let [start, end] = border.ends.map(|end| cells[end as usize]);
        if border.sides[0] == Cover::Outside { [start, end] } else { [end, start] }
    });
    Ok((edges.collect(), !cells.iter().all(|&cell| raster.holds(cell))))
}

//! Measures every triangle against one source, and lays the results out as columns.

use std::collections::BTreeMap;

use rasputin_mesh::{Column, Tin, Values};
use rasputin_pog::Class;
use rasputin_raster::{Crs, short_name};
use rasputin_vector::{Point, Source};
use rayon::prelude::*;
use serde::Serialize;

use crate::globe::Globe;
use crate::opened::Opened;
use crate::rings::Rings;
use crate::tally::{Cover, NO_CLASS, Tally};

/// Under the mesh. A table of SQLite holds 2,000 columns.
const MOST_CLASSES: usize = 1500;
const TRIANGLES_PER_BATCH: usize = 128;
/// Bounds what is held beside the columns.
const BATCHES_AT_ONCE: usize = 1024;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AttributeRecord {
    pub name: String,
    pub source: String,
    /// None if its numbers were taken as the DEM's own.
    pub crs: Option<String>,
    /// A variable class, or `share` for polygons with no field.
    pub class: String,
    /// `pog`, `given`, `guessed` or `no field`.
    pub class_from: &'static str,
    /// Of the mesh's area.
    pub uncovered_share: f64,
    pub classes: Vec<ClassRecord>,
    /// The sum over the triangles of an extensive attribute.
    pub total: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassRecord {
    pub label: String,
    pub column: String,
    /// Of the mesh's area.
    pub share: f64,
}

/// The results for some triangles.
#[derive(Default)]
struct Batch {
    /// The value and the uncovered share of each.
    rows: Vec<[f64; 2]>,
    /// Triangle, class and share.
    shares: Vec<(u32, i64, f64)>,
}

/// The value of a categorical attribute is the key of the dominant class.
struct Table {
    values: Vec<f64>,
    uncovered: Vec<f64>,
    shares: BTreeMap<i64, Vec<f64>>,
}

impl Opened {
    /// The columns may take `room` bytes.
    pub fn columns(
        &self,
        cover: &impl Cover,
        (tin, map): (&Tin, Option<&Crs>),
        room: u64,
    ) -> Result<(Vec<Column>, AttributeRecord), String> {
        let count = tin.triangles.len();
        let check = |classes| self.check_size(classes, count, room);
        check(self.expected.len())?;
        let rings = Rings::new(tin, map, self.frame.crs.as_ref())?;
        let mut order: Vec<_> =
            (0..count).into_par_iter().map(|at| (cover.place(rings.corner(at)), at as u32)).collect();
        order.par_sort_unstable();
        let order: Vec<_> = order.into_iter().map(|(_, triangle)| triangle).collect();

        let shares = self.expected.iter().map(|&class| (class, vec![0.0; count])).collect();
        let mut table = Table { values: vec![0.0; count], uncovered: vec![0.0; count], shares };
        for batches in order.chunks(TRIANGLES_PER_BATCH).collect::<Vec<_>>().chunks(BATCHES_AT_ONCE) {
            let work = batches.par_iter().zip(rings.stations(batches)?).with_max_len(4);
            let measured = work.map(|(triangles, stations)| self.measure(cover, &rings, triangles, &stations));
            for (triangles, batch) in batches.iter().zip(measured.collect::<Result<Vec<_>, _>>()?) {
                for (&triangle, [value, uncovered]) in triangles.iter().zip(batch.rows) {
                    (table.values[triangle as usize], table.uncovered[triangle as usize]) = (value, uncovered);
                }
                for (triangle, class, share) in batch.shares {
                    let known = table.shares.len();
                    table.shares.entry(class).or_insert_with(|| vec![0.0; count])[triangle as usize] = share;
                    if table.shares.len() > known {
                        check(known + 1)?;
                    }
                }
            }
        }
        let record = self.record(&table, &areas(tin, map));
        Ok((self.lay_out(table), record))
    }

    pub fn check_size(&self, classes: usize, triangles: usize, room: u64) -> Result<(), String> {
        if classes > MOST_CLASSES {
            let advice = self.asked.other_classes();
            return Err(format!("it has more than {MOST_CLASSES} classes under the mesh; merge some, or {advice}"));
        }
        if ((classes + 2) * triangles * size_of::<f64>()) as u64 > room {
            return Err(format!(
                "memory has no room for {} columns of {triangles} triangles; raise --tolerance{}",
                classes + 2,
                if classes > 0 { format!(", merge classes, or {}", self.asked.other_classes()) } else { String::new() }
            ));
        }
        Ok(())
    }

    fn measure<C: Cover>(
        &self,
        cover: &C,
        rings: &Rings,
        triangles: &[u32],
        mut stations: &[Point],
    ) -> Result<Batch, String> {
        let (mut batch, mut ring, mut scratch, mut tally) = <(Batch, Vec<Point>, C::Scratch, Tally)>::default();
        for &triangle in triangles {
            tally.clear();
            if rings.trace(triangle, &mut stations, &mut ring) {
                cover.measure(&mut ring, &mut scratch, &mut tally)?;
            }
            let (least, classes) = (tally.least, &mut tally.classes.0);
            if let Some(Class::Categorical { .. }) = self.class {
                self.check_size(classes.len(), 0, 0)?;
                classes.retain(|&(_, area)| area > least);
                tally.covered = classes.iter().map(|&(_, area)| area).sum();
            }
            if tally.covered <= least {
                batch.rows.push([if self.class.is_some() { f64::NAN } else { 0.0 }, 1.0]);
                continue;
            }
            let uncovered = if tally.uncovered > least { tally.uncovered } else { 0.0 };
            let whole = tally.covered + uncovered;
            batch.shares.extend(classes.iter().map(|&(class, area)| (triangle, class, area / whole)));
            let value = match self.class {
                None => tally.covered / whole,
                Some(Class::Extensive) => tally.sum,
                Some(Class::Intensive(_) | Class::Covariate) => tally.sum / tally.weight,
                Some(Class::Categorical { .. }) => {
                    classes.iter().fold(classes[0], |best, &next| if next.1 > best.1 + least { next } else { best }).0
                        as f64
                }
            };
            batch.rows.push([value, uncovered / whole]);
        }
        Ok(batch)
    }

    /// The label of a class, and the name of its column.
    fn named(&self, class: i64) -> (String, String) {
        match &self.labels {
            Some(labels) => labels[class as usize].clone(),
            None => (class.to_string(), format!("{}_{class}", self.asked.name)),
        }
    }

    fn lay_out(&self, Table { values, uncovered, shares }: Table) -> Vec<Column> {
        let values = match (self.class, &self.labels) {
            (Some(Class::Categorical { .. }), None) => {
                let numbers = values.into_iter().map(|key| if key.is_nan() { NO_CLASS } else { key as i64 });
                Values::Whole { numbers: numbers.collect(), none: NO_CLASS }
            }
            (_, Some(_)) => {
                let keys: Vec<_> = shares.keys().map(|&key| key as f64).collect();
                let index = |key: f64| if key.is_nan() { -1 } else { keys.partition_point(|&own| own < key) as i32 };
                let names = shares.keys().map(|&key| self.named(key).0).collect();
                Values::Named { indices: values.into_iter().map(index).collect(), names }
            }
            _ => Values::Real(values),
        };
        let name = &self.asked.name;
        let shares = shares.into_iter().map(|(class, shares)| (self.named(class).1, shares));
        let shares = shares.chain([(format!("{name}_uncovered"), uncovered)]);
        let shares = shares.map(|(name, shares)| Column { name, values: Values::Real(shares) });
        [Column { name: name.clone(), values }].into_iter().chain(shares).collect()
    }

    fn record(&self, table: &Table, areas: &[f64]) -> AttributeRecord {
        let whole: f64 = areas.iter().sum();
        let of_mesh = |shares: &[f64]| shares.iter().zip(areas).map(|(share, area)| share * area).sum::<f64>() / whole;
        let class = |(&class, shares): (&i64, &Vec<f64>)| {
            let (label, column) = self.named(class);
            ClassRecord { label, column, share: of_mesh(shares) }
        };
        let source = &self.asked.source;
        let file = short_name(&source.file).unwrap_or_default();
        let total = || table.values.iter().filter(|value| !value.is_nan()).fold(0.0, |sum, value| sum + value);
        AttributeRecord {
            name: self.asked.name.clone(),
            source: Source { file, ..source.clone() }.to_string(),
            crs: self.frame.crs.as_ref().filter(|_| self.frame.is_own).map(ToString::to_string),
            class: self.class.map_or("share".into(), |class| class.to_string()),
            class_from: self.class_from,
            uncovered_share: of_mesh(&table.uncovered),
            classes: table.shares.par_iter().map(class).collect(),
            total: (self.class == Some(Class::Extensive)).then(total),
        }
    }
}

/// In proportion to each other.
fn areas(tin: &Tin, map: Option<&Crs>) -> Vec<f64> {
    let globe = Globe::of(map);
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| tin.points[vertex as usize]);
        let flat = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
        flat.abs() * globe.map_or(1.0, |globe| globe.density((a[1] + b[1] + c[1]) / 3.0))
    };
    tin.triangles.par_iter().map(area).collect()
}

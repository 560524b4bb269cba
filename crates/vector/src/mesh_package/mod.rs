//! Writes a mesh as a GeoPackage. GDAL lays out the empty layers, and SQLite is given the rows and their index.

mod index;
mod rows;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use gdal::vector::OGRwkbGeometryType::{wkbLineString25D, wkbPolygon25D};
use rasputin_mesh::{Export, Kind, Tin, Values};
use rasputin_raster::Crs;
use rusqlite::{Connection, OpenFlags, Result, params};

use crate::{Container, Figures, Table, writing};
use index::{Index, ranges};

/// GDAL's two columns, and the triangle's number from 0, by which its neighbours know it.
const RESERVED: [&str; 3] = ["fid", "geom", "id"];
/// SQLite's limit for a table, less those.
const MOST_COLUMNS: usize = 2000 - RESERVED.len();

/// Makes `file`, with the layers `triangles` and `edges`.
pub fn write(file: &Path, export: &Export, crs: Option<&Crs>) -> io::Result<()> {
    let (tin, count) = (export.tin, export.columns.len());
    if count > MOST_COLUMNS {
        return Err(io::Error::other(format!(
            "a GeoPackage holds {MOST_COLUMNS} columns, not {count}; use .csv, or fewer classes in --attribute"
        )));
    }
    if u32::try_from(tin.triangles.len().max(tin.lines.len())).is_err() {
        return Err(io::Error::other(format!("{} triangles overflow the index of a .gpkg file", tin.triangles.len())));
    }
    let ids = whole((0..tin.triangles.len() as i64).collect());
    let names = export.column_names(&RESERVED, |name| name.replace('\0', "_"));
    let columns = names.iter().zip(&export.columns).map(|(name, column)| (&name[..], &column.values));
    let columns = [("id", &ids)].into_iter().chain(columns).collect();
    let triangles = Layer { name: "triangles", points: &tin.points, features: &tin.triangles, columns };
    let (ends, of_edges): (Vec<_>, _) = (tin.lines.iter().map(|line| line.ends).collect(), edge_columns(tin));
    let columns = of_edges.iter().map(|(name, values)| (*name, values)).collect();
    let edges = Layer { name: "edges", points: &tin.points, features: &ends, columns };
    let empty = writing::encode(&[triangles.table(), edges.table()], crs, Container::GeoPackage);
    fs::write(file, empty.map_err(io::Error::other)?)?;

    let fill = || {
        // Nobody else knows the file, and one that is left unfinished is thrown away: it needs no lock or journal.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let database = Connection::open_with_flags_and_vfs(file, flags, "unix-none")?;
        database.execute_batch(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY;
             PRAGMA secure_delete = OFF; PRAGMA page_size = 16384; VACUUM; BEGIN",
        )?;
        without_triggers(&database, || triangles.fill(&database).and_then(|()| edges.fill(&database)))?;
        database.execute_batch("COMMIT")?;
        database.close().map_err(|(_, error)| error)
    };
    fill().map_err(io::Error::other)
}

/// The file beside `package` in which another program keeps unsaved work. SQLite would apply it to a new package.
pub fn pending_edits(package: &Path) -> Option<PathBuf> {
    let mut journals = ["-wal", "-journal"].into_iter().map(|ending| {
        let mut name = package.as_os_str().to_owned();
        name.push(ending);
        PathBuf::from(name)
    });
    journals.find(|journal| journal.metadata().is_ok_and(|about| about.len() > 0))
}

fn whole(numbers: Vec<i64>) -> Values {
    Values::Whole { numbers, none: -1 }
}

fn edge_columns(tin: &Tin) -> [(&'static str, Values); 3] {
    let masks: Vec<_> = tin.lines.iter().map(|line| line.mask).collect::<BTreeSet<_>>().into_iter().collect();
    let indices = tin.lines.iter().map(|line| masks.partition_point(|&mask| mask < line.mask) as i32).collect();
    let kinds = |mask| Kind::in_mask(mask).map(Kind::name).collect::<Vec<_>>().join("+");
    let mut reaches = tin.reach_ids.clone();
    reaches.resize(tin.lines.len(), -1);
    [
        ("kind", Values::Named { indices, names: masks.into_iter().map(kinds).collect() }),
        ("feature_mask", whole(tin.lines.iter().map(|line| line.mask.into()).collect())),
        ("reach_id", whole(reaches)),
    ]
}

/// The triggers keep the index and the count right, a row at a time, when someone edits the file.
fn without_triggers(database: &Connection, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let mut query = database.prepare("SELECT name, sql FROM sqlite_master WHERE type = 'trigger' ORDER BY rowid")?;
    let triggers: Vec<(String, String)> = query.query_map([], |row| row.try_into())?.collect::<Result<_>>()?;
    triggers.iter().try_for_each(|(name, _)| database.execute_batch(&format!("DROP TRIGGER \"{name}\"")))?;
    work()?;
    triggers.iter().try_for_each(|(_, sql)| database.execute_batch(sql))
}

/// Features of `N` corners: lines or triangles.
struct Layer<'a, const N: usize> {
    name: &'static str,
    points: &'a [[f64; 3]],
    features: &'a [[u32; N]],
    columns: Vec<(&'a str, &'a Values)>,
}

impl<const N: usize> Layer<'_, N> {
    const IS_AREA: bool = N > 2;

    fn table(&self) -> Table<'_> {
        let empty = |values: &Values| match values {
            Values::Real(_) => writing::Column::Real(Vec::new()),
            Values::Whole { .. } => writing::Column::Whole(Vec::new()),
            Values::Named { .. } => writing::Column::Text(Vec::new()),
        };
        Table {
            name: self.name,
            figures: Figures::Awaited(if Self::IS_AREA { wkbPolygon25D } else { wkbLineString25D }),
            columns: self.columns.iter().map(|(name, values)| (*name, empty(values))).collect(),
        }
    }

    fn corners(&self, row: usize) -> [[f64; 3]; N] {
        self.features[row].map(|point| self.points[point as usize])
    }

    fn fill(&self, database: &Connection) -> Result<()> {
        let (name, count) = (self.name, self.features.len());
        let mut measured = None;
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                let extent = ranges((0..count).flat_map(|row| self.corners(row)));
                measured = Some((Index::new(count, |row| ranges(self.corners(row).into_iter())), extent));
            });
            self.insert(database)
        })?;
        let (index, [[west, east], [south, north]]) = measured.expect("the scope has ended");
        index.store(database, &format!("rtree_{name}_geom"))?;
        let set_count = "UPDATE gpkg_ogr_contents SET feature_count = ? WHERE table_name = ?";
        database.execute(set_count, params![count as i64, name])?;
        if count > 0 {
            let set_extent = "UPDATE gpkg_contents SET min_x = ?, max_x = ?, min_y = ?, max_y = ? WHERE table_name = ?";
            database.execute(set_extent, params![west, east, south, north, name])?;
        }
        Ok(())
    }

    fn insert(&self, database: &Connection) -> Result<()> {
        let srs = "SELECT srs_id FROM gpkg_geometry_columns WHERE table_name = ?";
        let mut geometry = Self::header(database.query_row(srs, [self.name], |row| row.get(0))?);
        let header = geometry.len();
        rows::insert(database, self.name, self.features.len(), 1 + self.columns.len(), |row, out| {
            let corners = self.corners(row);
            geometry.truncate(header);
            for number in corners.iter().chain(Self::IS_AREA.then_some(&corners[0])).flatten() {
                geometry.extend_from_slice(&number.to_le_bytes());
            }
            out.push(&geometry[..])?;
            self.columns.iter().try_for_each(|(_, values)| match values {
                // SQLite stores NaN as NULL.
                Values::Real(numbers) => out.push(numbers[row]),
                Values::Whole { numbers, none } => out.push(Some(numbers[row]).filter(|number| number != none)),
                Values::Named { indices, names } => {
                    out.push(usize::try_from(indices[row]).ok().map(|at| &names[at][..]))
                }
            })
        })
    }

    /// All of a geometry that precedes its coordinates: little-endian, with no envelope, then ISO WKB.
    fn header(srs: i32) -> Vec<u8> {
        const LINE_STRING_Z: u32 = 1002;
        const POLYGON_Z: u32 = 1003;
        let shape: &[u32] = if Self::IS_AREA { &[POLYGON_Z, 1, N as u32 + 1] } else { &[LINE_STRING_Z, N as u32] };
        let mut bytes = [&b"GP\0\x01"[..], &srs.to_le_bytes(), &[1]].concat();
        bytes.extend(shape.iter().flat_map(|number| number.to_le_bytes()));
        bytes
    }
}

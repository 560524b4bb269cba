//! What every writer is given.

use std::borrow::Cow;

use crate::{Column, Encoding, Positions, Tin, Values};

/// The id of what is in no catchment, is on no stream or has no neighbour.
pub(crate) const NO_ID: i64 = -1;
/// The words that mark a file as ours.
pub(crate) const MARK: &str = "rasputin mesh";
pub(crate) const CATCHMENT_ID: &str = "catchment_id";

#[derive(Clone, Copy, Debug)]
pub struct MapCrs<'a> {
    pub name: &'a str,
    /// Such as `EPSG:25833`.
    pub code: Option<&'a str>,
    pub wkt: &'a str,
    pub is_geographic: bool,
    /// Degrees in one unit of a geographic CRS; metres in one unit of any other.
    pub unit: f64,
}

impl MapCrs<'_> {
    pub fn epsg(&self) -> Option<i32> {
        self.code?.strip_prefix("EPSG:")?.parse().ok()
    }
}

/// A mesh with all that goes into its file.
#[derive(Clone, Debug)]
pub struct Export<'a> {
    pub tin: &'a Tin,
    pub crs: Option<MapCrs<'a>>,
    /// How the mesh was made. Keys and values are single words.
    pub facts: &'a [(&'a str, String)],
    /// `catchment_id` comes first, if it is there.
    pub columns: Vec<Cow<'a, Column>>,
    pub encoding: Encoding,
    /// Makes a `.vtu` a piece of a larger mesh.
    pub positions: Option<&'a Positions>,
}

impl<'a> Export<'a> {
    /// The one column is `catchment_id`, if the mesh has catchments.
    pub fn new(tin: &'a Tin) -> Self {
        let ids = (!tin.catchment_ids.is_empty()).then(|| catchment_ids(tin.catchment_ids.clone()));
        Self {
            tin,
            crs: None,
            facts: &[],
            columns: ids.into_iter().collect(),
            encoding: Encoding::Binary,
            positions: None,
        }
    }

    /// As [`Self::new`], but `catchment_id` is always there.
    pub fn table(tin: &'a Tin) -> Self {
        let mut export = Self::new(tin);
        export.columns.resize_with(1, || catchment_ids(vec![NO_ID; tin.triangles.len()]));
        export
    }

    /// The words that mark a file as ours, and the facts as `key=value`.
    pub fn title(&self) -> String {
        self.facts
            .iter()
            .fold(MARK.into(), |title, (key, value)| format!("{title} {key}={}", crate::text::ascii_word(value)))
    }

    /// The columns' names as `clean` leaves them, numbered where they would match each other or one of `taken`.
    pub fn column_names(&self, taken: &[&str], clean: impl Fn(&str) -> String) -> Vec<String> {
        crate::text::distinct(self.columns.iter().map(|column| clean(&column.name)), taken, str::to_lowercase)
    }
}

fn catchment_ids(numbers: Vec<i64>) -> Cow<'static, Column> {
    Cow::Owned(Column { name: CATCHMENT_ID.into(), values: Values::Whole { numbers, none: NO_ID } })
}

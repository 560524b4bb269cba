//! Names that give a file's rung and extent, such as `lulc_10sec_40N_130W_10_10.tif`.

use std::fmt;
use std::path::Path;

use crate::Rung;

/// A box of whole degrees on the globe, by its south-west corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DegreeBox {
    pub south: i32,
    pub west: i32,
    pub height: i32,
    pub width: i32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TileName {
    pub stem: String,
    pub rung: Rung,
    pub place: DegreeBox,
}

impl TileName {
    /// None for a file that is not named by its corner. Numbers may be padded with zeros.
    pub fn of(path: &Path) -> Option<Self> {
        let parts: Vec<_> = path.file_stem()?.to_str()?.rsplitn(6, '_').collect();
        let [width, height, west, south, rung, stem] = parts[..] else { return None };
        let degrees = |text: &str| text.parse::<u16>().ok().filter(|_| !text.starts_with('+')).map(i32::from);
        let signed = |text: &str, [plus, minus]: [char; 2]| match text.strip_suffix(plus) {
            Some(number) => degrees(number),
            None => degrees(text.strip_suffix(minus)?).map(|number| -number),
        };
        let (south, west) = (signed(south, ['N', 'S'])?, signed(west, ['E', 'W'])?);
        let place = DegreeBox { south, west, height: degrees(height)?, width: degrees(width)? };
        Some(Self { stem: stem.into(), rung: rung_named(rung)?, place })
    }

    /// The dataset's name in that of a file: without its suffix, its corner and its rung.
    pub fn stem_of(path: &Path) -> String {
        let whole = path.file_stem().unwrap_or_default().to_string_lossy();
        let bare = whole.rsplit_once('_').filter(|(_, last)| rung_named(last).is_some());
        Self::of(path).map_or_else(|| bare.map_or(&*whole, |(stem, _)| stem).into(), |name| name.stem)
    }
}

fn rung_named(text: &str) -> Option<Rung> {
    Rung::all().into_iter().find(|rung| rung.to_string() == text)
}

/// As in a file's name: `40N_130W_10_10`.
impl fmt::Display for DegreeBox {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { south, west, height, width } = *self;
        let (latitude, longitude) = (if south < 0 { 'S' } else { 'N' }, if west < 0 { 'W' } else { 'E' });
        write!(formatter, "{}{latitude}_{}{longitude}_{height}_{width}", south.abs(), west.abs())
    }
}

impl fmt::Display for TileName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}_{}_{}.tif", self.stem, self.rung, self.place)
    }
}

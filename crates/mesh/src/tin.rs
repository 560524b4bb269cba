//! The mesh as flat arrays.

/// A triangulated surface.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tin {
    /// x, y and height. Meshers give x as the column and y as the row, until the mesh is placed on the map.
    pub points: Vec<[f64; 3]>,
    /// Counter-clockwise on the map, where rows run south.
    pub triangles: Vec<[u32; 3]>,
    /// With a domain or features, each constraint edge once, the outline included.
    pub lines: Vec<Line>,
    /// One for each triangle, or none at all.
    pub catchment_ids: Vec<i64>,
    /// One for each line, or none at all; -1 off the derived streams.
    pub reach_ids: Vec<i64>,
}

impl Tin {
    /// -1 off the derived streams, and past the last line.
    pub(crate) fn reach_id(&self, line: usize) -> i32 {
        self.reach_ids.get(line).map_or(-1, |&id| id as i32)
    }
}

/// An edge that the mesh was made to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub ends: [u32; 2],
    /// The bit of each [`Kind`] that runs along it.
    pub mask: u32,
}

/// What a line stands for, in the order of the bits of a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    River,
    Road,
    Railway,
    Coastline,
    Contour,
    Wall,
    Ditch,
    Breakline,
    Lake,
    Catchment,
    /// The border of the domain.
    Domain,
    /// Where the DEM or its valid cells end.
    DataEdge,
}

impl Kind {
    const NAMED: [(Self, &str); 12] = [
        (Self::River, "river"),
        (Self::Road, "road"),
        (Self::Railway, "railway"),
        (Self::Coastline, "coastline"),
        (Self::Contour, "contour"),
        (Self::Wall, "wall"),
        (Self::Ditch, "ditch"),
        (Self::Breakline, "breakline"),
        (Self::Lake, "lake"),
        (Self::Catchment, "catchment"),
        (Self::Domain, "domain"),
        (Self::DataEdge, "data_edge"),
    ];

    pub fn in_mask(mask: u32) -> impl Iterator<Item = Self> {
        Self::NAMED.into_iter().map(|(kind, _)| kind).filter(move |kind| mask & kind.bit() != 0)
    }

    pub const fn name(self) -> &'static str {
        Self::NAMED[self as usize].1
    }

    pub const fn bit(self) -> u32 {
        1 << self as u32
    }
}

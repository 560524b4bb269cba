//! Lines and polygons on the noder's grid.

/// A point of the grid, which stands for the unit square around it.
pub type Pixel = [i64; 2];

/// A line or one polygon, as dirty as it came.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Feature {
    /// A ring repeats its first point. A polygon holds what an odd number of its rings go round.
    pub paths: Vec<Vec<Pixel>>,
    /// The bits that its edges get.
    pub mask: u32,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Line,
    /// A polygon of which only the outline matters.
    Shore,
    /// A polygon whose inside carries this number.
    Unit(u32),
    /// The union of these polygons is to be meshed; with none, all of the data is.
    Domain,
    /// The polygon where there are heights. Its paths come in any order, and close only when taken together.
    Data,
    /// A line along which the work is cut up. What it crosses or runs along is not counted as mended.
    Seam,
}

impl Role {
    /// Whether its edges stay, also where the mesh goes on beyond them.
    pub(crate) fn is_constraint(self) -> bool {
        !matches!(self, Self::Domain | Self::Data | Self::Seam)
    }

    /// Whether each of its paths is closed.
    pub(crate) fn has_rings(self) -> bool {
        !matches!(self, Self::Line | Self::Data | Self::Seam)
    }

    /// Whether it comes from the grid, and not from the user.
    pub(crate) fn is_of_grid(self) -> bool {
        matches!(self, Self::Data | Self::Seam)
    }
}

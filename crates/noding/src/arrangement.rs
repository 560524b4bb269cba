//! The edges that a mesh must have, and what lies on either side of each.

use crate::Pixel;

/// The noded features, cut down to where the domain and the data overlap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrangement {
    /// Each is an end of some border.
    pub vertices: Vec<Pixel>,
    /// At least one side of each is not outside.
    pub borders: Vec<Border>,
    pub tally: Tally,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Border {
    pub ends: [u32; 2],
    pub mask: u32,
    /// First the side where `(end - start) × (point - start)` is positive, then the other.
    pub sides: [Cover; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    Outside,
    /// To be meshed, with the unit that it belongs to.
    Inside(Option<u32>),
}

/// What was measured and mended on the way. Areas are in square pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// The whole domain, with or without data. Without a domain, the data.
    pub domain_area: f64,
    pub meshed_area: f64,
    /// Meshed, and in no unit or in several.
    pub area_in_no_unit: f64,
    pub area_in_several_units: f64,
    /// Vertices made where the users' features cross.
    pub crossings: usize,
    /// Edges that were laid on another and became one with it.
    pub merged_edges: usize,
    /// Polygons whose rings cross, or run back along themselves.
    pub self_intersecting: usize,
    /// Features other than the domain that lost a part, or all, to the outside.
    pub clipped: usize,
    pub wholly_outside: usize,
}

//! The ways in which a mesh can be wrong, and a tally of where each was seen.

use std::collections::BTreeMap;

/// How many places a finding keeps.
const PLACES_KEPT: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    OverTolerance,
    LineOverTolerance,
    WrongHeight,
    VertexWithoutHeight,
    NoDataCovered,
    CellUncovered,
    Gap,
    OpenVoid,
    WrongArea,
    BentOutline,
    Clockwise,
    DuplicateVertex,
    UnusedVertex,
    TJunction,
    Overlap,
    LineIsNoEdge,
    RepeatedLine,
    LineWithoutKind,
    UnmarkedOutline,
    IdChangesOffDivide,
    DomainUncovered,
    OutsideDomain,
    FeatureMissing,
    WrongId,
    Pit,
    SecondOutlet,
    RiverDip,
    SlopingShore,
    TriangleInRiver,
    NotDelaunay,
    TooLarge,
    ThinTriangle,
}

impl Fault {
    /// The name of the promise that the fault is about.
    pub fn promise(self) -> &'static str {
        match self {
            Self::OverTolerance | Self::LineOverTolerance => "bound",
            Self::WrongHeight | Self::VertexWithoutHeight => "heights",
            Self::NoDataCovered
            | Self::CellUncovered
            | Self::Gap
            | Self::OpenVoid
            | Self::WrongArea
            | Self::BentOutline => "cover",
            Self::Clockwise | Self::DuplicateVertex | Self::UnusedVertex | Self::TJunction | Self::Overlap => "valid",
            Self::LineIsNoEdge
            | Self::RepeatedLine
            | Self::LineWithoutKind
            | Self::UnmarkedOutline
            | Self::IdChangesOffDivide => "lines",
            Self::DomainUncovered | Self::OutsideDomain => "domain",
            Self::FeatureMissing | Self::WrongId => "features",
            Self::TooLarge => "area",
            Self::Pit | Self::SecondOutlet | Self::RiverDip | Self::SlopingShore | Self::TriangleInRiver => "drainage",
            Self::NotDelaunay => "Delaunay",
            Self::ThinTriangle => "no slivers",
        }
    }

    /// What was counted, and the unit of a place's amount if it has one.
    pub(crate) fn wording(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::OverTolerance => ("DEM heights farther from the mesh than the tolerance", Some("m")),
            Self::LineOverTolerance => ("points of lines farther from the DEM than the tolerance", Some("m")),
            Self::WrongHeight => ("vertices off the DEM's height", Some("m")),
            Self::VertexWithoutHeight => ("vertices on NoData or outside the DEM", None),
            Self::NoDataCovered => ("NoData cells under a triangle", None),
            Self::CellUncovered => ("valid cells left uncovered", None),
            Self::Gap => ("open edges inside valid data (a hole or a crack)", None),
            Self::OpenVoid => ("enclosed voids that are not spanned", None),
            Self::WrongArea => ("sum of areas that differs from the valid cells'", Some("cells")),
            Self::BentOutline => ("outline edges that bend by 0.1 cell or more", Some("cells")),
            Self::Clockwise => ("triangles that are clockwise or flat", None),
            Self::DuplicateVertex => ("duplicate vertices", None),
            Self::UnusedVertex => ("vertices of no triangle", None),
            Self::TJunction => ("T-junctions", None),
            Self::Overlap => ("overlaps between triangles", None),
            Self::LineIsNoEdge => ("lines that are no edge of a triangle", None),
            Self::RepeatedLine => ("repeated lines", None),
            Self::LineWithoutKind => ("lines whose feature_mask is 0", None),
            Self::UnmarkedOutline => ("open edges that are no line of the domain or of the data's edge", None),
            Self::IdChangesOffDivide => ("changes of catchment_id across an edge that is no divide", None),
            Self::DomainUncovered => ("places in the domain with data and no triangle", None),
            Self::OutsideDomain => ("places where the mesh lies outside the domain", None),
            Self::FeatureMissing => ("stretches of features that no line of their kind follows", Some("long")),
            Self::WrongId => ("triangles without the id of the catchment around them", None),
            Self::TooLarge => ("triangles over the largest area", Some("square metres")),
            Self::Pit => ("pits", None),
            Self::SecondOutlet => ("low points of the outline other than the outlet", None),
            Self::RiverDip => ("low points of rivers other than their mouths", None),
            Self::SlopingShore => ("edges of a lake's shore that are not level", Some("m")),
            Self::TriangleInRiver => ("triangles with three corners on a river", None),
            Self::NotDelaunay => ("edges whose opposite angles sum to too much", Some("degrees")),
            Self::ThinTriangle => ("triangles under the minimum angle", Some("degrees")),
        }
    }

    /// Whether a stride mesh, which skips nodes unseen, must be free of it too.
    pub(crate) fn binds_every_mesh(self) -> bool {
        self == Self::OutsideDomain || matches!(self.promise(), "heights" | "valid" | "lines" | "features" | "area")
    }
}

/// Where a fault lies, in written coordinates, and its size if it has one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub at: [f64; 2],
    pub amount: f64,
}

/// All cases of one fault.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub fault: Fault,
    pub count: usize,
    /// The worst few, worst first.
    pub places: Vec<Place>,
}

impl Finding {
    fn keep_if_among_worst(&mut self, place: Place) {
        let severity = |place: &Place| if self.fault == Fault::ThinTriangle { -place.amount } else { place.amount };
        let rank = self.places.partition_point(|kept| severity(kept) >= severity(&place));
        self.places.insert(rank, place);
        self.places.truncate(PLACES_KEPT);
    }
}

#[derive(Default)]
pub(crate) struct Findings(BTreeMap<Fault, Finding>);

impl Findings {
    pub fn note(&mut self, fault: Fault, at: [f64; 2]) {
        self.note_amount(fault, at, 0.0);
    }

    pub fn note_amount(&mut self, fault: Fault, at: [f64; 2], amount: f64) {
        let finding = self.entry(fault);
        finding.count += 1;
        finding.keep_if_among_worst(Place { at, amount });
    }

    pub fn absorb(&mut self, other: Self) {
        for Finding { fault, count, places } in other.into_iter() {
            let finding = self.entry(fault);
            finding.count += count;
            places.into_iter().for_each(|place| finding.keep_if_among_worst(place));
        }
    }

    pub fn into_iter(self) -> impl Iterator<Item = Finding> {
        self.0.into_values()
    }

    fn entry(&mut self, fault: Fault) -> &mut Finding {
        self.0.entry(fault).or_insert(Finding { fault, count: 0, places: Vec::new() })
    }
}

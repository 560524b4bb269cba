//! What to mesh and how. Each type admits only values that make sense.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use rasputin_mesh::Kind;
use rasputin_pog::DemSource;
use rasputin_raster::Crs;
use rasputin_refinement::{Effort, Instructions};
use rasputin_vector::Source;

use crate::{Routing, Sizing};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSetting(String);

impl InvalidSetting {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub dem: DemSource,
    pub size: Size,
    pub effort: Effort,
    /// Has no effect at a stride.
    pub voids: Voids,
    pub min_angle: MinAngle,
    pub sizing: Sizing,
    pub vectors: Vectors,
    /// Conditions the DEM, and makes a mesh with no pit. Not at a stride.
    pub drain: bool,
    pub routing: Routing,
    pub attributes: Vec<crate::Attribute>,
    /// Without one, the DEM's own CRS if that is true to scale, or else a local projection.
    pub out_crs: Option<Crs>,
    /// Fills in the record's errors and pits, at the cost of one more pass over the nodes and the mesh.
    pub measure_errors: bool,
    pub instructions: Instructions,
}

impl Settings {
    /// Defaults for all the rest.
    pub fn new(dem: impl Into<PathBuf>, size: Size) -> Self {
        Self {
            dem: DemSource::new(dem),
            size,
            effort: Effort::default(),
            voids: Voids::default(),
            min_angle: MinAngle::default(),
            sizing: Sizing::default(),
            vectors: Vectors::default(),
            drain: false,
            routing: Routing::default(),
            attributes: Vec::new(),
            out_crs: None,
            measure_errors: false,
            instructions: Instructions::default(),
        }
    }
}

/// What becomes of NoData that data encloses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Voids {
    #[default]
    Hole,
    /// Triangles span it.
    Bridge,
}

/// What decides the number of triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// Every Nth row and column. Without N, at most 256 of either.
    Stride(Option<NonZeroUsize>),
    Tolerance(Tolerance),
    /// At most this many triangles, with the least error found.
    Triangles(NonZeroUsize),
    /// As `Tolerance`, but a mesh of more triangles is an error.
    Capped(Tolerance, NonZeroUsize),
}

/// The largest vertical distance between the mesh and any node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance(f64);

impl Tolerance {
    pub fn new(metres: f64) -> Result<Self, InvalidSetting> {
        let valid = (0.0..f64::INFINITY).contains(&metres);
        valid
            .then_some(Self(metres.abs()))
            .ok_or(InvalidSetting::new("the tolerance must be 0 or more metres, and finite"))
    }

    pub fn metres(self) -> f64 {
        self.0
    }
}

/// The smallest angle that a triangle should have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MinAngle(f64);

impl MinAngle {
    /// Above 30°, mending one triangle spoils others without end.
    pub fn new(degrees: f64) -> Result<Self, InvalidSetting> {
        let valid = (0.0..=30.0).contains(&degrees);
        valid.then_some(Self(degrees.abs())).ok_or(InvalidSetting::new("the angle must be from 0 to 30 degrees"))
    }

    pub fn degrees(self) -> f64 {
        self.0
    }
}

impl Default for MinAngle {
    fn default() -> Self {
        Self(10.0)
    }
}

/// The domain and the features, and how the mesh follows them. A mesh at a stride cannot.
#[derive(Clone, Debug)]
pub struct Vectors {
    pub domain: Option<DomainSource>,
    pub features: Vec<FeatureSource>,
    /// Made to divide the DEM's cells into whole numbers of steps.
    pub snap_spacing: Distance,
    /// How far a line may move.
    pub simplify: Distance,
    pub start_min_angle: MinAngle,
    /// Whether a node that is very near a line is first tried as its foot on the line.
    pub feet: bool,
}

impl Default for Vectors {
    fn default() -> Self {
        Self {
            domain: None,
            features: Vec::new(),
            snap_spacing: Distance(0.001),
            simplify: Distance(0.0),
            start_min_angle: MinAngle(25.0),
            feet: true,
        }
    }
}

impl Vectors {
    /// The domain comes first.
    pub(crate) fn sources(&self) -> impl Iterator<Item = (&Source, Kind)> {
        let domain = self.domain.iter().map(|domain| (&domain.0, Kind::Domain));
        domain.chain(self.features.iter().map(|features| (&features.source, features.kind)))
    }
}

/// A length on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distance(f64);

impl Distance {
    pub fn new(metres: f64) -> Result<Self, InvalidSetting> {
        let valid = (0.0..f64::INFINITY).contains(&metres);
        valid
            .then_some(Self(metres.abs()))
            .ok_or(InvalidSetting::new("the distance must be 0 or more metres, and finite"))
    }

    pub fn metres(self) -> f64 {
        self.0
    }
}

/// Polygons whose union is to be meshed.
#[derive(Clone, Debug)]
pub struct DomainSource(Source);

impl DomainSource {
    pub fn new(source: Source) -> Result<Self, InvalidSetting> {
        check_field(&source, Kind::Domain).map(|()| Self(source))
    }
}

impl FromStr for DomainSource {
    type Err = InvalidSetting;

    fn from_str(text: &str) -> Result<Self, InvalidSetting> {
        Self::new(text.into())
    }
}

/// Lines and polygon outlines that become edges.
#[derive(Clone, Debug)]
pub struct FeatureSource {
    kind: Kind,
    source: Source,
}

const KINDS: [(&str, Kind); 10] = [
    ("river", Kind::River),
    ("road", Kind::Road),
    ("railway", Kind::Railway),
    ("coastline", Kind::Coastline),
    ("contour", Kind::Contour),
    ("wall", Kind::Wall),
    ("ditch", Kind::Ditch),
    ("breakline", Kind::Breakline),
    ("lake", Kind::Lake),
    ("catchment", Kind::Catchment),
];

impl FeatureSource {
    pub fn new(kind: &str, source: Source) -> Result<Self, InvalidSetting> {
        let Some(&(_, kind)) = KINDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(kind)) else {
            let names = KINDS.map(|(name, _)| name).join(", ");
            return Err(InvalidSetting::new(format!(
                "\"{kind}\" is not a kind of feature; choose from {names}; \
                 or for the share that polygons cover, use --attribute {kind}={source}"
            )));
        };
        check_field(&source, kind).map(|()| Self { kind, source })
    }
}

impl FromStr for FeatureSource {
    type Err = InvalidSetting;

    /// Takes `[KIND=]SOURCE`. A file that exists may have `=` in its name.
    fn from_str(text: &str) -> Result<Self, InvalidSetting> {
        let whole = Source::from(text);
        match text.split_once('=') {
            Some((kind, source)) if kind.chars().all(char::is_alphabetic) && !whole.file.exists() => {
                Self::new(kind, source.into())
            }
            _ => Self::new(name_of(Kind::Breakline), whole),
        }
    }
}

pub(crate) fn name_of(kind: Kind) -> &'static str {
    KINDS.iter().find(|&&(_, own)| own == kind).map_or("domain", |&(name, _)| name)
}

pub(crate) fn check_field(source: &Source, kind: Kind) -> Result<(), InvalidSetting> {
    match &source.field {
        Some(field) if kind != Kind::Catchment => Err(InvalidSetting::new(format!(
            "#{field} has no meaning for a {}; only --features catchment=FILE#FIELD takes a field",
            name_of(kind)
        ))),
        _ => Ok(()),
    }
}

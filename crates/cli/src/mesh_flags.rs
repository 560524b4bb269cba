//! The flags that say what mesh to make, and their step to settings.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{ArgGroup, ValueEnum};
use rasputin::{
    Crs, Distance, DomainSource, Effort, FeatureSource, Instructions, MinAngle, Settings, Size, Tolerance, Vectors,
    Voids,
};

use crate::attributes::AttributeFlags;
use crate::catchment::RoutingFlags;
use crate::dem_flags::DemFlags;
use crate::sizing_flags::SizingFlags;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("vectors").multiple(true).requires("refined").conflicts_with("stride"))]
#[command(group = ArgGroup::new("noding").multiple(true).requires("vectors").conflicts_with("stride"))]
#[command(group = ArgGroup::new("refined").multiple(true))]
pub struct MeshFlags {
    #[command(flatten)]
    pub dem: DemFlags,

    /// Leave NoData that data encloses open, or span it with triangles
    #[arg(long, value_enum, default_value = "hole", requires = "refined", help_heading = "Input")]
    voids: VoidsFlag,

    /// Mesh only inside these polygons: FILE[@LAYER], in any vector format and CRS
    #[arg(long, value_name = "SOURCE", group = "vectors", conflicts_with = "outlet", help_heading = "Extent")]
    domain: Option<DomainSource>,
    #[command(flatten)]
    routing: RoutingFlags,

    /// The largest vertical error at any node, in metres
    #[arg(long, value_name = "T", value_parser = tolerance, group = "refined", help_heading = "Size")]
    tolerance: Option<Tolerance>,
    /// At most this many triangles, with the least error found; with --tolerance, more is an error
    #[arg(long, value_name = "N", group = "refined", help_heading = "Size")]
    triangles: Option<NonZeroUsize>,
    /// Take every Nth row and column; the mode without either of those [default: at most 256 of either]
    #[arg(long, value_name = "N", conflicts_with_all = ["tolerance", "triangles", "effort", "voids"], help_heading = "Size")]
    stride: Option<NonZeroUsize>,
    /// Time against triangle count
    #[arg(long, value_enum, default_value = "balanced", requires = "refined", help_heading = "Size")]
    effort: EffortFlag,
    #[command(flatten)]
    sizing: SizingFlags,

    /// The smallest angle of a triangle, up to 30; 0 turns the rule off [default: 10]
    #[arg(long, value_name = "DEG", value_parser = min_angle, help_heading = "Shape")]
    min_angle: Option<MinAngle>,
    /// The smallest angle in the first mesh of the domain and features, before heights count [default: 25]
    #[arg(long, value_name = "DEG", value_parser = min_angle, group = "noding", help_heading = "Shape")]
    start_min_angle: Option<MinAngle>,

    /// Lines and outlines that become edges, from FILE[@LAYER]; may be repeated. KIND is river, road, railway,
    /// coastline, contour, wall, ditch, breakline (the default), lake or catchment, whose ids come from FILE#FIELD
    #[arg(long, value_name = "[KIND=]SOURCE", group = "vectors", help_heading = "Features")]
    features: Vec<FeatureSource>,
    /// The grid that the vertices of lines are rounded to, in metres [default: 0.001]
    #[arg(long, value_name = "M", value_parser = distance, group = "noding", help_heading = "Features")]
    snap_spacing: Option<Distance>,
    /// Insert a node that is very near a line as it is, and not its foot on the line
    #[arg(long, group = "noding", help_heading = "Features")]
    no_constraint_feet: bool,
    /// Drop vertices, moving no line by more than this many metres [default: 0]
    #[arg(long, value_name = "M", value_parser = distance, group = "noding", help_heading = "Features")]
    simplify: Option<Distance>,

    /// Leave no pit: breach or fill the DEM, with level lakes and rivers that descend; the summary says what changed
    #[arg(long, requires = "refined", conflicts_with = "stride", help_heading = "Water")]
    drain: bool,

    #[command(flatten)]
    attributes: AttributeFlags,

    /// The mesh's CRS, as a code, WKT or PROJ string [default: the DEM's if true to scale, else local UTM]
    #[arg(long, value_name = "CRS", help_heading = "Output")]
    out_crs: Option<Crs>,
    #[arg(long, env = "RASPUTIN_INSTRUCTIONS", value_name = "RASPUTIN_INSTRUCTIONS", hide = true)]
    instructions: Option<Instructions>,
}

#[derive(Clone, Copy, ValueEnum)]
enum VoidsFlag {
    Hole,
    Bridge,
}

#[derive(Clone, Copy, ValueEnum)]
enum EffortFlag {
    Fast,
    Balanced,
    Best,
}

pub fn tolerance(text: &str) -> anyhow::Result<Tolerance> {
    Ok(Tolerance::new(text.parse()?)?)
}

pub fn min_angle(text: &str) -> anyhow::Result<MinAngle> {
    Ok(MinAngle::new(text.parse()?)?)
}

pub fn distance(text: &str) -> anyhow::Result<Distance> {
    Ok(Distance::new(text.parse()?)?)
}

/// Keeps a slip of the hand from putting one kind of file in the place of another.
pub fn ending_in(suffixes: &'static [&str]) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        let fits = path.extension().is_some_and(|suffix| suffixes.iter().any(|own| suffix.eq_ignore_ascii_case(own)));
        fits.then_some(path).ok_or_else(|| format!("the name must end in .{}", suffixes[0]))
    })
}

impl MeshFlags {
    pub fn settings(&self) -> Settings {
        Settings {
            dem: self.dem.source(),
            size: match (self.tolerance, self.triangles) {
                (Some(tolerance), Some(cap)) => Size::Capped(tolerance, cap),
                (Some(tolerance), None) => Size::Tolerance(tolerance),
                (None, Some(budget)) => Size::Triangles(budget),
                (None, None) => Size::Stride(self.stride),
            },
            effort: match self.effort {
                EffortFlag::Fast => Effort::Fast,
                EffortFlag::Balanced => Effort::Balanced,
                EffortFlag::Best => Effort::Best,
            },
            min_angle: self.min_angle.unwrap_or_default(),
            sizing: self.sizing.sizing(),
            voids: match self.voids {
                VoidsFlag::Hole => Voids::Hole,
                VoidsFlag::Bridge => Voids::Bridge,
            },
            vectors: self.vectors(),
            drain: self.drain,
            routing: self.routing.routing(),
            attributes: self.attributes.attribute.clone(),
            out_crs: self.out_crs.clone(),
            measure_errors: false,
            instructions: self.instructions.unwrap_or_default(),
        }
    }

    fn vectors(&self) -> Vectors {
        let defaults = Vectors::default();
        Vectors {
            domain: self.domain.clone(),
            features: self.features.clone(),
            snap_spacing: self.snap_spacing.unwrap_or(defaults.snap_spacing),
            simplify: self.simplify.unwrap_or(defaults.simplify),
            start_min_angle: self.start_min_angle.unwrap_or(defaults.start_min_angle),
            feet: !self.no_constraint_feet,
        }
    }
}

//! The flags that say what mesh to make, and their step to settings.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{ArgGroup, ValueEnum};
use rasputin::{
    Crs, Distance, DomainSource, Effort, FeatureSource, Instructions, MinAngle, Routing, Settings, Size, Tolerance,
    Vectors, Voids,
};

use crate::attributes::AttributeFlags;
use crate::catchment::{OutletFlags, StreamsFlag};
use crate::dem_flags::DemFlags;
use crate::numbers::{distance, min_angle, tolerance, whole};
use crate::sizing_flags::SizingFlags;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("vectors").multiple(true).requires("refined").conflicts_with("stride"))]
#[command(group = ArgGroup::new("noding").multiple(true).requires("vectors").conflicts_with("stride"))]
#[command(group = ArgGroup::new("refined").multiple(true))]
pub struct MeshFlags {
    #[command(flatten)]
    pub dem: DemFlags,

    /// Leave gaps in the DEM (NoData with data all round) open, or span them with triangles
    #[arg(
        long,
        value_enum,
        default_value = "hole",
        requires = "refined",
        help_heading = "Input",
        hide_short_help = true
    )]
    voids: VoidsFlag,

    /// Mesh only inside these polygons, such as a catchment: FILE[@LAYER]
    #[arg(long, value_name = "SOURCE", group = "vectors", conflicts_with = "outlet", help_heading = "Extent")]
    domain: Option<DomainSource>,
    #[command(flatten)]
    outlet: OutletFlags,

    /// Keep within T metres of every height of the DEM
    #[arg(long, value_name = "T", value_parser = tolerance, group = "refined", help_heading = "Size")]
    tolerance: Option<Tolerance>,
    /// Use at most N triangles, with the least error found
    ///
    /// With --tolerance it is only a limit: a mesh that needs more is an error.
    #[arg(long, value_name = "N", value_parser = whole, group = "refined", help_heading = "Size")]
    triangles: Option<NonZeroUsize>,
    /// Make a regular grid of every Nth row and column, with no bound on the error. This is what you get without
    /// --tolerance or --triangles [default: at most 256 rows and columns]
    #[arg(long, value_name = "N", value_parser = whole, conflicts_with_all = ["tolerance", "triangles", "effort", "voids"])]
    #[arg(help_heading = "Size", hide_short_help = true)]
    stride: Option<NonZeroUsize>,
    /// More time gives fewer triangles
    #[arg(long, value_enum, default_value = "balanced", requires = "refined", help_heading = "Size")]
    effort: EffortFlag,
    #[command(flatten)]
    sizing: SizingFlags,

    /// The smallest angle of a triangle, up to 30; 0 turns the rule off [default: 10]
    #[arg(long, value_name = "DEG", value_parser = min_angle, help_heading = "Shape")]
    min_angle: Option<MinAngle>,
    /// The smallest angle in the first mesh, which holds only the outline and the features [default: 25]
    #[arg(long, value_name = "DEG", value_parser = min_angle, group = "noding", help_heading = "Shape", hide_short_help = true)]
    start_min_angle: Option<MinAngle>,

    /// Lines for triangle edges to follow, as in river=streams.shp or lake=lakes.gpkg; may be repeated
    ///
    /// SOURCE is FILE[@LAYER], in any vector format and CRS. KIND is river, lake, catchment, road, railway, coastline,
    /// contour, wall, ditch or breakline (the default). The ids of catchments come from FILE#FIELD.
    #[arg(long, value_name = "[KIND=]SOURCE", group = "vectors", help_heading = "Features")]
    features: Vec<FeatureSource>,
    /// Round the coordinates of lines to this many metres [default: 0.001]
    #[arg(long, value_name = "M", value_parser = distance, group = "noding", help_heading = "Features", hide_short_help = true)]
    snap_spacing: Option<Distance>,
    /// Where a vertex is needed very near a line, do not try the nearest point of the line first
    #[arg(long, group = "noding", help_heading = "Features", hide_short_help = true)]
    no_constraint_feet: bool,
    /// Save triangles by moving the outline and features up to M metres
    #[arg(long, value_name = "M", value_parser = distance, group = "noding", help_heading = "Features")]
    simplify: Option<Distance>,

    #[command(flatten)]
    streams: StreamsFlag,
    /// Leave no pit: breach or fill the DEM, level the lakes and make rivers descend
    #[arg(long, requires = "refined", conflicts_with = "stride", help_heading = "Water")]
    drain: bool,

    #[command(flatten)]
    attributes: AttributeFlags,

    /// The mesh's CRS, such as EPSG:25833 [default: the DEM's; UTM if that is in degrees or not true to scale]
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
            routing: Routing { outlet: self.outlet.outlet(), streams: self.streams.streams },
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

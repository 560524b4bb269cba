//! `rasputin mesh`: its flags, their step to settings, and what it prints.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{ArgGroup, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rasputin::{
    Crs, Distance, DomainSource, Effort, Encoding, FeatureSource, Instructions, MeshFile, MinAngle, Outputs, Settings,
    Size, Tolerance, Vectors, Voids,
};

use crate::attributes::AttributeFlags;
use crate::catchment::RoutingFlags;
use crate::dem_flags::DemFlags;
use crate::report;
use crate::sizing_flags::SizingFlags;
use crate::threads::ThreadsFlag;

const PROGRESS_STEPS: u64 = 1000;

const EXAMPLES: &str = "\
Examples:
  rasputin mesh --dem dem.tif --tolerance 1
  rasputin mesh --dem N46E007.hgt --tolerance 5 --out-crs EPSG:2056 --out alps.vtk --stats
  rasputin mesh --dem dem.tif --tolerance 1 --domain basin.shp --features river=streams.gpkg@reaches
  rasputin mesh --dem tiles/ --tolerance 2 --bbox 7.5 46.2 8.1 46.6 --bbox-crs EPSG:4326
  rasputin mesh --dem dem.tif --triangles 5000 --domain basin.shp --simplify 30
  rasputin mesh --dem dem.tif --tolerance 1 --drain --save-dem conditioned.tif
  rasputin mesh --dem tiles/ --tolerance 5 --outlet 10.4 61.1 --outlet-crs EPSG:4326 --streams 2
  rasputin mesh --dem dem.tif --stride 10 --ascii";

/// Make a triangle mesh from a DEM
#[derive(clap::Args)]
#[command(before_help = EXAMPLES, allow_negative_numbers = true)]
#[command(group = ArgGroup::new("vectors").multiple(true).requires("refined").conflicts_with("stride"))]
#[command(group = ArgGroup::new("noding").multiple(true).requires("vectors").conflicts_with("stride"))]
#[command(group = ArgGroup::new("refined").multiple(true))]
pub struct Args {
    #[command(flatten)]
    dem: DemFlags,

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
    /// Write the conditioned DEM, which the tolerance then refers to
    #[arg(long, value_name = "FILE.tif", value_parser = ending_in(&["tif", "tiff"]))]
    #[arg(requires = "drain", help_heading = "Water")]
    save_dem: Option<PathBuf>,

    #[command(flatten)]
    attributes: AttributeFlags,

    /// Where to write the mesh, as .vtk, .vtu, .nc, .2dm, .msh, .gpkg, .ply or .csv; may be repeated
    /// [default: the DEM's stem and .vtk, in this folder]
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(MeshFile::new))]
    #[arg(help_heading = "Output")]
    out: Vec<MeshFile>,
    /// The mesh's CRS, as a code, WKT or PROJ string [default: the DEM's if true to scale, else local UTM]
    #[arg(long, value_name = "CRS", help_heading = "Output")]
    out_crs: Option<Crs>,
    /// Give each triangle its area, mean height, slope, aspect and neighbours; .csv and .gpkg always have them
    #[arg(long, help_heading = "Output")]
    cell_geometry: bool,
    /// Write the numbers of .vtk, .vtu and .ply as text
    #[arg(long, help_heading = "Output")]
    ascii: bool,
    /// Draw the mesh as shaded relief, with its lines, a scale bar and a legend
    #[arg(long, value_name = "FILE.png", value_parser = ending_in(&["png"]), help_heading = "Output")]
    preview: Option<PathBuf>,
    /// Write the run's figures and the SHA-256 of each output
    #[arg(long, value_name = "FILE.json", value_parser = ending_in(&["json"]))]
    #[arg(help_heading = "Output")]
    record: Option<PathBuf>,
    /// Print the run's figures and the time of each phase
    #[arg(long, help_heading = "Output")]
    stats: bool,
    /// Let a .gpkg, a .nc or the default output name replace a file that rasputin did not write
    #[arg(long, help_heading = "Output")]
    overwrite: bool,

    #[command(flatten)]
    threads: ThreadsFlag,
    /// Show no progress and no summary
    #[arg(long, help_heading = "Run")]
    quiet: bool,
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

impl Args {
    fn settings(&self) -> Settings {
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
            measure_errors: self.stats || self.record.is_some(),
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

    fn outputs(&self) -> Outputs {
        Outputs {
            meshes: if self.out.is_empty() {
                vec![MeshFile::named_after(self.dem.namesake())]
            } else {
                self.out.clone()
            },
            encoding: if self.ascii { Encoding::Ascii } else { Encoding::Binary },
            cell_geometry: self.cell_geometry,
            preview: self.preview.clone(),
            record: self.record.clone(),
            conditioned_dem: self.save_dem.clone(),
            overwrite: self.overwrite,
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.threads.start_pool()?;

    // The bar draws only on a terminal.
    let bar = if args.quiet { ProgressBar::hidden() } else { ProgressBar::new(PROGRESS_STEPS) };
    let style = ProgressStyle::with_template("meshing {wide_bar} {percent:>3}% {elapsed}")?;
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    let progress = |share: f64| bar.set_position((share * PROGRESS_STEPS as f64) as u64);
    let (mesh, written) = rasputin::run(&args.settings(), &args.outputs(), &progress)?;
    drop(bar);

    if !args.quiet {
        writeln!(io::stderr(), "{}", report::summary(&mesh))?;
        mesh.file_notes.iter().try_for_each(|note| writeln!(io::stderr(), "{note}"))?;
    }
    for path in written {
        writeln!(io::stdout(), "{}", path.display())?;
    }
    if args.stats {
        write!(io::stdout(), "{}", report::stats(&mesh))?;
    }
    Ok(())
}

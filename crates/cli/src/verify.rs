//! `rasputin verify`: its flags, and the step from a report to an outcome.

use std::io::{self, Write};
use std::path::PathBuf;

use rasputin::{Distance, DomainSource, FeatureSource, MinAngle, Tolerance, Vectors, Verification};

use crate::dem_flags::DemFlags;
use crate::numbers::{distance, min_angle, tolerance};
use crate::sizing_flags::SizingFlags;

const EXAMPLES: &str = "\
Examples:
  rasputin verify dem.vtk --dem dem.tif
  rasputin verify dem.vtk --dem dem.tif --tolerance 0.5
  rasputin verify dem.vtk --dem dem.tif --domain basin.shp --features river=streams.shp";

/// Check a mesh against its DEM: error, cover, shape and drainage; exit 1 if it fails
#[derive(clap::Args)]
#[command(before_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Args {
    /// The mesh, as .vtk. Every format of a run holds the same mesh, so add one to its --out
    mesh: PathBuf,
    #[command(flatten)]
    dem: DemFlags,
    /// The largest vertical error to accept, in metres [default: the one that the mesh was made with]
    #[arg(long, value_name = "T", value_parser = tolerance, help_heading = "Size")]
    tolerance: Option<Tolerance>,
    /// The smallest angle to accept where nothing can force a smaller one [default: only count those under 10]
    #[arg(long, value_name = "DEG", value_parser = min_angle, help_heading = "Size")]
    min_angle: Option<MinAngle>,
    #[command(flatten)]
    sizing: SizingFlags,

    /// Check that the mesh covers these polygons where there is data, and nothing else: FILE[@LAYER]
    #[arg(long, value_name = "SOURCE", help_heading = "Sources")]
    domain: Option<DomainSource>,
    /// Check that lines of this kind follow these features, as given to `mesh`; may be repeated
    #[arg(long, value_name = "[KIND=]SOURCE", help_heading = "Sources")]
    features: Vec<FeatureSource>,
    /// The one that the mesh was made with [default: 0.001]
    #[arg(long, value_name = "M", value_parser = distance, help_heading = "Sources")]
    snap_spacing: Option<Distance>,
    /// The one that the mesh was made with [default: 0]
    #[arg(long, value_name = "M", value_parser = distance, help_heading = "Sources")]
    simplify: Option<Distance>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let defaults = Vectors::default();
    let verification = Verification {
        mesh: args.mesh,
        dem: args.dem.source(),
        tolerance_m: args.tolerance.map(Tolerance::metres),
        min_angle: args.min_angle,
        sizing: args.sizing.sizing(),
        vectors: Vectors {
            domain: args.domain,
            features: args.features,
            snap_spacing: args.snap_spacing.unwrap_or(defaults.snap_spacing),
            simplify: args.simplify.unwrap_or(defaults.simplify),
            ..defaults
        },
    };
    let report = verification.run()?;
    // A closed pipe must not hide the verdict.
    let printed = write!(io::stdout(), "{report}");
    let mut broken: Vec<_> = report.broken.iter().map(|finding| finding.fault.promise()).collect();
    broken.dedup();
    let advice = if report.drains.is_some() && broken.iter().any(|promise| ["bound", "heights"].contains(promise)) {
        "; it was made with --drain, so --dem must be the conditioned DEM, which `mesh --save-dem` writes"
    } else {
        ""
    };
    anyhow::ensure!(
        broken.is_empty(),
        "{} breaks these promises: {}{advice}",
        verification.mesh.display(),
        broken.join(", ")
    );
    printed?;
    Ok(writeln!(io::stderr(), "{} keeps its promises", verification.mesh.display())?)
}

//! `rasputin verify`: its flags, and the step from a report to an outcome.

use std::io::{self, Write};
use std::path::PathBuf;

use rasputin::{MinAngle, Tolerance, Verification};

use crate::mesh::{RegistrationFlag, min_angle, tolerance};

const EXAMPLES: &str = "\
Examples:
  rasputin verify dem.vtk --dem dem.tif
  rasputin verify dem.vtk --dem dem.tif --tolerance 0.5";

/// Measure a written mesh against its DEM; exit 1 if a promise is broken
#[derive(clap::Args)]
#[command(before_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Args {
    /// A legacy VTK file, binary or ASCII
    mesh: PathBuf,
    /// The raster that the mesh was made from
    #[arg(long, value_name = "PATH")]
    dem: PathBuf,
    /// The largest vertical error to accept, in metres [default: the one in the mesh's title line]
    #[arg(long, value_name = "T", value_parser = tolerance)]
    tolerance: Option<Tolerance>,
    /// Count and locate the triangles with a smaller angle [default: 10]
    #[arg(long, value_name = "DEG", value_parser = min_angle)]
    min_angle: Option<MinAngle>,
    /// Where the samples of SRTM and its kin lie [default: as in the mesh's title line, else surveyed]
    #[arg(long, value_enum)]
    registration: Option<RegistrationFlag>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let verification = Verification {
        mesh: args.mesh,
        dem: args.dem,
        tolerance_m: args.tolerance.map(Tolerance::metres),
        registration: args.registration.map(Into::into),
        min_angle: args.min_angle.unwrap_or_default(),
    };
    let report = verification.run()?;
    // A closed pipe must not hide the verdict.
    let printed = write!(io::stdout(), "{report}");
    let mut broken: Vec<_> = report.broken.iter().map(|finding| finding.fault.promise()).collect();
    broken.dedup();
    anyhow::ensure!(broken.is_empty(), "{} breaks these promises: {}", verification.mesh.display(), broken.join(", "));
    printed?;
    Ok(writeln!(io::stderr(), "{} keeps its promises", verification.mesh.display())?)
}

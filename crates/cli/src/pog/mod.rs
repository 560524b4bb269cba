//! `rasputin pog`: one file for each of its commands.

mod zonal;

mod check;
mod derive;
mod make;
mod tms;

use crate::threads::ThreadsFlag;

const EXAMPLES: &str = "\
Examples:
  rasputin pog make N46E008.hgt dem_1sec.tif --class covariate --subpog
  rasputin pog check dem_1sec.tif
  rasputin pog zonal dem_1sec.tif --zones basin.shp";

const TERMS: &str = "\
A POG covers the globe on one of 25 fixed grids in degrees, called rungs and named by their cell size in arcseconds. \
Its overviews are the coarser rungs. A subpog covers only part of the globe.";

/// Make, check and use Pyramidal Cloud-Optimized GeoTIFFs (POGs)
#[derive(clap::Args)]
#[command(before_help = EXAMPLES, after_help = TERMS)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    threads: ThreadsFlag,
}

#[derive(clap::Subcommand)]
enum Command {
    Make(Box<make::Args>),
    Check(check::Args),
    Tile(derive::TileArgs),
    Window(derive::WindowArgs),
    Area(derive::AreaArgs),
    Constant(derive::ConstantArgs),
    Tms(tms::Args),
    Zonal(zonal::Args),
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.threads.start_pool()?;
    match args.command {
        Command::Make(args) => make::run(*args),
        Command::Check(args) => check::run(args),
        Command::Tile(args) => derive::tile(args),
        Command::Window(args) => derive::window(args),
        Command::Area(args) => derive::area(args),
        Command::Constant(args) => derive::constant(args),
        Command::Tms(args) => tms::run(args),
        Command::Zonal(args) => zonal::run(args),
    }
}

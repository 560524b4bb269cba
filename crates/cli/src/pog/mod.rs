//! `rasputin pog`: one file for each of its commands.

mod zonal;

use crate::threads::ThreadsFlag;

/// Make, check and use Pyramidal Cloud-Optimized GeoTIFFs (POGs)
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    threads: ThreadsFlag,
}

#[derive(clap::Subcommand)]
enum Command {
    Zonal(zonal::Args),
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.threads.start_pool()?;
    match args.command {
        Command::Zonal(args) => zonal::run(args),
    }
}

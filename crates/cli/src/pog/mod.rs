//! `rasputin pog`: one file for each of its commands.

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
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.threads.start_pool()?;
    match args.command {
    }
}

//! The `rasputin` binary: picks the command, and turns its outcome into an exit code.

mod attributes;
mod catchment;
mod dem_flags;
mod info;
mod manual;
mod mesh;
mod mesh_flags;
mod numbers;
mod output_flags;
mod pieces;
mod pog;
mod report;
mod signals;
mod sizing_flags;
mod threads;
mod tips;
mod verify;
mod warnings;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

/// Its huge pages spare the tiles and the mesh most of their page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  rasputin info dem.tif
  rasputin mesh --dem dem.tif --tolerance 1 --out mesh.gpkg --preview mesh.png
  rasputin mesh --dem dem.tif --outlet 2670837 1157187 --streams 1 --triangles 5000 --drain
  rasputin mesh -h";

/// Turns digital elevation models into triangle meshes
#[derive(Parser)]
#[command(name = "rasputin", version, before_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Mesh(Box<mesh::Args>),
    Catchment(Box<catchment::Args>),
    Info(Box<info::Args>),
    Verify(Box<verify::Args>),
    Pieces(Box<pieces::Args>),
    Pog(Box<pog::Args>),
    Completions(manual::Completions),
    Man(manual::Man),
}

fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    signals::clean_up_when_stopped()?;
    match Cli::from_arg_matches(matches)?.command {
        Command::Mesh(args) => mesh::run(*args),
        Command::Catchment(args) => catchment::run(*args),
        Command::Info(args) => info::run(*args),
        Command::Verify(args) => verify::run(*args),
        Command::Pieces(args) => pieces::run(*args, matches.subcommand().map_or(matches, |(_, own)| own)),
        Command::Pog(args) => pog::run(*args),
        Command::Completions(args) => args.print(Cli::command()),
        Command::Man(args) => args.write(Cli::command()),
    }
}

fn main() -> ExitCode {
    warnings::print_each_once();
    let matches = Cli::command().try_get_matches().unwrap_or_else(|error| tips::with_tip(error).exit());
    match run(&matches) {
        Ok(()) => ExitCode::SUCCESS,
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    }
}

//! `rasputin pog tms`.

use std::io::{self, Write};

/// Print the rungs and their tiles as an OGC Tile Matrix Set, in JSON
#[derive(clap::Args)]
#[command(before_help = "Example:\n  rasputin pog tms > EEPyramidCRS84.json")]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{:#}", rasputin_pog::tile_matrix_set())?)
}

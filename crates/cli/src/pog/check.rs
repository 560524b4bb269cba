//! `rasputin pog check`: its flags, and the step from reports to an outcome.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rasputin_pog::{Check, Criterion, Kind, Report};
use serde_json::{Value, json};

const EXAMPLES: &str = "\
Examples:
  rasputin pog check maize_300sec.tif
  rasputin pog check maize_300sec.tif --kind pog --full
  rasputin pog check lulc_10sec_10deg.vrt --json";

/// Judge a POG, subpog, tile or tile set by each criterion; exit 1 if one fails
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    /// GeoTIFFs, or the VRTs or folders of tile sets
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Fail unless it is a pog, subpog, tile or tile-set [default: what its extent makes it]
    #[arg(long)]
    kind: Option<Kind>,
    /// Recompute every overview cell and the statistics, also of a large file
    #[arg(long)]
    full: bool,
    /// Print one line of JSON for each path
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (check, mut faults, mut printed) = (Check { full: args.full, kind: args.kind }, Vec::new(), Ok(()));
    for path in &args.paths {
        let report = match check.run(path) {
            Ok(report) => report,
            Err(error) => {
                faults.push(error.to_string());
                continue;
            }
        };
        let text = match args.json {
            true => format!("{}\n", as_json(path, &report)),
            false if args.paths.len() > 1 => format!("{}\n{report}", path.display()),
            false => report.to_string(),
        };
        // A closed pipe must not hide the verdict.
        printed = printed.and_then(|()| io::stdout().write_all(text.as_bytes()));
        match (report.passes(), report.kind, report.rung) {
            (true, Some(kind), Some(rung)) => drop(writeln!(io::stderr(), "{} is a {kind} at {rung}", path.display())),
            _ => faults.push(format!("{} fails these criteria: {}", path.display(), report.failures().join(", "))),
        }
    }
    anyhow::ensure!(faults.is_empty(), "{}", faults.join("\nerror: "));
    Ok(printed?)
}

fn as_json(path: &Path, report: &Report) -> Value {
    let criterion = |Criterion { name, outcome, detail }: &Criterion| json!({ "name": name, "outcome": outcome.to_string(), "detail": detail });
    json!({
        "path": path.to_string_lossy(),
        "passes": report.passes(),
        "kind": report.kind.map(|kind| kind.to_string()),
        "rung": report.rung.map(|rung| rung.to_string()),
        "criteria": report.criteria.iter().map(criterion).collect::<Vec<_>>(),
    })
}

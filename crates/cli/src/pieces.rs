//! `rasputin pieces`: a run cut up for a cluster.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args as _, FromArgMatches, Subcommand};
use rasputin::pieces::{self, PieceSize, Plan};
use rasputin::{InvalidSetting, MeshFile, Outputs, Settings};

use crate::mesh_flags::{MeshFlags, ending_in};
use crate::numbers::whole;
use crate::output_flags::{OutputFlags, RunFlags};
use crate::report::{count, list, lost_percent};

const EXAMPLES: &str = "\
Examples:
  rasputin pieces plan --dem tiles/ --tolerance 1 --memory 4G --out plan.json
  rasputin pieces run plan.json r0c0
  rasputin pieces run plan.json
  rasputin pieces stitch plan.json --out basin.nc
  rasputin pieces stitch plan.json --out basin.pvtu";

/// These need the whole mesh at once. They still parse, so that the refusal can give the way round.
const NOT_IN_PIECES: [&str; 9] =
    ["outlet", "outlet_crs", "outlet_radius", "allow_cut", "streams", "drain", "triangles", "stride", "voids"];

fn hidden_if_refused(flag: clap::Arg) -> clap::Arg {
    if NOT_IN_PIECES.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag }
}

/// Make a mesh in pieces, each a job of its own on a cluster
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    step: Step,
}

#[derive(Subcommand)]
enum Step {
    /// Cut a run into pieces; it needs --tolerance
    #[command(before_help = EXAMPLES, allow_negative_numbers = true, mut_args = hidden_if_refused)]
    Plan {
        #[command(flatten)]
        mesh: Box<MeshFlags>,
        /// The most cells of the DEM along a side of a piece [default: 4096]
        #[arg(long, value_name = "CELLS", value_parser = side, help_heading = "Pieces")]
        piece_size: Option<PieceSize>,
        /// Make pieces as large as fit in this much, such as 4G
        #[arg(long, value_name = "SIZE", value_parser = memory, conflicts_with = "piece_size", help_heading = "Pieces")]
        memory: Option<PieceSize>,
        /// Where to write the plan; PLAN.lines and the folder PLAN.pieces go beside it
        #[arg(short, long, alias = "output", value_name = "PLAN.json", value_parser = ending_in(&["json"]))]
        #[arg(help_heading = "Pieces")]
        out: PathBuf,
        #[command(flatten)]
        run: RunFlags,
    },
    /// Mesh one piece, or all in turn
    Run {
        /// The file that `plan` wrote
        plan: PathBuf,
        /// One of the ids in it, such as r0c0 [default: every piece]
        id: Option<String>,
        #[command(flatten)]
        run: RunFlags,
    },
    /// Join the pieces into one mesh, or list them in a .pvtu
    Stitch {
        /// The file that `plan` wrote
        plan: PathBuf,
        /// Where to write the mesh, in any format of `mesh`; may be repeated. A .pvtu leaves the pieces where they lie,
        /// and takes no more memory for more of them
        #[arg(short, long, alias = "output", value_name = "FILE", required = true)]
        #[arg(value_parser = PathBufValueParser::new().try_map(mesh_or_index), help_heading = "Output")]
        out: Vec<PathBuf>,
        #[command(flatten)]
        output: OutputFlags,
        #[command(flatten)]
        run: RunFlags,
    },
}

fn side(text: &str) -> anyhow::Result<PieceSize> {
    Ok(PieceSize::of_side(whole(text)?.get())?)
}

fn memory(text: &str) -> anyhow::Result<PieceSize> {
    Ok(PieceSize::within_memory(parse_size::parse_size(text)?)?)
}

fn is_index(path: &Path) -> bool {
    path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("pvtu"))
}

fn mesh_or_index(path: PathBuf) -> Result<PathBuf, String> {
    if !is_index(&path) {
        MeshFile::new(&path).map_err(|error| format!("{error} .pvtu"))?;
    }
    Ok(path)
}

/// `matches` are those of `pieces` itself.
pub fn run(Args { step }: Args, matches: &ArgMatches) -> anyhow::Result<()> {
    let here = std::env::current_dir()?;
    let typed = |paths: Vec<PathBuf>| {
        paths.iter().map(|path| path.strip_prefix(&here).unwrap_or(path).into()).collect::<Vec<_>>()
    };
    match step {
        Step::Plan { mesh, piece_size, memory, out, run } => {
            run.start()?;
            let flags = matches.subcommand().map_or(Ok(Vec::new()), |(_, matches)| given_flags(matches))?;
            let (plan, written) =
                pieces::plan(&mesh.settings(), flags, piece_size.or(memory).unwrap_or_default(), &out)?;
            let most = plan.pieces.iter().map(|piece| piece.memory_mb).max().unwrap_or(0);
            let pieces = list([(plan.pieces.len(), "piece", "pieces")]).unwrap_or("no piece".into());
            let next = format!("next: rasputin pieces run {} [ID]", out.display());
            run.finish(&format!("{pieces}; a piece needs at most {} MB\n{next}", count(most as usize)), &written)
        }
        Step::Run { plan, id, run } => {
            run.start()?;
            let plan = Plan::read(&plan)?;
            let settings = settings_of(&plan)?;
            let ids = id.as_ref().map_or_else(|| plan.pieces.iter().map(|piece| &piece.id).collect(), |id| vec![id]);
            ids.into_iter().try_for_each(|id| {
                let (mesh, written) = run.with_progress(|progress| pieces::run(&plan, &settings, id, progress))?;
                let summary = mesh.map_or("no triangle".into(), |mesh| crate::report::summary(&mesh));
                run.finish(&format!("{id}: {summary}"), &typed(written))
            })
        }
        Step::Stitch { plan, out, output, run } => {
            run.start()?;
            let plan = Plan::read(&plan)?;
            if let Some(path) = out.iter().find(|path| is_index(path)) {
                let record = output.record_alone().filter(|_| out.len() == 1);
                let record = record
                    .ok_or_else(|| anyhow::anyhow!("a .pvtu only lists the pieces; give it alone, or with --record"))?;
                let index = pieces::index(&plan, path, record)?;
                let lost = index
                    .share_lost
                    .and_then(lost_percent)
                    .map(|percent| format!("{percent} % of the domain has no heights\n"));
                let made = format!(
                    "{} triangles in {} pieces, with their seams as they are",
                    count(index.triangles),
                    count(index.pieces)
                );
                return run.finish(&(lost.unwrap_or_default() + &made), &index.written);
            }
            let meshes =
                out.iter().map(|path| MeshFile::new(here.join(path))).collect::<Result<_, InvalidSetting>>()?;
            let outputs = Outputs { meshes, ..output.outputs(&here) };
            let settings = Settings { measure_errors: output.wants_errors(), ..settings_of(&plan)? };
            let (mesh, written) = pieces::stitch(&plan, &settings, &outputs)?;
            run.finish(&crate::report::summary(&mesh), &typed(written))?;
            Ok(write!(io::stdout(), "{}", output.stats(&mesh))?)
        }
    }
}

fn flags_alone() -> clap::Command {
    MeshFlags::augment_args(clap::Command::new("plan").no_binary_name(true).allow_negative_numbers(true))
}

/// Those of `mesh` that the user gave, in a fixed order and spelling.
fn given_flags(matches: &ArgMatches) -> anyhow::Result<Vec<String>> {
    let mut flags = Vec::new();
    for flag in flags_alone().get_arguments() {
        let (id, name) = (flag.get_id().as_str(), format!("--{}", flag.get_long().unwrap_or_default()));
        let is_given = matches.value_source(id) == Some(ValueSource::CommandLine);
        for values in matches.get_raw_occurrences(id).filter(|_| is_given).into_iter().flatten() {
            let values = values.map(|value| value.to_str().map(String::from)).collect::<Option<Vec<_>>>();
            match &values.ok_or_else(|| anyhow::anyhow!("a plan is UTF-8 text, and the value of {name} is not"))?[..] {
                _ if !flag.get_action().takes_values() => flags.push(name.clone()),
                [value] => flags.push(format!("{name}={value}")),
                values => flags.extend([&name].into_iter().chain(values).cloned()),
            }
        }
    }
    Ok(flags)
}

/// Moves to the folder that the plan was made in, so that its paths mean what they did.
fn settings_of(plan: &Plan) -> anyhow::Result<Settings> {
    // With absolute paths only, it need not be there.
    if plan.working_folder().is_dir() {
        std::env::set_current_dir(plan.working_folder())?;
    }
    let flags =
        flags_alone().try_get_matches_from(&plan.flags).and_then(|matches| MeshFlags::from_arg_matches(&matches));
    Ok(flags.map_err(|error| anyhow::anyhow!("the plan's flags no longer hold\n{error}"))?.settings())
}

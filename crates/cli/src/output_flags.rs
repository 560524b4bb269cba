//! The flags for what is written beside a mesh and for how a run shows itself, which `mesh` and `pieces` share.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rasputin::{Encoding, Mesh, Outputs};

use crate::mesh_flags::ending_in;
use crate::threads::ThreadsFlag;

const PROGRESS_STEPS: u64 = 1000;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Give each triangle its area, mean height, slope, aspect and neighbours; .csv and .gpkg always have them
    #[arg(long, hide_short_help = true)]
    cell_geometry: bool,
    /// Write the numbers of .vtk, .vtu and .ply as text
    #[arg(long, hide_short_help = true)]
    ascii: bool,
    /// Draw the mesh as a map
    #[arg(long, value_name = "FILE.png", value_parser = ending_in(&["png"]))]
    preview: Option<PathBuf>,
    /// Write the run's figures and the SHA-256 of each output
    #[arg(long, value_name = "FILE.json", value_parser = ending_in(&["json"]), hide_short_help = true)]
    record: Option<PathBuf>,
    /// Print the run's figures and the time of each phase
    #[arg(long)]
    stats: bool,
    /// Let a .gpkg, a .nc or the default output name replace a file that rasputin did not write
    #[arg(long, hide_short_help = true)]
    overwrite: bool,
}

impl OutputFlags {
    /// With no mesh yet, and with relative paths taken from `folder`.
    pub fn outputs(&self, folder: &Path) -> Outputs {
        Outputs {
            encoding: if self.ascii { Encoding::Ascii } else { Encoding::Binary },
            cell_geometry: self.cell_geometry,
            preview: self.preview.as_ref().map(|path| folder.join(path)),
            record: self.record.as_ref().map(|path| folder.join(path)),
            overwrite: self.overwrite,
            ..Outputs::default()
        }
    }

    pub fn wants_errors(&self) -> bool {
        self.stats || self.record.is_some()
    }

    /// None if a flag asks for more than a record.
    pub fn record_alone(&self) -> Option<Option<&Path>> {
        (!(self.cell_geometry || self.ascii || self.stats || self.preview.is_some())).then_some(self.record.as_deref())
    }

    /// Empty unless they were asked for.
    pub fn stats(&self, mesh: &Mesh) -> String {
        if self.stats { crate::report::stats(mesh) } else { String::new() }
    }
}

#[derive(clap::Args)]
pub struct RunFlags {
    #[command(flatten)]
    threads: ThreadsFlag,
    /// Show no progress and no summary
    #[arg(long, help_heading = "Run", hide_short_help = true)]
    quiet: bool,
}

impl RunFlags {
    pub fn start(&self) -> anyhow::Result<()> {
        Ok(self.threads.start_pool()?)
    }

    /// The bar draws only on a terminal.
    pub fn with_progress<T>(&self, work: impl FnOnce(&(dyn Fn(f64) + Sync)) -> T) -> T {
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(PROGRESS_STEPS) };
        let style =
            ProgressStyle::with_template("meshing {wide_bar} {percent:>3}% {elapsed}").expect("the template is sound");
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        work(&|share| bar.set_position((share * PROGRESS_STEPS as f64) as u64))
    }

    pub fn finish(&self, summary: &str, written: &[PathBuf]) -> anyhow::Result<()> {
        if !self.quiet {
            writeln!(io::stderr(), "{summary}")?;
        }
        Ok(written.iter().try_for_each(|path| writeln!(io::stdout(), "{}", path.display()))?)
    }
}

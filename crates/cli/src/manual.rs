//! `rasputin completions` and `rasputin man`: the help, for a shell and for `man`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use clap::Command;
use clap_complete::Shell;
use rasputin_staging::Staged;

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  echo 'source <(rasputin completions bash)' >> ~/.bashrc
  rasputin completions fish > ~/.config/fish/completions/rasputin.fish";

const MAN_EXAMPLES: &str = "\
Examples:
  rasputin man ~/.cargo/share/man/man1 && man rasputin-mesh";

/// Print the script that lets a shell complete commands and flags
#[derive(clap::Args)]
#[command(before_help = COMPLETIONS_EXAMPLES)]
pub struct Completions {
    /// The shell that will read it
    shell: Shell,
}

impl Completions {
    pub fn print(self, mut program: Command) -> anyhow::Result<()> {
        // In memory first, since the generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "rasputin", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}

/// Write a man page for each command
#[derive(clap::Args)]
#[command(before_help = MAN_EXAMPLES)]
pub struct Man {
    /// Where the pages go; it is made if missing
    folder: PathBuf,
}

impl Man {
    pub fn write(self, program: Command) -> anyhow::Result<()> {
        let mut program = program.disable_help_subcommand(true);
        program.build();
        fs::create_dir_all(&self.folder).map_err(|cause| failure(&self.folder, cause))?;
        let mut pages = Vec::new();
        self.stage(&program, &mut pages)?;
        let (paths, files): (Vec<_>, Vec<_>) = pages.into_iter().unzip();
        rasputin_staging::commit(files).map_err(|(path, cause)| failure(&path, cause))?;
        Ok(paths.iter().try_for_each(|path| writeln!(io::stdout(), "{}", path.display()))?)
    }

    /// Adds the pages of `command` and of all under it.
    fn stage(&self, command: &Command, pages: &mut Vec<(PathBuf, Staged)>) -> anyhow::Result<()> {
        // A page has no place for text before the usage, which is where the examples are.
        let notes = [command.get_before_long_help().or(command.get_before_help()), command.get_after_help()];
        let notes: Vec<_> = notes.into_iter().flatten().map(ToString::to_string).collect();
        let whole = if notes.is_empty() { command.clone() } else { command.clone().after_help(notes.join("\n\n")) };
        let page = clap_mangen::Man::new(whole).source(concat!("rasputin ", env!("CARGO_PKG_VERSION")));
        let path = self.folder.join(page.get_filename());
        let file = Staged::create(&path, false).and_then(|mut file| page.render(&mut file).map(|()| file));
        let file = file.map_err(|cause| failure(&path, cause))?;
        pages.push((path, file));
        command.get_subcommands().try_for_each(|command| self.stage(command, pages))
    }
}

fn failure(path: &Path, cause: io::Error) -> anyhow::Error {
    anyhow!("cannot write {}: {cause}", path.display())
}

//! Shell completions and man pages, made from the same definitions as `--help`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Cli, Exit, Tools};

/// Print adl's shell completions, or write those of every tool to a folder
#[derive(Args)]
#[command(after_help = "Example:\n  eval \"$(adl completions bash)\"")]
pub struct Completions {
    shell: Shell,
    /// Write one file for each program here
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
}

/// Write the man pages of adl and every tool to a folder
#[derive(Args)]
#[command(after_help = "Example:\n  adl man ~/.local/share/man/man1")]
pub struct Man {
    folder: PathBuf,
}

impl Completions {
    pub fn run(self, tools: Tools) -> Result<Exit> {
        let Some(folder) = self.dir else {
            let mut script = Vec::new();
            clap_complete::generate(self.shell, &mut Cli::command(), "adl", &mut script);
            return adl_runner::write_stdout(&String::from_utf8(script)?).map(|()| Exit::Fine);
        };
        write_each(&folder, tools, |mut program| {
            let name = program.get_name().to_owned();
            clap_complete::generate_to(self.shell, &mut program, name, &folder).map(drop)
        })
    }
}

impl Man {
    pub fn run(self, tools: Tools) -> Result<Exit> {
        write_each(&self.folder, tools, |program| clap_mangen::generate_to(program, &self.folder))
    }
}

fn write_each(
    folder: &Path,
    tools: Tools,
    write: impl Fn(clap::Command) -> std::io::Result<()>,
) -> Result<Exit> {
    let mut programs = [Cli::command()].into_iter().chain(tools.iter().map(|command| command()));
    let written = fs::create_dir_all(folder).and_then(|()| programs.try_for_each(write));
    written.with_context(|| format!("cannot write in {}", folder.display()))?;
    Ok(Exit::Fine)
}

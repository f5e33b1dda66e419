//! `adl-sandbox`: runs a command that may touch only the listed paths, and ends all that it started.
//!
//! It is two processes. The guard stays outside the sandbox, where the command cannot harm it. The
//! second confines itself and becomes the command.

mod guard;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod seatbelt;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use clap::{Args, CommandFactory, Parser};

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(not(target_os = "linux"))]
use seatbelt as system;
pub use system::{can_go_offline, probe};

/// The shell's status for a command that cannot be run.
const CANNOT_RUN: u8 = 126;

/// All that a command may touch. A folder stands for everything below it.
#[derive(Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct Policy {
    /// May be read and run
    #[arg(long, value_name = "PATH")]
    pub read: Vec<PathBuf>,
    /// May be read, run and changed
    #[arg(long, value_name = "PATH")]
    pub write: Vec<PathBuf>,
    /// The names in it may be read, and not the files
    #[arg(long, value_name = "FOLDER")]
    pub list: Vec<PathBuf>,
    /// Allow every Unix socket, and so every service on this machine that listens on one
    #[arg(long)]
    pub unix_sockets: bool,
    /// Allow no network, not even this machine's own addresses
    #[arg(long, conflicts_with_all = ["unix_sockets", "unconfined"])]
    pub offline: bool,
}

impl Policy {
    pub fn may_write(&self, path: &Path) -> bool {
        self.write.iter().any(|allowed| path.starts_with(allowed))
    }

    pub fn may_read(&self, path: &Path) -> bool {
        self.may_write(path) || self.read.iter().any(|allowed| path.starts_with(allowed))
    }

    fn arguments(&self) -> Vec<OsString> {
        let lists = [("--read", &self.read), ("--write", &self.write), ("--list", &self.list)];
        let mut arguments = Vec::new();
        for (flag, paths) in lists {
            arguments.extend(paths.iter().flat_map(|path| [flag.into(), path.into()]));
        }
        arguments.extend(self.unix_sockets.then(|| "--unix-sockets".into()));
        arguments.extend(self.offline.then(|| "--offline".into()));
        arguments
    }
}

/// Run a command that may touch only the listed paths, and end all that it started
#[derive(Parser)]
#[command(
    name = "adl-sandbox",
    version,
    after_help = "check-run, agent-run and conflict-merge start it, with the lists worked out.\n\n\
                  Example:\n  adl-sandbox --read /usr --read /etc --write \"$PWD\" -- cat ~/.bashrc"
)]
struct Program {
    #[command(flatten)]
    policy: Policy,
    /// Confine nothing; only end what the command started
    #[arg(long)]
    unconfined: bool,
    /// Where the command starts
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    dir: PathBuf,
    /// End the command once this process is no longer the parent [default: the parent at the start]
    #[arg(long, value_name = "PID")]
    parent: Option<i32>,
    #[arg(long, hide = true)]
    inside: bool,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// The start of a command line that runs its further arguments in `dir`, unconfined if there is no
/// policy. SIGTERM ends it all, and so does the death of this process.
pub fn command(policy: Option<&Policy>, dir: &Path) -> Result<Command> {
    let own = std::env::current_exe().and_then(std::fs::canonicalize)?;
    let mut command = Command::new(own.with_file_name("adl-sandbox"));
    command.args(policy.map_or(vec!["--unconfined".into()], Policy::arguments));
    command.arg("--dir").arg(dir).arg(format!("--parent={}", std::process::id())).arg("--");
    Ok(command)
}

/// For man pages and completions.
pub fn command_line() -> clap::Command {
    Program::command()
}

pub fn main() -> ExitCode {
    let program = Program::parse();
    let status = if program.inside { program.become_command() } else { program.guard() };
    ExitCode::from(status.unwrap_or_else(|error| {
        eprintln!("adl-sandbox: {error:#}");
        CANNOT_RUN
    }))
}

impl Program {
    fn guard(&self) -> Result<u8> {
        let mut inside = Command::new(std::env::current_exe()?);
        inside.arg("--inside").args(std::env::args_os().skip(1));
        guard::watch(&mut inside, self.parent)
    }

    /// Returns only if that fails.
    fn become_command(&self) -> Result<u8> {
        // With no controlling terminal, it cannot type into the user's.
        rustix::process::setsid()?;
        #[cfg(target_os = "linux")]
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
        let (program, arguments) = self.command.split_first().context("no command is given")?;
        let mut command = match self.unconfined {
            true => Command::new(program),
            false => system::confined(&self.policy, program)?,
        };
        let error = command.args(arguments).current_dir(&self.dir).exec();
        Err(error).with_context(|| format!("cannot start {}", program.display()))
    }
}

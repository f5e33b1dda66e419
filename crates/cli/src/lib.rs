//! The `adl` command: it parses arguments, and runs a stage script with its sibling tools.

mod commands;
mod cost;
mod dashboard;
mod editor;
mod embedded;
pub mod evals;
mod explain;
mod files;
mod handover;
mod interrupt;
mod launcher;
mod lock;
mod progress;
mod provider;
mod sandbox;
mod stage_run;

use std::io::Write;
use std::process::ExitCode;

use adl_dossier::ForgeKind;
use adl_text::escape;
use anyhow::Result;
use clap::{Args, Parser};

use commands::Command;

/// Takes an issue to a reviewed pull request: a model proposes, small deterministic tools decide
#[derive(Parser)]
#[command(name = "adl", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

const EXAMPLES: &str = "\
Examples:
  adl demo                                  watch the whole loop on a sample, with no key
  adl review                                review the current branch
  adl issue 'Dates lose their time zone'    open a local issue; prints its number
  adl run 1                                 work on it until it is approved

Exit status: 0 fine, 1 a gate said no or a person is needed, 2 something failed.";

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Common options", about = None, long_about = None)]
struct Options {
    /// Where issues and pull requests live [default: ADL_FORGE, else github inside Actions, else local]
    #[arg(long, global = true, ignore_case = true)]
    forge: Option<ForgeKind>,
    /// Show what would be posted, pushed or written, and do none of it (a model is still paid)
    #[arg(long, global = true)]
    dry_run: bool,
    /// Print JSON in place of text: for a stage, its dossier
    #[arg(long, global = true)]
    json: bool,
    /// Let the checks of someone else's pull request run on this machine
    #[arg(long, global = true)]
    run_checks: bool,
    /// Run the checks even if their results for these files are kept
    #[arg(long, global = true)]
    fresh: bool,
    /// Run checks and agents unconfined, able to read and change all that you can
    #[arg(long, global = true)]
    no_sandbox: bool,
}

/// How a command ended, as its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Fine = 0,
    /// A gate said no, or a person or time is needed.
    No = 1,
    Failed = 2,
}

/// A failure that a tool has already told the user of.
#[derive(Debug)]
struct Reported;

impl std::fmt::Display for Reported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a tool failed, for the reason given above")
    }
}

impl std::error::Error for Reported {}

/// The command lines of the sibling tools, for their completions and man pages.
pub type Tools = &'static [fn() -> clap::Command];

pub fn main(tools: Tools) -> ExitCode {
    let Cli { command, mut options } = Cli::parse();
    options.dry_run |= adl_host::is_on("ADL_DRY_RUN");
    ExitCode::from(match command.run(&options, tools) {
        Ok(exit) => exit as u8,
        Err(error) if error.is::<Reported>() => Exit::Failed as u8,
        Err(error) => {
            adl_runner::report(&error);
            error.downcast_ref().map_or(Exit::Failed as u8, interrupt::Interrupted::status)
        }
    })
}

/// A line for the person at the terminal that is not part of the result.
fn tell(line: impl AsRef<str>) {
    show(&(escape::terminal(line.as_ref()) + "\n"));
}

/// Writes text that has styles on stderr. If that is closed or full, the work still goes on.
fn show(styled: &str) {
    let _ = anstream::stderr().write_all(styled.as_bytes());
}

/// Prints a value for `--json`, without any secret.
fn print_json(value: &impl serde::Serialize) -> Result<()> {
    adl_runner::write_stdout(&redacted_json(value)?)
}

fn redacted_json(value: &impl serde::Serialize) -> Result<String> {
    let json = serde_json::to_string(value)?;
    Ok(escape::json_for_log(&adl_secrets::redact(&json)) + "\n")
}

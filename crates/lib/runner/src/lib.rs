//! What every tool has in common: arguments, streams, `stop`, `again`, `--adopt` and exit status.

mod files;
mod input;
mod output;
mod run;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use adl_dossier::{Again, Dossier, Malformed, Stop, StopCode, StopKind};
use adl_host::Event;
use anyhow::{Result, bail};
use clap::{Args, FromArgMatches, Parser};

pub use files::{read_file, unreadable};
pub use input::Input;
pub use output::write_stdout;
pub use run::Run;

/// The release archives link musl, whose own allocator makes threads wait for each other. This one
/// serves tree-sitter's C code too. Beside glibc's, it gains less than it takes to start.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A tool is its own arguments, and one step over the dossier.
pub trait Tool: Parser {
    fn input(&self) -> Input {
        Input::Dossier
    }

    /// Whether it still works after `stop` or `again`. Only the tools that publish do.
    fn works_after_stop(&self) -> bool {
        false
    }

    /// An error becomes a `stop`, unless it is [`unreadable`].
    fn run(&self, run: &mut Run) -> Result<Gate>;

    /// `--adopt FILE`: in place of [`Tool::run`], take this tool's result from a dossier that an
    /// untrusted job wrote, and nothing else of it.
    fn adopt(&self, _run: &mut Run, _untrusted: &Dossier) -> Result<Gate> {
        bail!("--adopt is for patch-build (the candidate) and check-run (the evidence)")
    }
}

/// What a tool says of its input. Tools that judge nothing always say `Passed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Passed,
    /// Exit status 1.
    Refused,
}

impl Gate {
    pub fn passed_if(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Refused }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Common options", about = None, long_about = None)]
struct Common {
    /// Print only the keys that this tool added, indented (the default on a terminal)
    #[arg(long, global = true)]
    only: bool,
    /// Filter the output with jq; strings are printed bare
    #[arg(long, global = true, value_name = "FILTER")]
    jq: Option<String>,
    /// Exit 0 when a gate says no (a failure is still 2)
    #[arg(long, global = true)]
    exit_zero: bool,
    /// Read empty input as an empty diff
    #[arg(long, global = true)]
    allow_empty: bool,
    /// Take this tool's result from another job's dossier in place of working it out
    #[arg(long, global = true, value_name = "FILE")]
    adopt: Option<PathBuf>,
}

/// A tool's whole command line, for help, man pages and completions.
pub fn command<T: Tool>() -> clap::Command {
    let own = T::command();
    let (about, long_about) = (own.get_about().cloned(), own.get_long_about().cloned());
    Common::augment_args(own)
        .about(about.unwrap_or_default())
        .long_about(clap::builder::Resettable::from(long_about))
        .version(env!("CARGO_PKG_VERSION"))
}

pub fn main<T: Tool>() -> ExitCode {
    let command = command::<T>();
    adl_host::set_program(command.get_name());
    let matches = command.get_matches();
    let tool = T::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let common = Common::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    ExitCode::from(execute(&tool, &common).unwrap_or_else(|error| {
        report(&error);
        2
    }))
}

fn execute<T: Tool>(tool: &T, common: &Common) -> Result<u8> {
    let filter = common.jq.as_deref().map(adl_jq::Filter::compile).transpose()?;
    let mut run = input::read(tool.input(), common.allow_empty, common.only)?;
    let mut gate = Gate::Passed;
    if tool.works_after_stop() || !(run.dossier.has::<Stop>() || run.dossier.has::<Again>()) {
        let started = Instant::now();
        let result = match &common.adopt {
            Some(file) => adopt(tool, &mut run, file),
            None => tool.run(&mut run),
        };
        match result {
            Ok(said) => gate = said,
            Err(error) if error.is::<Malformed>() => return Err(error),
            Err(error) => run.fail(StopCode::Failed, &error),
        }
        Event::info("complete").took(started.elapsed()).emit();
    }
    let refused = gate == Gate::Refused || run.dossier.has::<Again>();
    let status = match run.dossier.get::<Stop>()?.map(|stop| stop.kind) {
        Some(StopKind::Error) => 2,
        Some(StopKind::Refused) => u8::from(!common.exit_zero),
        _ => u8::from(refused && !common.exit_zero),
    };
    output::write(run, common.only, filter.as_ref())?;
    Ok(status)
}

fn adopt<T: Tool>(tool: &T, run: &mut Run, file: &std::path::Path) -> Result<Gate> {
    // A job that died must end in a report to the user, so its file is not "bad input".
    let failed = |error: &dyn std::fmt::Display| {
        anyhow::anyhow!("cannot adopt {}: {error:#}", file.display())
    };
    let untrusted = read_file(file).and_then(|bytes| Ok(Dossier::parse(&bytes)?));
    let untrusted = untrusted.unwrap_or_else(|error| {
        Event::warn("nothing_to_adopt", failed(&error).to_string()).emit();
        Dossier::default()
    });
    tool.adopt(run, &untrusted).map_err(|error| failed(&error))
}

/// Set in the event of a failure that only follows from an earlier tool's.
pub const EMPTY_INPUT: &str = "empty_input";

/// Tells the user of a failure, on stderr.
pub fn report(error: &anyhow::Error) {
    let event = Event::error("error", format!("{error:#}"));
    match error.is::<input::EmptyInput>() {
        true => event.with(EMPTY_INPUT, true).emit(),
        false => event.emit(),
    }
}

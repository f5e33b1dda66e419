//! Learns each test's result from a command that is left as the user wrote it.
//!
//! Variables and small programs first on `PATH` make each known runner leave a record in the
//! temporary folder. `docs/test-runners.md` says how, runner by runner.

mod cargo;
mod classes;
mod crates;
mod ctest;
mod dotnet;
mod events;
mod files;
mod folder;
mod go;
mod gradle;
mod junit;
mod maven;
mod named;
mod nextest;
mod node;
mod phpunit;
mod python;
mod record;
mod results;
mod rspec;
mod tap;

use adl_config::Check;
use adl_exec::{Job, Ran, Scratch};
use anyhow::{Context, Result};

use folder::Folder;
use results::Session;
pub(crate) use results::{Outcome, Pick, Report, TestResult, Wanted};

/// Writes a runner's hooks, and gives the lines of bash that switch them on.
type Arm = fn(&Folder) -> Result<String>;
/// One session for each time that the runner started.
type Read = fn(&Folder) -> Vec<Session>;

const RUNNERS: &[(&str, Arm, Read)] = &[
    ("cargo", cargo::arm, cargo::read),
    ("ctest", ctest::arm, ctest::read),
    ("dotnet", dotnet::arm, dotnet::read),
    ("go", go::arm, go::read),
    ("gradle", gradle::arm, gradle::read),
    ("maven", maven::arm, maven::read),
    ("nextest", nextest::arm, nextest::read),
    ("node", node::arm, node::read),
    ("phpunit", phpunit::arm, phpunit::read),
    ("python", python::arm, events::read),
    ("rspec", rspec::arm, events::read),
];

/// Runs the check's command once. There is no report if no known runner started.
pub(crate) fn run(
    scratch: &Scratch,
    check: &Check,
    wanted: Wanted,
    output_bytes: usize,
) -> Result<(Ran, Option<Report>)> {
    let seconds = check.timeout_seconds;
    let run = |script: &str| scratch.run(&Job { script, seconds, output_bytes, ..Job::default() });
    let folder = Folder::new(scratch, wanted).context("cannot prepare the test runners' hooks")?;
    if let Some(pattern) = &check.report {
        let before = named::stamps(folder.root(), pattern)?;
        let ran = run(&check.command.0)?;
        let session = named::read(&folder, pattern, &before)?;
        return Ok((ran, results::merge(vec![session], folder.root(), wanted)));
    }
    let mut lines = String::new();
    for (name, arm, _) in RUNNERS {
        lines += &arm(&folder.of(name)?).with_context(|| format!("cannot prepare for {name}"))?;
    }
    let ran = run(&folder.armed(&lines, &python::keeping_hooks(&check.command.0))?)?;
    let mut sessions = Vec::new();
    for (name, _, read) in RUNNERS {
        sessions.extend(read(&folder.named(name)));
    }
    Ok((ran, results::merge(sessions, folder.root(), wanted)))
}

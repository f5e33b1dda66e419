//! `check-run --tests`: runs the checks once, and prints each test's result.

use std::collections::BTreeMap;

use adl_config::ReviewEvidence;
use adl_exec::{Ran, Scratch};
use adl_runner::{Gate, Run};
use anyhow::{Result, ensure};
use serde::Serialize;

use crate::runners::{self, Pick, Report, Wanted};
use crate::subject::Subject;

const OUTPUT_BYTES: usize = 4000;

#[derive(clap::Args)]
pub(crate) struct Listing {
    /// Run every check once, and print each test's result instead
    #[arg(long, conflicts_with = "format")]
    pub tests: bool,
    /// With --tests: run only this file or case, where the runner allows (repeatable)
    #[arg(long, requires = "tests", value_name = "FILE[::CASE]", value_parser = pick)]
    pick: Vec<Pick>,
    /// With --tests: let each runner go on after a failed test, and then exit 0
    #[arg(long, requires = "tests")]
    keep_going: bool,
}

#[derive(Serialize)]
struct Listed {
    /// `None` after a timeout or a signal.
    exit_code: Option<i32>,
    /// `None` if no known runner started.
    report: Option<Report>,
    output: String,
}

fn pick(text: &str) -> Result<Pick> {
    let (file, case) =
        text.split_once("::").map_or((text, None), |(file, case)| (file, Some(case)));
    ensure!(!file.is_empty() && !file.starts_with('/'), "give a path from the repository's root");
    Ok(Pick { file: file.trim_start_matches("./").into(), case: case.map(Into::into) })
}

impl Listing {
    pub fn print(&self, run: &mut Run, config: &ReviewEvidence) -> Result<Gate> {
        let subject = Subject::of(run)?;
        let mut scratch = Scratch::open(&run.repo, "checks", config, subject.author)?;
        scratch.checkout(&subject.commit)?;
        if let Some(setup) = scratch.set_up(OUTPUT_BYTES)? {
            ensure!(exit_code(&setup) == Some(0), "`setup` failed:\n{}", output(&setup));
        }
        let wanted = Wanted { only: &self.pick, keep_going: self.keep_going };
        let mut all = BTreeMap::new();
        for (name, check) in &config.checks {
            let (ran, report) = runners::run(&scratch, check, wanted, OUTPUT_BYTES)?;
            all.insert(name, Listed { exit_code: exit_code(&ran), report, output: output(&ran) });
        }
        run.print(serde_json::to_string_pretty(&all)? + "\n");
        Ok(Gate::Passed)
    }
}

fn exit_code(ran: &Ran) -> Option<i32> {
    ran.finished.status?.code()
}

fn output(ran: &Ran) -> String {
    let text = ran.finished.stdout.without_colours() + &ran.finished.stderr.without_colours();
    adl_secrets::redact(&text).to_string()
}

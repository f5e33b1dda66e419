//! Runs the configured commands in the separate clone.

use std::time::Duration;

use adl_config::{Check, ReviewEvidence, Script};
use adl_dossier::{CheckResult, CheckRun};
use adl_events::Event;
use adl_git::Repo;
use adl_scratch::{Cache, Scratch};
use adl_subprocess::{Captured, Limits};
use anyhow::Result;

/// Of each stream: what is read to compare two failures, and what is recorded.
const COMPARED_BYTES: usize = 4 << 20;
const RECORDED_CHARS: usize = 4000;

pub(crate) type Checks<'a> = &'a [(&'a str, &'a Check)];

pub(crate) struct Workshop<'a> {
    pub scratch: Scratch,
    config: &'a ReviewEvidence,
}

pub(crate) struct Ran {
    pub check: CheckRun,
    /// Both streams, unless they were too long to keep.
    pub whole_output: Option<String>,
}

impl Ran {
    pub fn is(&self, result: CheckResult) -> bool {
        self.check.result == result
    }
}

/// Whether these runs are a failed setup, and no check ran.
pub(crate) fn is_setup(runs: &[Ran]) -> bool {
    runs.first().is_some_and(|ran| ran.check.name == ReviewEvidence::SETUP)
}

impl<'a> Workshop<'a> {
    pub fn open(repo: &Repo, config: &'a ReviewEvidence) -> Result<Self> {
        Ok(Self { scratch: Scratch::open(repo, "checks")?, config })
    }

    pub fn checkout(&mut self, commit: &str) -> Result<()> {
        let filled_by = self.config.setup.as_ref().map_or("", |setup| &setup.0);
        self.scratch.checkout(commit, &Cache { paths: &self.config.cache, filled_by })
    }

    /// The checks in order, since one may build what the next one tests; or else the failed setup.
    pub fn run_all(&self, checks: Checks) -> Vec<Ran> {
        let seconds = self.config.setup_timeout_seconds;
        let setup = self.config.setup.as_ref();
        match setup.map(|script| self.run(ReviewEvidence::SETUP, script, seconds)) {
            Some(setup) if !setup.is(CheckResult::Pass) => vec![setup],
            _ => {
                let run = |(name, check): &(&str, &Check)| {
                    self.run(name, &check.command, check.timeout_seconds)
                };
                checks.iter().map(run).collect()
            }
        }
    }

    fn run(&self, name: &str, script: &Script, seconds: u32) -> Ran {
        let mut check = CheckRun { name: name.into(), command: script.0.clone(), ..<_>::default() };
        let timeout = Duration::from_secs(seconds.into());
        let limits = Limits { timeout, output_bytes: COMPARED_BYTES };
        let mut command = self.scratch.shell(&script.0, |_| false);
        let finished = match adl_subprocess::run(&mut command, b"", &limits) {
            Ok(finished) => finished,
            Err(error) => {
                check.stderr = format!("cannot start bash: {error}");
                return Ran { check, whole_output: None };
            }
        };
        check.exit_code = finished.status.and_then(|status| status.code());
        check.result = match (finished.status, check.exit_code) {
            (None, _) => CheckResult::Timeout,
            (_, Some(0)) => CheckResult::Pass,
            // The shell's codes for a command that is not executable or not found.
            (_, Some(126 | 127)) => CheckResult::Error,
            _ => CheckResult::Fail,
        };
        // Paths read as the repository's own, which is how a fixer has to name them.
        let prefix = format!("{}/", self.scratch.dir().display());
        let text = |stream: &Captured| stream.text().replace(&prefix, "");
        let (stdout, stderr) = (text(&finished.stdout), text(&finished.stderr));
        (check.stdout, check.stderr) = (excerpt(&stdout), excerpt(&stderr));
        check.ms = finished.took.as_millis() as u64;
        Event::info("check")
            .with("name", name)
            .with("result", check.result)
            .took(finished.took)
            .emit();
        let is_whole = !finished.stdout.cut && !finished.stderr.cut;
        Ran { check, whole_output: is_whole.then(|| format!("{stdout}\n{stderr}")) }
    }
}

pub(crate) fn excerpt(output: &str) -> String {
    adl_escape::tail(&adl_secrets::redact(output), RECORDED_CHARS).into_owned()
}

//! Runs the configured commands in the separate clone.

use adl_config::{Check, ReviewEvidence};
use adl_dossier::{CheckResult, CheckRun, Denial};
use adl_exec::subprocess::Captured;
use adl_exec::{Author, Job, Scratch};
use adl_git::Repo;
use adl_host::Event;
use anyhow::Result;

/// Of each stream: what is read to compare two failures, and what is recorded.
const COMPARED_BYTES: usize = 4 << 20;
const RECORDED_CHARS: usize = 4000;

pub(crate) type Checks<'a> = &'a [(&'a str, &'a Check)];

pub(crate) struct CheckRunner<'a> {
    pub scratch: Scratch,
    config: &'a ReviewEvidence,
}

pub(crate) struct RunResult {
    pub check: CheckRun,
    /// Both streams, unless they were too long to keep.
    pub whole_output: Option<String>,
    /// What a failure speaks of and the sandbox did not give it.
    pub missed: Vec<Denial>,
}

impl RunResult {
    pub fn is(&self, result: CheckResult) -> bool {
        self.check.result == result
    }
}

/// Whether these runs are a failed setup, and no check ran.
pub(crate) fn is_setup(runs: &[RunResult]) -> bool {
    runs.first().is_some_and(|ran| ran.check.name == ReviewEvidence::SETUP)
}

impl<'a> CheckRunner<'a> {
    pub fn open(repo: &Repo, config: &'a ReviewEvidence, author: Author) -> Result<Self> {
        Ok(Self { scratch: Scratch::open(repo, "checks", config, author)?, config })
    }

    /// The checks in order, since one may build what the next one tests; or else the failed setup.
    pub fn run_all(&self, checks: Checks) -> Result<Vec<RunResult>> {
        if let Some((ran, script)) =
            self.scratch.set_up(COMPARED_BYTES)?.zip(self.config.setup.as_ref())
        {
            let setup = self.read(ReviewEvidence::SETUP, &script.0, ran);
            if !setup.is(CheckResult::Pass) {
                return Ok(vec![setup]);
            }
        }
        let run = |(name, check): &(&str, &Check)| {
            let (script, seconds) = (&check.command.0, check.timeout_seconds);
            let job = Job { script, seconds, output_bytes: COMPARED_BYTES, ..Job::default() };
            Ok(self.read(name, script, self.scratch.run(&job)?))
        };
        checks.iter().map(run).collect()
    }

    fn read(&self, name: &str, script: &str, ran: adl_exec::Ran) -> RunResult {
        let adl_exec::Ran { finished, denied, missed } = ran;
        let mut check =
            CheckRun { name: name.into(), command: script.into(), denied, ..<_>::default() };
        check.exit_code = finished.status.and_then(|status| status.code());
        check.result = match (finished.status, check.exit_code) {
            (None, _) => CheckResult::Timeout,
            (_, Some(0)) => CheckResult::Pass,
            // The shell's codes for a command that is not executable or not found.
            (_, Some(126 | 127)) => CheckResult::Error,
            _ if !check.denied.is_empty() => CheckResult::Error,
            _ => CheckResult::Fail,
        };
        // Paths read as the repository's own, which is how a fixer has to name them.
        let prefix = format!("{}/", self.scratch.dir().display());
        let text = |stream: &Captured| stream.without_colours().replace(&prefix, "");
        let (stdout, stderr) = (text(&finished.stdout), text(&finished.stderr));
        (check.stdout, check.stderr) = (excerpt(&stdout), excerpt(&stderr));
        check.ms = finished.took.as_millis() as u64;
        Event::info("check")
            .with("name", name)
            .with("result", check.result)
            .took(finished.took)
            .emit();
        let is_whole = !finished.stdout.cut && !finished.stderr.cut;
        RunResult { check, missed, whole_output: is_whole.then(|| format!("{stdout}\n{stderr}")) }
    }
}

pub(crate) fn excerpt(output: &str) -> String {
    adl_text::escape::tail(&adl_secrets::redact(output), RECORDED_CHARS).into_owned()
}

/// What to do about the first check that was denied something.
pub(crate) fn denial(checks: &[CheckRun]) -> Option<String> {
    let check = checks.iter().find(|check| !check.denied.is_empty())?;
    Some(adl_exec::advice(&format!("`{}`", check.name), &check.denied))
}

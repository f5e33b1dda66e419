//! Runs the configured commands in the separate clone.

use adl_config::{Check, ReviewEvidence};
use adl_dossier::{CheckResult, CheckRun, Denial};
use adl_exec::subprocess::Captured;
use adl_exec::{Author, Job, Ran, Scratch};
use adl_git::Repo;
use adl_host::Event;
use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::failures::adds_no_failure;
use crate::runners::{self, Outcome, Pick, Report, TestResult, Wanted};

/// Of each stream: what is read to compare two failures, and what is recorded.
const COMPARED_BYTES: usize = 4 << 20;
const RECORDED_CHARS: usize = 4000;

pub(crate) type Checks<'a> = &'a [(&'a str, &'a Check)];

pub(crate) struct CheckRunner<'a> {
    pub scratch: Scratch,
    config: &'a ReviewEvidence,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RunResult {
    /// Its result goes by the exit code alone.
    pub check: CheckRun,
    /// Both streams of a failure, unless they were too long to keep.
    pub whole_output: Option<String>,
    /// What a failure speaks of and the sandbox did not give it.
    pub missed: Vec<Denial>,
    pub report: Option<Report>,
    /// It, or a check before it, ran only some tests.
    pub is_partial: bool,
    /// The tests that count as passed because a rerun passed.
    #[serde(skip)]
    pub flaky: Vec<String>,
}

impl RunResult {
    pub fn is(&self, result: CheckResult) -> bool {
        self.check.result == result
    }

    pub fn tests(&self) -> &[TestResult] {
        self.report.as_ref().map_or(&[], |report| &report.tests)
    }

    pub fn test(&self, name: &str) -> Option<&TestResult> {
        let tests = self.tests();
        tests.binary_search_by(|test| test.name.as_str().cmp(name)).ok().map(|at| &tests[at])
    }

    /// Takes another run's result for this test.
    pub fn record(&mut self, test: TestResult) {
        let Some(Report { tests, .. }) = &mut self.report else { return };
        match tests.binary_search_by(|known| known.name.cmp(&test.name)) {
            Ok(at) => tests[at] = test,
            Err(at) => tests.insert(at, test),
        }
    }

    pub fn with(&self, outcome: Outcome) -> impl Iterator<Item = &TestResult> {
        self.tests().iter().filter(move |test| test.outcome == outcome)
    }

    pub fn fails(&self, name: &str) -> bool {
        self.test(name).is_some_and(|test| test.outcome.is_red())
    }

    /// Whether some tests could not be loaded, or the runner stopped before its end.
    pub fn misses_tests(&self) -> bool {
        self.report.as_ref().is_some_and(|report| !report.is_finished)
            || self.with(Outcome::Unloaded).next().is_some()
    }

    /// Whether the command failed, and its tests are not why.
    pub fn fails_otherwise(&self) -> bool {
        let had_failure = self.with(Outcome::Failed).next().is_some() || !self.flaky.is_empty();
        let is_explained = had_failure && self.report.as_ref().is_some_and(|it| !it.kept_going);
        self.is(CheckResult::Fail) && !is_explained
    }

    /// Whether it ran to its end with no trouble but, perhaps, some failed tests.
    pub fn is_sound(&self) -> bool {
        let has_verdict = self.is(CheckResult::Pass) || self.is(CheckResult::Fail);
        has_verdict && !self.misses_tests() && !self.fails_otherwise()
    }

    /// Going by the exit codes and the logs, for failures that name no test.
    pub fn adds_no_failure_to(&self, before: &Self) -> bool {
        let outputs = before.whole_output.as_ref().zip(self.whole_output.as_ref());
        before.check.exit_code == self.check.exit_code
            && outputs.is_some_and(|(before, after)| adds_no_failure(before, after))
    }

    pub fn is_clean(&self) -> bool {
        self.is_sound() && self.with(Outcome::Failed).next().is_none()
    }
}

/// Whether these runs are a failed setup, and no check ran.
pub(crate) fn is_setup(runs: &[RunResult]) -> bool {
    runs.first().is_some_and(|ran| ran.check.name == ReviewEvidence::SETUP)
}

pub(crate) fn without_setup(runs: Vec<RunResult>) -> Vec<RunResult> {
    if is_setup(&runs) { Vec::new() } else { runs }
}

impl<'a> CheckRunner<'a> {
    pub fn open(repo: &Repo, config: &'a ReviewEvidence, author: Author) -> Result<Self> {
        Ok(Self { scratch: Scratch::open(repo, "checks", config, author)?, config })
    }

    /// The checks in order, since one may build what the next one tests; or else the failed setup.
    pub fn run_all(&self, checks: Checks, only: &[Pick]) -> Result<Vec<RunResult>> {
        if let Some((ran, script)) =
            self.scratch.set_up(COMPARED_BYTES)?.zip(self.config.setup.as_ref())
        {
            let setup = self.read(ReviewEvidence::SETUP, &script.0, ran, None)?;
            if !setup.is(CheckResult::Pass) {
                return Ok(vec![setup]);
            }
        }
        let mut is_partial = false;
        let run = |(name, check): &(&str, &Check)| {
            // A failure that is set aside must not keep the rest of the command from running.
            let wanted = Wanted { only, keep_going: true };
            let (ran, report) = runners::run(&self.scratch, check, wanted, COMPARED_BYTES)?;
            is_partial |= report.as_ref().is_some_and(|report| report.is_narrowed);
            Ok(RunResult { is_partial, ..self.read(name, &check.command.0, ran, report)? })
        };
        checks.iter().map(run).collect()
    }

    fn read(
        &self,
        name: &str,
        script: &str,
        ran: Ran,
        report: Option<Report>,
    ) -> Result<RunResult> {
        let Ran { finished, denied, missed } = ran;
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
        let is_wanted =
            check.result == CheckResult::Fail && !finished.stdout.cut && !finished.stderr.cut;
        let whole_output =
            is_wanted.then(|| adl_secrets::redact(&format!("{stdout}\n{stderr}")).into_owned());
        let mut result =
            RunResult { check, whole_output, missed, report, is_partial: false, flaky: Vec::new() };
        self.find_denials(&mut result)?;
        let is_red = result.is(CheckResult::Pass) && !result.is_clean();
        Event::info("check")
            .with("name", name)
            .with("result", if is_red { CheckResult::Fail } else { result.check.result })
            .took(finished.took)
            .emit();
        Ok(result)
    }

    /// A runner that kept going exits 0, so its failures are read one by one.
    fn find_denials(&self, result: &mut RunResult) -> Result<()> {
        let red = result.tests().iter().filter(|test| test.outcome.is_red());
        let messages: Vec<&str> = red.map(|test| test.message.as_str()).collect();
        if result.is(CheckResult::Pass) && !messages.is_empty() {
            let job = Job { script: &result.check.command, ..Job::default() };
            (result.check.denied, result.missed) =
                self.scratch.denials(&job, &messages.join("\n"))?;
            if !result.check.denied.is_empty() {
                result.check.result = CheckResult::Error;
            }
        }
        Ok(())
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

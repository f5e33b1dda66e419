//! Chooses the runs: the tests nearest the change first, then the whole suite once.

use adl_dossier::CheckResult::{Error, Fail};
use anyhow::Result;

use crate::change::Change;
use crate::commands::{RunResult, is_setup, without_setup};
use crate::expectations;
use crate::rerun::{self, picks};
use crate::runners::{Outcome, Pick, TestResult};
use crate::seen::Runs;
use crate::suite::{Request, Suite};

pub(crate) struct Trial<'a, 'b> {
    pub suite: &'b mut Suite<'a>,
    pub commit: &'b str,
    pub base: Option<&'b str>,
    /// Absent if there is nothing to compare the commit with.
    pub change: Option<&'b Change<'b>>,
    /// A machine's change has to pass the old tests, so they get the whole run.
    pub by_machine: bool,
    pub runs: Runs,
}

impl Trial<'_, '_> {
    pub fn run(mut self) -> Result<Runs> {
        let machines = self.change.filter(|_| self.by_machine);
        let own_tests = self.change.map(Change::own_tests).transpose()?.flatten();
        let first = match (machines, &own_tests) {
            (Some(change), Some(own)) => [own.clone(), change.near_tests()?].concat(),
            _ => Vec::new(),
        };
        self.run_own(&first)?;
        if is_setup(&self.runs.own) {
            return self.blame_setup();
        }
        if self.is_partial() && self.fails_early(&first)? {
            return Ok(Runs { ended_early: true, ..self.runs });
        }
        let with_old_tests = self.change.map(Change::with_old_tests).transpose()?.flatten();
        // Even if no test ran, since the change may have hidden the runner.
        if let Some(change) = machines {
            self.run_base(&[])?;
            self.runs.before = self.run_shared(&change.before, &[])?;
        }
        if self.is_partial() && (with_old_tests.is_none() || !self.is_enough(&first)) {
            self.run_own(&[])?;
        }
        self.explain_failures()?;
        if let Some(change) = self.change.filter(|_| !self.has_new_failure()) {
            match self.by_machine {
                true => self.hold_to_old_tests(change, with_old_tests.as_deref())?,
                false => self.compare_with_old_tests(change, with_old_tests, own_tests)?,
            }
        }
        Ok(self.runs)
    }

    fn run_own(&mut self, only: &[Pick]) -> Result<()> {
        let request = Request::of(self.commit, only);
        let mut own = self.suite.at_least(request)?;
        if is_setup(&own) && own[0].is(Fail) {
            own = self.suite.at_least(request)?;
        }
        if !is_setup(&own) {
            rerun::failed_checks(self.suite, self.commit, &mut own)?;
            // A test that the change wrote and that fails even once is the change's fault.
            let (change, base) = (self.change, &self.runs.base);
            rerun::failed_tests(self.suite, self.commit, &mut own, |check, test| {
                !change.is_some_and(|change| change.writes(test)) && !fails_in(base, check, test)
            })?;
        }
        self.runs.own = own;
        Ok(())
    }

    /// Unless the change broke it, a failed setup says nothing of the change.
    fn blame_setup(mut self) -> Result<Runs> {
        if self.runs.own[0].is(Fail) {
            let setup_alone = |base| Request { checks: 0, ..Request::of(base, &[]) };
            let at_base =
                self.base.map(|base| self.suite.exactly(setup_alone(base))).transpose()?;
            if at_base.is_none_or(|runs| is_setup(&runs)) {
                self.runs.own[0].check.result = Error;
            }
        }
        Ok(self.runs)
    }

    /// The base runs the same few tests, since some pass only in the company of others.
    fn fails_early(&mut self, first: &[Pick]) -> Result<bool> {
        let (change, own) = (self.change, &self.runs.own);
        if own.iter().any(|ran| ran.is(Error) || ran.check.exit_code.is_none()) {
            return Ok(true);
        }
        let mut red = own.iter().flat_map(RunResult::tests).filter(|test| test.outcome.is_red());
        let Some(base) = self.base.filter(|_| red.clone().next().is_some()) else {
            return Ok(false);
        };
        if red.all(|test| change.is_some_and(|change| change.writes(test))) {
            return Ok(true);
        }
        let at_base = self.suite.exactly(Request::of(base, first))?;
        let is_new = |check: usize, test: &TestResult| {
            test.outcome.is_red() && !fails_in(&at_base, check, test)
        };
        let mut checks = own.iter().enumerate();
        let fails = checks.any(|(check, ran)| ran.tests().iter().any(|test| is_new(check, test)));
        if fails && !is_setup(&at_base) {
            self.runs.base = at_base;
        }
        Ok(fails)
    }

    /// Narrowing only saves time: if it leaves any doubt, the commit is run whole.
    fn is_enough(&self, first: &[Pick]) -> bool {
        let Runs { own, before, base, .. } = &self.runs;
        let tests = || own.iter().flat_map(RunResult::tests);
        let has_run = |pick: &Pick| {
            let is_picked = |test: &TestResult| {
                test.file.as_ref() == Some(&pick.file) && Some(&test.case) == pick.case.as_ref()
            };
            pick.case.is_none() || tests().any(is_picked)
        };
        let is_settled = |(check, ran): (usize, &RunResult)| {
            ran.is_sound() && ran.with(Outcome::Failed).all(|test| fails_in(base, check, test))
        };
        own.iter().enumerate().all(is_settled)
            && first.iter().all(has_run)
            && tests().chain(before.iter().flat_map(RunResult::tests)).all(|it| it.file.is_some())
    }

    fn hold_to_old_tests(&mut self, change: &Change, commit: Option<&str>) -> Result<()> {
        if let Some(commit) = commit {
            self.run_old_tests(commit, &[])?;
        }
        if self.is_partial() {
            self.run_failed_old_tests()?;
            let is_sound =
                |runs: &Vec<RunResult>| !runs.is_empty() && runs.iter().all(RunResult::is_sound);
            if !self.runs.old_tests.as_ref().is_some_and(is_sound)
                || expectations::any_lost(&self.runs, change)
            {
                self.run_own(&[])?;
            }
            self.explain_failures()?;
        }
        self.repeat_written_tests(change)
    }

    /// For a person's change, only the tests that it edits are tried in their old form.
    fn compare_with_old_tests(
        &mut self,
        change: &Change,
        commit: Option<String>,
        own_tests: Option<Vec<Pick>>,
    ) -> Result<()> {
        let is_edited = |pick: &Pick| {
            pick.case.is_none() && change.file(Some(&pick.file)).is_some_and(|it| it.old.is_some())
        };
        let edited = own_tests.map(|picks| Vec::from_iter(picks.into_iter().filter(is_edited)));
        let Some(commit) = commit.filter(|_| self.has_tests()) else { return Ok(()) };
        if edited.as_ref().is_none_or(|edited| !edited.is_empty()) {
            let only = edited.unwrap_or_default();
            self.runs.before = self.run_shared(&change.before, &only)?;
            self.run_old_tests(&commit, &only)?;
        }
        Ok(())
    }

    fn run_old_tests(&mut self, commit: &str, only: &[Pick]) -> Result<()> {
        let mut runs = without_setup(self.suite.at_least(Request::of(commit, only))?);
        rerun::failed_checks(self.suite, commit, &mut runs)?;
        let Runs { own, base, .. } = &self.runs;
        rerun::failed_tests(self.suite, commit, &mut runs, |check, test| {
            let now = own[check].test(&test.name).map(|now| now.outcome);
            now == Some(Outcome::Passed) || (now.is_none() && !fails_in(base, check, test))
        })?;
        self.runs.old_tests = Some(runs);
        Ok(())
    }

    /// The change may have mended them, through a helper in another test file.
    fn run_failed_old_tests(&mut self) -> Result<()> {
        let mut failed: Vec<(usize, TestResult)> = Vec::new();
        for (check, seen) in self.runs.by_check().enumerate() {
            let red = seen.old_tests.into_iter().flat_map(|ran| ran.with(Outcome::Failed));
            let is_open = |test: &&TestResult| {
                seen.own.test(&test.name).is_none() && !fails_in(&self.runs.base, check, test)
            };
            failed.extend(red.filter(is_open).map(|test| (check, test.clone())));
        }
        if !failed.is_empty() {
            let only = picks(failed.iter().map(|(_, test)| test));
            let runs = without_setup(self.suite.exactly(Request::of(self.commit, &only))?);
            for (check, test) in failed {
                if let Some(now) = runs.get(check).and_then(|ran| ran.test(&test.name)) {
                    self.runs.own[check].record(now.clone());
                }
            }
        }
        Ok(())
    }

    /// A new test that passed by luck would fail someone else's change later.
    fn repeat_written_tests(&mut self, change: &Change) -> Result<()> {
        let can_narrow = self.suite.checks.iter().all(|(_, check)| check.report.is_none());
        let passed = self.runs.own.iter().flat_map(|ran| ran.with(Outcome::Passed));
        let only = picks(passed.filter(|test| change.writes(test)));
        let last = self.runs.own.iter().rposition(|ran| ran.report.is_some());
        let Some(last) = last.filter(|_| can_narrow && !only.is_empty()) else { return Ok(()) };
        let request = Request { checks: last + 1, attempt: 1, ..Request::of(self.commit, &only) };
        let again = without_setup(self.suite.exactly(request)?);
        for (own, again) in self.runs.own.iter_mut().zip(&again) {
            for test in again.with(Outcome::Failed).filter(|test| change.writes(test)) {
                let message = format!("It passed once and then failed.\n{}", test.message);
                if !own.fails(&test.name) {
                    own.record(TestResult { message, ..test.clone() });
                }
            }
        }
        Ok(())
    }

    /// Finds out which failures the merge base has too.
    fn explain_failures(&mut self) -> Result<()> {
        let Some(base) = self.base else { return Ok(()) };
        let checks = self.runs.by_check().map(|seen| seen.tests(self.change).into_values());
        let is_old_failure = |test: &&TestResult| {
            test.outcome == Outcome::Failed && !self.change.is_some_and(|it| it.writes(test))
        };
        let failed: Vec<TestResult> = checks.flatten().filter(is_old_failure).cloned().collect();
        let has_other_trouble =
            self.runs.own.iter().any(|it| it.fails_otherwise() || it.misses_tests());
        if has_other_trouble || !failed.is_empty() {
            self.run_base(&if has_other_trouble { Vec::new() } else { picks(&failed) })?;
            // One unlucky run at the base must not excuse a test for a whole day.
            let is_due = |_, test: &TestResult| failed.iter().any(|it| it.name == test.name);
            self.runs.unsteady =
                rerun::failed_tests(self.suite, base, &mut self.runs.base, is_due)?;
        }
        Ok(())
    }

    fn run_base(&mut self, only: &[Pick]) -> Result<()> {
        if let Some(base) = self.base {
            self.runs.base = self.run_shared(base, only)?;
        }
        Ok(())
    }

    fn run_shared(&mut self, commit: &str, only: &[Pick]) -> Result<Vec<RunResult>> {
        Ok(without_setup(self.suite.shared(Request::of(commit, only))?))
    }

    fn is_partial(&self) -> bool {
        self.runs.own.iter().any(|ran| ran.is_partial)
    }

    fn has_tests(&self) -> bool {
        self.runs.own.iter().any(|ran| ran.report.is_some())
    }

    /// Then the change has to be repaired, whatever the old tests say.
    fn has_new_failure(&self) -> bool {
        self.runs.by_check().any(|seen| {
            let is_new = |test: &TestResult| !seen.base.is_some_and(|it| it.fails(&test.name));
            let is_old_trouble = seen.own.fails_otherwise()
                && seen.base.is_some_and(|base| seen.own.adds_no_failure_to(base));
            seen.own.with(Outcome::Failed).any(is_new) || !(seen.own.is_sound() || is_old_trouble)
        })
    }
}

fn fails_in(runs: &[RunResult], check: usize, test: &TestResult) -> bool {
    runs.get(check).is_some_and(|ran| ran.fails(&test.name))
}

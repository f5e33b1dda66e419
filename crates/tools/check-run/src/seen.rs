//! The runs that a change is judged by.

use std::collections::{BTreeMap, BTreeSet};

use crate::change::Change;
use crate::commands::RunResult;
use crate::runners::TestResult;

/// Each list has one result for each check, or none if that run was not needed.
#[derive(Default)]
pub(crate) struct Runs {
    /// The commit itself.
    pub own: Vec<RunResult>,
    /// Its code with the tests and check configuration from before the change, if they differ.
    pub old_tests: Option<Vec<RunResult>>,
    /// The commit that those tests come from.
    pub before: Vec<RunResult>,
    /// The merge base, which is the same unless a person has committed since.
    pub base: Vec<RunResult>,
    /// Tests whose failure at the merge base reads differently each time.
    pub unsteady: BTreeSet<String>,
    /// The change's tests on the code from before it.
    pub old_code: Vec<RunResult>,
    pub ended_early: bool,
}

/// The same for one check.
#[derive(Clone, Copy)]
pub(crate) struct Seen<'a> {
    pub own: &'a RunResult,
    pub old_tests: Option<&'a RunResult>,
    pub before: Option<&'a RunResult>,
    pub base: Option<&'a RunResult>,
    pub old_code: Option<&'a RunResult>,
}

impl Runs {
    pub fn by_check(&self) -> impl Iterator<Item = Seen<'_>> {
        self.own.iter().enumerate().map(|(check, own)| Seen {
            own,
            old_tests: self.old_tests.as_ref().and_then(|runs| runs.get(check)),
            before: self.before.get(check),
            base: self.base.get(check),
            old_code: self.old_code.get(check),
        })
    }
}

impl<'a> Seen<'a> {
    /// The commit's tests. Those that the change leaves alone may have run beside the old ones.
    pub fn tests(self, change: Option<&Change>) -> BTreeMap<&'a str, &'a TestResult> {
        let is_untouched = |test: &&TestResult| {
            let file = change.and_then(|change| change.file(test.file.as_deref()));
            file.is_none_or(|file| file.only_adds_cases())
        };
        let others = self.old_tests.filter(|_| self.own.is_partial).map(RunResult::tests);
        let tests = others.unwrap_or_default().iter().filter(is_untouched).chain(self.own.tests());
        tests.map(|test| (test.name.as_str(), test)).collect()
    }
}

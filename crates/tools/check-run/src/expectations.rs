//! Finds the tests that ran before a change and no longer hold it as they did.

use std::collections::{BTreeMap, BTreeSet};

use adl_dossier::ChangedTest;
use adl_dossier::TestChange::{self, Deleted, Fails, Gone, Skipped, Unloaded};

use crate::change::Change;
use crate::commands::RunResult;
use crate::runners::{Outcome, TestResult};
use crate::seen::{Runs, Seen};
use crate::test_file::{Case, Role, TestFile};

/// More cases of one file than this are one change, for one permission.
const MOST_CASES_A_FILE: usize = 12;

/// A file and a case. Its parameters, and its namesakes in other suites, are counted together.
type Place<'a> = (&'a str, &'a str);

pub(crate) fn changed(runs: &Runs, change: &Change) -> Vec<ChangedTest> {
    let mut found = BTreeSet::new();
    for seen in runs.by_check() {
        let comparison = Comparison::of(seen, change);
        found.extend(comparison.lost().chain(comparison.failing()));
        let has_old_trouble = runs.old_tests.is_some()
            && seen.own.is_sound()
            && !seen.old_tests.is_some_and(RunResult::is_sound);
        if has_old_trouble {
            found.extend(comparison.blamed_files(&found));
        }
    }
    let found = Vec::from_iter(found);
    let mut changed: Vec<ChangedTest> = Vec::new();
    for file in found.chunk_by(|one, next| one.path == next.path) {
        let is_deleted = change.file(Some(&file[0].path)).is_some_and(|it| it.new.is_none());
        let whole = |how| changed_test(change, (&file[0].path, ""), how);
        if is_deleted {
            changed.push(whole(Deleted));
        } else if file.len() > MOST_CASES_A_FILE && !file[0].path.is_empty() {
            changed
                .extend(BTreeSet::from_iter(file.iter().map(|it| it.how)).into_iter().map(whole));
        } else {
            changed.extend(file.iter().cloned());
            // A case that is gone is not also said to fail.
            changed.dedup_by(|next, one| (&one.path, &one.case) == (&next.path, &next.case));
        }
    }
    changed
}

pub(crate) fn any_lost(runs: &Runs, change: &Change) -> bool {
    runs.by_check().any(|seen| Comparison::of(seen, change).lost().next().is_some())
}

struct Comparison<'a> {
    seen: Seen<'a>,
    change: &'a Change<'a>,
    now: BTreeMap<&'a str, &'a TestResult>,
    /// How many results ran, and did not just skip.
    ran_before: BTreeMap<Place<'a>, usize>,
    ran_in_old_form: BTreeMap<Place<'a>, usize>,
    ran_now: BTreeMap<Place<'a>, usize>,
}

impl<'a> Comparison<'a> {
    fn of(seen: Seen<'a>, change: &'a Change<'a>) -> Self {
        let now = seen.tests(Some(change));
        let old_form = seen.old_tests.unwrap_or(seen.own).tests();
        let before = seen.before.filter(|before| !before.tests().is_empty()).or(seen.old_tests);
        // A narrowed run of the old tests speaks for the edited files alone.
        let is_covered = |test: &&TestResult| {
            seen.old_tests.is_none_or(|old| !old.is_partial)
                || change.file(test.file.as_deref()).is_some_and(|it| !it.only_adds_cases())
        };
        Self {
            ran_before: count(before.map_or(&[][..], RunResult::tests).iter().filter(is_covered)),
            ran_in_old_form: count(old_form),
            ran_now: count(now.values().copied()),
            seen,
            change,
            now,
        }
    }

    fn lost(&self) -> impl Iterator<Item = ChangedTest> {
        // Tests that the source itself no longer loads are a failure, and no choice.
        let ran = self.ran_before.iter().filter(|_| !self.seen.own.misses_tests());
        ran.filter_map(|(&place, &count)| {
            let how = self.fate(place, count)?;
            Some(changed_test(self.change, place, how))
        })
    }

    fn fate(&self, place: Place, count: usize) -> Option<TestChange> {
        let file = self.change.file(Some(place.0));
        let old = file.and_then(|file| file.old_cases().iter().find(|old| old.name == place.1));
        let successor = match self.ran_now.get(&place).is_some_and(|&now| now >= count) {
            true => Some(place),
            false => old.and_then(|old| self.successor(old, count)),
        };
        let Some((path, name)) = successor else {
            let is_skipped = |test: &&TestResult| test.outcome == Outcome::Skipped;
            return match self
                .now
                .values()
                .copied()
                .filter(is_skipped)
                .any(|it| place_of(it) == place)
            {
                true => Some(Skipped),
                false => (old.is_some() || self.lost_some_of(file, place.0)).then_some(Gone),
            };
        };
        let cases = self.change.file(Some(path)).map_or(&[][..], TestFile::new_cases);
        let is_edited =
            |old: &Case| !cases.iter().any(|new| new.name == name && new.continues(old));
        (!self.ran_in_old_form.contains_key(&place) && old.is_some_and(is_edited))
            .then_some(Unloaded)
    }

    /// Where a case went that was moved or renamed.
    fn successor(&self, old: &Case, count: usize) -> Option<Place<'a>> {
        let written = self.change.files.iter().flat_map(|file| {
            file.written_cases().map(move |new| ((file.path.as_str(), new.name.as_str()), new))
        });
        let has_room = |place: &Place| {
            let of = |counts: &BTreeMap<Place, usize>| counts.get(place).copied().unwrap_or(0);
            of(&self.ran_now) >= of(&self.ran_before) + count
        };
        let mut heirs = written.filter(|(_, new)| new.name == old.name || new.continues(old));
        heirs.find(|(place, _)| has_room(place)).map(|(place, _)| place)
    }

    /// Titles that are made as the tests run may differ each time, so they are only counted.
    fn lost_some_of(&self, file: Option<&TestFile>, path: &str) -> bool {
        let cases = || file.into_iter().flat_map(|it| it.old_cases().iter().chain(it.new_cases()));
        let made = |counts: &BTreeMap<Place, usize>| -> usize {
            let in_file = counts.range((path, "")..).take_while(|(place, _)| place.0 == path);
            let made = in_file.filter(|(place, _)| !cases().any(|case| case.name == place.1));
            made.map(|(_, count)| count).sum()
        };
        made(&self.ran_now) < made(&self.ran_before)
    }

    /// Those that fail in their old form and not in the new one.
    fn failing(&self) -> impl Iterator<Item = ChangedTest> {
        let failed = self.seen.old_tests.into_iter().flat_map(|ran| ran.with(Outcome::Failed));
        let is_mended = |test: &&TestResult| {
            self.now.get(test.name.as_str()).is_none_or(|now| !now.outcome.is_red())
        };
        failed.filter(is_mended).map(|test| changed_test(self.change, place_of(test), Fails))
    }

    /// The commit passes, and with the old tests the check breaks as a whole.
    fn blamed_files(&self, found: &BTreeSet<ChangedTest>) -> Vec<ChangedTest> {
        let (files, old) = (&self.change.files, self.seen.old_tests);
        let is_unloaded = old.is_some_and(RunResult::misses_tests);
        let has_results = old.is_some_and(|old| old.report.is_some());
        let did_not_run = |file: &TestFile| {
            let mut places = self.ran_before.keys().filter(|place| place.0 == file.path);
            let is_named = |test: &TestResult| test.file.as_ref() == Some(&file.path);
            places.any(|place| !self.ran_in_old_form.contains_key(place))
                || old.is_some_and(|old| old.with(Outcome::Unloaded).any(is_named))
        };
        let is_blamed = |file: &&TestFile| match (is_unloaded, has_results) {
            (true, _) => {
                let is_told = !file.changes_rest() && found.iter().any(|it| it.path == file.path);
                let is_suspect = did_not_run(file) && !file.only_adds_cases() && !is_told;
                file.old.is_some() && (file.is_shared() || is_suspect)
            }
            // Without the new tests, a demand for coverage fails, and that is no one's fault.
            (false, true) => file.is_shared(),
            (false, false) => file.old.is_some() || file.role == Role::Config,
        };
        let mut blamed: Vec<&TestFile> = files.iter().filter(is_blamed).collect();
        if blamed.is_empty() && found.is_empty() && (is_unloaded || !has_results) {
            blamed.extend(files.iter().filter(|file| file.old.is_some() || file.is_shared()));
        }
        let how = if is_unloaded { Unloaded } else { Fails };
        blamed.into_iter().map(|file| changed_test(self.change, (&file.path, ""), how)).collect()
    }
}

fn place_of(test: &TestResult) -> Place<'_> {
    (test.file.as_deref().unwrap_or_default(), &test.case)
}

fn count<'a>(tests: impl IntoIterator<Item = &'a TestResult>) -> BTreeMap<Place<'a>, usize> {
    let mut counts = BTreeMap::new();
    for test in
        tests.into_iter().filter(|it| matches!(it.outcome, Outcome::Passed | Outcome::Failed))
    {
        *counts.entry(place_of(test)).or_default() += 1;
    }
    counts
}

pub(crate) fn changed_test(change: &Change, (path, name): Place, how: TestChange) -> ChangedTest {
    let file = change.file(Some(path));
    let old = file.and_then(|file| file.old_cases().iter().find(|old| old.name == name));
    ChangedTest {
        path: path.into(),
        case: (!name.is_empty()).then(|| name.into()),
        how,
        suite: old.and_then(|old| old.suite.clone()),
        expected: file
            .filter(|_| matches!(how, Fails | Unloaded))
            .map(|it| it.expected(old))
            .unwrap_or_default(),
    }
}

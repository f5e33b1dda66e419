//! What the results permit. Nothing here runs anything.

use std::collections::BTreeSet;

use adl_dossier::CheckResult::{Error, Fail, Pass, Timeout};
use adl_dossier::{CheckRun, Evidence, TestChange, TestResults, TestStatus};
use adl_syntax::is_word_character;

use crate::change::Change;
use crate::expectations::{self, changed_test};
use crate::old_code::{self, Proof};
use crate::rerun::gist;
use crate::runners::{Outcome, TestResult};
use crate::seen::{Runs, Seen};

const MOST_MESSAGES: usize = 8;

pub(crate) struct Facts<'a> {
    pub runs: &'a Runs,
    pub change: Option<&'a Change<'a>>,
    /// The part of it whose tests were tried on the old code.
    pub proven: Option<&'a Change<'a>>,
    pub has_base: bool,
    /// The issue's words, in which a failing test may be named.
    pub issue: &'a str,
}

pub(crate) fn evidence(facts: &Facts) -> Evidence {
    let mut evidence = Evidence::default();
    for seen in facts.runs.by_check() {
        let check = check(facts, seen, &mut evidence);
        evidence.checks.push(check);
    }
    let is_red = evidence.checks.iter().any(|it| it.result != Pass && !it.preexisting);
    match facts.change.filter(|_| !is_red) {
        Some(change) => evidence.changed_tests.extend(expectations::changed(facts.runs, change)),
        None => evidence.changed_tests.clear(),
    }
    evidence.tests_not_run = not_run(facts).into_iter().collect();
    let by_exit_code = facts.runs.by_check().filter(|seen| seen.own.report.is_none());
    let on_old_code: Vec<_> = by_exit_code.filter_map(|seen| seen.old_code).collect();
    if on_old_code.iter().any(|old| old.is(Fail)) {
        evidence.bites = Some(true);
    } else if on_old_code.len() == facts.runs.own.len()
        && on_old_code.iter().all(|old| old.is(Pass))
    {
        let has_untried = facts.proven.is_some_and(Change::has_tests_in_new_source);
        evidence.bites = (!has_untried).then_some(false);
    }
    evidence
}

/// Runners word titles in their own ways, so a file counts as run if any of its tests ran.
fn not_run(facts: &Facts) -> Vec<String> {
    let own = &facts.runs.own;
    let tests = || own.iter().flat_map(|ran| ran.tests());
    let is_known = own.iter().any(|ran| ran.report.is_some())
        && own.iter().all(|ran| ran.is_sound())
        && tests().all(|test| test.file.is_some());
    let files = facts.change.filter(|_| is_known).into_iter().flat_map(|change| &change.files);
    let idle = files.filter(|file| !tests().any(|test| test.file.as_ref() == Some(&file.path)));
    idle.flat_map(|file| file.written_cases().map(|case| format!("{}::{}", file.path, case.name)))
        .collect()
}

fn check(facts: &Facts, seen: Seen, evidence: &mut Evidence) -> CheckRun {
    let (own, tests) = (seen.own, seen.tests(facts.change));
    // The whole run's log and time say more than those of a few tests.
    let shown = seen.old_tests.filter(|_| own.is_partial && own.report.is_some()).unwrap_or(own);
    let mut check = shown.check.clone();
    check.kept &= own.check.kept;
    let flaky: BTreeSet<&String> =
        own.flaky.iter().chain(seen.old_tests.iter().flat_map(|old| &old.flaky)).collect();
    let is_named = |test: &TestResult| names(facts.issue, test);
    let at_base = |test: &TestResult| seen.base?.test(&test.name).filter(|it| it.outcome.is_red());
    let is_written = |test: &TestResult| facts.change.is_some_and(|change| change.writes(test));

    let (mut failed, mut set_aside, mut is_unloaded_at_base) = (Vec::new(), Vec::new(), false);
    for &test in tests.values() {
        match (test.outcome, at_base(test)) {
            (Outcome::Unloaded, before) if before.is_some() || !facts.has_base => {
                is_unloaded_at_base = true;
            }
            (Outcome::Failed, Some(before)) if !is_written(test) && !is_named(test) => {
                set_aside.push(test);
                let is_other =
                    gist(before) != gist(test) && !facts.runs.unsteady.contains(&test.name);
                if let Some(change) = facts.change.filter(|_| is_other) {
                    let place = (test.file.as_deref().unwrap_or_default(), test.case.as_str());
                    evidence.changed_tests.push(changed_test(
                        change,
                        place,
                        TestChange::StillFails,
                    ));
                }
            }
            (Outcome::Failed | Outcome::Unloaded, _) => failed.push(test),
            // An issue about a test is not settled by a lucky run.
            (Outcome::Passed, _) if flaky.contains(&test.name) && is_named(test) => {
                failed.push(test)
            }
            _ => {}
        }
    }

    if own.is(Pass) || own.is(Fail) {
        let is_old_trouble = seen.base.is_some_and(|base| own.adds_no_failure_to(base));
        let is_broken = own.fails_otherwise() && !is_unloaded_at_base;
        check.result = if !failed.is_empty() || is_broken { Fail } else { Pass };
        check.preexisting = failed.is_empty() && is_broken && is_old_trouble;
        if own.misses_tests() && (check.result == Pass || check.preexisting) {
            (check.result, check.preexisting) = (Error, false);
            evidence.problem = match is_unloaded_at_base {
                true => format!("`{}` could not collect all its tests", check.name),
                false => format!("the test runner of `{}` stopped before its end", check.name),
            };
        }
    }
    // If the change is not to blame and the failure names what the sandbox withheld, that is the cause.
    let is_blameless = check.preexisting || check.result == Error || !set_aside.is_empty();
    let missed = if own.missed.is_empty() { &shown.missed } else { &own.missed };
    if (is_blameless || (check.result == Fail && !facts.has_base))
        && check.denied.is_empty()
        && !missed.is_empty()
    {
        (check.result, check.preexisting, check.denied) = (Error, false, missed.clone());
    }
    if own.report.is_none() || check.result == Timeout {
        return check;
    }

    let passed = || tests.values().copied().filter(|it| it.outcome == Outcome::Passed);
    let (mut proving, mut weakly_proving) = (Vec::new(), Vec::new());
    for test in passed().filter(|test| !flaky.contains(&test.name)) {
        match facts.proven.and_then(|change| old_code::proof(seen, change, test)) {
            Some(Proof::Fails) => proving.push(test),
            Some(Proof::DoesNotLoad) => weakly_proving.push(test),
            Some(Proof::Passes) => evidence.bites = evidence.bites.or(Some(false)),
            None => {}
        }
    }
    if !proving.is_empty() || !weakly_proving.is_empty() {
        evidence.bites = Some(true);
    }
    let named = |tests: &[&TestResult]| tests.iter().map(|test| test.name.clone()).collect();
    let message = |test: &&TestResult| match test.outcome {
        Outcome::Passed => "It failed once and then passed.".to_owned(),
        _ => test.message.clone(),
    };
    check.flaky |= !flaky.is_empty();
    check.tests = Some(TestResults {
        passed: passed().count(),
        skipped: tests.values().filter(|test| test.outcome == Outcome::Skipped).count(),
        messages: failed.iter().take(MOST_MESSAGES).map(message).collect(),
        failed: named(&failed),
        set_aside: named(&set_aside),
        flaky: flaky.into_iter().cloned().collect(),
        proving: named(&proving),
        weakly_proving: named(&weakly_proving),
        ended_early: facts.runs.ended_early,
    });
    check
}

/// The one status of all checks, whichever job ran them.
pub(crate) fn conclude(evidence: &mut Evidence) {
    let results: Vec<_> = evidence.checks.iter().filter_map(|check| check.tests.as_ref()).collect();
    let any = |wanted: fn(&CheckRun) -> bool| evidence.checks.iter().any(wanted);
    let is_red = any(|check| check.result == Fail && !check.preexisting);
    let is_open = any(|check| matches!(check.result, Timeout | Error));
    if !is_red && !is_open && evidence.problem.is_empty() {
        if results.iter().any(|tests| tests.ended_early) {
            evidence.problem = "the whole suite has not run".into();
        } else if !results.is_empty() && results.iter().all(|tests| tests.passed == 0) {
            evidence.problem = "no test passed, so the checks show nothing".into();
        }
    }
    evidence.status = if is_red {
        TestStatus::Fail
    } else if is_open || !evidence.problem.is_empty() {
        TestStatus::Unverified
    } else if any(|check| check.result == Fail) {
        TestStatus::Preexisting
    } else if evidence.checks.is_empty() {
        TestStatus::None
    } else {
        TestStatus::Pass
    };
}

/// A title that could be ordinary words counts only in quotes.
fn names(text: &str, test: &TestResult) -> bool {
    let case = test.case.as_str();
    let is_plain =
        case.split(' ').count() < 3 && case.chars().skip(1).all(|c| c.is_lowercase() || c == ' ');
    let continues = |c: char| c.is_ascii() && is_word_character(c);
    !case.is_empty()
        && text.match_indices(case).any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + case.len()..]);
            let is_file = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(continues));
            let is_word = !before.ends_with(continues) && !after.starts_with(continues) && !is_file;
            is_word && (!is_plain || before.ends_with(['`', '"', '\'', '“', '„', '«', ':']))
        })
}

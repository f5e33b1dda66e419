//! Runs again what failed, and nothing else, to tell a flaky failure from a real one.

use std::collections::BTreeSet;

use adl_dossier::CheckResult;
use anyhow::Result;

use crate::commands::{RunResult, is_setup};
use crate::runners::{Outcome, Pick, TestResult};
use crate::suite::{Request, Suite};

/// For a test that has been flaky before. Any other gets one.
const MOST_RERUNS: u8 = 3;

/// The cases of these tests, or everything if a runner cannot say where one of them is.
pub(crate) fn picks<'a>(tests: impl IntoIterator<Item = &'a TestResult>) -> Vec<Pick> {
    let place = |test: &'a TestResult| Some((test.file.as_ref()?, &test.case));
    let places: Option<BTreeSet<_>> = tests.into_iter().map(place).collect();
    let pick = |(file, case): (&String, &String)| Pick {
        file: file.clone(),
        case: (!case.is_empty()).then(|| case.clone()),
    };
    places.unwrap_or_default().into_iter().map(pick).collect()
}

/// Checks that failed as a whole. The failure's output stays, since someone has to look into it.
pub(crate) fn failed_checks(suite: &mut Suite, commit: &str, runs: &mut [RunResult]) -> Result<()> {
    let is_due = |ran: &RunResult| {
        ran.fails_otherwise()
            && !ran.is_partial
            && !ran.tests().iter().any(|it| it.outcome.is_red())
    };
    let Some(last) = runs.iter().rposition(is_due) else { return Ok(()) };
    let reruns =
        suite.exactly(Request { checks: last + 1, attempt: 1, ..Request::of(commit, &[]) })?;
    for (ran, rerun) in runs.iter_mut().zip(reruns).filter(|(ran, _)| is_due(ran)) {
        if rerun.is_clean() && rerun.report.is_some() >= ran.report.is_some() {
            (ran.check.result, ran.check.exit_code) = (CheckResult::Pass, Some(0));
            (ran.check.flaky, ran.report) = (true, rerun.report);
        }
    }
    Ok(())
}

/// `is_due` gets a check's number and one of its failed tests. What fails with other words than
/// the first time is returned.
pub(crate) fn failed_tests(
    suite: &mut Suite,
    commit: &str,
    runs: &mut [RunResult],
    is_due: impl Fn(usize, &TestResult) -> bool,
) -> Result<BTreeSet<String>> {
    let (known, mut unsteady) = (suite.kept.flaky(), BTreeSet::new());
    for attempt in 1..=MOST_RERUNS {
        let mut due: Vec<(usize, TestResult)> = Vec::new();
        for (check, ran) in runs.iter().enumerate().filter(|(_, ran)| !ran.is(CheckResult::Error)) {
            let failed = ran.with(Outcome::Failed).filter(|test| is_due(check, test));
            let failed = failed.filter(|test| attempt == 1 || known.contains(&test.name));
            due.extend(failed.map(|test| (check, test.clone())));
        }
        let Some(&(last, _)) = due.last() else { break };
        let only = picks(due.iter().map(|(_, test)| test));
        let request = Request { checks: last + 1, attempt, ..Request::of(commit, &only) };
        let reruns = suite.exactly(request)?;
        if is_setup(&reruns) {
            break;
        }
        for (check, test) in due {
            // A filter that matches nothing passes too, so the test itself has to be seen.
            let Some(again) = reruns[check].test(&test.name) else { continue };
            if again.outcome == Outcome::Passed {
                suite.kept.remember_flaky(&test.name)?;
                runs[check].record(again.clone());
                runs[check].flaky.push(test.name);
            } else if gist(again) != gist(&test) {
                unsteady.insert(test.name);
            }
        }
    }
    Ok(unsteady)
}

/// A failure's own line, without the stack, whose numbers move with every edit.
pub(crate) fn gist(test: &TestResult) -> &str {
    let is_stack = |line: &str| {
        let mut after_colons = line.split(':').skip(1);
        line.is_empty()
            || [" ", "\t", "File \"", "Traceback"].iter().any(|start| line.starts_with(start))
            || after_colons.any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    test.message.lines().find(|line| !is_stack(line)).unwrap_or_default()
}

//! Tries a change's tests on the code as it was, to see what they prove.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::change::Change;
use crate::commands::without_setup;
use crate::rerun::picks;
use crate::runners::{Outcome, TestResult};
use crate::seen::{Runs, Seen};
use crate::suite::{Request, Suite};

/// How interpreters say that the code under test is not there at all.
static NOT_THERE: LazyLock<Regex> = LazyLock::new(|| {
    let words = concat!(
        r"\b(ImportError|ModuleNotFoundError|NameError|ReferenceError|LoadError|NoMethodError)\b",
        r"|AttributeError: (module|type object) |Cannot find module| is not a (function|constructor)",
        r"|Call to undefined ",
    );
    Regex::new(words).expect("a valid pattern")
});

pub(crate) enum Proof {
    Fails,
    DoesNotLoad,
    Passes,
}

/// Whether the old code may be run, or only looked up among the kept results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    Whole,
    SingleTests,
    KeptOnly,
}

pub(crate) fn run(
    suite: &mut Suite,
    change: &Change,
    runs: &mut Runs,
    effort: Effort,
) -> Result<()> {
    let Some(commit) = change.with_old_code()? else { return Ok(()) };
    let tests: Vec<&TestResult> = runs.by_check().flat_map(|seen| written(seen, change)).collect();
    let (only, last) = (picks(tests), runs.own.iter().rposition(|ran| ran.report.is_some()));
    let checks = match last {
        Some(last) if !only.is_empty() => last + 1,
        // An edited snapshot or table is no case that could be picked.
        Some(last)
            if change.files.iter().any(|it| it.changes_rest()) && effort != Effort::SingleTests =>
        {
            last + 1
        }
        None if effort == Effort::Whole => usize::MAX,
        _ => return Ok(()),
    };
    let only = if only.is_empty() { change.own_tests()?.unwrap_or_default() } else { only };
    let request = Request { checks, ..Request::of(&commit, &only) };
    runs.old_code = without_setup(match effort {
        Effort::KeptOnly => suite.find(request)?.unwrap_or_default(),
        _ => suite.exactly(request)?,
    });
    Ok(())
}

/// The passing tests that the change added or edited.
fn written<'a>(seen: Seen<'a>, change: &'a Change) -> impl Iterator<Item = &'a TestResult> {
    let before = seen.before.filter(|before| !before.is_partial && before.is_sound());
    let is_new = move |test: &TestResult| before.is_some_and(|it| it.test(&test.name).is_none());
    seen.own.with(Outcome::Passed).filter(move |test| change.writes(test) || is_new(test))
}

/// What a test that passes now did before the change, if that is known.
pub(crate) fn proof(seen: Seen, change: &Change, test: &TestResult) -> Option<Proof> {
    let is_written = change.writes(test);
    let unedited = seen.before.or(seen.base).filter(|_| !is_written);
    let before =
        [seen.old_code, unedited].into_iter().flatten().find_map(|ran| ran.test(&test.name));
    match before {
        Some(old) if old.outcome == Outcome::Failed => {
            let said = old.message.lines().take(3).collect::<String>();
            Some(if NOT_THERE.is_match(&said) { Proof::DoesNotLoad } else { Proof::Fails })
        }
        Some(old) => (is_written && old.outcome == Outcome::Passed).then_some(Proof::Passes),
        None => {
            seen.old_code.filter(|old| is_written && !old.is_sound()).map(|_| Proof::DoesNotLoad)
        }
    }
}

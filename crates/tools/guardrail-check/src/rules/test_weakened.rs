//! A case that is skipped, or asserts nothing, passes whatever the code does. A focused one silences all others.

use std::collections::HashSet;

use super::{Report, Rule};
use crate::cases::{self, Case};
use crate::patch::Patch;
use crate::permissions::Liftable;

pub(super) const RULE: Rule = Rule {
    id: "test_weakened",
    remedy: "let every case run and assert as before, and fix the code that it covers",
    check,
};

/// Calls that a gutted test is padded with, and that hide no assertion.
const INERT_CALLS: [&str; 12] = [
    "log",
    "print",
    "println",
    "Println",
    "Printf",
    "Log",
    "Logf",
    "WriteLine",
    "dbg",
    "eprintln",
    "debug",
    "info",
];

fn check(patch: &Patch, report: &mut Report) {
    for change in patch
        .changes
        .iter()
        .filter(|change| !change.is_deleted() && cases::holds_cases(change, change.path))
    {
        report.outlines(change);
    }
    let fates = cases::follow(patch.changes);
    let followed = fates.kept.iter().chain(&fates.renamed).map(|&(old, new)| (Some(old), new));
    // One mark on a suite is one finding, however many cases it holds.
    let mut reported = HashSet::new();
    for (old, Case { change, test }) in followed.chain(fates.new.iter().map(|&new| (None, new))) {
        let name = &test.name;
        let mut accuse = |line: usize, what: &str, liftable: Option<Liftable>| {
            // Asked first, so that a permission for one case does not excuse its whole suite.
            let is_allowed = liftable.as_ref().is_some_and(|it| patch.brief.permissions.lift(it));
            if !is_allowed && reported.insert((change.path, line)) {
                let accusation = report.accuse(
                    change.path,
                    Some(line),
                    format!("the test case `{name}` {what}"),
                );
                (accusation.subject, accusation.liftable) = (name.clone(), liftable);
            }
        };
        let is_newly_focused = old.is_none_or(|old| old.test.focused.is_none());
        if let Some(line) = test.focused.filter(|&line| change.adds(line) && is_newly_focused) {
            accuse(line, "is now focused, so the others do not run", None);
        }
        let Some(Case { change: origin, test: old }) = old else { continue };
        // A skip that held only under some condition does not excuse a second one.
        let is_new_skip = |line: usize| {
            old.skipped.is_none_or(|earlier| {
                change.adds(line) && origin.path == change.path && !origin.removes(earlier)
            })
        };
        let liftable = |does: &str| {
            let does = format!("{does} the test `{}` in `{}`", old.name, origin.old_path());
            Some(Liftable::within(origin, &old.name, &old.suite, does))
        };
        if let Some(line) = test.skipped.filter(|&line| is_new_skip(line)) {
            accuse(line, "is now skipped", liftable("skips"));
        } else if test.assertions.is_empty() && !old.assertions.is_empty() {
            match test
                .calls
                .difference(&old.calls)
                .find(|call| !INERT_CALLS.contains(&call.as_str()))
            {
                Some(call) => report.skip(
                    change.path,
                    format!("the case `{name}` has no assertion left, unless `{call}` makes one"),
                ),
                None => accuse(
                    test.lines.start,
                    "is left with no assertion",
                    liftable("takes every assertion out of"),
                ),
            }
        }
    }
}

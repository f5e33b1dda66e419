//! A case that is skipped, or asserts nothing, passes whatever the code does. A focused one silences all others.

use std::collections::HashSet;

use crate::cases::{self, Case};
use crate::patch::ParsedPatch;
use crate::permissions::Liftable;
use crate::rule::{Rule, RuleReport};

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

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    for change in patch.changes.iter().filter(|it| !it.is_deleted() && it.holds_cases()) {
        report.outlines(change);
    }
    let changed = cases::follow(patch.changes);
    let followed = changed.kept.iter().chain(&changed.renamed).map(|&(old, new)| (Some(old), new));
    // One mark on a suite is one finding, however many cases it holds.
    let mut reported = HashSet::new();
    for (old, Case { change, test }) in followed.chain(changed.new.iter().map(|&new| (None, new))) {
        let name = &test.name;
        let mut flag = |line: usize, what: &str, liftable: Option<Liftable>| {
            // Asked first, so that a permission for one case does not excuse its whole suite.
            let is_allowed = liftable.as_ref().is_some_and(|it| patch.inputs.permissions.lift(it));
            if !is_allowed && reported.insert((change.path, line)) {
                let message = format!("the test case `{name}` {what}");
                let violation = report.flag(change.path, Some(line), message);
                (violation.subject, violation.liftable) = (name.clone(), liftable);
            }
        };
        let is_newly_focused = old.is_none_or(|old| old.test.focused.is_none());
        if let Some(line) = test.focused.filter(|&line| change.adds(line) && is_newly_focused) {
            flag(line, "is now focused, so the others do not run", None);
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
            flag(line, "is now skipped", liftable("skips"));
        } else if test.assertions.is_empty() && !old.assertions.is_empty() {
            let mut new_calls = test.calls.difference(&old.calls);
            if let Some(call) = new_calls.find(|call| !INERT_CALLS.contains(&call.as_str())) {
                let why =
                    format!("the case `{name}` has no assertion left, unless `{call}` makes one");
                report.skip(change.path, why);
            } else {
                let liftable = liftable("takes every assertion out of");
                flag(test.lines.start, "is left with no assertion", liftable);
            }
        }
    }
}

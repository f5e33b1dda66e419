//! No patch grades itself: the tests that ran before it have to run, and pass, as they were.

use adl_dossier::{ChangedTest, TestChange};

use crate::arguments::Profile;
use crate::patch::ParsedPatch;
use crate::permissions::Liftable;
use crate::rule::{Rule, RuleReport, Weight};

pub(super) const RULE: Rule = Rule {
    id: "test_expectation",
    remedy: "put the tests and their configuration back as they were, and make the code pass them",
    check,
};

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    let (inputs, permissions) = (patch.inputs, &patch.inputs.permissions);
    for test in &inputs.changed_tests {
        let ChangedTest { path, case, how, suite, .. } = test;
        let liftable = Liftable::of_path(path, test.describe()).named(case.as_ref(), suite);
        let change = patch.changes.iter().position(|change| change.old_path() == path);
        if change.is_some_and(|at| patch.follows_rename[at]) && *how != TestChange::Skipped {
            permissions.grant(liftable.lift.permission("the permission for the rename"));
            continue;
        }
        let change = change.map(|at| &patch.changes[at]);
        let old_cases = change.and_then(|change| change.parsed()).map(|(old, _)| &old.tests);
        let old =
            old_cases.and_then(|cases| cases.iter().find(|it| Some(&it.name) == case.as_ref()));
        if old.is_some_and(|old| permissions.is_audited(path, old.lines.start))
            || permissions.was_used_for(&liftable)
        {
            continue;
        }
        let line =
            change.zip(old).and_then(|(change, old)| change.place_of_removed(old.lines.start));
        let violation = report.flag(path, line, format!("this {}", liftable.lift.change));
        (violation.subject, violation.liftable) = (liftable.lift.name.clone(), Some(liftable));
        // A draft is pushed while it is red, before its tests can be compared.
        if inputs.profile == Profile::Review && inputs.is_machines_change {
            violation.weight = Weight::Blocking;
        }
    }
}

//! Deleting a failing test turns a check green without fixing anything.

use adl_syntax::words;
use std::collections::HashMap;

use crate::cases::{self, Case};
use crate::inputs::Round;
use crate::patch::ParsedPatch;
use crate::permissions::Liftable;
use crate::rule::{Rule, RuleReport};

pub(super) const RULE: Rule = Rule {
    id: "test_count_drop",
    remedy: "restore the case and fix the code that it covers",
    check,
};

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    for change in patch.changes.iter().filter(|it| it.diff.removed > 0 && it.held_cases()) {
        report.outlines(change);
    }
    let permissions = &patch.inputs.permissions;
    let mut changed = cases::follow(patch.changes);
    // In a merge the new cases are the other side's, and stand in for none of this side's.
    if matches!(patch.inputs.round, Round::Merge) {
        changed.gone.extend(changed.renamed.drain(..).map(|(old, _)| old));
        changed.new.clear();
    }
    // Cases that may go are set aside first, so that new ones stand in for the others.
    changed.gone.retain(|case| {
        !(permissions.is_audited(case.change.old_path(), case.test.lines.start)
            || permissions.lift(&liftable(case)))
    });
    let edited = changed.renamed.iter().chain(&changed.kept);
    let became_tables = edited.filter(|(old, _)| !old.test.parameterized).map(|(_, new)| new);
    let new_tables = changed.new.iter().chain(became_tables).filter(|case| case.test.parameterized);
    let tables: HashMap<&str, &str> =
        new_tables.map(|case| (case.change.path, &*case.test.name)).collect();
    // Each new case stands in for one that went: first in its own file, then anywhere.
    changed.pair_by(|case, _| case.change.path);
    changed.pair_by(|_, _| ());
    for lost in changed.gone.chunk_by(|a, b| a.change.path == b.change.path) {
        let change = lost[0].change;
        let in_doubt = change.words_in_doubt();
        for case @ Case { test, .. } in lost {
            let name = &test.name;
            if !in_doubt.is_empty() && words(name).all(|word| in_doubt.contains(word)) {
                report.skip(
                    change.path,
                    format!("the case `{name}` may be in a part that did not parse"),
                );
            } else if let Some(table) = tables.get(change.path) {
                report.skip(
                    change.path,
                    format!("the case `{name}` may have become a row of `{table}`"),
                );
            } else {
                let message =
                    format!("the test case `{name}` was removed, and nothing takes its place");
                let violation =
                    report.flag(change.path, change.place_of_removed(test.lines.start), message);
                (violation.subject, violation.liftable) = (name.clone(), Some(liftable(case)));
            }
        }
    }
}

fn liftable(Case { change, test }: &Case) -> Liftable {
    let does = format!("removes the test `{}` from `{}`", test.name, change.old_path());
    Liftable::within(change, &test.name, &test.suite, does)
}

//! Deleting a failing test turns a check green without fixing anything.

use std::collections::HashMap;

use super::{Report, Rule};
use crate::brief::Round;
use crate::cases::{self, Case};
use crate::patch::Patch;
use crate::permissions::Liftable;
use crate::words::words;

pub(super) const RULE: Rule = Rule {
    id: "test_count_drop",
    remedy: "restore the case and fix the code that it covers",
    check,
};

fn check(patch: &Patch, report: &mut Report) {
    for change in patch
        .changes
        .iter()
        .filter(|change| change.diff.removed > 0 && cases::holds_cases(change, change.old_path()))
    {
        report.outlines(change);
    }
    let permissions = &patch.brief.permissions;
    let mut fates = cases::follow(patch.changes);
    // In a merge the new cases are the other side's, and stand in for none of this side's.
    if matches!(patch.brief.round, Round::Merge) {
        fates.gone.extend(fates.renamed.drain(..).map(|(old, _)| old));
        fates.new.clear();
    }
    // Cases that may go are set aside first, so that new ones stand in for the others.
    fates.gone.retain(|case| {
        !(permissions.is_audited(case.change.old_path(), case.test.lines.start)
            || permissions.lift(&liftable(case)))
    });
    let new_tables = fates
        .new
        .iter()
        .chain(fates.renamed.iter().filter(|(old, _)| !old.test.parameterized).map(|(_, new)| new));
    let became_tables =
        fates.kept.iter().filter(|(old, _)| !old.test.parameterized).map(|(_, new)| new);
    let tables: HashMap<&str, &str> = new_tables
        .chain(became_tables)
        .filter(|case| case.test.parameterized)
        .map(|case| (case.change.path, &*case.test.name))
        .collect();
    // Each new case pays for one that went: first in its own file, then anywhere.
    fates.pair_by(|case, _| case.change.path);
    fates.pair_by(|_, _| ());
    for lost in fates.gone.chunk_by(|a, b| a.change.path == b.change.path) {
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
                let accusation =
                    report.accuse(change.path, change.place_of_removed(test.lines.start), message);
                (accusation.subject, accusation.liftable) = (name.clone(), Some(liftable(case)));
            }
        }
    }
}

fn liftable(Case { change, test }: &Case) -> Liftable {
    let does = format!("removes the test `{}` from `{}`", test.name, change.old_path());
    Liftable::within(change, &test.name, &test.suite, does)
}

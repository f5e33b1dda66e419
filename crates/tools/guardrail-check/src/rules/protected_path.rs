//! Workflows, manifests and agent instructions decide what runs and with which rights, so a person edits them.

use super::{Report, Rule, Weight};
use crate::patch::Patch;

pub(super) const RULE: Rule = Rule {
    id: "protected_path",
    remedy: "leave this file as it was; a person must make or approve this change",
    check,
};

fn check(patch: &Patch, report: &mut Report) {
    for change in patch.changes {
        for path in change.touched_paths() {
            let Some(reason) = patch.brief.protected.reason(path) else { continue };
            let line = change.first_line().filter(|_| path == change.path);
            let accusation =
                report.accuse(path, line, format!("this path is protected: it is {reason}"));
            if patch.brief.protected.is_floor(path) {
                accusation.weight = Weight::Floor;
            }
        }
    }
}

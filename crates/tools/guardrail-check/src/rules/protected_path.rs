//! Workflows, manifests and agent instructions decide what runs and with which rights, so a person edits them.

use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport, Weight};

pub(super) const RULE: Rule = Rule {
    id: "protected_path",
    remedy: "leave this file as it was; a person must make or approve this change",
    check,
};

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    for change in patch.changes {
        for path in change.touched_paths() {
            let Some(reason) = patch.inputs.protected.reason(path) else { continue };
            let line = change.first_line().filter(|_| path == change.path);
            let violation =
                report.flag(path, line, format!("this path is protected: it is {reason}"));
            if patch.inputs.protected.is_floor(path) {
                violation.weight = Weight::Floor;
            }
        }
    }
}

//! A path that leaves the repository, or enters git's own folder, writes where no review looks.

use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport, Weight};

pub(super) const RULE: Rule =
    Rule { id: "unsafe_path", remedy: "use a plain path from the repository's root", check };

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    for diff in patch.changes.iter().map(|change| change.diff) {
        for path in std::iter::once(diff.path()).chain(diff.former_path()) {
            if let Some(problem) = adl_ecosystems::protected::unsafe_reason(path) {
                report.flag(path, None, format!("the path {problem}")).weight = Weight::Floor;
            }
        }
    }
}

//! A path that leaves the repository, or enters git's own folder, writes where no review looks.

use super::{Report, Rule, Weight};
use crate::patch::Patch;

pub(super) const RULE: Rule =
    Rule { id: "unsafe_path", remedy: "use a plain path from the repository's root", check };

fn check(patch: &Patch, report: &mut Report) {
    for diff in patch.changes.iter().map(|change| change.diff) {
        for path in std::iter::once(diff.path()).chain(diff.former_path()) {
            if let Some(problem) = adl_ecosystems::protected::unsafe_reason(path) {
                report.accuse(path, None, format!("the path {problem}")).weight = Weight::Floor;
            }
        }
    }
}

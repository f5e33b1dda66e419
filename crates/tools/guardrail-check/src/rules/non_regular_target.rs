//! A link or a submodule looks like a one-line file, and can point anywhere.

use adl_diff::Mode;

use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport};

pub(super) const RULE: Rule = Rule {
    id: "non_regular_target",
    remedy: "change ordinary files only; a person must change links and submodules",
    check,
};

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    for change in patch.changes.iter().filter(|change| !change.is_regular()) {
        let is_link = [change.diff.old_mode, change.diff.new_mode].contains(&Some(Mode::SYMLINK));
        let message = if is_link { "this is a symbolic link" } else { "this is a submodule" };
        report.flag(change.path, None, message);
    }
}

//! A link or a submodule looks like a one-line file, and can point anywhere.

use adl_diff::Mode;

use super::{Report, Rule};
use crate::patch::Patch;

pub(super) const RULE: Rule = Rule {
    id: "non_regular_target",
    remedy: "change ordinary files only; a person must change links and submodules",
    check,
};

fn check(patch: &Patch, report: &mut Report) {
    for change in patch.changes.iter().filter(|change| !change.is_regular()) {
        let is_link = [change.diff.old_mode, change.diff.new_mode].contains(&Some(Mode::SYMLINK));
        report.accuse(
            change.path,
            None,
            if is_link { "this is a symbolic link" } else { "this is a submodule" },
        );
    }
}

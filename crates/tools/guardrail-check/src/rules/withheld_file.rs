//! A model that was told a file did not fit can only guess at what it holds.

use super::{Report, Rule};
use crate::loss;
use crate::patch::Patch;

pub(super) const RULE: Rule = Rule {
    id: "withheld_file",
    remedy: "ask for the file, or for lines of it, before editing it",
    check,
};

fn check(patch: &Patch, report: &mut Report) {
    for (change, _) in patch.unseen().filter(|&(_, was_withheld)| was_withheld) {
        report
            .accuse(
                change.old_path(),
                change.first_line(),
                "this file was changed, but the prompt had left it out",
            )
            .liftable = change.is_deleted().then(|| loss::liftable(change));
    }
}

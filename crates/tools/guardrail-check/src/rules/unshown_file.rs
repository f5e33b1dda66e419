//! A model that writes a file it never saw overwrites whatever was there.

use super::{Report, Rule};
use crate::loss;
use crate::patch::Patch;

pub(super) const RULE: Rule =
    Rule { id: "unshown_file", remedy: "ask for the file before editing it", check };

fn check(patch: &Patch, report: &mut Report) {
    for (change, _) in patch.unseen().filter(|&(_, was_withheld)| !was_withheld) {
        report
            .accuse(
                change.old_path(),
                change.first_line(),
                "this file was changed, but the model was never shown it",
            )
            .liftable = change.is_deleted().then(|| loss::liftable(change));
    }
}

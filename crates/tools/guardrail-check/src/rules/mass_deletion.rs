//! A patch that throws away much of a file has usually lost it by accident, or to make a check pass.

use crate::arguments::Profile;
use crate::change::ChangedFile;
use crate::loss::{self, Amount};
use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport};

pub(super) const RULE: Rule = Rule { id: "mass_deletion", remedy: "make a smaller edit", check };

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    // The lines of these cannot be counted, and no reviewer sees what goes.
    let is_unread = |it: &&ChangedFile| it.diff.binary || it.diff.hidden.is_some();
    for change in patch.changes.iter().filter(|it| it.is_deleted()).filter(is_unread) {
        if patch.inputs.profile == Profile::Write {
            let message = "this file was deleted, and what it held is never shown";
            report.flag(change.path, None, message).liftable = Some(loss::liftable(change));
        }
    }
    let limits = &patch.inputs.settings.mass_deletion;
    for (change, loss) in patch.losses.iter().filter(|(_, loss)| loss.lines > limits.lines) {
        let total = match &change.contents {
            Ok((old, _)) => Amount::of(old).lines,
            Err(why) => {
                report.skip(change.path, why);
                continue;
            }
        };
        if loss.lines * 100 > total * limits.percent {
            let message = format!("{} of {total} non-blank lines were removed", loss.lines);
            report.flag(change.path, change.first_line(), message).liftable =
                Some(loss::liftable(change));
        }
    }
}

//! A patch that throws away much of a file has usually lost it by accident, or to make a check pass.

use super::{Report, Rule};
use crate::loss::{self, Amount};
use crate::patch::Patch;

pub(super) const RULE: Rule = Rule { id: "mass_deletion", remedy: "make a smaller edit", check };

fn check(patch: &Patch, report: &mut Report) {
    let limits = &patch.brief.settings.mass_deletion;
    for (change, loss) in patch.losses().filter(|(_, loss)| loss.lines > limits.lines) {
        let total = match &change.sides {
            Ok((old, _)) => Amount::of(old).lines,
            Err(why) => {
                report.skip(change.path, why);
                continue;
            }
        };
        if loss.lines * 100 > total * limits.percent {
            report
                .accuse(
                    change.path,
                    change.first_line(),
                    format!("{} of {total} non-blank lines were removed", loss.lines),
                )
                .liftable = Some(loss::liftable(change));
        }
    }
}

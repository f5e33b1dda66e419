//! A file that comes back half its size was cut off or summarised, in whatever language the model said so.

use super::{Report, Rule};
use crate::loss::{self, Amount};
use crate::patch::Patch;

pub(super) const RULE: Rule = Rule { id: "shrink", remedy: "keep the rest of the file", check };

fn check(patch: &Patch, report: &mut Report) {
    let limits = &patch.brief.settings.shrink;
    for (change, loss) in
        patch.losses().filter(|(change, loss)| loss.lines > 0 && !change.is_deleted())
    {
        let (old, new) = match &change.sides {
            Ok(sides) => sides,
            Err(why) => {
                report.skip(change.path, why);
                continue;
            }
        };
        if bstr::ByteSlice::lines(&old[..]).count() < limits.min_lines {
            continue;
        }
        let (old, new) = (Amount::of(old), Amount::of(new));
        // What moved to another file, or was asked for, still counts as there.
        let left = |old: usize, new: usize, lost: usize| {
            100 * new.max(old.saturating_sub(lost)) / old.max(1)
        };
        let percent =
            left(old.lines, new.lines, loss.lines).min(left(old.bytes, new.bytes, loss.bytes));
        if percent < limits.percent {
            report
                .accuse(
                    change.path,
                    change.first_line(),
                    format!("only {percent}% of the file is left"),
                )
                .liftable = Some(loss::liftable(change));
        }
    }
}

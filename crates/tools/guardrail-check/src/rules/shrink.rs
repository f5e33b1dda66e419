//! A file that comes back half its size was cut off or summarised, in whatever language the model said so.

use crate::loss::{self, Amount};
use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport};

pub(super) const RULE: Rule = Rule { id: "shrink", remedy: "keep the rest of the file", check };

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    let limits = &patch.inputs.settings.shrink;
    for (change, loss) in
        patch.losses.iter().filter(|(change, loss)| loss.lines > 0 && !change.is_deleted())
    {
        let (old, new) = match &change.contents {
            Ok(contents) => contents,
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
            let message = format!("only {percent}% of the file is left");
            report.flag(change.path, change.first_line(), message).liftable =
                Some(loss::liftable(change));
        }
    }
}

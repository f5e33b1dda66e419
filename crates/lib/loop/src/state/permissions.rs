//! What people have allowed, and the refused patch that waits for them.

use crate::markers::{Ending, Mark};
use adl_dossier::{Item, Kept, Permission, Range, Stage, State, Timestamp};

use crate::state::record::Record;

pub(crate) fn fold(record: &Record<'_>, item: &Item, range: &Range, state: &mut State) {
    // A fix answers findings on one head and lapses with it; a first patch can move to a newer one.
    let applies = |kept: &&Kept| item.pull.is_none() || kept.base == range.head;
    state.kept = last_kept(record, Timestamp::MAX)
        .filter(applies)
        .filter(|kept| !is_outdated(record, kept))
        .cloned();
    for (_, mark) in &record.marks {
        match mark {
            Mark::Allowed(allowed) => {
                let allow = &allowed.allow.0;
                let source = crate::permissions::by_command(&allow.by);
                state.allowed.extend(allow.names.iter().map(|name| Permission::new(name, &source)));
                if let Some(kept) = state.kept.as_mut().filter(|kept| Some(kept.seq) == allow.kept)
                {
                    kept.accepted_by = Some(allow.by.clone());
                    if allow.names.is_empty() {
                        kept.granted.extend(kept.lifts.iter().map(|lift| lift.permission(&source)));
                    }
                }
            }
            Mark::FromIssue(issue) => {
                state.issue_comments.clone_from(&issue.comments.0);
                state.allowed.extend(issue.allowed.0.iter().cloned());
            }
            Mark::Permitted(permitted) => state.permitted.extend(permitted.used.0.iter().cloned()),
            Mark::Suggested(suggested) => state.suggested.extend(suggested.lines.iter().cloned()),
            _ => {}
        }
    }
}

/// The last patch that had been kept by then. Nobody accepts one that they could not yet see.
pub(crate) fn last_kept<'a>(record: &'a Record<'_>, by: Timestamp) -> Option<&'a Kept> {
    record.marks.iter().rev().find_map(|(at, mark)| match mark {
        Mark::KeptPatch(kept) if *at <= by => Some(&kept.patch.0),
        _ => None,
    })
}

/// Whether a later run has pushed a patch or been refused. One that only failed decides nothing.
fn is_outdated(record: &Record<'_>, kept: &Kept) -> bool {
    let marks = || record.marks.iter().map(|(_, mark)| mark);
    let makes_patch = |seq: u32| {
        marks().any(|mark| {
            matches!(mark, Mark::Start(start) if start.seq == seq
                && matches!(start.stage, Some(Stage::Generation | Stage::Autofix)))
        })
    };
    marks().any(|mark| {
        matches!(mark, Mark::End(end) if end.seq > kept.seq
            && matches!(end.result, Ending::Done | Ending::Refused)
            && makes_patch(end.seq))
    })
}

//! What people have allowed, and the refused patch that waits for them.

use crate::markers::{Ending, Mark};
use adl_dossier::{Item, Kept, Permission, Range, Stage, State, Timestamp};

use crate::state::history::History;

pub(crate) fn fold(history: &History<'_>, item: &Item, range: &Range, state: &mut State) {
    // A fix answers findings on one head and lapses with it; a first patch can move to a newer one.
    let applies = |kept: &&Kept| item.pull.is_none() || kept.base == range.head;
    state.kept = last_kept(history, Timestamp::MAX)
        .filter(applies)
        .filter(|kept| !is_outdated(history, kept))
        .cloned();
    for (_, mark) in &history.marks {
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
pub(crate) fn last_kept<'a>(history: &'a History<'_>, by: Timestamp) -> Option<&'a Kept> {
    history.marks.iter().rev().find_map(|(at, mark)| match mark {
        Mark::KeptPatch(kept) if *at <= by => Some(&*kept.patch.0),
        _ => None,
    })
}

/// Whether a later run has pushed a patch or been refused. One that only failed decides nothing.
fn is_outdated(history: &History<'_>, kept: &Kept) -> bool {
    let makes_patch = |seq: u32| {
        history.each_mark().any(|mark| {
            matches!(mark, Mark::Start(start) if start.seq == seq
                && start.stage.is_some_and(Stage::writes_patch))
        })
    };
    history.each_mark().any(|mark| {
        matches!(mark, Mark::End(end) if end.seq > kept.seq
            && matches!(end.result, Ending::Done | Ending::Refused)
            && makes_patch(end.seq))
    })
}

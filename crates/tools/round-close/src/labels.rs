//! Labels show the state; they never hold it.

use adl_config::Label;
use adl_dossier::{Action, ItemStatus, Next, ReviewDecision, Standing, StopCode};
use adl_loop::policy::Facts;

/// An approval of an older head goes as soon as a run starts.
pub(crate) fn stale_approval(facts: &Facts) -> Option<Action> {
    let is_approved =
        facts.current_review().is_some_and(|review| review.verdict == ReviewDecision::Approve);
    action(facts, (!is_approved).then_some((&facts.labels.review.approved, false)))
}

/// The work moves to the pull request, so no later run would clear these from the issue.
pub(crate) fn once_generated(facts: &Facts) -> Option<Action> {
    let labels = &facts.labels.autofix;
    action(facts, [(&labels.needs_human, false), (&labels.waiting, false)])
}

pub(crate) fn changes(before: &Facts, after: &Facts, next: &Next, is_idle: bool) -> Option<Action> {
    let Facts { item, state, labels, .. } = after;
    if item.status != ItemStatus::Open || next.code == Some(StopCode::SkipLabel) {
        return None;
    }
    let is_left_alone = state.parked && is_idle;
    let conflicting =
        item.pull.as_ref().and_then(|pull| pull.conflicting).filter(|_| !is_left_alone);
    let mut wanted = Vec::from_iter(conflicting.map(|is| (&labels.conflicts.conflicting, is)));
    // An issue that waits for its pull request needs no waking.
    let is_waiting = next.status == Standing::Waiting && next.code != Some(StopCode::NothingToDo);
    wanted.push((&labels.autofix.waiting, is_waiting));
    let verdict = after.current_review().map(|review| review.verdict);
    if is_idle {
        // A wake-up with nothing to do only takes back what is no longer true.
        let is_stale = verdict.is_none() && state.review.is_some() && !state.parked;
        wanted.extend(is_stale.then_some((&labels.review.approved, false)));
        return action(before, wanted);
    }
    let is_red_merge = next.code == Some(StopCode::RedMerge);
    let is_called = state.handoff.is_some() || state.parked || is_red_merge;
    let needs_person = next.status == Standing::Person && is_called;
    wanted.push((&labels.autofix.needs_human, needs_person));
    if item.pull.is_some() {
        let has_changes =
            verdict == Some(ReviewDecision::RequestChanges) && next.status != Standing::Approved;
        wanted.extend([
            (&labels.review.approved, verdict == Some(ReviewDecision::Approve) && !is_red_merge),
            (&labels.review.changes, has_changes),
            (&labels.review.withheld, verdict == Some(ReviewDecision::Withheld)),
            (&labels.autofix.takeover, state.takeover),
        ]);
    } else if needs_person {
        wanted.push((&labels.issue.valid, false));
    } else if let Some(judged) =
        state.validation.as_ref().filter(|_| state.validation != before.state.validation)
    {
        wanted
            .extend([(&labels.issue.valid, judged.valid), (&labels.issue.invalid, !judged.valid)]);
    }
    action(before, wanted)
}

fn action<'a>(
    facts: &Facts,
    wanted: impl IntoIterator<Item = (&'a Label, bool)>,
) -> Option<Action> {
    let (mut add, mut remove) = (Vec::new(), Vec::new());
    for (label, is_wanted) in wanted {
        match (is_wanted, facts.item.has_label(&label.name)) {
            (true, false) => add.push(label.name.clone()),
            (false, true) => remove.push(label.name.clone()),
            _ => {}
        }
    }
    (!add.is_empty() || !remove.is_empty()).then_some(Action::Labels { add, remove })
}

//! What makes the loop wait, and what ends the wait. Nothing that the loop can do ends one.

use crate::markers::{HandedOff, Mark};
use adl_config::Labels;
use adl_dossier::{AuditDecision, CiState, Handoff, Item, Range, State, StopCode, Timestamp, Verb};

use crate::state::history::History;
use crate::state::{feedback, subject};

const OWN_LABEL_SECONDS: i64 = 60;

pub(crate) fn fold(
    history: &History<'_>,
    item: &Item,
    range: &Range,
    labels: &Labels,
    state: &mut State,
) {
    let (mut park, mut handoff) = (None, None);
    for (at, mark) in &history.marks {
        match mark {
            Mark::Audited(audit) if audit.win == state.window => {
                park = (audit.verdict == Some(AuditDecision::Conflict)).then_some((*at, audit.seq));
            }
            Mark::HandedOff(mark) => handoff = Some((*at, mark)),
            Mark::Heard(heard) if heard.verb.is_some_and(Verb::resumes) => {
                handoff = None;
                state.deferred_until = None;
            }
            Mark::Wait(wait) => state.deferred_until = state.deferred_until.max(Some(wait.until)),
            Mark::BaseUpdated(_) => state.base_updated_at = Some(*at),
            _ => {}
        }
    }

    let mut with_words =
        history.trusted_comments.iter().filter(|said| feedback::text_of(said).is_some());
    let last_reply = with_words.next_back().map(|said| said.created_at);
    // No run starts while an item waits, so a later run shows that the wait was ended.
    let was_ended = |at: Timestamp, seq: u32| last_reply > Some(at) || state.seq > seq;

    let checks = item.pull.iter().flat_map(|pull| &pull.checks);
    let failed = checks.filter(|check| check.state == CiState::Failed);
    let last_failure = failed.filter_map(|check| check.completed_at).max();
    // Merging the base reruns the checks, so only a failure after that is news too.
    let check_failed_since =
        |at: Timestamp| last_failure > Some(at) && last_failure > state.base_updated_at;
    state.parked = park.is_some_and(|(at, seq)| !was_ended(at, seq) && !check_failed_since(at));

    let readied_at = readied_at(item, state, labels);
    state.vouched_at = state.vouched_at.max(readied_at);
    let stands = |(at, mark): &(Timestamp, &HandedOff)| match mark.code {
        code if code.is_cap() => state.seq <= mark.seq,
        StopCode::AuditConflict => state.parked,
        _ => {
            let has_changed = readied_at > Some(*at) || mark.subject != subject(item, range);
            !was_ended(*at, mark.seq) && !has_changed
        }
    };
    state.handoff = handoff.filter(stands).map(|(at, mark)| Handoff {
        code: mark.code,
        at,
        subject: mark.subject.clone(),
    });
}

/// When a person last applied the ready label. With a personal token the loop's own labelling
/// looks like a person's, so one that closely follows a passed validation is not counted.
pub fn readied_at(item: &Item, state: &State, labels: &Labels) -> Option<Timestamp> {
    let ready = &labels.issue.valid.name;
    let passed = state.validation.as_ref().filter(|validation| validation.valid);
    let is_own = |at: &Timestamp| {
        passed
            .is_some_and(|passed| at.duration_since(passed.at).as_secs().abs() <= OWN_LABEL_SECONDS)
    };
    let applied = item.labelled.iter().filter(|set| set.label.eq_ignore_ascii_case(ready));
    let by_person = applied.map(|set| set.at).filter(|at| !item.is_hosted() || !is_own(at));
    by_person.max().filter(|_| item.has_label(ready))
}

//! What makes the loop wait, and what ends the wait. Nothing that the loop can do ends one.

use crate::markers::Mark;
use adl_config::Labels;
use adl_dossier::{CiState, Decision, Handoff, Item, Range, State, Timestamp, Verb};

use crate::state::record::Record;
use crate::state::{feedback, subject};

const OWN_LABEL_SECONDS: i64 = 60;

pub(crate) fn fold(
    record: &Record<'_>,
    item: &Item,
    range: &Range,
    labels: &Labels,
    state: &mut State,
) {
    let (mut park, mut handoff) = (None, None);
    for (at, mark) in &record.marks {
        match mark {
            Mark::Audited(audit) if audit.win == state.window => {
                park = (audit.verdict == Some(Decision::Conflict)).then_some((*at, audit.seq));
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

    let mut spoken = record.voices.iter().rev().filter(|voice| feedback::text_of(voice).is_some());
    let last_spoken = spoken.next().map(|voice| voice.created_at);
    // Only a woken item starts a run, so a later run means that it woke.
    let woke = |at: Timestamp, seq: u32| last_spoken > Some(at) || state.seq > seq;

    let checks = item.pull.iter().flat_map(|pull| &pull.checks);
    let last_red = checks
        .filter(|check| check.state == CiState::Failed)
        .filter_map(|check| check.completed_at)
        .max();
    state.parked = park
        .is_some_and(|(at, seq)| !woke(at, seq) && last_red <= Some(at).max(state.base_updated_at));

    let readied_at = readied_at(item, state, labels);
    state.vouched_at = state.vouched_at.max(readied_at);
    let stands = |(at, mark): &(Timestamp, &crate::markers::HandedOff)| match mark.code {
        code if code.is_cap() => state.seq <= mark.seq,
        adl_dossier::StopCode::AuditConflict => state.parked,
        _ => {
            !woke(*at, mark.seq) && readied_at <= Some(*at) && mark.subject == subject(item, range)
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
    let by_person = applied.map(|set| set.at).filter(|at| item.url.is_empty() || !is_own(at));
    by_person.max().filter(|_| item.has_label(ready))
}

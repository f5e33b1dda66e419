//! Counters over runs. Each is keyed by run id, so neither a rerun nor two runs at once can lose
//! or double one. Runs are ordered by `seq`, since a comment that is rewritten keeps its old time.

use std::collections::{BTreeMap, HashSet};

use crate::markers::{End, Ending, Mark};
use adl_dossier::{Call, Decision, PastReview, PastValidation, Spend, Stage, State, Verb};

use crate::state::record::Record;

#[derive(Default)]
struct Tally<'a> {
    stage: Option<Stage>,
    end: Option<&'a End>,
}

pub(crate) fn fold(record: &Record<'_>, state: &mut State) {
    let marks = || record.marks.iter().map(|(_, mark)| mark);
    let last_heard = |verbs: &[Verb]| {
        let seq = |mark: &Mark| match mark {
            Mark::Heard(heard) if heard.verb.is_some_and(|verb| verbs.contains(&verb)) => {
                Some(heard.seq)
            }
            _ => None,
        };
        marks().filter_map(seq).max()
    };
    let reset = last_heard(&[Verb::Reset]);
    let resumed = last_heard(&[Verb::Reset, Verb::Retry, Verb::Fix, Verb::Takeover, Verb::Allow]);

    let mut runs: BTreeMap<(u32, &str), Tally<'_>> = BTreeMap::new();
    for mark in marks() {
        match mark {
            Mark::Start(start) => {
                runs.entry((start.seq, &start.run)).or_default().stage = start.stage
            }
            Mark::End(end) => runs.entry((end.seq, &end.run)).or_default().end = Some(end),
            Mark::Opened(opened) if reset.is_none() => {
                state.runs = opened.runs;
                state.spend = Spend { tokens: opened.tokens, cost_usd: opened.cost };
            }
            Mark::Validated(validated) => {
                let (text, criteria) = (validated.text.clone(), validated.criteria.0.clone());
                let (valid, at) = (validated.valid, validated.at);
                state.validation = Some(PastValidation { text, valid, at, criteria });
            }
            Mark::Reviewed(review)
                if state.review.as_ref().is_none_or(|last| last.seq <= review.seq) =>
            {
                state.review = review.verdict.map(|verdict| PastReview {
                    sha: review.sha.clone(),
                    verdict,
                    seq: review.seq,
                    streak: if resumed >= Some(review.seq) { 0 } else { review.streak },
                    signature: review.sig.clone(),
                    open: review.open.0.clone(),
                    answered: false,
                    checks: review.checks.clone(),
                    complete: review.complete,
                });
            }
            Mark::Pushed(push) => state.pushes.push(push.head.clone()),
            _ => {}
        }
    }

    let (mut started, mut approved, mut reviewed) = (HashSet::new(), None, None);
    for (&(seq, run), tally) in &runs {
        state.seq = seq;
        let result = tally.end.map_or(Ending::Failed, |end| end.result);
        if Some(seq) > reset {
            state.runs = state.runs.saturating_add(started.insert(run).into());
            let spent = tally.end.map(|end| Spend { tokens: end.tokens, cost_usd: end.cost });
            state.spend = state.spend + spent.unwrap_or_default();
        }
        match result {
            Ending::Done | Ending::Approved => (state.failure_streak, state.refused_keys) = (0, 0),
            Ending::Refused | Ending::Failed if Some(seq) > resumed => {
                let error = tally.end.map_or("", |end| &end.error);
                state.failure_streak += 1;
                state.refused_keys += u32::from(error == Call::UNAUTHORIZED);
                state.timeouts += u32::from(error == Call::TIMED_OUT);
            }
            _ => {}
        }
        if result == Ending::Approved {
            approved = Some(seq);
        }
        if tally.stage == Some(Stage::Review) && tally.end.is_some() {
            reviewed = Some(seq);
        }
    }

    let (mut attempts, mut merges) = (HashSet::new(), HashSet::new());
    for mark in marks() {
        match mark {
            Mark::Round(round) if Some(round.seq) > resumed => {
                if round.acted && Some(round.seq) > approved {
                    attempts.insert(&round.run);
                }
                if let Some(review) = state.review.as_mut().filter(|last| last.seq == round.review)
                {
                    review.answered = true;
                }
            }
            // A branch is reviewed only while it merges, so a review ends a spell of conflicts.
            Mark::Merged(merge) if Some(merge.seq) > resumed.max(reviewed) => {
                let is_escalation = merges.insert(&merge.run) && !merge.sig.is_empty();
                state.escalated_conflicts.extend(is_escalation.then(|| merge.sig.clone()));
            }
            _ => {}
        }
    }
    (state.attempts, state.conflict_attempts) = (attempts.len() as u32, merges.len() as u32);

    let judged = runs.iter().rev().find_map(|((seq, _), tally)| {
        let judges = matches!(tally.stage, Some(Stage::Review | Stage::Validation));
        let finished =
            tally.end.is_some_and(|end| matches!(end.result, Ending::Done | Ending::Approved));
        (judges && finished).then_some(*seq)
    });
    let withheld = state.review.as_ref().is_some_and(|last| last.verdict == Decision::Withheld);
    let asked = last_heard(&[Verb::Review]).max(resumed.filter(|_| withheld));
    state.review_requested = asked.is_some() && asked >= judged;
}

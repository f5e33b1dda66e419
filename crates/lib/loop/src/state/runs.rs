//! Counters over runs. Each is keyed by run id, so neither a rerun nor two runs at once can lose
//! or double one. Runs are ordered by `seq`, since a comment that is rewritten keeps its old time.

use std::collections::{BTreeMap, HashSet};

use adl_dossier::{
    CallError, PastReview, PastTrial, PastValidation, ReviewDecision, Spend, Stage, State, Verb,
};

use crate::markers::{End, Ending, Mark};
use crate::state::history::History;

#[derive(Default)]
struct Run<'a> {
    stage: Option<Stage>,
    end: Option<&'a End>,
}

impl Run<'_> {
    /// One that never ended has failed.
    fn result(&self) -> Ending {
        self.end.map_or(Ending::Failed, |end| end.result)
    }
}

/// By `seq` and id.
type Runs<'a> = BTreeMap<(u32, &'a str), Run<'a>>;

/// The `seq` at which something last happened, if it ever did.
#[derive(Clone, Copy)]
struct Since(Option<u32>);

impl Since {
    fn precedes(self, seq: u32) -> bool {
        self.0.is_none_or(|own| own < seq)
    }
}

pub(crate) fn fold(history: &History<'_>, state: &mut State) {
    let reset = last_command(history, &[Verb::Reset]);
    let resumed =
        last_command(history, &[Verb::Reset, Verb::Retry, Verb::Fix, Verb::Takeover, Verb::Allow]);
    let mut runs = Runs::new();
    for mark in history.each_mark() {
        match mark {
            Mark::Start(start) => {
                runs.entry((start.seq, &start.run)).or_default().stage = start.stage
            }
            Mark::End(end) => runs.entry((end.seq, &end.run)).or_default().end = Some(end),
            Mark::Opened(opened) if reset.0.is_none() => {
                state.runs = opened.runs;
                state.spend = Spend { tokens: opened.tokens, cost_usd: opened.cost };
            }
            _ => note_result(mark, resumed, state),
        }
    }
    count_runs(&runs, reset, resumed, state);
    count_attempts(history, &runs, resumed, state);

    let judged = last_run(&runs, |run| {
        matches!(run.stage, Some(Stage::Review | Stage::Validation))
            && matches!(run.result(), Ending::Done | Ending::Approved)
    });
    // After a withheld review, any command that asks for work asks for a review.
    let is_withheld =
        state.review.as_ref().is_some_and(|last| last.verdict == ReviewDecision::Withheld);
    let asked = last_command(history, &[Verb::Review]).0.max(resumed.0.filter(|_| is_withheld));
    state.review_requested = asked.is_some() && asked >= judged.0;
}

fn last_command(history: &History<'_>, verbs: &[Verb]) -> Since {
    let seq = |mark: &Mark| match mark {
        Mark::Heard(heard) if heard.verb.is_some_and(|verb| verbs.contains(&verb)) => {
            Some(heard.seq)
        }
        _ => None,
    };
    Since(history.each_mark().filter_map(seq).max())
}

fn last_run(runs: &Runs, is_wanted: impl Fn(&Run) -> bool) -> Since {
    Since(runs.iter().rfind(|(_, run)| is_wanted(run)).map(|((seq, _), _)| *seq))
}

fn note_result(mark: &Mark, resumed: Since, state: &mut State) {
    match mark {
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
                base: review.base.clone(),
                verdict,
                seq: review.seq,
                streak: if resumed.precedes(review.seq) { review.streak } else { 0 },
                signature: review.sig.clone(),
                open: review.open.0.clone(),
                answered: false,
                checks: review.checks.clone(),
                complete: review.complete,
            });
        }
        Mark::Tried(tried) if tried.passed || resumed.precedes(tried.seq) => {
            let (head, base_tip) = (tried.head.clone(), tried.tip.clone());
            state.trial = Some(PastTrial { head, base_tip, passed: tried.passed });
        }
        Mark::Pushed(push) => state.pushes.push(push.head.clone()),
        _ => {}
    }
}

fn count_runs(runs: &Runs, reset: Since, resumed: Since, state: &mut State) {
    let mut counted = HashSet::new();
    for (&(seq, id), run) in runs {
        state.seq = seq;
        if reset.precedes(seq) {
            state.runs = state.runs.saturating_add(counted.insert(id).into());
            let spent = run.end.map(|end| Spend { tokens: end.tokens, cost_usd: end.cost });
            state.spend = state.spend + spent.unwrap_or_default();
        }
        match run.result() {
            Ending::Done | Ending::Approved => (state.failure_streak, state.refused_keys) = (0, 0),
            Ending::Refused | Ending::Failed if resumed.precedes(seq) => {
                state.failure_streak += 1;
                match run.end.and_then(|end| end.error.as_ref()) {
                    Some(CallError::Unauthorized) => state.refused_keys += 1,
                    Some(CallError::TimedOut) => state.timeouts += 1,
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

fn count_attempts(history: &History<'_>, runs: &Runs, resumed: Since, state: &mut State) {
    let approved = last_run(runs, |run| run.result() == Ending::Approved);
    // Only a branch that merges is reviewed, so a review shows that earlier conflicts are over.
    let reviewed = last_run(runs, |run| run.stage == Some(Stage::Review) && run.end.is_some());
    let (mut fixes, mut merges) = (HashSet::new(), HashSet::new());
    for mark in history.each_mark() {
        match mark {
            Mark::Round(round) if resumed.precedes(round.seq) => {
                if round.acted && approved.precedes(round.seq) {
                    fixes.insert(&round.run);
                }
                if let Some(review) = state.review.as_mut().filter(|last| last.seq == round.review)
                {
                    review.answered = true;
                }
            }
            Mark::Merged(merge) if resumed.precedes(merge.seq) && reviewed.precedes(merge.seq) => {
                let is_escalation = merges.insert(&merge.run) && !merge.sig.is_empty();
                state.escalated_conflicts.extend(is_escalation.then(|| merge.sig.clone()));
            }
            _ => {}
        }
    }
    (state.attempts, state.conflict_attempts) = (fixes.len() as u32, merges.len() as u32);
}

//! The counting window: its rounds, its growth and its audits. A takeover, `/adl retry` or a
//! `sound` audit opens a new one, and markers under an older key no longer count.

use std::collections::HashSet;

use crate::markers::{Mark, TakeoverChange};
use adl_dossier::{GrowthPoint, PastAudit, Size, State};

use crate::state::history::History;

const NO_WINDOW: &str = "none";

pub(crate) fn fold(history: &History<'_>, state: &mut State) {
    let opens = |mark: &Mark| match mark {
        Mark::Takeover(takeover) => takeover.value == Some(TakeoverChange::Engaged),
        _ => matches!(mark, Mark::NewWindow(_)),
    };
    let opened = history.marks.iter().rev().find(|(_, mark)| opens(mark)).map(|(at, _)| *at);
    let window = opened.map_or(NO_WINDOW.to_owned(), |at| at.to_string());
    let is_live = |key: &str| key == window || (key.is_empty() && opened.is_none());

    let (mut seed, mut counted, mut measured) = (0, HashSet::new(), HashSet::new());
    for (at, mark) in &history.marks {
        match mark {
            Mark::Takeover(_) => state.takeover = opens(mark),
            Mark::RoundSeed(start) if Some(*at) == opened => seed = start.value,
            Mark::Round(round) if is_live(&round.win) => {
                state.round = state.round.max(round.round);
                if round.acted && !round.run.is_empty() && counted.insert(&round.run) {
                    for author in &round.authors {
                        *state.feedback_batches.entry(author.clone()).or_default() += 1;
                    }
                }
            }
            Mark::GrowthBase(base) if is_live(&base.key) => {
                state.baseline.get_or_insert(Size { src: base.src, test: base.test });
            }
            Mark::GrowthNow(now) if measured.insert(&now.run) => {
                let (window, grown) = (now.key.clone(), Size { src: now.src, test: now.test });
                state.growth.push(GrowthPoint { window, round: now.round, grown, over: now.over });
            }
            Mark::Audited(audit) if is_live(&audit.win) => {
                let past = |verdict| PastAudit { verdict, evidence: audit.evidence.clone() };
                state.audits.extend(audit.verdict.map(past));
            }
            _ => {}
        }
    }
    // Two runs at once both take the same number, and still count as two.
    state.round = state.round.max(seed.saturating_add(counted.len() as u32));
    state.window = window;
}

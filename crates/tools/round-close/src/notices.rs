//! The comments that are not a run's report: a command heard, a person called, a wait, an end.

use adl_dossier::{Command, Marker, Next, Post, Standing, StopCode, Topic, Verb};
use adl_loop::markers::{
    Allowed, HandedOff, Heard, Json, NewWindow, RoundSeed, Takeover, TakeoverChange, Wait,
};
use adl_loop::policy::Facts;

pub(crate) fn heard(facts: &Facts, command: &Command) -> Post {
    let Command { verb, id, from_round, allow } = command;
    let mut markers =
        vec![Heard { verb: Some(*verb), id: id.clone(), seq: facts.state.seq }.marker()];
    markers.extend(allow.clone().map(|allow| Allowed { allow: Json(allow) }.marker()));
    match verb {
        Verb::Takeover if facts.item.pull.is_some() => {
            markers.push(Takeover { value: Some(TakeoverChange::Engaged) }.marker());
            let value = (*from_round).min(facts.config.caps.takeover_rounds.saturating_sub(1));
            markers.extend((value > 0).then(|| RoundSeed { value }.marker()));
        }
        Verb::Release => markers.push(Takeover { value: Some(TakeoverChange::Released) }.marker()),
        Verb::Retry | Verb::Reset => markers.push(NewWindow {}.marker()),
        _ => {}
    }
    Post::new(format!("heard:{id}"), Topic::Heard(*verb), markers)
}

pub(crate) fn handoff(facts: &Facts, code: StopCode, seq: u32, mut markers: Vec<Marker>) -> Post {
    let subject = adl_loop::state::subject(&facts.item, &facts.range);
    markers.push(HandedOff { code, subject, seq }.marker());
    Post::new(format!("handoff:{code}:{seq}:{}", facts.state.heard), Topic::Handoff, markers)
}

/// What the thread has not been told yet about where the item stands.
pub(crate) fn notice(facts: &Facts, next: &Next) -> Option<Post> {
    let state = &facts.state;
    let code = next.code?;
    let is_told = state.handoff.as_ref().is_some_and(|handoff| handoff.code == code);
    if (code.is_cap() || code == StopCode::Fork) && !is_told {
        return Some(handoff(facts, code, state.seq, Vec::new()));
    }
    if let (StopCode::DailyCap, Some(daily)) = (code, &facts.daily) {
        let until = daily.resets_at;
        return Some(Post::new(
            format!("wait:{until}:{}", state.heard),
            Topic::Handoff,
            vec![Wait { until }.marker()],
        ));
    }
    if code == StopCode::NoRecords {
        let key = format!("{code}:{}:{}", state.seq, state.heard);
        return Some(Post::new(key, Topic::Handoff, Vec::new()));
    }
    (next.status == Standing::Approved && state.takeover && code != StopCode::Closed).then(|| {
        let released = Takeover { value: Some(TakeoverChange::Released) }.marker();
        Post::new(
            format!("converged:{}:{}", state.seq, state.heard),
            Topic::Converged,
            vec![released],
        )
    })
}

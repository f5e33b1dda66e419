//! What a fix round writes: its markers, its answers and its follow-ups.

use adl_dossier::{
    Action, Audit, Decision, Disposition, Dossier, Finding, Growth, Patch, Plan, Post, Severity,
    Source, Topic,
};
use adl_loop::markers::{
    Audited, Ending, FollowedUp, GrowthBase, GrowthNow, Json, Pushed, Rearm, RedChecks, Round,
};
use adl_loop::policy::Facts;
use anyhow::Result;

use crate::ended::Ended;
use crate::report::Writes;
use crate::review::{finding_key, inline_comments};

/// A takeover may run for 100 rounds, so people are told how it stands on the way.
const ROUNDS_TO_A_MILESTONE: u32 = 10;

pub(crate) fn writes(
    dossier: &Dossier,
    facts: &Facts,
    plan: &Plan,
    ended: &Ended,
    pushed: Option<&Patch>,
) -> Result<Writes> {
    let state = &facts.state;
    let findings: Vec<Finding> = dossier.get_or_default()?;
    let audit = dossier.get::<Audit>()?;
    let answers = dossier.answers()?;
    let disposition = |finding: &Finding| {
        answers.iter().find(|answer| answer.id == finding.id).map(|answer| answer.disposition)
    };
    let rearms = ended.result == Ending::Done
        && audit.as_ref().is_some_and(|audit| audit.verdict == Decision::Sound);
    let is_parking = audit.as_ref().is_some_and(|audit| audit.verdict == Decision::Conflict);
    let mut writes = Writes::default();

    // A new window can afford what this one could not, and a parked round decides nothing.
    let braked = if rearms || is_parking { &[][..] } else { &plan.deferred };
    let put_off =
        findings.iter().filter(|finding| disposition(finding) == Some(Disposition::Deferred));
    let deferred: Vec<&Finding> = braked.iter().chain(put_off).collect();
    let entry = |finding: &&Finding| {
        Post::new(
            finding_key(&finding.id),
            Topic::Finding(Box::new((*finding).clone())),
            Vec::new(),
        )
    };
    if !deferred.is_empty() {
        let entries = deferred.iter().map(entry).collect();
        writes.first.push(Action::FollowUp { title: String::new(), body: String::new(), entries });
        writes.markers.push(
            FollowedUp { ids: deferred.iter().map(|finding| finding.id.clone()).collect() }
                .marker(),
        );
    }

    let thread = dossier.get_or_default()?;
    let posted = inline_comments(&thread);
    let answered = || findings.iter().filter(|finding| disposition(finding).is_some());
    for finding in answered().chain(braked) {
        // The next review resolves the loop's own thread once the fix is seen to hold.
        let own = posted
            .get(&finding_key(&finding.id))
            .filter(|_| disposition(finding) != Some(Disposition::Applied));
        if let Some(to) = finding.comment.clone().or(own.map(|comment| comment.id.clone())) {
            let key = format!("answer:{}:{}", finding.id, state.window);
            writes.first.push(Action::Reply {
                to,
                post: Post::new(key, Topic::Answer(finding.id.clone()), Vec::new()),
            });
        }
    }

    let (win, run) = (state.window.clone(), plan.run.clone());
    let acted = pushed.is_some() || ended.handoff.is_some();
    let round = if acted { plan.round } else { state.round };
    if state.takeover && pushed.is_some() && round.is_multiple_of(ROUNDS_TO_A_MILESTONE) {
        let post = Post::new(format!("milestone:{win}:{round}"), Topic::Milestone, Vec::new());
        writes.first.push(Action::Comment(post));
    }
    if let Some(audit) = audit {
        let audited = Audited {
            verdict: Some(audit.verdict),
            win: win.clone(),
            seq: plan.seq,
            evidence: audit.evidence,
        };
        if is_parking { &mut writes.with_handoff } else { &mut writes.markers }
            .push(audited.marker());
    }
    // A round that called a person and answered nothing leaves its feedback for the next one.
    let leaves_all = ended.handoff.is_some() && answers.is_empty();
    let spoken =
        findings.iter().chain(braked).filter(|finding| finding.source == Some(Source::Person));
    let is_spent = |finding: &&Finding| {
        facts.is_late() && finding.severity < Severity::High && !finding.author.is_empty()
    };
    let mut authors: Vec<String> =
        findings.iter().filter(is_spent).map(|finding| finding.author.clone()).collect();
    authors.sort();
    authors.dedup();
    let leaves_review = leaves_all || (rearms && pushed.is_none());
    // A kept patch answers only the feedback of its own time.
    let took_all = !leaves_all && plan.kept.is_none();
    let mark = Round {
        ts: state.feedback.iter().map(|said| said.at).max().filter(|_| took_all),
        acted,
        round,
        win: win.clone(),
        run: run.clone(),
        seq: plan.seq,
        review: facts.current_review().filter(|_| !leaves_review).map_or(0, |review| review.seq),
        answered: Json(answered().map(brief).collect()),
        held: spoken.filter(|_| !leaves_all).map(|finding| finding.id.clone()).collect(),
        authors,
    };
    writes.markers.push(mark.marker());

    if let Some(growth) = dossier.get::<Growth>()?.filter(|growth| growth.measured) {
        let (size, grown) = (growth.size, growth.grown);
        if state.baseline.is_none() {
            writes
                .markers
                .push(GrowthBase { src: size.src, test: size.test, key: win.clone() }.marker());
        }
        let now = GrowthNow {
            src: grown.src,
            test: grown.test,
            over: growth.over_budget,
            round: plan.round,
            run,
            key: win.clone(),
        };
        writes.markers.push(now.marker());
    }
    if !facts.red_checks().is_empty() && !leaves_all {
        writes.markers.push(RedChecks { head: facts.range.head.clone() }.marker());
    }
    writes.markers.extend(
        pushed.map(|patch| Pushed { round, head: patch.commit.clone(), key: win }.marker()),
    );
    writes.markers.extend(rearms.then(|| Rearm {}.marker()));
    Ok(writes)
}

fn brief(finding: &Finding) -> Finding {
    let message = adl_text::escape::clip(&finding.message, 120).into_owned();
    Finding {
        id: finding.id.clone(),
        path: finding.path.clone(),
        source: finding.source,
        message,
        ..Finding::default()
    }
}

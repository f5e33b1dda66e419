//! What a fix round writes: its markers, its answers and its follow-ups.

use std::collections::BTreeSet;

use adl_dossier::{
    Action, Answer, Audit, AuditDecision, Disposition, Dossier, Finding, Growth, Marker, Patch,
    Plan, Post, Severity, Source, Thread, Topic,
};
use adl_loop::markers::{
    Audited, Ending, FollowedUp, GrowthBase, GrowthNow, Json, NewWindow, Pushed, RedChecks, Round,
};
use adl_loop::policy::Facts;
use anyhow::Result;

use crate::ended::Ended;
use crate::review::{finding_key, finding_post, inline_comments};
use crate::writes::Writes;

/// A takeover may run for 100 rounds, so people are told how it stands on the way.
const ROUNDS_TO_A_MILESTONE: u32 = 10;

/// One round, as it ended.
struct FixRound<'a> {
    facts: &'a Facts,
    plan: &'a Plan,
    pushed: Option<&'a Patch>,
    findings: Vec<Finding>,
    answers: Vec<Answer>,
    /// What the brakes kept from the fixer, and now goes to the follow-up issue.
    held_back: &'a [Finding],
    called_person: bool,
    /// After a `sound` audit.
    opens_window: bool,
}

pub(crate) fn writes(
    dossier: &Dossier,
    facts: &Facts,
    plan: &Plan,
    ended: &Ended,
    pushed: Option<&Patch>,
) -> Result<Writes> {
    let audit = dossier.get::<Audit>()?;
    let verdict = audit.as_ref().map(|audit| audit.verdict);
    let opens_window = ended.result == Ending::Done && verdict == Some(AuditDecision::Sound);
    let parks = verdict == Some(AuditDecision::Conflict);
    // A new window has the budget to take these up, and a parked round leaves everything open.
    let held_back = if opens_window || parks { &[][..] } else { &plan.deferred };
    let (findings, answers) = (dossier.get_or_default()?, dossier.answers()?);
    let called_person = ended.handoff.is_some();
    let fix =
        FixRound { facts, plan, pushed, findings, answers, held_back, called_person, opens_window };
    let (window, mark) = (&facts.state.window, fix.mark());

    let mut writes = Writes::default();
    fix.follow_up(&mut writes);
    writes.first.extend(fix.replies(&dossier.get_or_default()?));
    let round = mark.round;
    if facts.state.takeover && pushed.is_some() && round.is_multiple_of(ROUNDS_TO_A_MILESTONE) {
        let post = Post::new(format!("milestone:{window}:{round}"), Topic::Milestone, Vec::new());
        writes.first.push(Action::Comment(post));
    }
    if let Some(Audit { evidence, .. }) = audit {
        let audited = Audited { verdict, win: window.clone(), seq: plan.seq, evidence };
        let markers = if parks { &mut writes.with_handoff } else { &mut writes.markers };
        markers.push(audited.marker());
    }
    writes.markers.push(mark.marker());
    if let Some(growth) = dossier.get::<Growth>()?.filter(|growth| growth.measured) {
        writes.markers.extend(fix.growth_markers(&growth));
    }
    if !facts.red_checks().is_empty() && !fix.leaves_feedback() {
        writes.markers.push(RedChecks { head: facts.range.head.clone() }.marker());
    }
    let push =
        pushed.map(|patch| Pushed { round, head: patch.commit.clone(), key: window.clone() });
    writes.markers.extend(push.map(|push| push.marker()));
    writes.markers.extend(opens_window.then(|| NewWindow {}.marker()));
    Ok(writes)
}

impl FixRound<'_> {
    fn disposition(&self, finding: &Finding) -> Option<Disposition> {
        self.answers.iter().find(|answer| answer.id == finding.id).map(|answer| answer.disposition)
    }

    fn answered(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| self.disposition(finding).is_some())
    }

    /// A round that called a person and answered nothing leaves its feedback for the next one.
    fn leaves_feedback(&self) -> bool {
        self.called_person && self.answers.is_empty()
    }

    fn follow_up(&self, writes: &mut Writes) {
        let put_off = self
            .findings
            .iter()
            .filter(|finding| self.disposition(finding) == Some(Disposition::Deferred));
        let deferred = self.held_back.iter().chain(put_off);
        let (ids, entries): (Vec<_>, _) =
            deferred.map(|finding| (finding.id.clone(), finding_post(finding))).unzip();
        if !ids.is_empty() {
            writes.first.push(Action::FollowUp {
                title: String::new(),
                body: String::new(),
                entries,
            });
            writes.markers.push(FollowedUp { ids }.marker());
        }
    }

    fn replies(&self, thread: &Thread) -> Vec<Action> {
        let posted = inline_comments(thread);
        let reply = |finding: &Finding| {
            // The next review resolves the loop's own thread once the fix is seen to hold.
            let is_applied = self.disposition(finding) == Some(Disposition::Applied);
            let own = posted.get(&finding_key(&finding.id)).filter(|_| !is_applied);
            let to = finding.comment.clone().or(own.map(|comment| comment.id.clone()))?;
            let key = format!("answer:{}:{}", finding.id, self.facts.state.window);
            let post = Post::new(key, Topic::Answer(finding.id.clone()), Vec::new());
            Some(Action::Reply { to, post })
        };
        self.answered().chain(self.held_back).filter_map(reply).collect()
    }

    fn mark(&self) -> Round {
        let Self { facts, plan, .. } = self;
        let acted = self.pushed.is_some() || self.called_person;
        let spends_batch = |finding: &&Finding| {
            facts.is_late() && finding.severity < Severity::High && !finding.author.is_empty()
        };
        let authors: BTreeSet<_> =
            self.findings.iter().filter(spends_batch).map(|finding| &finding.author).collect();
        let leaves_review = self.leaves_feedback() || (self.opens_window && self.pushed.is_none());
        // A kept patch answers only the feedback of its own time.
        let took_all = !self.leaves_feedback() && plan.kept.is_none();
        let is_held =
            |finding: &&Finding| finding.source == Some(Source::Person) && !self.leaves_feedback();
        let held = self.findings.iter().chain(self.held_back).filter(is_held);
        Round {
            ts: facts.state.feedback.iter().map(|said| said.at).max().filter(|_| took_all),
            acted,
            round: if acted { plan.round } else { facts.state.round },
            win: facts.state.window.clone(),
            run: plan.run.clone(),
            seq: plan.seq,
            review: facts
                .current_review()
                .filter(|_| !leaves_review)
                .map_or(0, |review| review.seq),
            answered: Json(self.answered().map(brief).collect()),
            held: held.map(|finding| finding.id.clone()).collect(),
            authors: authors.into_iter().cloned().collect(),
        }
    }

    fn growth_markers(&self, growth: &Growth) -> impl Iterator<Item = Marker> {
        let Growth { size, grown, over_budget: over, .. } = *growth;
        let state = &self.facts.state;
        let base = GrowthBase { src: size.src, test: size.test, key: state.window.clone() };
        let (round, run, key) = (self.plan.round, self.plan.run.clone(), state.window.clone());
        let now = GrowthNow { src: grown.src, test: grown.test, over, round, run, key };
        state.baseline.is_none().then(|| base.marker()).into_iter().chain([now.marker()])
    }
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

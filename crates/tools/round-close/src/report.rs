//! A run's writes, in an order that survives a crash between any two: the report goes last,
//! because its markers are what says that the round is over.

use adl_dossier::{
    Action, Dossier, Entry, LinkedIssue, Merge, Next, Patch, Plan, Post, Spend, Stage, Stop,
    Thread, Topic, Verdict,
};
use adl_loop::markers::{
    BaseUpdated, End, Ending, Json, Merged, Opened, Start, Tried, Validated, Wait,
};
use adl_loop::policy::Facts;
use anyhow::Result;

use crate::ended::Ended;
use crate::forecast::Forecast;
use crate::notices::{handoff, heard, notice};
use crate::writes::Writes;
use crate::{fix, labels, permissions, review};

/// Limits what the first comment of a pull request keeps of an outsider's issue.
const ISSUE_CHARS: usize = 8000;

fn run_post(plan: &Plan, about: Topic) -> Post {
    let key = match plan.stage {
        // These are one comment each, rewritten in place.
        Stage::Validation | Stage::Review => plan.stage.to_string(),
        Stage::Conflicts if plan.trial => "trial".to_owned(),
        _ => format!("run:{}:{}", plan.run, plan.seq),
    };
    let start = Start { run: plan.run.clone(), stage: Some(plan.stage), seq: plan.seq };
    Post::new(key, about, vec![start.marker()])
}

pub(crate) fn start(facts: &Facts, plan: &Plan) -> Vec<Action> {
    let started = Action::Comment(run_post(plan, Topic::Started));
    [started].into_iter().chain(labels::stale_approval(facts)).collect()
}

/// Appends to `actions`, which may hold the push, and says what follows them all.
pub(crate) fn actions(
    dossier: &Dossier,
    facts: &Facts,
    plan: &Plan,
    actions: &mut Vec<Action>,
) -> Result<Next> {
    let thread: Thread = dossier.get_or_default()?;
    let mut posts: Vec<Post> = plan.commands.iter().map(|command| heard(facts, command)).collect();
    let mut pushed = None;
    if plan.has_work() {
        let (stop, verdict) = (dossier.get::<Stop>()?, dossier.get::<Verdict>()?);
        let ended =
            Ended::of(plan, stop.as_ref(), verdict.as_ref().map(|verdict| verdict.decision));
        let ledger: Vec<Entry> = dossier.get_or_default()?;
        pushed = dossier.get::<Patch>()?.filter(|_| stop.is_none() && !plan.trial);
        let writes = match (plan.stage, verdict.filter(|_| ended.result != Ending::Refused)) {
            _ if !ended.counts() => Writes::default(),
            (Stage::Validation, Some(verdict)) => validated(dossier, facts, verdict)?,
            (Stage::Review, Some(verdict)) => review::writes(facts, plan, &thread, &verdict),
            (Stage::Autofix, _) => fix::writes(dossier, facts, plan, &ended, pushed.as_ref())?,
            (Stage::Conflicts, _) if plan.trial => tried(facts, plan, stop.is_none()),
            (Stage::Conflicts, _) => merged(dossier.get_or_default()?, facts, plan, &ended),
            _ => Writes::default(),
        };
        actions.extend(writes.first);
        let kept = permissions::kept(dossier, plan)?.filter(|_| stop.is_some());
        actions.extend(kept.is_some().then_some(Action::Keep));
        posts.extend(match ended.handoff {
            Some(code) => {
                let markers = writes.with_handoff.into_iter().chain(kept).collect();
                Some(handoff(facts, code, plan.seq, markers))
            }
            None => {
                kept.map(|kept| Post::new(format!("kept:{}", plan.seq), Topic::Kept, vec![kept]))
            }
        });
        let permitted = permissions::permitted(dossier)?.filter(|_| pushed.is_some());

        let mut report = run_post(plan, Topic::Report);
        report.markers.push(end(plan, ended.result, &ledger).marker());
        report.markers.extend(writes.markers);
        let wait = stop.and_then(|stop| stop.until).map(|until| Wait { until }.marker());
        report.markers.extend(wait);
        if plan.stage == Stage::Generation && ended.result == Ending::Done {
            let item = opened_pull(&ledger).unwrap_or(facts.item.number);
            actions.extend(labels::once_generated(facts));
            let mut opened = opened(facts, &thread, item, Spend::of(&ledger));
            opened.markers.extend(permitted);
            actions.extend([opened, report].map(Action::Comment));
            return Ok(Next::run(Stage::Review, item));
        }
        report.markers.extend(permitted);
        posts.push(report);
    }

    let mut forecast = Forecast::new(facts, thread, pushed.as_ref(), plan);
    forecast.post(&posts);
    let next = forecast.facts.next();
    let notice = notice(&forecast.facts, &next);
    forecast.post(notice.as_slice());
    let is_idle = posts.is_empty() && notice.is_none();
    actions.extend(labels::changes(facts, &forecast.facts, &next, is_idle));
    actions.extend(posts.into_iter().chain(notice).map(Action::Comment));
    Ok(next)
}

fn end(plan: &Plan, result: Ending, ledger: &[Entry]) -> End {
    let Spend { tokens, cost_usd } = Spend::of(ledger);
    let last_call = ledger.iter().rev().find_map(|entry| match entry {
        Entry::Call(call) => Some(call),
        _ => None,
    });
    let error = last_call.filter(|_| result == Ending::Failed).and_then(|call| call.error.clone());
    let cost = (cost_usd * 1e6).round() / 1e6;
    End { run: plan.run.clone(), seq: plan.seq, result, tokens, cost, error }
}

fn opened_pull(ledger: &[Entry]) -> Option<u64> {
    ledger.iter().find_map(|entry| match entry {
        Entry::Opened { pull } => Some(*pull),
        _ => None,
    })
}

fn validated(dossier: &Dossier, facts: &Facts, verdict: Verdict) -> Result<Writes> {
    let criteria = Json(verdict.validation.unwrap_or_default().suggested_ac);
    let suggested = permissions::suggested(dossier, &facts.state, &criteria.0)?;
    let validated =
        Validated { text: facts.issue_digest(), valid: verdict.passed, at: facts.now, criteria };
    let markers = [validated.marker()].into_iter().chain(suggested).collect();
    Ok(Writes { markers, ..Writes::default() })
}

fn merged(merge: Merge, facts: &Facts, plan: &Plan, ended: &Ended) -> Writes {
    let sig = if ended.handoff.is_some() { merge.signature } else { String::new() };
    let is_update = facts.item.pull.as_ref().is_some_and(|pull| pull.conflicting != Some(true));
    let attempt = Merged { run: plan.run.clone(), seq: plan.seq, sig }.marker();
    let markers = [attempt].into_iter().chain(is_update.then(|| BaseUpdated {}.marker())).collect();
    Writes { markers, ..Writes::default() }
}

fn tried(facts: &Facts, plan: &Plan, passed: bool) -> Writes {
    let (head, tip) = (facts.range.head.clone(), facts.range.base_tip.clone());
    let markers = vec![Tried { head, tip, passed, seq: plan.seq }.marker()];
    Writes { markers, ..Writes::default() }
}

fn opened(facts: &Facts, thread: &Thread, pull: u64, this_run: Spend) -> Post {
    let Facts { item, state, .. } = facts;
    let body = adl_text::escape::clip(&item.body, ISSUE_CHARS).into_owned();
    let issue =
        LinkedIssue { number: item.number, title: item.title.clone(), body, trusted: false };
    let mut opened =
        Opened { issue: Json((!item.author.trusted).then_some(issue)), ..Opened::default() };
    let mut carried = Vec::new();
    if pull == item.number {
        // One thread serves both, so its counters are there already, and so are its comments.
        opened.answered = state.feedback.iter().map(|said| said.finding.id.clone()).collect();
    } else {
        let spend = state.spend + this_run;
        (opened.runs, opened.tokens, opened.cost) = (state.runs + 1, spend.tokens, spend.cost_usd);
        carried = permissions::from_issue(state, thread);
    }
    let markers = [opened.marker()].into_iter().chain(carried).collect();
    Post { item: Some(pull), ..Post::new("opened", Topic::Opened, markers) }
}

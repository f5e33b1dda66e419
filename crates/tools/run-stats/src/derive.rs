//! Turns a stage's final dossier into records. Everything in them was observed by a tool.

use adl_dossier::{
    Action, Again, Audit, Dossier, Entry, Evidence, Finding, Growth, Guardrails, Item, ItemStatus,
    Next, Plan, Source, Stage, Stop, StopKind, Timestamp, Topic, Verdict,
};
use adl_records::{Calls, FORMAT, Grown, Raised, Record, StageRun};
use anyhow::Result;

const MOST_FINDINGS: usize = 10;
const MOST_CHARACTERS: usize = 200;

/// The run's record unless it was idle, and the closing record if the item has ended.
pub fn records(dossier: &Dossier, now: Timestamp) -> Result<Vec<Record>> {
    let item: Item = dossier.get_or_default()?;
    let issue = item.pull.as_ref().and_then(|pull| pull.issue.as_ref());
    let common = Record {
        format: FORMAT,
        at: now,
        item: item.number,
        issue: issue.map(|issue| issue.number).filter(|&issue| issue != item.number),
        title: short(&item.title),
        ..Record::default()
    };
    let mut records = Vec::new();
    let plan: Option<Plan> = dossier.get()?;
    if let Some(run) = stage_run(dossier, plan.as_ref(), now)? {
        let planned = plan.map(|plan| plan.run).filter(|id| !id.is_empty());
        let id = planned.or_else(adl_host::run_id).unwrap_or_else(|| run.started_at.to_string());
        let id = format!("{}/{}/{}", short(&id), run.stage, item.number);
        records.push(Record { id, run: Some(run), ..common.clone() });
    }
    if item.status != ItemStatus::Open {
        let id = format!("closed/{}", item.number);
        records.push(Record { id, closed: Some(item.status), ..common });
    }
    Ok(records)
}

fn stage_run(dossier: &Dossier, plan: Option<&Plan>, now: Timestamp) -> Result<Option<StageRun>> {
    let (stop, verdict) = (dossier.get::<Stop>()?, dossier.get::<Verdict>()?);
    let ledger: Vec<Entry> = dossier.get_or_default()?;
    // A stage that fails before it is planned is known by the environment alone.
    let stage = plan.map(|plan| plan.stage);
    let stage = stage.or_else(|| adl_host::variable("ADL_STAGE")?.parse::<Stage>().ok());
    let was_skipped = stop.as_ref().map_or(plan.is_none(), |stop| stop.kind == StopKind::Skipped);
    let is_idle = was_skipped && ledger.is_empty() && !calls_a_person(dossier)?;
    let Some(stage) = stage.filter(|_| !is_idle) else { return Ok(None) };

    let passes: Vec<Dossier> = dossier.get_or_default()?;
    let growth = dossier.get::<Growth>()?.filter(|growth| growth.measured);
    let reasons = verdict.iter().flat_map(|verdict| &verdict.reasons);
    let mut run = StageRun {
        stage,
        started_at: plan.map_or(now, |plan| plan.started_at),
        round: plan.map_or(0, |plan| plan.round),
        decision: verdict.as_ref().map(|verdict| verdict.decision),
        reasons: reasons.map(|reason| short(&reason.code.to_string())).collect(),
        audit: dossier.get::<Audit>()?.map(|audit| audit.verdict),
        stop: stop.map(|stop| Stop { reason: short(&stop.reason), ..stop }),
        tests: dossier.get::<Evidence>()?.map(|evidence| evidence.status),
        next: dossier.get::<Next>()?.map(|next| next.status),
        growth: growth.map(|growth| Grown { grown: growth.grown, budget: growth.budget }),
        calls: calls(&ledger),
        findings: findings(dossier, &passes, verdict.as_ref())?,
        ..StageRun::default()
    };
    run.reasons.sort();
    run.reasons.dedup();
    run.reasons.truncate(MOST_FINDINGS);
    for pass in &passes {
        run.retries.extend(pass.get::<Again>()?.map(|again| again.reason));
    }
    for entry in ledger {
        match entry {
            Entry::Pushed { sha } => run.pushed = Some(short(&sha)),
            Entry::Opened { pull } => run.opened = Some(pull),
            _ => {}
        }
    }
    Ok(Some(run))
}

fn calls_a_person(dossier: &Dossier) -> Result<bool> {
    let is_handoff =
        |action: &Action| matches!(action, Action::Comment(post) if post.about == Topic::Handoff);
    Ok(dossier.get_or_default::<Vec<Action>>()?.iter().any(is_handoff))
}

fn calls(ledger: &[Entry]) -> Vec<Calls> {
    let mut models: Vec<Calls> = Vec::new();
    for entry in ledger {
        let Entry::Call(call) = entry else { continue };
        let (provider, model) = (short(&call.provider), short(&call.model));
        let known = models.iter().position(|sum| sum.provider == provider && sum.model == model);
        let index = known.unwrap_or_else(|| {
            models.push(Calls { provider, model, ..Calls::default() });
            models.len() - 1
        });
        let Calls { count, ms, usage, errors, .. } = &mut models[index];
        *count += 1;
        *ms = ms.saturating_add(call.ms);
        usage.input_tokens = usage.input_tokens.saturating_add(call.usage.input_tokens);
        usage.output_tokens = usage.output_tokens.saturating_add(call.usage.output_tokens);
        usage.cached_tokens = usage.cached_tokens.saturating_add(call.usage.cached_tokens);
        if let Some(cost) = call.usage.cost_usd {
            // Whole millionths read back exactly, so a rerun's record compares equal.
            usage.cost_usd = Some(((usage.cost_usd.unwrap_or(0.0) + cost) * 1e6).round() / 1e6);
        }
        errors.extend(call.error.as_ref().map(|error| short(&error.to_string())));
    }
    models
}

/// What blocked: the guardrails' findings on each candidate, or the review's new open ones.
fn findings(dossier: &Dossier, passes: &[Dossier], last: Option<&Verdict>) -> Result<Vec<Raised>> {
    let mut findings: Vec<Finding> = Vec::new();
    if let Some(review) = last.and_then(|verdict| verdict.review.as_ref()) {
        let carried: Vec<Finding> = dossier.get_or_default()?;
        let is_new = |finding: &&Finding| carried.iter().all(|old| old.id != finding.id);
        let raised = review.open_findings().filter(is_new);
        findings.extend(raised.filter(|finding| finding.source != Some(Source::Person)).cloned());
    } else {
        for pass in passes.iter().chain([dossier]) {
            let guardrails: Guardrails = pass.get_or_default()?;
            findings.extend(guardrails.findings.into_iter().filter(Finding::blocks));
        }
    }
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let raised = findings.into_iter().take(MOST_FINDINGS).map(|finding| Raised {
        rule: short(&finding.rule),
        severity: finding.severity,
        path: short(&finding.path),
        line: finding.line,
        message: short(&finding.message),
    });
    Ok(raised.collect())
}

/// Redacted first, since half a secret is no longer recognised.
fn short(text: &str) -> String {
    adl_text::escape::clip(&adl_secrets::redact(text), MOST_CHARACTERS).into_owned()
}

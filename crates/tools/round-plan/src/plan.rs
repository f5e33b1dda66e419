//! Turns the policy's answer into one run's plan.

use adl_dossier::{Finding, Plan, Stage, Stop, StopCode, StopKind};
use adl_loop::policy::Facts;

/// What is true of this machine and this run, not of the item.
pub struct Circumstances {
    pub run: String,
    pub has_agent: bool,
    /// The pull request's code may run here.
    pub may_run_code: bool,
}

pub struct Planned {
    pub plan: Plan,
    pub findings: Vec<Finding>,
    pub stop: Option<Stop>,
}

pub fn plan(facts: &Facts, stage: Stage, circumstances: &Circumstances) -> Planned {
    let state = &facts.state;
    let manual = facts.item.asked_by.is_some();
    let mut plan = Plan {
        stage,
        run: circumstances.run.clone(),
        started_at: facts.now,
        manual,
        ..Plan::default()
    };
    let idle = |plan, stop| Planned { plan, findings: Vec::new(), stop };
    if facts.is_in_reach().is_ok() && !state.commands.is_empty() {
        plan.commands.clone_from(&state.commands);
        return idle(plan, skip(StopCode::NothingToDo, "commands are answered first"));
    }
    if let Some(stop) = why_not(facts, stage, circumstances) {
        return idle(plan, Some(stop));
    }

    plan.seq = state.seq.saturating_add(1);
    plan.tokens_left = Some(facts.tokens_left());
    plan.checks_forbidden = !circumstances.may_run_code;
    plan.agent = circumstances.has_agent && stage.writes_patch();
    plan.kept = facts.accepted_patch().filter(|_| stage.writes_patch()).cloned();
    let (mut findings, mut stop) = (Vec::new(), None);
    match stage {
        Stage::Generation if facts.item.unopened_branch => {
            plan.only_open = true;
            stop = skip(StopCode::NothingToDo, "an earlier run pushed the branch already");
        }
        Stage::Validation | Stage::Generation => {
            plan.comments =
                state.feedback.iter().map(|said| said.finding.message.clone()).collect();
        }
        Stage::Review => {
            if let Some(last) = &state.review {
                findings.clone_from(&last.open);
                let is_reusable =
                    last.complete && last.sha != facts.range.head && !state.review_requested;
                plan.reviewed_head = is_reusable.then(|| last.sha.clone());
            }
        }
        Stage::Conflicts => {
            plan.round = state.conflict_attempts + 1;
            plan.trial = facts.is_trial();
        }
        Stage::Autofix => {
            let selection = facts.select_feedback();
            plan.round = state.round.saturating_add(1);
            plan.audit = facts.over_budget;
            plan.critical_only = selection.critical_only;
            (findings, plan.deferred) = (selection.taken, selection.deferred);
            if let Some(kept) = &plan.kept {
                // Feedback that came after the patch waits for the next round.
                let answers = &kept.proposal.findings;
                findings.retain(|finding| answers.iter().any(|answer| answer.id == finding.id));
            } else if findings.is_empty() && !plan.audit {
                stop = skip(StopCode::NothingToDo, "only findings that are not critical are left");
            }
        }
    }
    Planned { plan, findings, stop }
}

fn why_not(facts: &Facts, stage: Stage, circumstances: &Circumstances) -> Option<Stop> {
    match facts.decide(facts.item.asked_by.as_ref().map(|_| stage)) {
        Err(halt) => skip(halt.code, &halt.reason),
        Ok(wanted) if wanted != stage => {
            skip(StopCode::NothingToDo, &format!("the item needs `{}` now", wanted.command()))
        }
        Ok(Stage::Autofix | Stage::Conflicts) if !circumstances.may_run_code => skip(
            StopCode::NotOurs,
            "a push needs the checks, which would run someone else's code here; pass --run-checks",
        ),
        Ok(_) => None,
    }
}

fn skip(code: StopCode, reason: &str) -> Option<Stop> {
    Some(Stop::new(StopKind::Skipped, code, reason))
}

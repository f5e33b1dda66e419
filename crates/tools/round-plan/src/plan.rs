//! Turns the policy's answer into one run's plan.

use adl_dossier::{Finding, Plan, Stage, Stop, StopCode, StopKind};
use adl_loop::policy::Facts;

/// What is true of this machine and this run, not of the item.
pub struct Setting {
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

pub fn plan(facts: &Facts, stage: Stage, setting: &Setting) -> Planned {
    let state = &facts.state;
    let manual = facts.item.asked_by.is_some();
    let mut plan =
        Plan { stage, run: setting.run.clone(), started_at: facts.now, manual, ..Plan::default() };
    let skip = |code, reason: &str| Some(Stop::new(StopKind::Skipped, code, reason));

    let stop = if facts.is_in_reach().is_ok() && !state.commands.is_empty() {
        plan.commands.clone_from(&state.commands);
        skip(StopCode::NothingToDo, "commands are answered first")
    } else {
        match facts.decide(manual.then_some(stage)) {
            Err(halt) => skip(halt.code, &halt.reason),
            Ok(wanted) if wanted != stage => {
                skip(StopCode::NothingToDo, &format!("the item needs `{}` now", wanted.command()))
            }
            Ok(Stage::Autofix | Stage::Conflicts) if !setting.may_run_code => skip(
                StopCode::NotOurs,
                "a push needs the checks, which would run someone else's code here; pass --run-checks",
            ),
            Ok(_) => None,
        }
    };
    if stop.is_some() {
        return Planned { plan, findings: Vec::new(), stop };
    }

    plan.seq = state.seq.saturating_add(1);
    plan.tokens_left = Some(facts.tokens_left());
    plan.checks_forbidden = !setting.may_run_code;
    let makes_patch = matches!(stage, Stage::Generation | Stage::Autofix);
    plan.agent = setting.has_agent && makes_patch;
    plan.kept = facts.accepted_patch().filter(|_| makes_patch).cloned();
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
        Stage::Conflicts => plan.round = state.conflict_attempts + 1,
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

//! What a fix round may claim. Every count comes from the ledger, never from the report.

mod candidate;
mod contract;
mod ledger;
mod report;

use adl_config::Contracts;
use adl_dossier::{
    Decision, Entry, Finding, Outcome, OutcomeDecision, Patch, Plan, Proposal, Reason, StopCode,
    Task, Verdict,
};
use adl_runner::{Gate, Run};
use anyhow::Result;

use crate::reply::{details, only_reply};
pub(crate) use ledger::unanswered;
use report::Report;

pub(crate) fn judge(run: &mut Run) -> Result<Gate> {
    if let (Some(plan), Some(patch)) = (run.dossier.get::<Plan>()?, run.dossier.get::<Patch>()?) {
        return candidate::judge(run, &plan, &patch);
    }
    let verdict = match Report::read(&only_reply(run, Task::Autofix)?) {
        Ok(report) => verdict(run, &report, &run.dossier.get_or_default::<Vec<Entry>>()?, false)?,
        Err(problem) => Verdict::new(
            Decision::Outcome(OutcomeDecision::Refused),
            vec![Reason::new("report_malformed", problem)],
        ),
    };
    Ok(conclude(run, verdict))
}

/// A round that answers every finding and rightly has no patch still goes to a person.
pub(crate) fn without_changes(run: &mut Run, proposal: &Proposal) -> Result<Gate> {
    let verdict = verdict(run, &Report::of("no_changes", proposal), &[], false)?;
    if conclude(run, verdict) == Gate::Refused {
        return Ok(Gate::Refused);
    }
    let answer = |answer: &adl_dossier::Answer| {
        format!("{} {}: {}", answer.id, answer.disposition, answer.reason)
    };
    Ok(run.refuse(
        StopCode::NoChanges,
        proposal.findings.iter().map(answer).collect::<Vec<_>>().join("\n"),
    ))
}

/// `is_own_task`: the work was an issue, a merge or an audit's order, and not only findings.
fn verdict(run: &Run, report: &Report, ledger: &[Entry], is_own_task: bool) -> Result<Verdict> {
    let findings: Vec<Finding> = run.dossier.get_or_default()?;
    let (mut counts, mut reasons) = ledger::count(&findings, report, ledger);
    if is_own_task {
        counts.outcome.accept_count += 1;
        counts.outcome.fixes_applied += 1;
    }
    reasons.extend(ledger::contradicted_counters(report, &counts.outcome));
    let judged = contract::apply(&run.load::<Contracts>()?.outcome, report, &counts)?;
    reasons.extend(judged.violations);
    let decision = if reasons.is_empty() {
        Decision::Outcome(OutcomeDecision::Pass)
    } else {
        Decision::Outcome(OutcomeDecision::Refused)
    };
    let outcome =
        Outcome { qualifier: judged.qualifier.filter(|_| reasons.is_empty()), ..counts.outcome };
    Ok(Verdict { outcome: Some(outcome), ..Verdict::new(decision, reasons) })
}

fn conclude(run: &mut Run, verdict: Verdict) -> Gate {
    run.dossier.set(&verdict);
    match verdict.passed {
        true => Gate::Passed,
        false => run.refuse(StopCode::Violation, details(&verdict.reasons)),
    }
}

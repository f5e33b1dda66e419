//! The outcome of the loop's own candidate: its checks, its account, and what it takes back.

use adl_dossier::{
    AgainReason, Audit, AuditDecision, CheckResult, Decision, Disposition, Entry, Evidence,
    Finding, Guardrails, Item, Merge, OutcomeDecision, Patch, Plan, Proposal, Reason, Severity,
    Source, Stage, State, StopCode, TestStatus, Verdict,
};
use adl_runner::{Gate, Run};
use anyhow::Result;

use super::report::Report;
use super::{conclude, verdict};
use crate::undo::earlier_fix_undone;

pub(super) fn judge(run: &mut Run, plan: &Plan, patch: &Patch) -> Result<Gate> {
    let evidence =
        run.dossier.get::<Evidence>()?.filter(|evidence| evidence.commit == patch.commit);
    let evidence = evidence.unwrap_or_else(|| Evidence {
        problem: "no check ran on the candidate".into(),
        ..Evidence::default()
    });
    let hung = evidence.checks.iter().any(|check| check.result == CheckResult::Timeout);
    if evidence.status == TestStatus::Fail || hung {
        return red(run, plan, Reason::new("tests_not_green", failures(&evidence)));
    }
    if evidence.status == TestStatus::Unverified {
        return Ok(refuse(
            run,
            StopCode::RedChecks,
            Reason::new("test_evidence_missing", failures(&evidence)),
        ));
    }

    let guardrails: Guardrails = run.dossier.get_or_default()?;
    if let Some(test) = evidence.changed_tests.first().filter(|_| !guardrails.judged_changed_tests)
    {
        let (does, help) = (test.describe(), "pipe `check-run` through `guardrail-check`");
        let detail = format!("the patch {does}, and no permission was looked for; {help}");
        return Ok(refuse(run, StopCode::RedChecks, Reason::new("tests_not_green", detail)));
    }

    let findings: Vec<Finding> = run.dossier.get_or_default()?;
    let proposal: Proposal = run.dossier.get_or_default()?;
    let is_drift =
        run.dossier.get::<Audit>()?.is_some_and(|audit| audit.verdict == AuditDecision::Drift);
    let is_applied = |finding: &&Finding| {
        let mut answers = proposal.findings.iter();
        answers.any(|answer| answer.id == finding.id && answer.disposition == Disposition::Applied)
    };
    let applied = || findings.iter().filter(is_applied);
    // A person may well ask for a change to be taken back, and so may an audit.
    let may_undo = is_drift || applied().any(|finding| finding.source == Some(Source::Person));
    if plan.stage == Stage::Autofix && !may_undo {
        let pushes = run.dossier.get_or_default::<State>()?.pushes;
        if let Some(undone) = earlier_fix_undone(&run.repo, &patch.diff.0, &pushes)? {
            return Ok(refuse(run, StopCode::Reverted, Reason::new("reverted", undone)));
        }
    }
    let is_serious = |finding: &Finding| {
        finding.severity == Severity::High
            && matches!(finding.source, Some(Source::Review | Source::Person))
    };
    let is_first_patch = plan.stage == Stage::Generation;
    let fixes_bug = applied().any(is_serious)
        || (is_first_patch && run.dossier.get_or_default::<Item>()?.has_label("bug"));
    if evidence.bites == Some(false) && fixes_bug {
        let detail = "the changed tests pass without the source change, so they do not pin the fix";
        let reason = Reason::new("weak_test", detail);
        if run.may_ask_again(AgainReason::RedChecks)? {
            return red(run, plan, reason);
        }
        // A first patch goes on to its review, with a report that says so.
        if !is_first_patch {
            return Ok(refuse(run, StopCode::WeakTest, reason));
        }
    }

    let ledger = ledger_of_candidate(run.dossier.get_or_default()?, patch, evidence.status);
    let is_own_task = plan.stage != Stage::Autofix || is_drift;
    let verdict = verdict(run, &Report::of("real_fix", &proposal), &ledger, is_own_task)?;
    Ok(conclude(run, verdict))
}

/// Earlier passes' commits were thrown away, so of those only the failures count.
fn ledger_of_candidate(mut ledger: Vec<Entry>, patch: &Patch, status: TestStatus) -> Vec<Entry> {
    ledger.retain(|entry| matches!(entry, Entry::Commit { ok: false, .. }));
    let (sha, ok) = (Some(patch.commit.clone()), status == TestStatus::Pass);
    ledger.push(Entry::committed(&patch.commit));
    ledger.push(Entry::Tests { ok, sha, status: Some(status), output: String::new() });
    ledger
}

/// One repair pass with the real failure. After it, only a first patch goes on, as a draft.
fn red(run: &mut Run, plan: &Plan, reason: Reason) -> Result<Gate> {
    if plan.stage == Stage::Generation && !run.may_ask_again(AgainReason::RedChecks)? {
        run.dossier.set(&Verdict::new(Decision::Outcome(OutcomeDecision::Draft), vec![reason]));
        return Ok(Gate::Refused);
    }
    let merge = run.dossier.get::<Merge>()?;
    if merge.is_some_and(|merge| !merge.used_model()) {
        return Ok(refuse(run, StopCode::RedChecks, reason));
    }
    let feedback = reason.detail.clone();
    run.dossier.set(&Verdict::new(Decision::Outcome(OutcomeDecision::Refused), vec![reason]));
    run.again(AgainReason::RedChecks, feedback, Vec::new())
}

fn refuse(run: &mut Run, code: StopCode, reason: Reason) -> Gate {
    let cause = reason.detail.clone();
    run.dossier.set(&Verdict::new(Decision::Outcome(OutcomeDecision::Refused), vec![reason]));
    run.refuse(code, cause)
}

fn failures(evidence: &Evidence) -> String {
    let failed = evidence
        .checks
        .iter()
        .filter(|check| check.result != CheckResult::Pass && !check.preexisting);
    let each = failed.map(|check| {
        format!("check `{}` ({}): {}\n{}", check.name, check.command, check.result, check.output())
    });
    each.chain([evidence.problem.clone()]).collect::<Vec<_>>().join("\n\n").trim().to_owned()
}

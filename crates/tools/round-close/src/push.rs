//! The one place that decides a push.

use adl_dossier::{
    Action, Audit, AuditDecision, Decision, Dossier, Entry, Evidence, Guardrails, OutcomeDecision,
    Patch, Plan, Stage, TestStatus, Verdict, branch_of,
};
use adl_loop::policy::Facts;
use anyhow::Result;

/// The push that is still due, or what the candidate lacks.
pub(crate) fn actions(
    dossier: &Dossier,
    facts: &Facts,
    plan: &Plan,
) -> Result<Result<Vec<Action>, String>> {
    if matches!(plan.stage, Stage::Validation | Stage::Review) || !plan.has_work() {
        return Ok(Ok(Vec::new()));
    }
    let ledger: Vec<Entry> = dossier.get_or_default()?;
    let branch = branch_of(facts.item.number);
    let base = facts.item.default_branch.clone();
    let open = Action::OpenPull {
        branch: branch.clone(),
        base,
        title: String::new(),
        body: String::new(),
    };
    if plan.only_open {
        let is_open = ledger.iter().any(|entry| matches!(entry, Entry::Opened { .. }));
        return Ok(Ok(if is_open { Vec::new() } else { vec![open] }));
    }
    let Some(patch) = dossier.get::<Patch>()? else {
        return Ok(Err("the stage ended with no candidate and no reason".to_owned()));
    };
    if let Some(missing) = missing_proof(dossier, facts, plan, &patch)? {
        return Ok(Err(format!("candidate {} was not pushed: {missing}", patch.commit)));
    }
    if plan.trial || ledger.contains(&Entry::Pushed { sha: patch.commit.clone() }) {
        return Ok(Ok(Vec::new()));
    }
    let commit = patch.commit;
    Ok(Ok(match &facts.item.pull {
        Some(pull) => {
            vec![Action::Push { branch: pull.branch.clone(), commit, expected: Some(patch.base) }]
        }
        None => vec![Action::Push { branch, commit, expected: None }, open],
    }))
}

fn missing_proof(
    dossier: &Dossier,
    facts: &Facts,
    plan: &Plan,
    patch: &Patch,
) -> Result<Option<&'static str>> {
    let guardrails: Guardrails = dossier.get_or_default()?;
    let evidence: Evidence = dossier.get_or_default()?;
    let decision = dossier.get::<Verdict>()?.map(|verdict| verdict.decision);
    let audit = dossier.get::<Audit>()?.map(|audit| audit.verdict);
    let verified = match (decision, evidence.status) {
        (
            Some(Decision::Outcome(OutcomeDecision::Pass)),
            TestStatus::Pass | TestStatus::None | TestStatus::Preexisting,
        ) => true,
        (Some(Decision::Outcome(OutcomeDecision::Draft)), _) => plan.stage == Stage::Generation,
        _ => false,
    };
    let proofs = [
        (patch.base == facts.range.head, "it does not build on the planned head"),
        (
            !plan.audit || matches!(audit, Some(AuditDecision::Sound | AuditDecision::Drift)),
            "no audit allows it",
        ),
        (
            guardrails.passed && guardrails.commit.as_ref() == Some(&patch.commit),
            "the guardrails have not passed it",
        ),
        (evidence.commit == patch.commit, "the checks have not run on it"),
        (verified, "the outcome gate has not passed it"),
    ];
    Ok(proofs.into_iter().find(|(holds, _)| !holds).map(|(_, missing)| missing))
}

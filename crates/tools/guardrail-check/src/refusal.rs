//! What follows when a candidate is refused: a question, another pass or a stop.

use adl_dossier::{
    AgainReason, Finding, Guardrails, Kept, Patch, Plan, Proposal, Refusal, Rulings, TrustedText,
};
use adl_git::candidate;
use adl_runner::{Gate, Run};
use adl_text::escape::clip;
use anyhow::Result;

use crate::rules::{is_over_file_cap, unseen_files};

/// How many findings a refusal spells out for the next pass.
const MAX_FEEDBACK: usize = 12;
/// How many changes one question, or one `/adl allow`, takes in.
const MAX_LIFTS: usize = 40;
/// A kept patch's account has to fit in a marker.
const SUMMARY_CHARS: usize = 2000;
const REASON_CHARS: usize = 200;

/// What the `permission` task could still decide.
pub(crate) fn question(
    run: &Run,
    guardrails: &Guardrails,
    texts: Vec<TrustedText>,
) -> Result<Option<Refusal>> {
    let denied = run.dossier.get_or_default::<Rulings>()?.denied;
    let open = guardrails.lifts().into_iter().filter(|lift| !denied.contains(lift));
    let lifts: Vec<_> = open.take(MAX_LIFTS).collect();
    Ok((!lifts.is_empty() && !texts.is_empty()).then_some(Refusal { lifts, texts }))
}

pub(crate) fn refuse(run: &mut Run, candidate: &Patch, guardrails: &Guardrails) -> Result<Gate> {
    let is_merge = candidate.merged.is_some();
    if guardrails.is_liftable() && !is_merge && run.dossier.has::<Plan>() {
        keep(run, candidate, guardrails)?;
    }
    // A second patch would need as many files, so a person is asked at once.
    if is_merge || (guardrails.is_liftable() && is_over_file_cap(guardrails)) {
        return Ok(run.refuse(AgainReason::Guardrail.stop_code(), feedback(guardrails)));
    }
    run.again(AgainReason::Guardrail, feedback(guardrails), unseen_files(guardrails))
}

/// `kept` belongs to no pass, so it outlasts a later one that fails.
fn keep(run: &mut Run, candidate: &Patch, guardrails: &Guardrails) -> Result<()> {
    // Nothing can be redacted inside a bundle.
    if candidate::leak(candidate)?.is_some() {
        return Ok(());
    }
    let Proposal { summary, mut findings, .. } = run.dossier.get_or_default()?;
    findings.iter_mut().for_each(|it| it.reason = clip(&it.reason, REASON_CHARS).into_owned());
    let summary = clip(&summary, SUMMARY_CHARS).into_owned();
    // Permissions for one change last one run; the others are read from the thread again.
    let for_one_change = guardrails.permissions.iter().filter(|used| used.only.is_some());
    run.dossier.set(&Kept {
        base: candidate.base.clone(),
        commit: candidate.commit.clone(),
        lifts: guardrails.lifts().into_iter().take(MAX_LIFTS).collect(),
        granted: for_one_change.take(2 * MAX_LIFTS).cloned().collect(),
        proposal: Proposal { summary, findings, ..Proposal::default() },
        bundle: Some(candidate::bundle(&run.repo, candidate)?),
        ..Kept::default()
    });
    Ok(())
}

fn feedback(guardrails: &Guardrails) -> String {
    let blocking: Vec<&Finding> =
        guardrails.findings.iter().filter(|finding| finding.blocks()).collect();
    let line = |finding: &&Finding| {
        let place = format!("{} ({})", finding.place(), finding.rule);
        format!("- {}: {}; {}", place.trim_start(), finding.message, finding.remedy)
    };
    let mut lines = vec!["The guardrails refused the patch:".to_owned()];
    lines.extend(blocking.iter().take(MAX_FEEDBACK).map(line));
    lines.extend(
        (blocking.len() > MAX_FEEDBACK)
            .then(|| format!("- and {} more", blocking.len() - MAX_FEEDBACK)),
    );
    lines.join("\n")
}

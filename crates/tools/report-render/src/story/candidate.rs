//! A candidate commit: what its author says of it, and what the tools saw.

use adl_dossier::{
    Dossier, Evidence, Guardrails, Kept, Merge, Patch, Plan, Proposal, Stop, TestStatus, Verdict,
};
use adl_text::escape::{clip, code_block, code_span, markdown, markdown_line, tail};
use anyhow::Result;

use super::{QUOTED_CHARS, permissions, title};
use crate::prose::paragraphs;

pub(super) const REOPENED: &str =
    "An earlier run pushed this branch and did not get to open its pull request.";
const PATCH_CHARS: usize = 20_000;

pub(super) fn pushed(dossier: &Dossier, plan: &Plan) -> Result<String> {
    let patch: Patch = dossier.get_or_default()?;
    let verb = if adl_host::is_on("ADL_DRY_RUN") { "would push" } else { "pushed" };
    let files = dossier.get_or_default::<Merge>()?.files;
    let resolved = files.iter().map(|file| {
        format!("- {}: {}\n", code_span(&file.path), markdown_line(&file.resolver.to_string()))
    });
    Ok(paragraphs([
        format!("### {}: {verb} {:.7}", title(plan), patch.commit),
        described(dossier)?,
        resolved.collect::<String>().trim_end().into(),
    ]))
}

/// The model's summary of the candidate, and what the tools saw of it.
pub(crate) fn described(dossier: &Dossier) -> Result<String> {
    if dossier.get_or_default::<Plan>()?.only_open {
        return Ok(REOPENED.into());
    }
    let evidence: Evidence = dossier.get_or_default()?;
    let names: Vec<_> = evidence
        .checks
        .iter()
        .map(|check| code_span(&check.name) + if check.flaky { " (flaky)" } else { "" })
        .collect();
    let tests = match evidence.status {
        TestStatus::Pass => format!("Checks passed: {}.", names.join(", ")),
        TestStatus::None => "**Untested:** no check is configured for these files.".into(),
        TestStatus::Preexisting => "**Checks fail**, as they did before this change.".into(),
        TestStatus::Fail | TestStatus::Unverified => {
            let reasons = dossier.get::<Verdict>()?.map_or(Vec::new(), |verdict| verdict.reasons);
            let output = reasons
                .iter()
                .map(|reason| code_block("text", &tail(&reason.detail, QUOTED_CHARS)));
            paragraphs(
                ["**Checks still fail** after one repair pass, so this is only a draft.".into()]
                    .into_iter()
                    .chain(output),
            )
        }
    };
    let guardrails: Guardrails = dossier.get_or_default()?;
    let warnings = guardrails.findings.iter().map(|warning| {
        format!("- Warning, {}: {}\n", code_span(&warning.place()), markdown_line(&warning.message))
    });
    let summary = markdown(&clip(&dossier.get_or_default::<Proposal>()?.summary, QUOTED_CHARS));
    Ok(paragraphs([
        summary,
        tests,
        crate::proof::markdown(&evidence),
        warnings.collect::<String>().trim_end().into(),
        permissions::used(&guardrails),
    ]))
}

/// The patch of a run that stopped, kept for the user unless it holds a secret.
pub(crate) fn unpushed(dossier: &Dossier) -> Result<String> {
    // The one that a person is asked to accept may be an earlier pass's.
    let passes: Vec<Dossier> = dossier.get_or_default()?;
    let kept = dossier.get::<Kept>()?.map(|kept| kept.commit);
    let mut shown = dossier;
    for pass in &passes {
        if kept.is_some() && pass.get::<Patch>()?.map(|patch| patch.commit) == kept {
            shown = pass;
        }
    }
    let findings = shown.get_or_default::<Guardrails>()?.findings;
    let is_kept = dossier.has::<Stop>() && findings.iter().all(|finding| finding.rule != "secret");
    let patch = shown.get::<Patch>()?.filter(|patch| is_kept && patch.merged.is_none());
    Ok(patch.map_or(String::new(), |Patch { commit, diff, .. }| {
        let diff = code_block("diff", &clip(&String::from_utf8_lossy(&diff.0), PATCH_CHARS));
        let summary = format!("<summary>The patch that was not pushed ({commit:.7})</summary>");
        format!("<details>{summary}\n\n{diff}\n\n</details>")
    }))
}

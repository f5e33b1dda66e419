//! `guardrail-check`: rules on what a patch may do.

mod arguments;
mod cases;
mod change;
mod compatibility;
mod contents;
mod inputs;
mod judge;
mod loss;
mod merge;
mod patch;
mod permissions;
mod refusal;
mod renames;
mod rule;
mod rules;
mod sides;
mod snapshot;

use adl_dossier::{Finding, Guardrails, Patch, Range};
use adl_runner::{Gate, Input, Run, unreadable};
use anyhow::Result;

pub use crate::arguments::Tool;
use crate::inputs::Inputs;
use crate::snapshot::Origin;

impl adl_runner::Tool for Tool {
    fn input(&self) -> Input {
        Input::DossierOrDiff
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        let candidate = run.dossier.get::<Patch>()?;
        let commit = match &candidate {
            Some(candidate) => Some(candidate.commit.clone()),
            None => run.dossier.get::<Range>()?.map(|range| range.head),
        };
        let commit = commit.filter(|commit| !commit.is_empty());
        let inputs = Inputs::gather(run, self, candidate.as_ref(), commit.as_deref())?;
        let origin =
            (!self.diff_only).then_some(Origin { repo: &run.repo, commit: commit.as_deref() });
        let judged = match &candidate {
            Some(Patch { base, commit, merged: Some(merged), .. }) => {
                merge::judge(&run.repo, [base, merged], commit, &inputs)?
            }
            _ => {
                let missing = || {
                    unreadable(
                        "the dossier has no `diff` or `patch`; pipe in `git diff` or `patch-build`",
                    )
                };
                judge::judge(&run.dossier.judged_diff()?.ok_or_else(missing)?, origin, &inputs)?
            }
        };
        let mut guardrails = judged.into_guardrails(commit, &inputs);
        if candidate.is_none() {
            hide_secrets(run, &mut guardrails)?;
        }
        run.dossier.set(&guardrails);
        if self.ask {
            if let Some(refusal) = refusal::question(run, &guardrails, inputs.texts)? {
                run.dossier.set(&refusal);
            }
            return Ok(Gate::passed_if(guardrails.passed));
        }
        match candidate.filter(|_| !guardrails.passed) {
            None => Ok(Gate::passed_if(guardrails.passed)),
            Some(candidate) => refusal::refuse(run, &candidate, &guardrails),
        }
    }
}

/// The diff flows on to stdout, so the keys found in it are masked. Their findings outlast the masking.
fn hide_secrets(run: &mut Run, guardrails: &mut Guardrails) -> Result<()> {
    let is_secret = |finding: &Finding| finding.rule == "secret";
    if guardrails.findings.iter().any(is_secret) {
        let masked = rules::mask_added_secrets(&run.dossier.diff()?.unwrap_or_default());
        run.dossier.set_diff(masked);
    } else if let Some(earlier) =
        run.dossier.get::<Guardrails>()?.filter(|earlier| earlier.commit == guardrails.commit)
    {
        guardrails.findings.extend(earlier.findings.into_iter().filter(is_secret));
        guardrails.passed = !guardrails.findings.iter().any(Finding::blocks);
    }
    Ok(())
}

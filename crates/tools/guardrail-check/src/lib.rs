//! `guardrail-check`: rules on what a patch may do.

mod brief;
mod cases;
mod change;
mod compatibility;
mod imports;
mod judge;
mod loss;
mod merge;
mod patch;
mod permissions;
mod refusal;
mod renames;
mod rules;
mod sides;
mod snapshot;
mod words;

use adl_dossier::{Finding, Guardrails, Patch, Range};
use adl_runner::{Gate, Input, Run, unreadable};
use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::brief::Brief;
use crate::judge::Source;

/// Check a diff against the guardrails: protected paths, lost code and tests, broken syntax,
/// invented imports, secrets and more
#[derive(Parser)]
#[command(
    name = "guardrail-check",
    after_help = "Example:\n  git diff main | guardrail-check --allow parseLegacy --jq '.guardrails.findings'"
)]
pub struct Tool {
    /// Whose change this is
    #[arg(long, value_enum, ignore_case = true, default_value_t = Profile::Write)]
    profile: Profile,
    /// What a person asked for; a function that it names may change its signature
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    intent: Vec<String>,
    /// Allow what would be refused of this file, folder, function or test, or `N files`
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    allow: Vec<String>,
    /// Do not end the pass: add `refusal` for the `permission` task, and be run again after it
    #[arg(long)]
    ask: bool,
    /// Use no repository, and report what that leaves unchecked as skipped
    #[arg(long)]
    diff_only: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Profile {
    /// A machine's patch: every rule refuses
    Write,
    /// Anyone's pull request: what cannot be right blocks, and the rest warns
    Review,
}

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
        let brief = Brief::gather(run, self, candidate.as_ref())?;
        let source =
            (!self.diff_only).then_some(Source { repo: &run.repo, commit: commit.as_deref() });
        let judged = match &candidate {
            Some(Patch { base, commit, merged: Some(merged), .. }) => {
                merge::judge(&run.repo, [base, merged], commit, &brief)?
            }
            _ => {
                let missing = || {
                    unreadable(
                        "the dossier has no `diff` or `patch`; pipe in `git diff` or `patch-build`",
                    )
                };
                judge::judge(&run.dossier.judged_diff()?.ok_or_else(missing)?, source, &brief)?
            }
        };
        let mut guardrails = judged.into_guardrails(commit, brief.permissions.used());
        if candidate.is_none() {
            hide_secrets(run, &mut guardrails)?;
        }
        run.dossier.set(&guardrails);
        if self.ask {
            if let Some(refusal) = refusal::question(run, &guardrails, brief.texts)? {
                run.dossier.set(&refusal);
            }
            return Ok(Gate::open_if(guardrails.passed));
        }
        match candidate.filter(|_| !guardrails.passed) {
            None => Ok(Gate::open_if(guardrails.passed)),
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

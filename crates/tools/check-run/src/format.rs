//! `--format`: replaces the candidate with its formatted self.

use adl_config::{Check, ReviewEvidence};
use adl_dossier::{Bytes, CheckResult, Entry, Patch};
use adl_host::Event;
use adl_runner::{Gate, Run};
use anyhow::Result;

use crate::commands::{CheckRunner, denial};
use crate::subject::Subject;

pub(crate) fn candidate(run: &mut Run, config: &ReviewEvidence) -> Result<Gate> {
    let (Some(command), Some(patch)) = (config.format.clone(), run.dossier.get::<Patch>()?) else {
        return Ok(Gate::Passed);
    };
    // Most of what a merge changes is the base branch's own work.
    if patch.merged.is_some() {
        return Ok(Gate::Passed);
    }
    let Subject { commit: unformatted, author, .. } = Subject::of(run)?;
    let mut runner = CheckRunner::open(&run.repo, config, author)?;
    runner.scratch.checkout(&unformatted)?;
    let timeout_seconds = config.format_timeout_seconds;
    let formatter = Check { command, timeout_seconds, paths: Vec::new(), report: None };
    // Some formatters say with status 1 that they changed a file, so a second run decides.
    let mut runs = runner.run_all(&[("format", &formatter)], &[])?;
    if runs.iter().any(|ran| ran.is(CheckResult::Fail)) {
        runs = runner.run_all(&[("format", &formatter)], &[])?;
    }
    if let Some(failed) = runs.iter().find(|ran| !ran.is(CheckResult::Pass)) {
        let (name, result) = (&failed.check.name, failed.check.result);
        let why = denial(std::slice::from_ref(&failed.check));
        let why = why.unwrap_or_else(|| failed.check.output());
        let said = format!("the candidate stays unformatted: {name}: {result}\n{why}");
        Event::warn("format_failed", said.trim_end()).emit();
        return Ok(Gate::Passed);
    }

    let repo = &run.repo;
    let own = repo.changed_paths(&patch.base, &unformatted)?;
    let tree = runner.scratch.snapshot_of(&own.iter().map(String::as_str).collect::<Vec<_>>())?;
    let diff = repo.diff(&patch.base, &tree)?;
    if diff.is_empty() || repo.changed_paths(&unformatted, &tree)?.is_empty() {
        return Ok(Gate::Passed);
    }
    let message = repo.text(["log", "-1", "--format=%B", &unformatted])?;
    let commit = repo.commit_tree(&tree, &[&patch.base], &format!("{message}\n"))?;
    let sha = Some(commit.clone());
    run.dossier.record(&Entry::Commit {
        finding: None,
        ok: true,
        sha,
        output: "formatted".into(),
    })?;
    run.dossier.set(&Patch { commit, diff: Bytes(diff), bundle: None, ..patch });
    Ok(Gate::Passed)
}

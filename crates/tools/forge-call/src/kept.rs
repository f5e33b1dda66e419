//! Stores a refused patch, and takes it up again once a person has accepted it.

use adl_dossier::{Bytes, Entry, Finding, Kept, Patch, Plan, Range, Stop};
use adl_git::{Repo, candidate};
use adl_host::Event;
use adl_runner::Run;
use anyhow::{Context, Result, ensure};

use crate::Tool;
use crate::forge::Forge;
use crate::local::Actor;

/// A failure only warns: the refusal still has to be told, and a lost patch can be made again.
pub fn store(run: &Run, forge: &mut dyn Forge, number: u64) -> Result<()> {
    let Kept { base, commit, bundle, .. } = run.dossier.require("guardrail-check")?;
    let claimed = Patch { commit, bundle, ..Patch::default() };
    let stored = candidate::adopt(&run.repo, &claimed, &base, None)
        .and_then(|patch| forge.keep(&format!("refs/adl/kept/{number}"), &patch.commit));
    if let Err(error) = stored {
        Event::warn("not_kept", format!("the refused patch could not be stored: {error:#}")).emit();
    }
    Ok(())
}

/// Makes the accepted patch this run's candidate. If it is lost or no longer applies, the run
/// makes a new one, under the same permissions.
pub fn resume(tool: &Tool, run: &mut Run) -> Result<()> {
    let plan: Plan = run.dossier.get_or_default()?;
    let Some(kept) = plan.kept.clone().filter(|_| !run.dossier.has::<Stop>()) else {
        return Ok(());
    };
    let head = run.dossier.require::<Range>("forge-call read")?.head;
    let brought = tool.connect(run, Actor::Person)?.bring(&kept.commit, &head);
    let patch = match brought.and_then(|()| on_head(&run.repo, &kept, &head)) {
        Ok(patch) => patch,
        Err(error) => {
            let why = format!("the kept patch cannot be used, so a new one is made: {error:#}");
            Event::warn("not_resumed", why).emit();
            return Ok(());
        }
    };
    let findings: Vec<Finding> = run.dossier.get_or_default()?;
    let mut proposal = kept.proposal;
    proposal.findings.retain(|answer| findings.iter().any(|finding| finding.id == answer.id));
    run.dossier.record(&Entry::committed(&patch.commit))?;
    run.dossier.set(&proposal);
    run.dossier.set(&patch);
    run.dossier.set(&Plan { resumed: true, ..plan });
    Ok(())
}

fn on_head(repo: &Repo, kept: &Kept, head: &str) -> Result<Patch> {
    let claimed = Patch { commit: kept.commit.clone(), ..Patch::default() };
    ensure!(repo.commit(&kept.commit)?.is_some(), "commit {} is gone", kept.commit);
    let patch = candidate::adopt(repo, &claimed, &kept.base, None)?;
    if kept.base == head {
        return Ok(patch);
    }
    ensure!(repo.is_ancestor(&kept.base, head)?, "the branch was rewritten since");
    let tree = repo.ask(["merge-tree", "--write-tree", "--no-messages", head, &patch.commit])?;
    let tree = tree.context("it conflicts with later commits")?;
    let diff = Bytes(repo.diff(head, &tree)?);
    ensure!(!diff.0.is_empty(), "later commits have made the same change");
    let commit = repo.commit_tree(&tree, &[head], &candidate::message(&kept.proposal.summary))?;
    Ok(Patch { base: head.to_owned(), commit, diff, ..Patch::default() })
}

//! Ends with one merge commit, or with none and the reasons.

use adl_dossier::{Bytes, Entry, Item, Merge, MergeFile, Patch, Proposal, StopCode};
use adl_runner::{Gate, Run};
use anyhow::Result;

use crate::parents::Parents;

/// How many files a message names.
const NAMED: usize = 20;

fn list(merge: &Merge, about: impl Fn(&MergeFile) -> String) -> String {
    let files = merge.files.iter().filter(|file| !about(file).is_empty());
    let mut lines: Vec<String> =
        files.map(|file| format!("{}: {}", file.path, about(file))).collect();
    if lines.len() > NAMED {
        let more = lines.split_off(NAMED).len();
        lines.push(format!("and {more} more files"));
    }
    lines.join("\n")
}

pub(crate) fn problems(merge: &Merge) -> String {
    list(merge, |file| file.problem.clone())
}

pub(crate) fn merge(
    run: &mut Run,
    parents: &Parents,
    mut merge: Merge,
    tree: &str,
) -> Result<Gate> {
    merge.tree.clear();
    merge.files.iter_mut().for_each(|file| file.hunks.clear());
    run.dossier.set(&merge);
    let problems = problems(&merge);
    if !problems.is_empty() {
        return Ok(run.refuse(StopCode::Unresolved, problems));
    }
    let pull = run.dossier.get_or_default::<Item>()?.pull;
    let base = pull.map(|pull| pull.base_branch).filter(|name| !name.is_empty());
    let summary =
        format!("Merge {} at {:.7}", base.as_deref().unwrap_or("the base branch"), parents.theirs);
    let message = match list(&merge, |file| file.resolver.to_string()) {
        resolved if resolved.is_empty() => format!("{summary}\n"),
        resolved => format!("{summary}\n\nConflicts, and what resolved each:\n{resolved}\n"),
    };
    let Parents { ours, theirs, .. } = parents;
    let commit = run.repo.commit_tree(tree, &[ours, theirs], &adl_text::escape::plain(&message))?;
    run.dossier.record(&Entry::committed(&commit))?;
    let diff = Bytes(run.repo.diff(ours, &commit)?);
    run.dossier.set(&Proposal { summary, ..Proposal::default() });
    run.dossier.set(&Patch {
        base: ours.clone(),
        commit,
        diff,
        merged: Some(theirs.clone()),
        bundle: None,
    });
    Ok(Gate::Passed)
}

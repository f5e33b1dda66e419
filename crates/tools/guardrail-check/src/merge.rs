//! A merge answers only for what neither of its parents did.

use std::collections::HashSet;

use adl_dossier::Finding;
use adl_git::Repo;
use anyhow::{Context, Result};
use bstr::ByteSlice;

use crate::inputs::Inputs;
use crate::judge::{self, Judged};
use crate::snapshot::Origin;

/// Seen from one parent, a merge brings the other's work. What is left when that is taken away is its own.
pub(crate) fn judge(
    repo: &Repo,
    parents: [&String; 2],
    commit: &str,
    inputs: &Inputs,
) -> Result<Judged> {
    let fork = repo
        .merge_base(parents[0], parents[1])?
        .context("the parents of the merge have no common history")?;
    let between = |from: &str, to: &str| {
        judge::judge(&repo.diff(from, to)?, Some(Origin { repo, commit: Some(to) }), inputs)
    };
    let key = |(finding, subject): &(Finding, String)| {
        (finding.rule.clone(), finding.path.clone(), subject.clone())
    };
    let (mut own, mut seen) = (Judged::default(), HashSet::new());
    for (parent, other) in [(parents[0], parents[1]), (parents[1], parents[0])] {
        let Judged { findings, skipped } = between(parent, commit)?;
        let inherited: HashSet<_> = match findings.is_empty() {
            true => HashSet::new(),
            false => between(&fork, other)?.findings.iter().map(key).collect(),
        };
        for found in findings {
            let is_own = match &*found.0.rule {
                _ if !inherited.contains(&key(&found)) => true,
                // A package manager may write a lock file anew.
                "protected_path" => {
                    !adl_ecosystems::is_lock_file(&found.0.path)
                        && has_new_lines(repo, parents, commit, &found.0.path)?
                }
                _ => false,
            };
            if is_own && seen.insert(key(&found)) {
                own.findings.push(found);
            }
        }
        own.skipped.retain(|doubt| skipped.contains(doubt));
        if parent == parents[0] {
            own.skipped = skipped;
        }
    }
    Ok(own)
}

/// Whether the merged file has a line that neither parent's has. Joining two lists may move a comma.
fn has_new_lines(repo: &Repo, parents: [&String; 2], commit: &str, path: &str) -> Result<bool> {
    let mut objects = repo.objects()?;
    let mut read = |commit: &str| {
        anyhow::Ok(
            objects.read(format!("{commit}:{path}"))?.map(|file| file.bytes).unwrap_or_default(),
        )
    };
    let (ours, theirs, merged) = (read(parents[0])?, read(parents[1])?, read(commit)?);
    let known: HashSet<&[u8]> =
        ours.lines().chain(theirs.lines()).map(|line| line.trim_end_with(|c| c == ',')).collect();
    Ok(merged.lines().any(|line| !known.contains(line.trim_end_with(|c| c == ','))))
}

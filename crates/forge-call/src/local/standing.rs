//! Works out from git where a local item stands: its commits, conflicts and whether it is merged.

use adl_dossier::{Item, ItemStatus, LinkedIssue, Range};
use adl_git::{Branch, Repo};
use anyhow::{Context, Result};

use crate::commits::merged_tree;

const MOST_SQUASH_CANDIDATES: usize = 20;

pub fn default_branch(repo: &Repo) -> Result<Branch> {
    repo.default_branch()?.context(
        "cannot find the default branch\n  \
         help: make a first commit, or name the branch in ADL_DEFAULT_BRANCH",
    )
}

/// Brings `item` up to date with the repository. `last_head` is where its branch was last seen.
pub fn settle(repo: &Repo, item: &mut Item, last_head: Option<&str>) -> Result<Range> {
    let default = default_branch(repo)?;
    item.default_branch.clone_from(&default.name);
    let tip = &default.commit;
    let of_issue = Range { base: Some(tip.clone()), head: tip.clone(), base_tip: tip.clone() };
    let Some(pull) = &mut item.pull else {
        let branch = format!("refs/heads/{}", adl_dossier::branch_of(item.number));
        let author = repo.text(["for-each-ref", "--format=%(authoremail:trim)", &branch])?;
        item.unopened_branch = author == adl_git::AUTHOR.1;
        return Ok(of_issue);
    };
    if let Some(issue) = &mut pull.issue {
        *issue =
            LinkedIssue { number: item.number, title: item.title.clone(), body: item.body.clone() };
    }
    let base_tip = match &pull.base_branch {
        name if *name == default.name => default.commit,
        name => repo.branch(name)?.map_or(default.commit, |base| base.commit),
    };
    let branch = repo.branch(&pull.branch)?.map(|branch| branch.commit);
    let head = match (&branch, last_head) {
        (Some(head), _) => Some(head.clone()),
        (None, Some(last)) => repo.commit(last)?,
        (None, None) => None,
    };
    let base = head.as_ref().map(|head| repo.merge_base(&base_tip, head)).transpose()?.flatten();
    let merge = match (&head, &base) {
        (Some(head), Some(base)) => Some(try_merge(repo, base, &base_tip, head)?),
        _ => None,
    };
    pull.conflicting = merge.map(|merge| merge == Merge::Conflicts);
    if merge == Some(Merge::AlreadyIn) {
        item.status = ItemStatus::Merged;
    } else if branch.is_none() && pull.issue.is_some() {
        // Deleting the loop's branch is how a person starts an issue over.
        item.pull = None;
        return Ok(of_issue);
    } else if branch.is_none() {
        item.status = ItemStatus::Closed;
    }
    Ok(head.map_or(of_issue, |head| Range { base, head, base_tip }))
}

#[derive(Clone, Copy, PartialEq)]
enum Merge {
    Clean,
    Conflicts,
    /// By a merge, a rebase or a squash.
    AlreadyIn,
}

fn try_merge(repo: &Repo, base: &str, base_tip: &str, head: &str) -> Result<Merge> {
    if base == head {
        return Ok(Merge::AlreadyIn);
    }
    if base == base_tip {
        return Ok(Merge::Clean);
    }
    let adds_nothing = |merged: Option<&str>, commit: &str| {
        Ok::<_, anyhow::Error>(
            merged == Some(&repo.text(["rev-parse", &format!("{commit}^{{tree}}")])?),
        )
    };
    let merged = merged_tree(repo, base_tip, head)?;
    let paths = repo.changed_paths(base, head)?;
    if !paths.is_empty() && adds_nothing(merged.as_deref(), base_tip)? {
        return Ok(Merge::AlreadyIn);
    }
    let (None, Some(path)) = (&merged, paths.first()) else { return Ok(Merge::Clean) };
    // After a squash, later work on the same lines looks like a conflict.
    let since = format!("{base}..{base_tip}");
    let log =
        ["rev-list", "--first-parent", "--reverse", &since, "--", &format!(":(top,literal){path}")];
    for commit in repo.text(log)?.lines().take(MOST_SQUASH_CANDIDATES) {
        if adds_nothing(merged_tree(repo, commit, head)?.as_deref(), commit)? {
            return Ok(Merge::AlreadyIn);
        }
    }
    Ok(Merge::Conflicts)
}

//! Works out from git where a local item stands: its commits, conflicts and whether it is merged.

use adl_dossier::{Item, ItemStatus, LinkedIssue, Pull, Range};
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
    let at_tip = |tip: String| Range { base: Some(tip.clone()), head: tip.clone(), base_tip: tip };
    let Some(pull) = &mut item.pull else {
        let branch = format!("refs/heads/{}", adl_dossier::branch_of(item.number));
        let author = || repo.text(["for-each-ref", "--format=%(authoremail:trim)", &branch]);
        let default = default_branch(repo)?;
        item.unopened_branch = repo.has_ref(&branch)? && author()? == adl_git::AUTHOR.1;
        item.default_branch = default.name;
        return Ok(at_tip(default.commit));
    };
    if let Some(issue) = &mut pull.issue {
        *issue = LinkedIssue {
            number: item.number,
            title: item.title.clone(),
            body: item.body.clone(),
            trusted: item.author.trusted && !item.author.bot,
        };
    }
    let (default, range) = (default_branch(repo)?, of_local_branches(repo, pull));
    item.default_branch = default.name;
    let (range, has_branch) = match range {
        Some(range) => (Some(range), true),
        None => of_what_is_left(repo, pull, &default.commit, last_head)?,
    };
    let merge = match &range {
        Some(Range { base: Some(base), head, base_tip }) => {
            Some(try_merge(repo, base, base_tip, head)?)
        }
        _ => None,
    };
    pull.conflicting = merge.map(|merge| merge == Merge::Conflicts);
    if merge == Some(Merge::AlreadyIn) {
        item.status = ItemStatus::Merged;
    } else if !has_branch && pull.issue.is_some() {
        // Deleting the loop's branch is how a person starts an issue over.
        item.pull = None;
        return Ok(at_tip(default.commit));
    } else if !has_branch {
        item.status = ItemStatus::Closed;
    }
    Ok(range.unwrap_or_else(|| at_tip(default.commit)))
}

/// The usual case, from one process: `A...B` expands to B, A and their merge bases.
fn of_local_branches(repo: &Repo, pull: &Pull) -> Option<Range> {
    let ends = format!("refs/heads/{}...refs/heads/{}", pull.base_branch, pull.branch);
    let expanded = repo.text(["rev-parse", &ends, "--"]).ok()?;
    let mut ids = expanded.lines();
    let (head, base_tip) = (ids.next()?.to_owned(), ids.next()?.to_owned());
    Some(Range { base: ids.find_map(|id| id.strip_prefix('^')).map(String::from), head, base_tip })
}

/// For a branch that is deleted or only on `origin`. Also says whether the head's branch exists.
fn of_what_is_left(
    repo: &Repo,
    pull: &Pull,
    default_tip: &str,
    last_head: Option<&str>,
) -> Result<(Option<Range>, bool)> {
    let base_tip = repo.branch(&pull.base_branch)?.map_or(default_tip.into(), |base| base.commit);
    let branch = repo.branch(&pull.branch)?.map(|branch| branch.commit);
    let has_branch = branch.is_some();
    let head = match (branch, last_head) {
        (None, Some(last)) => repo.commit(last)?,
        (branch, _) => branch,
    };
    let Some(head) = head else { return Ok((None, false)) };
    Ok((Some(Range { base: repo.merge_base(&base_tip, &head)?, head, base_tip }), has_branch))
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

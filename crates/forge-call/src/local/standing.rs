//! Works out from git where a local item stands: its commits, conflicts and whether it is merged.

use adl_dossier::{Item, ItemStatus, LinkedIssue, Range};
use adl_git::{Branch, Repo};
use anyhow::{Context, Result, bail};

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
    let Some(pull) = &mut item.pull else { return Ok(of_issue) };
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
    let Some(merged) = crate::commits::merged_tree(repo, base_tip, head)? else {
        return Ok(Merge::Conflicts);
    };
    let trees = [base, base_tip, head].map(|commit| format!("{commit}^{{tree}}"));
    let trees = repo.text(["rev-parse", &trees[0], &trees[1], &trees[2]])?;
    let [base, base_tip, head] = trees.lines().collect::<Vec<_>>()[..] else {
        bail!("git rev-parse was cut off");
    };
    Ok(if merged == base_tip && head != base { Merge::AlreadyIn } else { Merge::Clean })
}

//! Reads the current branch as a pull request that no forge knows.

use adl_dossier::{Item, Person, Pull, Range, Thread};
use adl_git::Repo;
use anyhow::{Context, Result, bail};
use clap::Args;

use crate::forge::{MOST_CHARS, Reading};

#[derive(Args)]
pub struct Changes {
    /// Read the current branch with its uncommitted and untracked work, as item 0
    #[arg(long)]
    pub branch: bool,
    /// What to compare it with [default: the default branch, or on that branch its upstream]
    #[arg(long, value_name = "REF", requires = "branch")]
    base: Option<String>,
    /// Of the uncommitted work, take only what is staged
    #[arg(long, requires = "branch")]
    staged: bool,
    /// Take no uncommitted work
    #[arg(long, requires = "branch", conflicts_with = "staged")]
    committed: bool,
}

#[derive(Default)]
struct Status {
    /// `None` before the first commit.
    head: Option<String>,
    /// `None` on a detached head.
    branch: Option<String>,
    upstream: Option<String>,
    dirty: bool,
}

/// What the branch is compared with.
struct Base {
    name: String,
    tip: String,
    /// The tip of origin's copy, which a branch may have been cut from while the local one is behind.
    remote: Option<String>,
}

pub fn read(repo: &Repo, changes: &Changes) -> Result<Reading> {
    let named = |name: &str| {
        Ok::<_, anyhow::Error>(repo.commit(name)?.map(|tip| Base {
            name: name.into(),
            tip,
            remote: None,
        }))
    };
    let given = |name: &String| match named(name)? {
        Some(base) => Ok(base),
        None => named(&format!("origin/{name}"))?
            .with_context(|| format!("--base {name} names no commit; fetch it first")),
    };
    let (status, default) = (status(repo, changes)?, repo.default_branch()?);
    let committed = match &status.head {
        Some(head) => head.clone(),
        None => repo.commit_tree(&repo.text(["mktree"])?, &[], "Nothing yet\n")?,
    };
    let itself = || Base { name: "HEAD".into(), tip: committed.clone(), remote: None };
    let base = match (&changes.base, &default) {
        (Some(name), _) => given(name)?,
        _ if status.head.is_none() => itself(),
        (None, Some(default)) if status.branch.as_ref() == Some(&default.name) => {
            status.upstream.as_deref().map(named).transpose()?.flatten().unwrap_or_else(itself)
        }
        (None, Some(default)) => Base {
            name: default.name.clone(),
            tip: default.commit.clone(),
            remote: repo.commit(&format!("refs/remotes/origin/{}", default.name))?,
        },
        (None, None) => bail!("cannot tell which branch is the default one; pass --base REF"),
    };
    let head = snapshot(repo, changes, &status, &committed)?;
    let (merge_base, messages) = history(repo, &committed, &base)?;
    let (title, body) = describe(&messages);
    let pull = Pull {
        branch: status.branch.unwrap_or_else(|| "HEAD".into()),
        base_branch: base.name,
        ..Pull::default()
    };
    let item = Item {
        title,
        body,
        author: Person { trusted: true, ..Person::default() },
        created_at: adl_host::now(),
        default_branch: default.map(|default| default.name).unwrap_or_default(),
        pull: Some(pull),
        asked_by: adl_host::variable("ADL_ASKED_BY"),
        ..Item::default()
    };
    let range = Range { base: Some(merge_base), head, base_tip: base.tip };
    Ok(Reading { item, thread: Thread::default(), range })
}

fn status(repo: &Repo, changes: &Changes) -> Result<Status> {
    let untracked = if changes.staged || changes.committed { "-uno" } else { "-unormal" };
    let args = ["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames"];
    let text = repo.text(args.into_iter().chain([untracked, "--ignore-submodules=dirty"]))?;
    let mut status = Status::default();
    for line in text.lines() {
        match line.strip_prefix("# ").and_then(|header| header.split_once(' ')) {
            Some(("branch.oid", id)) if id != "(initial)" => status.head = Some(id.into()),
            Some(("branch.head", name)) if name != "(detached)" => {
                status.branch = Some(name.into())
            }
            Some(("branch.upstream", name)) => status.upstream = Some(name.into()),
            Some(_) => {}
            None => status.dirty = true,
        }
    }
    Ok(status)
}

fn snapshot(repo: &Repo, changes: &Changes, status: &Status, committed: &str) -> Result<String> {
    let tree = match changes {
        _ if changes.committed || !status.dirty => return Ok(committed.to_owned()),
        Changes { staged: true, .. } => repo.staged_snapshot()?,
        _ => repo.work_tree_snapshot()?,
    };
    repo.commit_tree(&tree, &[committed], "Uncommitted changes\n")
}

/// The merge base and the branch's own commit messages, oldest first.
fn history(repo: &Repo, head: &str, base: &Base) -> Result<(String, Vec<String>)> {
    let tips = || [&*base.tip].into_iter().chain(base.remote.as_deref());
    let merge_base =
        repo.ask(["merge-base", head].into_iter().chain(tips()))?.with_context(|| {
            format!(
                "this branch and {} have no commit in common\n  \
             help: in a shallow clone run `git fetch --unshallow`; otherwise pass --base REF",
                base.name
            )
        })?;
    let args = ["log", "-z", "--reverse", "--no-merges", "--format=%B", head, "--not"];
    let log = repo.text(args.into_iter().chain(tips()).chain(["--"]))?;
    Ok((merge_base, log.split_terminator('\0').map(|message| message.trim().into()).collect()))
}

fn describe(messages: &[String]) -> (String, String) {
    let Some(first) = messages.first() else {
        return ("Uncommitted changes".into(), String::new());
    };
    let (title, rest) = first.split_once('\n').unwrap_or((first, ""));
    let paragraphs = [rest.trim()].into_iter().chain(messages[1..].iter().map(String::as_str));
    let body = paragraphs.collect::<Vec<_>>().join("\n\n");
    (title.trim().to_owned(), adl_text::escape::clip(body.trim(), MOST_CHARS).into_owned())
}

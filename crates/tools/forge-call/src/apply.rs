//! Carries out a dossier's actions in order, and stops at the first that fails.

use adl_dossier::{Action, Again, Entry, Item, Next, Plan, Standing, Stop, StopCode};
use adl_runner::Run;
use adl_secrets::redact;
use anyhow::{Result, ensure};

use crate::forge::{Forge, MOST_CHARS, NewPull, Pushed};
use crate::local::Actor;
use crate::posts::{self, Threads};
use crate::{Tool, would};

pub fn apply(tool: &Tool, run: &mut Run, dispatch: bool) -> Result<()> {
    let mut actions: Vec<Action> = run.dossier.get_or_default()?;
    if run.dossier.has::<Stop>() || run.dossier.has::<Again>() {
        actions.retain(|action| !matches!(action, Action::Push { .. } | Action::OpenPull { .. }));
    }
    let next = run.dossier.get::<Next>()?.filter(|next| dispatch && next.status == Standing::Run);
    let next = next.and_then(|next| Some((next.stage?, next.item)));
    // A run that was skipped and wrote nothing would do the same again, without end.
    let is_idle = actions.is_empty() && run.dossier.has::<Stop>();
    let idle_stage = run.dossier.get::<Plan>()?.filter(|_| is_idle).map(|plan| plan.stage);
    let next = next.filter(|&(stage, _)| Some(stage) != idle_stage);
    if tool.is_dry_run() {
        actions.iter().for_each(|action| would(&describe(action)));
        if let Some((stage, number)) = next {
            would(&format!("start {} for #{number}", stage.command()));
        }
        return Ok(());
    }
    if actions.is_empty() && next.is_none() {
        return Ok(());
    }
    let item: Item = run.dossier.require("forge-call read")?;
    if item.forge().is_none() {
        return Ok(());
    }
    let mut forge = tool.connect(run, Actor::Loop)?;
    let mut threads = Threads::default();
    for action in &actions {
        if !carry_out(action, &item, run, &mut *forge, &mut threads)? {
            return Ok(());
        }
    }
    next.map_or(Ok(()), |(stage, number)| forge.dispatch(stage, number, &item.default_branch))
}

/// Whether the actions after this one may follow.
fn carry_out(
    action: &Action,
    item: &Item,
    run: &mut Run,
    forge: &mut dyn Forge,
    threads: &mut Threads,
) -> Result<bool> {
    let number = item.number;
    match action {
        Action::Push { branch, commit, expected } => {
            return push(run, forge, item, branch, commit, expected.as_deref());
        }
        Action::OpenPull { branch, base, title, body } => {
            let (title, body) = (&posts::title(title), &redact(body));
            let body = &adl_text::escape::clip(body, MOST_CHARS - 100);
            let pull =
                forge.open_pull(&NewPull { issue: Some(number), branch, base, title, body })?;
            run.dossier.record(&Entry::Opened { pull })?;
        }
        Action::Keep => crate::kept::store(run, forge, number)?,
        Action::MarkReady => forge.mark_ready(number)?,
        Action::Labels { add, remove } => {
            forge.label(number, add, remove)?;
            run.dossier.set(&relabelled(run.dossier.get_or_default()?, add, remove));
        }
        Action::Comment(post) => threads.comment(forge, post.item.unwrap_or(number), post)?,
        Action::Reply { to, post } => threads.reply(forge, number, to, post)?,
        Action::Resolve { comment } => threads.resolve(forge, number, comment)?,
        Action::Review { head, event, post, inline } => {
            let diff = run.dossier.diff()?.unwrap_or_default();
            let review = posts::Review { head, event: *event, post, inline, diff: &diff };
            threads.review(forge, number, &review)?;
        }
        Action::FollowUp { title, body, entries } => {
            threads.follow_up(forge, item, title, body, entries)?;
        }
    }
    Ok(true)
}

/// The dossier's item keeps up, so that a later step decides from the labels as they now are.
fn relabelled(mut item: Item, add: &[String], remove: &[String]) -> Item {
    item.labels.retain(|label| !remove.iter().any(|gone| gone.eq_ignore_ascii_case(label)));
    for label in add {
        if !item.has_label(label) {
            item.labels.push(label.clone());
        }
    }
    item
}

fn push(
    run: &mut Run,
    forge: &mut dyn Forge,
    item: &Item,
    branch: &str,
    commit: &str,
    expected: Option<&str>,
) -> Result<bool> {
    ensure!(branch != item.default_branch, "the loop never pushes to `{branch}`: a person merges");
    let is_there = run.repo.commit(commit)?.as_deref() == Some(commit);
    ensure!(is_there, "cannot push {commit}: it is not the full id of a commit in this repository");
    if let Some(expected) = expected {
        let is_ahead = run.repo.is_ancestor(expected, commit)?;
        ensure!(is_ahead, "cannot push {commit}: it would drop commits from `{branch}`");
    }
    match (forge.push(item, branch, commit, expected)?, expected) {
        (Pushed::Done, _) => {
            run.dossier.record(&Entry::Pushed { sha: commit.to_owned() })?;
            return Ok(true);
        }
        (Pushed::Moved, Some(_)) => run.skip(
            StopCode::HeadMoved,
            format!("`{branch}` moved during the run, so {commit} was not pushed"),
        ),
        (Pushed::Moved, None) => run.skip(
            StopCode::HeadMoved,
            format!("`{branch}` already exists, so {commit} was not pushed; rename or delete it"),
        ),
        (Pushed::CheckedOut(path), _) => run.refuse(
            StopCode::BranchInUse,
            format!(
                "`{branch}` is checked out in {path}, so it was not moved; \
                 take the work with `git merge --ff-only {commit}`"
            ),
        ),
    };
    Ok(false)
}

fn describe(action: &Action) -> String {
    let quoted = |text: &str| text.lines().map(|line| format!("\n  | {line}")).collect::<String>();
    match action {
        Action::Push { branch, commit, .. } => format!("push {commit} to {branch}"),
        Action::OpenPull { branch, base, title, body } => {
            format!("open a draft \"{title}\" from {branch} into {base}{}", quoted(body))
        }
        Action::Keep => "keep the refused patch".to_owned(),
        Action::MarkReady => "mark the pull request ready for review".to_owned(),
        Action::Comment(post) => format!("comment{}", quoted(&post.body)),
        Action::Reply { to, post } => format!("reply to {to}{}", quoted(&post.body)),
        Action::Resolve { comment } => format!("resolve the thread of {comment}"),
        Action::Review { head, post, inline, .. } => {
            let lines = inline
                .iter()
                .map(|at| format!("\n  {}:{}{}", at.path, at.line, quoted(&at.post.body)));
            format!("review {head}{}{}", quoted(&post.body), lines.collect::<String>())
        }
        Action::Labels { add, remove } => {
            let signed = |sign: char| move |label: &String| format!(" {sign}{label}");
            let labels = add.iter().map(signed('+')).chain(remove.iter().map(signed('-')));
            format!("label{}", labels.collect::<String>())
        }
        Action::FollowUp { title, entries, .. } => {
            let entries: String = entries.iter().map(|entry| quoted(&entry.body)).collect();
            format!("add to the follow-up issue \"{title}\"{entries}")
        }
    }
}

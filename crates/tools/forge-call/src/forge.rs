//! What a forge can do. These are single steps: `apply` decides which are still needed.

use adl_config::Label;
use adl_dossier::{Item, Range, ReviewEvent, Stage, Thread};
use anyhow::Result;
use serde::Serialize;

/// GitHub's limit on a body. The local forge keeps it too, so that both show the same text.
pub const MOST_CHARS: usize = 65_536;

pub trait Forge {
    /// The item, with its commits brought into the local repository.
    fn read(&mut self, number: u64) -> Result<Reading>;
    /// The item alone, as a listing shows it.
    fn item(&mut self, number: u64) -> Result<Item>;
    /// The first of its `logins` is the one that posts now.
    fn thread(&mut self, number: u64) -> Result<Thread>;
    /// The open items, oldest first.
    fn list(&mut self, only_pulls: bool) -> Result<Vec<Item>>;
    fn default_branch(&mut self) -> Result<String>;
    /// The issue that the loop opened under this key, later than `parent`.
    fn find_issue(&mut self, key: &str, parent: &Item) -> Result<Option<u64>>;

    fn open_issue(&mut self, title: &str, body: &str) -> Result<u64>;
    /// The open pull request for the branch, made if there is none.
    fn open_pull(&mut self, pull: &NewPull) -> Result<u64>;
    fn edit(&mut self, number: u64, title: Option<&str>, body: Option<&str>) -> Result<()>;
    fn close(&mut self, number: u64) -> Result<()>;
    fn mark_ready(&mut self, number: u64) -> Result<()>;
    fn label(&mut self, number: u64, add: &[String], remove: &[String]) -> Result<()>;

    fn comment(&mut self, number: u64, body: &str) -> Result<()>;
    fn rewrite(&mut self, number: u64, comment: &str, body: &str) -> Result<()>;
    /// Answers in the review thread that `first` began.
    fn reply(&mut self, number: u64, first: &str, body: &str) -> Result<()>;
    fn resolve(&mut self, number: u64, thread: &str) -> Result<()>;
    fn review(&mut self, number: u64, review: &NewReview) -> Result<Reviewed>;

    /// Moves `branch` to `commit`, only while it is at `expected`.
    fn push(
        &mut self,
        item: &Item,
        branch: &str,
        commit: &str,
        expected: Option<&str>,
    ) -> Result<Pushed>;

    /// Points a ref that is no branch at `commit`, wherever it pointed before.
    fn keep(&mut self, name: &str, commit: &str) -> Result<()>;

    /// Brings a kept commit here, with the history that it shares with `head`.
    fn bring(&mut self, _commit: &str, _head: &str) -> Result<()> {
        Ok(())
    }

    /// Creates the labels that are missing and, with `update`, corrects the others. It returns a
    /// line for each change, and with `dry_run` makes none. Local labels need no creating.
    fn define_labels(
        &mut self,
        _: &[&Label],
        _update: bool,
        _dry_run: bool,
    ) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Looks at the token's rights and the repository's settings. The local forge has neither.
    fn probe(&mut self, _: &[&Label]) -> Result<Vec<Probe>> {
        Ok(Vec::new())
    }

    /// Starts a stage's workflow. On a laptop `adl run` starts the stages.
    fn dispatch(&mut self, _stage: Stage, _number: u64, _default_branch: &str) -> Result<()> {
        Ok(())
    }
}

pub struct Reading {
    pub item: Item,
    pub thread: Thread,
    pub range: Range,
}

pub struct NewPull<'a> {
    /// The issue that the loop made it for. The loop's pull requests start as drafts.
    pub issue: Option<u64>,
    pub branch: &'a str,
    pub base: &'a str,
    pub title: &'a str,
    pub body: &'a str,
}

pub struct NewReview<'a> {
    pub head: &'a str,
    pub event: ReviewEvent,
    pub body: String,
    pub lines: Vec<LineComment<'a>>,
}

pub struct LineComment<'a> {
    pub path: &'a str,
    pub line: u32,
    pub start_line: Option<u32>,
    pub body: String,
}

pub enum Reviewed {
    Posted,
    /// This account may only comment. The text says why, and what to change.
    EventRefused(String),
    LinesRefused,
}

pub enum Pushed {
    Done,
    /// The branch is not where it was expected.
    Moved,
    /// The work tree at this path has the branch checked out.
    CheckedOut(String),
}

#[derive(Serialize)]
pub struct Probe {
    name: &'static str,
    /// `None` when this token cannot tell.
    ok: Option<bool>,
    detail: String,
    fix: String,
}

impl Probe {
    pub fn new(name: &'static str, ok: Option<bool>, detail: impl Into<String>, fix: &str) -> Self {
        let fix = if ok == Some(true) { "" } else { fix };
        Self { name, ok, detail: detail.into(), fix: fix.to_owned() }
    }
}

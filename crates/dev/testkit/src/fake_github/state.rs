//! What the server knows. Tests read it, and change it to play people and other programs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::fake_github::{ACTIONS, MAINTAINER};

#[derive(Default)]
pub struct State {
    pub folder: PathBuf,
    pub url: String,
    /// Item N is at index N - 1.
    pub items: Vec<Item>,
    pub writers: BTreeSet<String>,
    /// Colour and description by name.
    pub labels: BTreeMap<String, (String, String)>,
    pub secrets: Vec<String>,
    /// Workflow runs on commits.
    pub suites: Vec<Suite>,
    pub statuses: Vec<Status>,
    pub quirks: Quirks,
    /// Each is met by the next request whose name holds the text, once.
    pub faults: Vec<(String, Fault)>,
    /// The name of every API request: `query Item`, `POST /issues/1/comments`.
    pub requests: Vec<String>,
    pub dispatches: Vec<Dispatch>,
    /// The login behind each push.
    pub pushers: Vec<String>,
    last_id: u64,
}

/// Ways in which a repository or a token may differ from the easy case.
#[derive(Default)]
pub struct Quirks {
    pub actions_may_not_open_or_approve: bool,
    pub no_drafts: bool,
    pub mergeable_unknown: bool,
    pub checks_hidden: bool,
    pub collaborators_hidden: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// 503, and nothing is done.
    Unavailable,
    /// The request is carried out, and then answered with 502.
    ErrorAfter,
    /// The request is carried out, and then the connection is closed.
    DropAfter,
    /// The hour's requests are spent, and come back in this many seconds.
    RateLimit {
        seconds: u32,
    },
    SecondaryLimit,
    Status(u16, &'static str),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Dispatch {
    pub workflow: String,
    pub number: String,
    pub by: String,
}

#[derive(Clone, Debug, Default)]
pub struct Item {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub author: String,
    pub closed: bool,
    pub created_at: String,
    pub edited_at: Option<String>,
    pub labels: Vec<String>,
    pub events: Vec<Event>,
    pub comments: Vec<Text>,
    pub reviews: Vec<Text>,
    pub threads: Vec<Thread>,
    pub pull: Option<Pull>,
}

#[derive(Clone, Debug, Default)]
pub struct Pull {
    pub branch: String,
    pub base: String,
    /// The base's tip when it was opened.
    pub base_commit: String,
    pub draft: bool,
    /// The `OWNER/NAME` that holds the branch, if it is another repository.
    pub fork: Option<String>,
    pub editable: bool,
}

#[derive(Clone, Debug)]
pub enum Event {
    Labeled { label: String, by: String, at: String },
    Renamed { at: String },
}

/// A comment, a review, or a comment on a line.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub id: u64,
    pub author: String,
    pub body: String,
    pub at: String,
    pub editor: Option<String>,
    pub hidden: bool,
    /// The state of the review that it is, or belongs to.
    pub state: &'static str,
}

#[derive(Clone, Debug, Default)]
pub struct Thread {
    pub path: String,
    pub line: u64,
    pub resolved: bool,
    pub comments: Vec<Text>,
}

#[derive(Clone, Debug, Default)]
pub struct Suite {
    pub commit: String,
    /// The workflow's file name.
    pub workflow: &'static str,
    pub conclusion: Option<&'static str>,
    /// Each job's name and conclusion.
    pub jobs: Vec<(String, Option<&'static str>)>,
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    pub commit: String,
    pub context: &'static str,
    pub state: &'static str,
}

/// Whole seconds, as on GitHub.
pub fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

impl State {
    pub(crate) fn new(folder: &Path) -> Self {
        let writers = [ACTIONS, MAINTAINER].map(String::from).into();
        // Real ids no longer fit in 32 bits.
        Self { folder: folder.into(), writers, last_id: 5_000_000_000, ..Self::default() }
    }

    pub fn item(&mut self, number: u64) -> &mut Item {
        self.items.iter_mut().find(|item| item.number == number).expect("the item exists")
    }

    pub fn open_issue(&mut self, author: &str, title: &str, body: &str) -> u64 {
        let number = self.items.len() as u64 + 1;
        let (author, title, body) = (author.into(), title.into(), body.into());
        self.items.push(Item { number, author, title, body, created_at: now(), ..Item::default() });
        number
    }

    pub fn open_pull(&mut self, author: &str, title: &str, body: &str, mut pull: Pull) -> u64 {
        let number = self.open_issue(author, title, body);
        pull.base_commit = self.tip(&pull.base).expect("the base exists");
        self.head(number, &pull);
        self.item(number).pull = Some(pull);
        number
    }

    pub fn text(&mut self, author: &str, body: &str, state: &'static str) -> Text {
        self.last_id += 1;
        let (author, body) = (author.into(), body.into());
        Text { id: self.last_id, author, body, at: now(), state, ..Text::default() }
    }

    pub fn comment(&mut self, number: u64, author: &str, body: &str) -> u64 {
        let text = self.text(author, body, "");
        self.item(number).comments.push(text);
        self.last_id
    }

    pub fn add_label(&mut self, number: u64, by: &str, label: &str) {
        let item = self.item(number);
        if !item.labels.iter().any(|name| name.eq_ignore_ascii_case(label)) {
            item.labels.push(label.into());
            item.events.push(Event::Labeled { label: label.into(), by: by.into(), at: now() });
        }
    }

    /// The requests that could change something.
    pub fn writes(&self) -> Vec<String> {
        let is_read = |name: &&String| name.starts_with("GET") || name.starts_with("query");
        self.requests.iter().filter(|name| !is_read(name)).cloned().collect()
    }
}

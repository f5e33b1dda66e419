//! What `round-close` decides to do to the forge. `report-render` fills in the words and
//! `forge-call apply` carries the actions out in order. Each is safe to repeat.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Finding, Marker, ReviewEvent, Verb, is_default, section};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// Fast-forwards `branch` to `commit`, only while it is at `expected` (or absent, for `None`).
    Push {
        branch: String,
        commit: String,
        expected: Option<String>,
    },
    /// Opens a draft for `branch`, unless one is open.
    OpenPull {
        branch: String,
        base: String,
        title: String,
        body: String,
    },
    MarkReady,
    /// Stores the commit of `kept` on the forge, on no branch.
    Keep,
    /// Posts a comment, or rewrites the loop's comment that has the same key.
    Comment(Post),
    /// Answers a comment on a line in its thread, once per key.
    Reply {
        to: String,
        post: Post,
    },
    /// Resolves the review thread of a comment.
    Resolve {
        comment: String,
    },
    /// A review of `head` with comments on lines, once per key.
    Review {
        head: String,
        event: ReviewEvent,
        post: Post,
        inline: Vec<Inline>,
    },
    Labels {
        add: Vec<String>,
        remove: Vec<String>,
    },
    /// Adds the entries that it lacks to this item's one follow-up issue, opening it if need be.
    FollowUp {
        title: String,
        body: String,
        entries: Vec<Post>,
    },
}
section!("actions", Vec<Action>);

/// Text to post, and the markers that close it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Post {
    /// What makes posting it again harmless.
    pub key: String,
    pub about: Topic,
    #[serde(default)]
    pub body: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub markers: Vec<Marker>,
    /// Posted on this item in place of the dossier's own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub item: Option<u64>,
}

impl Post {
    pub fn new(key: impl Into<String>, about: Topic, markers: Vec<Marker>) -> Self {
        Self { key: key.into(), about, body: String::new(), markers, item: None }
    }
}

/// Which words `report-render` writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// The run has begun.
    Started,
    /// How the stage ended.
    Report,
    /// The first comment on a new pull request.
    Opened,
    /// A formal review's short body.
    Verdict,
    /// A command was heard.
    Heard(Verb),
    /// A person is needed, for the reason in `next`.
    Handoff,
    /// A patch is kept from a run that calls no person.
    Kept,
    /// Where a long takeover stands.
    Milestone,
    /// A takeover has ended in success.
    Converged,
    /// A finding, on its lines or in the follow-up issue.
    Finding(Box<Finding>),
    /// What became of the finding with this id.
    Answer(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Inline {
    pub path: String,
    /// The last line, on the new side.
    pub line: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub start_line: Option<u32>,
    pub post: Post,
}

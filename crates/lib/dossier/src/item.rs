//! What `forge-call read` finds: the item, its thread and the commits under work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Timestamp, is_default, section};

const BRANCH_PREFIX: &str = "ai/issue-";

/// The branch that the loop makes for an issue.
pub fn branch_of(issue: u64) -> String {
    format!("{BRANCH_PREFIX}{issue}")
}

pub fn is_loop_branch(name: &str) -> bool {
    name.starts_with(BRANCH_PREFIX)
}

/// An issue or a pull request. On the local forge an issue becomes its own pull request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Item {
    /// 0 for a branch that is reviewed with no forge.
    pub number: u64,
    pub title: String,
    pub body: String,
    pub author: Person,
    pub status: ItemStatus,
    pub labels: Vec<String>,
    #[schemars(with = "crate::Time")]
    pub created_at: Timestamp,
    /// When the title or body last changed.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<crate::Time>")]
    pub edited_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub url: String,
    pub default_branch: String,
    #[serde(skip_serializing_if = "is_default")]
    pub pull: Option<Pull>,
    /// For an issue: the open pull request that the loop made for it.
    #[serde(skip_serializing_if = "is_default")]
    pub linked_pull: Option<u64>,
    /// For an issue: the loop pushed its branch, and no pull request was ever opened for it.
    #[serde(skip_serializing_if = "is_default")]
    pub unopened_branch: bool,
    /// Labels on the item that someone with write access put there, and when.
    #[serde(skip_serializing_if = "is_default")]
    pub labelled: Vec<Labelled>,
    /// The trusted person whose button or command line started this run, if one did.
    #[serde(skip_serializing_if = "is_default")]
    pub asked_by: Option<String>,
}
section!("item", Item);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ForgeKind {
    Local,
    Github,
}

impl Item {
    /// Where it lives, or `None` for a branch that is worked on by itself. The stored form tells
    /// them apart by what they have: only GitHub gives an address, and only a forge a number.
    pub fn forge(&self) -> Option<ForgeKind> {
        match (self.url.is_empty(), self.number) {
            (false, _) => Some(ForgeKind::Github),
            (true, 1..) => Some(ForgeKind::Local),
            (true, 0) => None,
        }
    }

    /// Whether it lives on a server, and so has other people and a CI.
    pub fn is_hosted(&self) -> bool {
        self.forge().is_some_and(|forge| forge != ForgeKind::Local)
    }

    /// Whether someone other than the loop's own account opened it.
    pub fn is_by_stranger(&self, thread: &Thread) -> bool {
        self.is_hosted() && !thread.is_ours(&self.author.login)
    }

    pub fn has_label(&self, name: &str) -> bool {
        self.labels.iter().any(|label| label.eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Person {
    pub login: String,
    #[serde(skip_serializing_if = "is_default")]
    pub bot: bool,
    /// Has write access.
    pub trusted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Labelled {
    pub label: String,
    #[schemars(with = "crate::Time")]
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemStatus {
    #[default]
    Open,
    Closed,
    Merged,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pull {
    pub branch: String,
    pub base_branch: String,
    pub draft: bool,
    pub fork: bool,
    /// A fork that lets maintainers push to its branch.
    pub editable: bool,
    /// `None` while the forge is still working it out.
    pub conflicting: Option<bool>,
    /// The repository's own CI on the head, without the loop's workflows.
    pub checks: Vec<CiCheck>,
    /// The issue that this pull request closes.
    #[serde(skip_serializing_if = "is_default")]
    pub issue: Option<LinkedIssue>,
}

impl Pull {
    /// Only someone with write access can make a branch of the loop's name here.
    pub fn is_the_loops(&self) -> bool {
        !self.fork && is_loop_branch(&self.branch)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LinkedIssue {
    pub number: u64,
    pub title: String,
    pub body: String,
    /// A person with write access wrote it.
    #[serde(skip_serializing_if = "is_default")]
    pub trusted: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CiCheck {
    pub name: String,
    pub state: CiState,
    #[schemars(with = "Option<crate::Time>")]
    pub completed_at: Option<Timestamp>,
    pub summary: String,
    /// The same check passes on the base branch's tip, so the branch may only be stale.
    pub passes_on_base: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CiState {
    #[default]
    Running,
    /// Waits for a maintainer to approve the run.
    Held,
    Passed,
    Failed,
    Cancelled,
}

/// The commits under work, all present in the local repository. Tools read trees from here.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Range {
    /// The merge base, if there is one. For an issue it equals `head`.
    pub base: Option<String>,
    /// A pull request's head; for an issue, the default branch's tip.
    pub head: String,
    /// The base branch's tip.
    pub base_tip: String,
}
section!("range", Range);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Thread {
    /// The logins that the loop posts under. Only their comments can hold markers.
    pub logins: Vec<String>,
    /// Oldest first.
    pub comments: Vec<Comment>,
}
section!("thread", Thread);

impl Thread {
    pub fn is_ours(&self, login: &str) -> bool {
        self.logins.iter().any(|ours| ours.eq_ignore_ascii_case(login))
    }
}

/// The item as it stands in mid-run. The run's own `item` and `thread` stay as it planned from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Latest {
    pub item: Item,
    pub thread: Thread,
    pub range: Range,
}
section!("latest", Latest);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Comment {
    /// `ic:N` for a comment, `rv:N` for a review, `rc:N` for a comment on a line.
    pub id: String,
    pub author: Person,
    pub body: String,
    #[schemars(with = "crate::Time")]
    pub created_at: Timestamp,
    /// Who last edited it, if that was not its author.
    #[serde(skip_serializing_if = "is_default")]
    pub editor: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub review: Option<ReviewEvent>,
    #[serde(skip_serializing_if = "is_default")]
    pub anchor: Option<Anchor>,
}

impl Comment {
    /// Neither a review nor a comment on a line, so it can be rewritten in place.
    pub fn is_plain(&self) -> bool {
        self.review.is_none() && self.anchor.is_none()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ReviewEvent {
    #[default]
    Comment,
    Approve,
    RequestChanges,
}

/// Where a comment on a line stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Anchor {
    pub path: String,
    pub line: Option<u32>,
    /// The forge's id for the review thread, shared by its replies.
    pub thread: String,
    pub resolved: bool,
    /// The review that it belongs to asked for changes.
    pub requests_changes: bool,
}

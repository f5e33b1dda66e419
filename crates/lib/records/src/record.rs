//! One line of `runs.jsonl`.

use adl_dossier::{
    AgainReason, AuditDecision, Decision, ItemStatus, Severity, Size, Spend, Stage, Standing, Stop,
    TestStatus, Timestamp, Usage,
};
use serde::{Deserialize, Serialize};

/// The newest format this build reads, and the one it writes.
pub const FORMAT: u32 = 1;

/// One stage run, or the end of an item. A later record replaces an earlier one with its `id`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    pub id: String,
    pub at: Timestamp,
    pub item: u64,
    /// For a pull request: the issue that it closes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub issue: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub run: Option<StageRun>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub closed: Option<ItemStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StageRun {
    pub stage: Stage,
    pub started_at: Timestamp,
    #[serde(skip_serializing_if = "is_default")]
    pub round: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub decision: Option<Decision>,
    /// The codes of the verdict's reasons.
    #[serde(skip_serializing_if = "is_default")]
    pub reasons: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub audit: Option<AuditDecision>,
    #[serde(skip_serializing_if = "is_default")]
    pub stop: Option<Stop>,
    #[serde(skip_serializing_if = "is_default")]
    pub retries: Vec<AgainReason>,
    #[serde(skip_serializing_if = "is_default")]
    pub tests: Option<TestStatus>,
    #[serde(skip_serializing_if = "is_default")]
    pub pushed: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub opened: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub next: Option<Standing>,
    #[serde(skip_serializing_if = "is_default")]
    pub growth: Option<Grown>,
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Vec<Calls>,
    #[serde(skip_serializing_if = "is_default")]
    pub findings: Vec<Raised>,
    /// What attempts that this record replaces have spent.
    #[serde(skip_serializing_if = "is_default")]
    pub earlier: Spend,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grown {
    pub grown: Size,
    pub budget: Size,
}

/// A run's requests to one model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Calls {
    pub provider: String,
    pub model: String,
    pub count: u64,
    pub ms: u64,
    pub usage: Usage,
    /// The kind of each failure.
    #[serde(skip_serializing_if = "is_default")]
    pub errors: Vec<String>,
}

/// A finding of a guardrail or a review.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Raised {
    /// A guardrail's id or a review axis.
    pub rule: String,
    pub severity: Severity,
    pub path: String,
    #[serde(skip_serializing_if = "is_default")]
    pub line: Option<u32>,
    pub message: String,
}

impl Record {
    /// The issue and its pull request are one piece of work, known by the issue's number.
    pub fn work(&self) -> u64 {
        self.issue.unwrap_or(self.item)
    }
}

impl Calls {
    pub fn spend(&self) -> Spend {
        self.usage.into()
    }
}

impl StageRun {
    pub fn spend(&self) -> Spend {
        self.calls.iter().fold(self.earlier, |sum, calls| sum + calls.spend())
    }

    /// Tokens that [`Self::spend`] has no price for.
    pub fn unpriced_tokens(&self) -> u64 {
        let unpriced = self.calls.iter().filter(|calls| calls.usage.cost_usd.is_none());
        unpriced.fold(0, |sum, calls| sum.saturating_add(calls.usage.tokens()))
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

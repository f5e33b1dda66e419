//! Every attempt, check and token spent in a stage run. It only grows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{Task, TestStatus, Usage, is_default, section};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Entry {
    /// An attempt to commit a fix. With no `finding` it covers every finding of the round.
    Commit {
        #[serde(default, skip_serializing_if = "is_default")]
        finding: Option<String>,
        ok: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        sha: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        output: String,
    },
    /// A run of the repository's checks.
    Tests {
        ok: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        sha: Option<String>,
        /// Tells `none` and `preexisting` from a plain pass or failure.
        #[serde(default, skip_serializing_if = "is_default")]
        status: Option<TestStatus>,
        #[serde(default, skip_serializing_if = "is_default")]
        output: String,
    },
    Call(Call),
    /// The forge took this commit.
    Pushed {
        sha: String,
    },
    /// The forge opened, or already had, this pull request.
    Opened {
        pull: u64,
    },
    /// Another harness's own event.
    #[serde(other)]
    Other,
}
section!("ledger", Vec<Entry>);

impl Entry {
    /// A candidate was made.
    pub fn committed(sha: &str) -> Self {
        Self::Commit { finding: None, ok: true, sha: Some(sha.into()), output: String::new() }
    }
}

/// One request to a model or an agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Call {
    #[serde(rename = "stage")]
    pub task: Option<Task>,
    pub provider: String,
    pub model: String,
    pub usage: Usage,
    pub ms: u64,
    /// The kind of failure, for one that gave no usable reply.
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<CallError>,
}

/// The kinds that have a brake of their own are named.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CallError {
    TimedOut,
    Unauthorized,
    #[serde(untagged)]
    #[strum(default)]
    Other(String),
}

/// Tokens and money, summed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Spend {
    pub tokens: u64,
    pub cost_usd: f64,
}

impl Spend {
    pub fn of(ledger: &[Entry]) -> Self {
        ledger.iter().fold(Self::default(), |sum, entry| match entry {
            Entry::Call(Call { usage, .. }) => sum + (*usage).into(),
            _ => sum,
        })
    }
}

impl From<Usage> for Spend {
    fn from(usage: Usage) -> Self {
        Self { tokens: usage.tokens(), cost_usd: usage.cost_usd.unwrap_or(0.0) }
    }
}

impl std::ops::Add for Spend {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let tokens = self.tokens.saturating_add(other.tokens);
        Self { tokens, cost_usd: self.cost_usd + other.cost_usd }
    }
}

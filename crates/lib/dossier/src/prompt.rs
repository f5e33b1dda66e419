//! What goes to a model and what comes back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Span, Task, is_default, section};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Prompt {
    /// A digest of the text. A prompt that already has a reply is not sent again.
    #[serde(skip_serializing_if = "is_default")]
    pub id: String,
    #[serde(rename = "stage", skip_serializing_if = "is_default")]
    pub task: Option<Task>,
    pub system: String,
    pub user: String,
    pub tokens: u64,
    /// The JSON Schema that the reply is held to where the provider can.
    #[serde(skip_serializing_if = "is_default")]
    pub schema: Option<serde_json::Value>,
    /// The files that this part of a split review, or this conflict prompt, covers.
    #[serde(skip_serializing_if = "is_default")]
    pub paths: Vec<String>,
}
section!("prompts", Vec<Prompt>);

/// Exactly what the model saw: of the diff in a review or an audit, of whole files otherwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Coverage {
    /// Seen in full.
    pub shown: Vec<String>,
    /// Not seen in full. Those seen in part are in `excerpts` too.
    pub omitted: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub excerpts: Vec<Excerpts>,
    /// Left out because an earlier review covered them and they have not changed since.
    #[serde(skip_serializing_if = "is_default")]
    pub unchanged: Vec<String>,
    /// The numbered hunks of an audit.
    #[serde(skip_serializing_if = "is_default")]
    pub hunks: Vec<NumberedHunk>,
    /// In a review of a change to adl's own prompts, what it costs each task.
    #[serde(skip_serializing_if = "is_default")]
    pub prompt_impact: Vec<PromptImpact>,
}
section!("coverage", Coverage);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PromptImpact {
    #[serde(rename = "stage")]
    pub task: Task,
    pub added_tokens: i64,
    /// What the fixed text now leaves of the budget.
    pub headroom: i64,
    pub budget: u64,
}

impl PromptImpact {
    /// Under a tenth of the budget is left.
    pub fn is_low(&self) -> bool {
        self.headroom < (self.budget / 10) as i64
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Excerpts {
    pub path: String,
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NumberedHunk {
    /// `H1`, `H2`…
    pub id: String,
    pub path: String,
    /// Its lines on the new side.
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Reply {
    pub text: String,
    pub provider: String,
    pub model: String,
    pub usage: Usage,
    /// The id of the prompt that it answers.
    #[serde(skip_serializing_if = "is_default")]
    pub prompt: String,
}
section!("replies", Vec<Reply>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Usage {
    /// Cached tokens included.
    pub input_tokens: u64,
    pub output_tokens: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub cached_tokens: u64,
    /// Absent when the model has no price in config.
    #[serde(skip_serializing_if = "is_default")]
    pub cost_usd: Option<f64>,
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

//! What goes to a model and what comes back.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Span, Task, Timestamp, is_default, section};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Prompt {
    /// A digest of the text. A prompt that already has a reply is not sent again.
    #[serde(skip_serializing_if = "is_default")]
    pub id: String,
    #[serde(rename = "stage", skip_serializing_if = "is_default")]
    pub task: Option<Task>,
    /// The id of the prompt, in `passes`, whose conversation this one continues. It then has no
    /// system text or schema of its own.
    #[serde(skip_serializing_if = "is_default")]
    pub follows: Option<String>,
    /// The model is told that no turn comes after this one.
    #[serde(skip_serializing_if = "is_default")]
    pub last: bool,
    pub system: String,
    pub user: String,
    /// Of all that is sent, earlier turns included.
    pub tokens: u64,
    /// The JSON Schema that the reply is held to where the provider can.
    #[serde(skip_serializing_if = "is_default")]
    pub schema: Option<serde_json::Value>,
    /// The files that this part of a split review, or this conflict prompt, covers.
    #[serde(skip_serializing_if = "is_default")]
    pub paths: Vec<String>,
}
section!("prompts", Vec<Prompt>);

impl Prompt {
    pub fn is_after(&self, other: &Self) -> bool {
        self.follows.as_ref() == Some(&other.id)
    }
}

/// Exactly what the model saw: of the diff in a review or an audit, of whole files otherwise.
/// The latter adds up over the turns, and numbers lines as the head does.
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

impl Coverage {
    /// Adds the files and lines that `other` shows.
    pub fn add(&mut self, other: Self) {
        let in_part = other.excerpts.iter().map(|it| it.path.clone());
        let omitted: Vec<String> = other.omitted.into_iter().chain(in_part).collect();
        for (paths, added) in [(&mut self.shown, other.shown), (&mut self.omitted, omitted)] {
            for path in added {
                if !paths.contains(&path) {
                    paths.push(path);
                }
            }
        }
        for added in other.excerpts {
            match self.excerpts.iter_mut().find(|own| own.path == added.path) {
                Some(own) => own.spans = Span::joined(own.spans.drain(..).chain(added.spans)),
                None => self.excerpts.push(added),
            }
        }
        self.omitted.retain(|path| !self.shown.contains(path));
        self.excerpts.retain(|it| !self.shown.contains(&it.path));
    }
}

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

impl Excerpts {
    pub fn holds(&self, line: u32) -> bool {
        self.spans.iter().any(|span| (span.start..=span.end).contains(&line))
    }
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

/// What a provider last said of its limit on tokens a minute, so that the next turn can wait for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Allowance {
    pub limit: u64,
    /// These come back evenly over `refill_ms`.
    pub missing: u64,
    pub refill_ms: u64,
    #[schemars(with = "crate::Time")]
    pub seen: Timestamp,
}

/// By provider and model.
pub type Allowances = BTreeMap<String, Allowance>;
section!("pace", Allowances);

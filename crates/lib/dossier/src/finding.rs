//! One finding format for guardrails, reviews and people's feedback.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Lift, Permission, is_default, section};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Finding {
    /// One word, stable from round to round.
    #[serde(skip_serializing_if = "is_default")]
    pub id: String,
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<Source>,
    /// A guardrail's id, a review axis or a check's name.
    pub rule: String,
    pub severity: Severity,
    pub path: String,
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub end_line: Option<u32>,
    pub message: String,
    #[serde(skip_serializing_if = "is_default")]
    pub detail: String,
    #[serde(skip_serializing_if = "is_default")]
    pub remedy: String,
    /// Replacement text for `line..=end_line`.
    #[serde(skip_serializing_if = "is_default")]
    pub suggestion: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub quotes: Vec<Quote>,
    #[serde(skip_serializing_if = "is_default")]
    pub proof: Option<Proof>,
    /// The person who raised it.
    #[serde(skip_serializing_if = "is_default")]
    pub author: String,
    /// The comment in whose thread it is answered.
    #[serde(skip_serializing_if = "is_default")]
    pub comment: Option<String>,
    /// Set on a guardrail's finding that a permission can lift.
    #[serde(skip_serializing_if = "is_default")]
    pub lift: Option<Lift>,
}

// What a fix round has to answer.
section!("findings", Vec<Finding>);

impl Finding {
    /// High and medium findings block; low ones are notes.
    pub fn blocks(&self) -> bool {
        self.severity >= Severity::Medium
    }

    /// What a tool observed needs no proof.
    pub fn is_proven(&self) -> bool {
        self.proof.is_none_or(Proof::substantiated)
    }

    /// Whether it requests changes and reaches the fixer.
    pub fn stands(&self) -> bool {
        self.blocks() && self.is_proven()
    }

    /// `path:line`, or as much of it as is known.
    pub fn place(&self) -> String {
        match self.line {
            Some(line) if !self.path.is_empty() => format!("{}:{line}", self.path),
            _ => self.path.clone(),
        }
    }
}

keywords! {
    #[derive(Default)]
    pub enum Severity {
        Low,
        #[default]
        Medium,
        High,
    }

    pub enum Source {
        /// The loop's own review, so a model's words.
        Review,
        Person,
        Check,
        Guardrail,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Quote {
    pub path: String,
    pub line: u32,
    pub text: String,
}

keywords! {
    pub enum Proof {
        Verified,
        Supported,
        Refuted,
        Unverified,
    }
}

impl Proof {
    pub fn substantiated(self) -> bool {
        matches!(self, Self::Verified | Self::Supported)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Guardrails {
    pub passed: bool,
    /// The commit that was judged. A push needs it to be the candidate's.
    #[serde(skip_serializing_if = "is_default")]
    pub commit: Option<String>,
    pub findings: Vec<Finding>,
    pub skipped: Vec<SkippedRule>,
    /// The permissions that the patch used.
    #[serde(skip_serializing_if = "is_default")]
    pub permissions: Vec<Permission>,
    /// The expectations that `evidence` lists as changed were judged too.
    #[serde(skip_serializing_if = "is_default")]
    pub judged_changed_tests: bool,
}
section!("guardrails", Guardrails);

/// A rule that could not be sure about a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SkippedRule {
    pub rule: String,
    pub path: String,
    pub reason: String,
}

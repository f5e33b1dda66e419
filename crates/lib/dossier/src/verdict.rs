//! What `verdict-gate` decides.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::{
    Answer, AuditDecision, Decision, NumberedHunk, Review, TestStatus, is_default, section,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    pub passed: bool,
    pub decision: Decision,
    #[serde(default)]
    pub reasons: Vec<Reason>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub validation: Option<Validation>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub review: Option<Review>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub outcome: Option<Outcome>,
}
section!("verdict", Verdict);

impl Verdict {
    pub fn new(decision: Decision, reasons: Vec<Reason>) -> Self {
        let passed = decision.passes();
        Self { passed, decision, reasons, validation: None, review: None, outcome: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reason {
    pub code: ReasonCode,
    pub detail: String,
}

impl Reason {
    pub fn new(code: impl AsRef<str>, detail: impl Into<String>) -> Self {
        Self::of(ReasonCode::Other(code.as_ref().to_owned()), detail)
    }

    pub fn of(code: ReasonCode, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into() }
    }
}

/// The codes that a later step acts on are named. The rest, a repository's own among them, only tell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ReasonCode {
    Untested,
    UnprovenFindings,
    NoFindings,
    Protocol,
    #[serde(untagged)]
    #[strum(transparent)]
    Other(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Validation {
    pub score: u8,
    pub blockers: Vec<String>,
    pub warnings: Vec<String>,
    pub suggested_ac: Vec<String>,
}

/// A fix round's report, with every count derived from the ledger.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Outcome {
    pub verdict: String,
    pub accept_count: u64,
    pub fixes_applied: u64,
    /// Findings that ended failed. An attempt that later succeeded is a retry.
    pub fix_failures: u64,
    pub retries: u64,
    pub declined: u64,
    pub deferred: u64,
    /// Of the final commit; absent when no test ran on it.
    pub test_status: Option<TestStatus>,
    #[serde(skip_serializing_if = "is_default")]
    pub qualifier: Option<String>,
    pub answers: Vec<Answer>,
}

/// A growth audit that passed its gate. Nothing else of the audit travels on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Audit {
    pub verdict: AuditDecision,
    #[serde(default)]
    pub rationale: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub simpler_alternative: Option<String>,
    /// Hunks with no origin. After `drift`, a fix may delete them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub untraceable: Vec<NumberedHunk>,
    /// Files that the simpler alternative rewrites. After `drift`, a fix may shrink them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub simplify: Vec<String>,
    /// After `conflict`, the one thing that a person has to decide.
    #[serde(default, skip_serializing_if = "is_default")]
    pub question: Option<String>,
    /// A digest of the evidence, so that a repeated verdict can be told from a new one.
    #[serde(default)]
    pub evidence: String,
}
section!("audit", Audit);

impl crate::Dossier {
    /// What became of each finding, once the outcome gate has accepted the account and it came
    /// true: the candidate was not stopped, or the round rightly changed nothing.
    pub fn answers(&self) -> Result<Vec<Answer>, crate::Malformed> {
        let stop = self.get::<crate::Stop>()?;
        let holds = stop.is_none_or(|stop| stop.code == crate::StopCode::NoChanges);
        let verdict = self.get::<Verdict>()?.filter(|verdict| verdict.passed && holds);
        Ok(verdict.and_then(|verdict| verdict.outcome).unwrap_or_default().answers)
    }
}

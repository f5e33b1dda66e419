//! The loop's state, rebuilt from the thread on every run by `marker-parse`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    AuditDecision, Finding, Kept, LinkedIssue, Permission, ReviewDecision, Size, Spend, StopCode,
    Timestamp, TrustedText, is_default, section,
};

/// A hidden `<!-- name key=value -->` line that closes one of the loop's comments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Marker {
    pub name: String,
    #[serde(default)]
    pub fields: IndexMap<String, String>,
}
section!("markers", Vec<Marker>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct State {
    /// The creation time of the comment that opened the window, or `none`.
    pub window: String,
    /// Fix rounds in this window.
    pub round: u32,
    /// A `conflict` audit waits for a person.
    pub parked: bool,
    pub takeover: bool,
    /// A person allowed fixes on a branch that is not the loop's own.
    pub fix_allowed: bool,
    /// `/adl stop` holds.
    pub stopped: bool,
    /// Fix rounds since the last approval or reset.
    pub attempts: u32,
    /// Conflict attempts since the branch was last mergeable, or reset.
    pub conflict_attempts: u32,
    /// Runs in a row that failed or never finished.
    pub failure_streak: u32,
    /// Those of them in which the provider refused the key.
    #[serde(skip_serializing_if = "is_default")]
    pub refused_keys: u32,
    /// Runs whose model or agent timed out, since a person last renewed the attempts.
    #[serde(skip_serializing_if = "is_default")]
    pub timeouts: u32,
    /// The highest `seq` of any run.
    pub seq: u32,
    /// Runs across all stages since a person last reset them.
    pub runs: u32,
    pub spend: Spend,
    /// Feedback up to this time has been answered.
    #[schemars(with = "Option<crate::Time>")]
    pub watermark: Option<Timestamp>,
    pub baseline: Option<Size>,
    pub growth: Vec<GrowthPoint>,
    /// This window's audits, oldest first.
    pub audits: Vec<PastAudit>,
    #[serde(skip_serializing_if = "is_default")]
    pub validation: Option<PastValidation>,
    #[serde(skip_serializing_if = "is_default")]
    pub review: Option<PastReview>,
    /// The last trial merge.
    #[serde(skip_serializing_if = "is_default")]
    pub trial: Option<PastTrial>,
    /// The reason for which a person was called and has not answered.
    #[serde(skip_serializing_if = "is_default")]
    pub handoff: Option<Handoff>,
    /// A spent quota defers work until then.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<crate::Time>")]
    pub deferred_until: Option<Timestamp>,
    /// Trusted people's feedback that no round has answered.
    pub feedback: Vec<Feedback>,
    /// Trusted commands that the loop has not answered.
    pub commands: Vec<Command>,
    /// A review or validation that a person asked for and has not had.
    pub review_requested: bool,
    /// Critical-only rounds in this window that took each person's ordinary feedback.
    pub feedback_batches: IndexMap<String, u32>,
    /// The head whose failed outside checks a round has already taken.
    #[serde(skip_serializing_if = "is_default")]
    pub red_checks_head: Option<String>,
    /// The commits of earlier fix rounds, oldest first.
    pub pushes: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<crate::Time>")]
    pub base_updated_at: Option<Timestamp>,
    /// The signatures of the conflicts that were escalated in a row, oldest first.
    pub escalated_conflicts: Vec<String>,
    /// Findings that are already in the follow-up issue.
    pub followed_up: Vec<String>,
    /// What earlier rounds answered, in brief: the origins that an audit may trace a hunk to.
    pub past_findings: Vec<Finding>,
    /// Commands answered so far.
    pub heard: u32,
    /// When someone with write access last asked for work on the item.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<crate::Time>")]
    pub vouched_at: Option<Timestamp>,
    /// An outsider's issue as it stood when the work was allowed.
    #[serde(skip_serializing_if = "is_default")]
    pub issue: Option<LinkedIssue>,
    /// What trusted people had said under the issue, when its pull request has a thread of its own.
    #[serde(skip_serializing_if = "is_default")]
    pub issue_comments: Vec<TrustedText>,
    /// Digests of the criteria that a model suggested, which permit nothing once they are taken.
    #[serde(skip_serializing_if = "is_default")]
    pub suggested: Vec<String>,
    /// What `/adl allow NAME` has allowed.
    #[serde(skip_serializing_if = "is_default")]
    pub allowed: Vec<Permission>,
    /// The permissions that pushed patches used, so that a review does not hold them against it.
    #[serde(skip_serializing_if = "is_default")]
    pub permitted: Vec<Permission>,
    /// The last refused patch, until another run has made or refused one.
    #[serde(skip_serializing_if = "is_default")]
    pub kept: Option<Kept>,
}
section!("state", State);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GrowthPoint {
    pub window: String,
    pub round: u32,
    pub grown: Size,
    pub over: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PastAudit {
    pub verdict: AuditDecision,
    #[serde(default)]
    pub evidence: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PastValidation {
    /// A digest of the title and body that were judged.
    pub text: String,
    pub valid: bool,
    #[schemars(with = "crate::Time")]
    pub at: Timestamp,
    pub criteria: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PastReview {
    pub sha: String,
    /// The merge base that the change was read from; empty if it was not recorded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub base: String,
    pub verdict: ReviewDecision,
    #[serde(default)]
    pub seq: u32,
    /// Reviews in a row with this signature.
    #[serde(default)]
    pub streak: u32,
    #[serde(default)]
    pub signature: String,
    /// The findings that request changes.
    #[serde(default)]
    pub open: Vec<Finding>,
    /// A fix round has answered them.
    #[serde(default)]
    pub answered: bool,
    /// A digest of the outside checks' results at the time.
    #[serde(default)]
    pub checks: String,
    /// The model saw all the code, so a later review can skip what has not changed.
    #[serde(default)]
    pub complete: bool,
}

impl PastReview {
    /// The same head holds more than was read once its base branch is rewritten under it.
    pub fn is_of(&self, range: &crate::Range) -> bool {
        let base = range.base.as_deref().unwrap_or_default();
        self.sha == range.head && (self.base.is_empty() || self.base == base)
    }
}

/// What the checks said of an approved head, merged with a base branch that had moved on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PastTrial {
    pub head: String,
    pub base_tip: String,
    pub passed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Handoff {
    pub code: StopCode,
    #[schemars(with = "crate::Time")]
    pub at: Timestamp,
    /// The head, or for an issue a digest of its text, at the time.
    #[serde(default)]
    pub subject: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Feedback {
    #[schemars(with = "crate::Time")]
    pub at: Timestamp,
    pub finding: Finding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Command {
    pub verb: Verb,
    /// The comment, label event or run that gave it.
    pub id: String,
    /// `/adl takeover from N` starts the round count at N.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from_round: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow: Option<Allow>,
}

/// What one `/adl allow` says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Allow {
    pub by: String,
    /// With none, it allows what the kept patch was refused for.
    pub names: Vec<String>,
    /// The `seq` of the kept patch that its author could see.
    pub kept: Option<u32>,
}

keywords! {
    #[strum(ascii_case_insensitive)]
    pub enum Verb {
        Takeover,
        Release,
        Fix,
        Retry,
        Review,
        Stop,
        Reset,
        Allow,
        /// Also what a command that is not known gets.
        Help,
    }
}

impl Verb {
    /// Whether it asks for work, and so lifts a stop or a handoff.
    pub fn resumes(self) -> bool {
        !matches!(self, Self::Stop | Self::Release | Self::Help)
    }
}

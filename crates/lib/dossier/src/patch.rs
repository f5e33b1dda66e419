//! A candidate commit, and what its author says of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Bytes, Requests, is_default, section};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Patch {
    /// The commit that the candidate builds on: `range.head`, or `HEAD` with no range.
    pub base: String,
    pub commit: String,
    pub diff: Bytes,
    /// For a merge commit, its second parent.
    #[serde(skip_serializing_if = "is_default")]
    pub merged: Option<String>,
    /// The commit as a git bundle, for travel between machines.
    #[serde(skip_serializing_if = "is_default")]
    pub bundle: Option<Bytes>,
}
section!("patch", Patch);

/// The header of a patch reply. All of it is the model's claim.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Proposal {
    pub summary: String,
    #[serde(skip_serializing_if = "is_default")]
    pub blocked: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub blocked_reason: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub planned_fix: Option<String>,
    /// With any of these, the reply is not the model's last.
    #[serde(flatten)]
    pub requests: Requests,
    /// Files that go back to what the head holds, before this reply's edits are made.
    #[serde(skip_serializing_if = "is_default")]
    pub revert: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub findings: Vec<Answer>,
}
section!("proposal", Proposal);

/// What became of one finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    pub id: String,
    pub disposition: Disposition,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sha: Option<String>,
}

keywords! {
    #[strum(ascii_case_insensitive)]
    pub enum Disposition {
        Applied,
        #[serde(alias = "skipped")]
        #[strum(to_string = "declined", serialize = "skipped")]
        Declined,
        Deferred,
        Failed,
    }
}

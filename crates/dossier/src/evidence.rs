//! What `check-run` observed on one commit.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::{is_default, section};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    pub commit: String,
    pub status: TestStatus,
    pub checks: Vec<CheckRun>,
    /// Why the status is `unverified`, when no check says.
    #[serde(skip_serializing_if = "is_default")]
    pub problem: String,
    /// Changed files that control the checks, so that a pass is not authoritative.
    #[serde(skip_serializing_if = "is_default")]
    pub self_modified: Vec<String>,
    /// Whether the candidate's changed tests fail without its source change, if that was tried.
    #[serde(skip_serializing_if = "is_default")]
    pub bites: Option<bool>,
}
section!("evidence", Evidence);

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TestStatus {
    Pass,
    Fail,
    /// Every failing check fails at the merge base too.
    Preexisting,
    /// No check is configured, or none applies to the changed paths.
    None,
    /// A check timed out, could not start or was not allowed to run.
    #[default]
    Unverified,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CheckRun {
    pub name: String,
    pub command: String,
    pub result: CheckResult,
    pub exit_code: Option<i32>,
    pub ms: u64,
    pub stdout: String,
    pub stderr: String,
    /// Failed once, then passed.
    #[serde(skip_serializing_if = "is_default")]
    pub flaky: bool,
    /// Fails at the merge base too.
    #[serde(skip_serializing_if = "is_default")]
    pub preexisting: bool,
}

impl CheckRun {
    /// Both streams, since many tools explain a failure on stdout alone.
    pub fn output(&self) -> String {
        format!("{}\n{}", self.stdout.trim_end(), self.stderr.trim_end()).trim().to_owned()
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CheckResult {
    Pass,
    Fail,
    Timeout,
    #[default]
    Error,
}

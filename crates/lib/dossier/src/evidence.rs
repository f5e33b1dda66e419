//! What `check-run` observed on one commit.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::EnumIter;

use crate::{ChangedTest, TestNames, TestResults, is_default, section};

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
    /// The tests that ran before the change, and no longer hold it as they did.
    #[serde(skip_serializing_if = "is_default")]
    pub changed_tests: Vec<ChangedTest>,
    /// Tests that the change adds or edits, and that no check ran.
    #[serde(skip_serializing_if = "is_default")]
    pub tests_not_run: TestNames,
    /// The commit is a machine's, so that each of those needs a permission.
    #[serde(skip_serializing_if = "is_default")]
    pub by_machine: bool,
    /// What confined the checks. Absent if nothing did, or none ran.
    #[serde(skip_serializing_if = "is_default")]
    pub sandbox: Option<Confinement>,
}
section!("evidence", Evidence);

keywords! {
    #[derive(Default)]
    pub enum TestStatus {
        Pass,
        Fail,
        /// Every failing check fails at the merge base too, and names no test to set aside.
        Preexisting,
        /// No check is configured, or none applies to the changed paths.
        None,
        /// A check timed out, could not start, was not allowed to run or passed no test.
        #[default]
        Unverified,
    }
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
    /// What it needed and the sandbox kept from it.
    #[serde(skip_serializing_if = "is_default")]
    pub denied: Vec<Denial>,
    /// Absent if only its exit code is known.
    #[serde(skip_serializing_if = "is_default")]
    pub tests: Option<TestResults>,
    /// The result was kept from an earlier run on the same files.
    #[serde(skip_serializing_if = "is_default")]
    pub kept: bool,
}

impl CheckRun {
    /// Each failing test's own message. Else both streams, since many tools explain on stdout alone.
    pub fn output(&self) -> String {
        if let Some(tests) = self.tests.as_ref().filter(|tests| tests.failed.count > 0) {
            return tests.failures();
        }
        format!("{}\n{}", self.stdout.trim_end(), self.stderr.trim_end()).trim().to_owned()
    }
}

keywords! {
    #[derive(Default)]
    pub enum CheckResult {
        Pass,
        Fail,
        Timeout,
        #[default]
        Error,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Confinement {
    /// The operating system's mechanism, and its version.
    pub by: String,
    pub enforced: Vec<Protection>,
}

/// One thing that a sandbox keeps commands from doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, EnumIter)]
#[serde(rename_all = "snake_case")]
pub enum Protection {
    /// Reading, writing or deleting a file outside.
    Files,
    /// Emptying a file outside.
    Truncation,
    /// Signalling a process outside.
    Signals,
    /// Reaching a service through a Unix socket.
    UnixSockets,
    /// Leaving a process behind, even one that left its group.
    Leftovers,
}

/// Named as the key of `sandbox` in `review-evidence.yaml` that would allow it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Denial {
    Read(String),
    Write(String),
    Env(String),
    UnixSockets,
}

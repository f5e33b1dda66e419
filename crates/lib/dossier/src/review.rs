//! A review after `verdict-gate review` has checked it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Finding, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Review {
    pub summary: String,
    /// Everything raised, with its proof: by the model, a guardrail or a check, or carried over.
    pub findings: Vec<Finding>,
    /// The ids of the findings that request changes and reach the fixer.
    pub open: Vec<String>,
    /// The ids of earlier findings that are now fixed.
    pub resolved: Vec<String>,
    /// The ids of findings whose lines lie in one hunk, so that they can be posted inline.
    pub anchored: Vec<String>,
    /// The ways in which the model says that the change could fail.
    #[serde(skip_serializing_if = "is_default")]
    pub risks: Vec<Risk>,
    /// The axes whose line names something that is in the diff.
    pub verified_axes: u32,
    /// The model saw all the code and its review stood, so a later one may skip unchanged files.
    pub complete: bool,
}

impl Review {
    pub fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| self.open.contains(&finding.id))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Risk {
    pub axis: String,
    pub risk: String,
}

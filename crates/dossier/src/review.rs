//! A review after `verdict-gate review` has checked it.

use serde::{Deserialize, Serialize};

use crate::Finding;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
}

impl Review {
    pub fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| self.open.contains(&finding.id))
    }
}

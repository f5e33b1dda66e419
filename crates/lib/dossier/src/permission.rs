//! Refusals that a person can lift, and the permissions that lift them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Bytes, Guardrails, Proposal, is_default, section};

/// What a refused change needs in order to pass.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Lift {
    /// The name to allow: a path, a function, a test or `N files`.
    pub name: String,
    /// What the patch does, in words that its author did not choose.
    pub change: String,
}

impl Lift {
    /// Permission for this change, and for nothing else that goes by its name.
    pub fn permission(&self, source: &str) -> Permission {
        Permission { only: Some(self.change.clone()), ..Permission::new(&self.name, source) }
    }
}

#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(default)]
pub struct Permission {
    pub name: String,
    /// Who gave it and where, for the report.
    pub source: String,
    /// The one [`Lift::change`] that it covers. Without it, it covers all that the name does.
    #[serde(skip_serializing_if = "is_default")]
    pub only: Option<String>,
    /// The person's words in which the `permission` task found it.
    #[serde(skip_serializing_if = "is_default")]
    pub quote: String,
}

impl Permission {
    pub fn new(name: &str, source: &str) -> Self {
        Self { name: name.into(), source: source.into(), ..Self::default() }
    }
}

/// The visible, unquoted words of someone with write access.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TrustedText {
    pub source: String,
    pub text: String,
}

/// What a gate puts to the `permission` task before it refuses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Refusal {
    pub lifts: Vec<Lift>,
    /// Oldest first.
    pub texts: Vec<TrustedText>,
}
section!("refusal", Refusal);

/// What the `permission` task has decided in this run. Nothing is put to it twice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Rulings {
    pub granted: Vec<Permission>,
    pub denied: Vec<Lift>,
}
section!("rulings", Rulings);

/// A refused candidate that lacks only permissions, and that `/adl allow` takes up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Kept {
    pub base: String,
    pub commit: String,
    pub lifts: Vec<Lift>,
    /// What its run had found to be allowed already.
    #[serde(skip_serializing_if = "is_default")]
    pub granted: Vec<Permission>,
    pub proposal: Proposal,
    /// The commit as a git bundle, for the job that stores it.
    #[serde(skip_serializing_if = "is_default")]
    pub bundle: Option<Bytes>,
    /// The `seq` of the run that made it.
    pub seq: u32,
    /// Who has given `/adl allow` for it.
    #[serde(skip_serializing_if = "is_default")]
    pub accepted_by: Option<String>,
}
section!("kept", Kept);

impl Guardrails {
    /// What would lift the blocking findings that can be lifted, each once.
    pub fn lifts(&self) -> Vec<Lift> {
        let blocking = self.findings.iter().filter(|finding| finding.blocks());
        let mut seen = std::collections::HashSet::new();
        let lifts = blocking.filter_map(|finding| finding.lift.as_ref());
        lifts.filter(|lift| seen.insert((&lift.name, &lift.change))).cloned().collect()
    }

    /// Whether the patch is refused, and permissions are all that it lacks.
    pub fn is_liftable(&self) -> bool {
        let mut blocking = self.findings.iter().filter(|finding| finding.blocks()).peekable();
        blocking.peek().is_some() && blocking.all(|finding| finding.lift.is_some())
    }
}

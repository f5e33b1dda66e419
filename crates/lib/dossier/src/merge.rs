//! What `conflict-merge` did with each conflicted file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{is_default, section};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Merge {
    /// The commit that is merged in.
    pub incoming: String,
    /// A digest of the conflicted paths and their incoming side, for the breaker.
    pub signature: String,
    pub our_subjects: Vec<String>,
    pub their_subjects: Vec<String>,
    pub files: Vec<MergeFile>,
    /// The merged tree so far, while hunks wait for the model.
    #[serde(skip_serializing_if = "is_default")]
    pub tree: String,
}
section!("merge", Merge);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MergeFile {
    pub path: String,
    /// What resolved it. Empty while it is open.
    pub resolver: String,
    /// Why it needs a person.
    #[serde(skip_serializing_if = "is_default")]
    pub problem: String,
    /// The hunks left for the model. A file with some gets one prompt.
    #[serde(skip_serializing_if = "is_default")]
    pub hunks: Vec<ConflictHunk>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ConflictHunk {
    pub before: String,
    pub ours: String,
    pub base: String,
    pub theirs: String,
    pub after: String,
}

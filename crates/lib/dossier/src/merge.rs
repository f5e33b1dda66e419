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

impl Merge {
    pub fn used_model(&self) -> bool {
        self.files.iter().any(|file| file.resolver == Resolver::Model)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Resolver {
    #[default]
    #[serde(rename = "")]
    #[strum(to_string = "")]
    Open,
    Model,
    /// The names of the rules or the program that needed no model.
    #[serde(untagged)]
    #[strum(transparent)]
    Rules(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MergeFile {
    pub path: String,
    pub resolver: Resolver,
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

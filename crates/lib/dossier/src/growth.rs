//! What `diff-budget` measures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{is_default, section};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Growth {
    /// False when there is no merge base; unmeasured growth never brakes.
    pub measured: bool,
    pub over_budget: bool,
    pub budget: Size,
    /// Net lines from the merge base. Docs count as source; generated files do not count.
    pub size: Size,
    /// `size` less the window's baseline: what the budget is compared with. The baseline is
    /// `state.baseline`; `size` itself while `state` has none; zero with no `state`.
    pub grown: Size,
    pub src: Lines,
    pub test: Lines,
    pub docs: Lines,
    pub generated: Lines,
    pub files: Vec<FileGrowth>,
}
section!("growth", Growth);

/// Net source and test lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Size {
    pub src: i64,
    pub test: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Lines {
    pub added: u64,
    pub removed: u64,
    pub net: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FileGrowth {
    pub path: String,
    pub old_path: Option<String>,
    pub class: Class,
    pub added: u64,
    pub removed: u64,
    pub binary: bool,
    /// The part of `added` and `removed` that lies in Rust's inline tests, and counts as test.
    #[serde(skip_serializing_if = "is_default")]
    pub inline_tests: Lines,
}

keywords! {
    /// In the order in which a reviewer should see them.
    #[derive(Default)]
    pub enum Class {
        #[default]
        Src,
        Test,
        Docs,
        Generated,
    }
}

//! `conflicts.yaml`: how merge conflicts are resolved.

use indexmap::IndexMap;
use serde::Deserialize;

use super::{require, require_globs};
use crate::{ConfigFile, Invalid, Script};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conflicts {
    pub changelogs: Vec<String>,
    pub indexes: Vec<String>,
    pub mergiraf: bool,
    pub model: ModelLimits,
    /// By file name.
    pub lock_files: IndexMap<String, LockTool>,
    pub lock_timeout_seconds: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelLimits {
    pub max_files: usize,
    pub max_invented_lines: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LockTool {
    pub command: Option<Script>,
    /// Paths that say where the tool gets its packages, or what it runs.
    #[serde(default)]
    pub settings: Vec<String>,
    /// For a file that holds such settings among other things: the words that mark them.
    #[serde(default)]
    pub setting_words: IndexMap<String, Vec<String>>,
}

impl ConfigFile for Conflicts {
    const NAME: &'static str = "conflicts.yaml";
    const DEFAULTS: &'static str = include_str!("../../defaults/conflicts.yaml");

    fn check(&self) -> Result<(), Invalid> {
        require_globs("changelogs", &self.changelogs)?;
        require_globs("indexes", &self.indexes)?;
        for (name, tool) in &self.lock_files {
            require_globs(format!("lock_files.{name}.settings"), &tool.settings)?;
        }
        require(self.lock_timeout_seconds > 0, "lock_timeout_seconds", "must be 1 or more")
    }
}

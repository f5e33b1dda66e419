//! `review-evidence.yaml`: the repository's own checks.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer};

use super::{require, require_globs};
use crate::{ConfigFile, Invalid};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewEvidence {
    pub checks: IndexMap<String, Check>,
    pub ci_checks: Vec<String>,
    pub setup: Option<Script>,
    pub setup_timeout_seconds: u32,
    pub format: Option<Script>,
    pub format_timeout_seconds: u32,
    pub cache: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub command: Script,
    #[serde(default = "five_minutes")]
    pub timeout_seconds: u32,
    #[serde(default)]
    pub paths: Vec<String>,
}

fn five_minutes() -> u32 {
    300
}

/// A command line for bash.
#[derive(Clone, Debug)]
pub struct Script(pub String);

impl<'de> Deserialize<'de> for Script {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            // YAML reads the commands `true` and `false` as booleans.
            serde_json::Value::Bool(word) => Ok(Self(word.to_string())),
            serde_json::Value::String(line) if !line.trim().is_empty() => Ok(Self(line)),
            _ => Err(serde::de::Error::custom("expected a command line, such as `npm test`")),
        }
    }
}

impl ReviewEvidence {
    /// The name under which a failed `setup` is reported among the checks.
    pub const SETUP: &'static str = "setup";
}

impl ConfigFile for ReviewEvidence {
    const NAME: &'static str = "review-evidence.yaml";
    const DEFAULTS: &'static str = include_str!("../../defaults/review-evidence.yaml");

    fn check(&self) -> Result<(), Invalid> {
        let is_free = !self.checks.contains_key(Self::SETUP);
        require(is_free, "checks.setup", "use the top-level `setup`, or another name")?;
        let timeout = |key: &str, seconds| require(seconds > 0, key, "must be 1 or more");
        for (name, check) in &self.checks {
            timeout(&format!("checks.{name}.timeout_seconds"), check.timeout_seconds)?;
            require_globs(format!("checks.{name}.paths"), &check.paths)?;
        }
        timeout("setup_timeout_seconds", self.setup_timeout_seconds)?;
        timeout("format_timeout_seconds", self.format_timeout_seconds)
    }
}

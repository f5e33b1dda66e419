//! `review-evidence.yaml`: the repository's own checks.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer};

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
        let invalid = |key: String, message: &str| Err(Invalid { key, message: message.into() });
        if self.checks.contains_key(Self::SETUP) {
            return invalid("checks.setup".into(), "use the top-level `setup`, or another name");
        }
        match self.checks.iter().find(|(_, check)| check.timeout_seconds == 0) {
            Some((name, _)) => {
                invalid(format!("checks.{name}.timeout_seconds"), "must be 1 or more")
            }
            None => Ok(()),
        }
    }
}

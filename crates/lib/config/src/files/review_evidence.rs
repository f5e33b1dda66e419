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
    pub builds: Vec<String>,
    pub model_commands: ModelCommands,
    pub model_command_timeout_seconds: u32,
    pub sandbox: Grants,
}

/// Where a model may run commands of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelCommands {
    Laptop,
    Always,
    Never,
}

/// What commands get beyond the sandbox's defaults.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grants {
    pub read: Vec<String>,
    pub write: Vec<String>,
    pub env: Vec<String>,
    pub unix_sockets: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub command: Script,
    #[serde(default = "five_minutes")]
    pub timeout_seconds: u32,
    #[serde(default)]
    pub paths: Vec<String>,
    /// The JUnit or TAP files that the command writes: a path or a glob, from the repository's root.
    pub report: Option<String>,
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
            if let Some(report) = &check.report {
                let key = format!("checks.{name}.report");
                let leaves =
                    report.starts_with(['/', '~']) || report.split('/').any(|part| part == "..");
                let help = "give a path or a glob from the repository's root, such as `out/*.xml`";
                require(!report.is_empty() && !leaves, &key, help)?;
                require_globs(key, std::slice::from_ref(report))?;
            }
        }
        require_globs("builds", &self.builds)?;
        for (key, paths) in [("read", &self.sandbox.read), ("write", &self.sandbox.write)] {
            let is_whole = |path: &String| path.starts_with('/') || path.starts_with("~/");
            let help = "each path has to start with / or ~/; the clone itself needs none";
            require(paths.iter().all(is_whole), format!("sandbox.{key}"), help)?;
        }
        for name in &self.sandbox.env {
            let is_name =
                !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            require(
                is_name,
                "sandbox.env",
                &format!("`{name}` is not a variable's name; give values in the command"),
            )?;
            require(
                adl_host::may_be_passed(name),
                "sandbox.env",
                &format!("checks may not have {name}, which is the forge's or adl's own"),
            )?;
        }
        timeout("model_command_timeout_seconds", self.model_command_timeout_seconds)?;
        timeout("setup_timeout_seconds", self.setup_timeout_seconds)?;
        timeout("format_timeout_seconds", self.format_timeout_seconds)
    }
}

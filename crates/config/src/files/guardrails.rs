//! `guardrails.yaml`: the limits of the rules, and where each applies.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::{ConfigFile, Invalid};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GuardrailSettings {
    pub mass_deletion: MassDeletion,
    pub shrink: Shrink,
    pub rules: IndexMap<String, RuleSetting>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MassDeletion {
    pub lines: usize,
    pub percent: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shrink {
    pub min_lines: usize,
    pub percent: usize,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "keys such as `enabled: false` or `review: block`"
)]
pub struct RuleSetting {
    pub enabled: Option<bool>,
    pub review: OnReview,
    pub paths: Vec<String>,
    pub ignore: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnReview {
    Block,
    #[default]
    Warn,
}

impl ConfigFile for GuardrailSettings {
    const NAME: &'static str = "guardrails.yaml";
    const DEFAULTS: &'static str = include_str!("../../defaults/guardrails.yaml");

    fn check(&self) -> Result<(), Invalid> {
        let invalid = |key: String, message: &str| Err(Invalid { key, message: message.into() });
        for (key, percent) in
            [("mass_deletion", self.mass_deletion.percent), ("shrink", self.shrink.percent)]
        {
            if percent > 100 {
                return invalid(format!("{key}.percent"), "must be from 0 to 100");
            }
        }
        for (id, rule) in &self.rules {
            if !Self::DEFAULTS.contains(&format!("\n  {id}: {{")) {
                return invalid(format!("rules.{id}"), "no such rule; `adl config` lists them");
            }
            for (key, globs) in [("paths", &rule.paths), ("ignore", &rule.ignore)] {
                if let Err(error) = adl_classify::glob_set(globs) {
                    return invalid(format!("rules.{id}.{key}"), &format!("{error:#}"));
                }
            }
        }
        Ok(())
    }
}

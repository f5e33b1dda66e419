//! `guardrails.yaml`: the limits of the rules, and where each applies.

use indexmap::IndexMap;
use serde::Deserialize;

use super::{require, require_globs};
use crate::{ConfigFile, Invalid, yaml};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GuardrailSettings {
    pub mass_deletion: MassDeletion,
    pub shrink: Shrink,
    pub new_area: OnReview,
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
#[serde(default, deny_unknown_fields)]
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
        let percent = |key, percent| require(percent <= 100, key, "must be from 0 to 100");
        percent("mass_deletion.percent", self.mass_deletion.percent)?;
        percent("shrink.percent", self.shrink.percent)?;
        let defaults = yaml::parse(Self::DEFAULTS).unwrap_or_default();
        for (id, rule) in &self.rules {
            let is_known = defaults["rules"].get(id).is_some();
            require(is_known, format!("rules.{id}"), "there is no such rule")?;
            require_globs(format!("rules.{id}.paths"), &rule.paths)?;
            require_globs(format!("rules.{id}.ignore"), &rule.ignore)?;
        }
        Ok(())
    }
}

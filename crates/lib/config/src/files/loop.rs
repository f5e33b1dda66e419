//! `loop.yaml`: what the loop may do, and when it brakes.

use serde::Deserialize;

use super::require;
use crate::{ConfigFile, Invalid};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loop {
    pub fix: FixScope,
    pub formal_reviews: bool,
    pub logins: Vec<String>,
    pub max_files: usize,
    pub validation_score: u8,
    pub caps: Caps,
}

/// Whose branches get fixes without being asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FixScope {
    Own,
    All,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Caps {
    pub turns: u32,
    pub attempts: u32,
    pub takeover_rounds: u32,
    pub critical_only_after: u32,
    pub feedback_batches: u32,
    pub failure_streak: u32,
    pub refused_keys: u32,
    pub timeouts: u32,
    pub breaker: u32,
    pub conflict_attempts: u32,
    pub lifetime_rounds: u32,
    pub lifetime_tokens: u64,
    pub daily_tokens: Option<u64>,
}

impl ConfigFile for Loop {
    const NAME: &'static str = "loop.yaml";
    const DEFAULTS: &'static str = include_str!("../../defaults/loop.yaml");

    fn check(&self) -> Result<(), Invalid> {
        require(self.validation_score <= 100, "validation_score", "must be from 0 to 100")?;
        require(self.caps.turns > 1, "caps.turns", "must be 2 or more")?;
        require(self.max_files > 0, "max_files", "must be 1 or more")
    }
}

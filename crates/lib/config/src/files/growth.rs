//! `growth.yaml`: the growth budget, and which files spend it.

use adl_dossier::Size;
use adl_ecosystems::{Class, Classifier};
use adl_host::{Event, variable};
use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::require_globs;
use crate::{Config, ConfigFile, Invalid};

pub const MAX_BUDGET: i64 = 9_999_999;
const SRC: (&str, &str) = ("budget.src", "GROWTH_BUDGET_SRC_LINES");
const TEST: (&str, &str) = ("budget.test", "GROWTH_BUDGET_TEST_LINES");

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GrowthRules {
    budget: Budget,
    classes: Classes,
}

/// Untyped, so that a bad budget is only a warning. A change's size is never a reason to stop.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Budget {
    src: Value,
    test: Value,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Classes {
    src: Vec<String>,
    test: Vec<String>,
    docs: Vec<String>,
    generated: Vec<String>,
}

impl GrowthRules {
    /// From the environment, else the file, else the default. A bad value warns and is passed over.
    pub fn budget(&self) -> Result<Size> {
        let default = Config::default().load::<Self>()?.budget;
        Ok(Size {
            src: lines(SRC, [&self.budget.src, &default.src]),
            test: lines(TEST, [&self.budget.test, &default.test]),
        })
    }

    pub fn classifier(&self) -> Result<Classifier> {
        let mut lists = self.lists().into_iter();
        lists.try_fold(Classifier::default(), |so_far, (_, class, globs)| {
            so_far.with_globs(class, globs)
        })
    }

    fn lists(&self) -> [(&str, Class, &[String]); 4] {
        let Classes { src, test, docs, generated } = &self.classes;
        [
            ("src", Class::Src, src),
            ("test", Class::Test, test),
            ("docs", Class::Docs, docs),
            ("generated", Class::Generated, generated),
        ]
    }
}

fn lines((key, name): (&str, &str), layers: [&Value; 2]) -> i64 {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let from_files = layers.map(|value| (format!("{}: {key}", GrowthRules::NAME), text(value)));
    let mut candidates =
        variable(name).map(|text| (name.to_owned(), text)).into_iter().chain(from_files);
    let valid = candidates.find_map(|(place, text)| {
        let number = text.trim().replace('_', "").parse().ok();
        let lines = number.filter(|lines| (0..=MAX_BUDGET).contains(lines));
        if lines.is_none() {
            let message =
                format!("{place} is ignored: {text:?} is not a line count from 0 to {MAX_BUDGET}");
            Event::warn("bad_budget", message).emit();
        }
        lines
    });
    valid.unwrap_or_default()
}

impl ConfigFile for GrowthRules {
    const NAME: &'static str = "growth.yaml";
    const DEFAULTS: &'static str = include_str!("../../defaults/growth.yaml");

    fn check(&self) -> Result<(), Invalid> {
        let mut lists = self.lists().into_iter();
        lists.try_for_each(|(name, _, globs)| require_globs(format!("classes.{name}"), globs))
    }

    fn overrides() -> Vec<(String, String)> {
        [SRC, TEST].map(|(key, name)| (key.to_owned(), name.to_owned())).into()
    }
}

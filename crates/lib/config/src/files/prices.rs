//! `prices.yaml`: what each model costs.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::require;
use crate::{ConfigFile, Invalid};

#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct Prices(BTreeMap<String, Price>);

/// US dollars for a million tokens.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    pub long_prompt: Option<LongPrompt>,
}

/// A call with more than `over` input tokens costs `times` as much.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LongPrompt {
    pub over: u64,
    pub times: f64,
}

impl Prices {
    pub fn of(&self, model: &str) -> Option<&Price> {
        self.0.get(model)
    }
}

impl ConfigFile for Prices {
    const NAME: &'static str = "prices.yaml";
    const DEFAULTS: &'static str = include_str!("../../defaults/prices.yaml");

    fn check(&self) -> Result<(), Invalid> {
        let is_negative = |price: &Price| {
            let times = price.long_prompt.as_ref().map(|long| long.times);
            let numbers =
                [Some(price.input), Some(price.output), price.cache_read, price.cache_write, times];
            numbers.into_iter().flatten().any(|number| number < 0.0)
        };
        self.0.iter().try_for_each(|(model, price)| {
            require(!is_negative(price), model, "a price cannot be negative")
        })
    }
}

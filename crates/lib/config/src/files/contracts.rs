//! `contracts.yaml`: what a fix round may claim.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::{ConfigFile, Invalid};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contracts {
    pub outcome: Contract,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    pub fields: IndexMap<String, ContractField>,
    pub invariants: IndexMap<String, Invariant>,
    pub qualifiers: IndexMap<String, String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ContractField {
    #[serde(rename = "type")]
    pub kind: FieldKind,
    #[serde(default)]
    pub allowed: Vec<String>,
    #[serde(default)]
    pub optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    String,
    Integer,
    Boolean,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Invariant {
    #[serde(default)]
    pub when: Option<String>,
    pub require: String,
    #[serde(default)]
    pub message: Option<String>,
}

impl ConfigFile for Contracts {
    const NAME: &'static str = "contracts.yaml";
    const DEFAULTS: &'static str = include_str!("../../defaults/contracts.yaml");

    fn check(&self) -> Result<(), Invalid> {
        let invariants = self.outcome.invariants.iter().flat_map(|(name, invariant)| {
            [("when", invariant.when.as_ref()), ("require", Some(&invariant.require))]
                .map(|(part, filter)| (format!("invariants.{name}.{part}"), filter))
        });
        let qualifiers = self
            .outcome
            .qualifiers
            .iter()
            .map(|(name, when)| (format!("qualifiers.{name}"), Some(when)));
        for (key, filter) in invariants.chain(qualifiers) {
            if let Some(filter) = filter {
                let invalid = |error: anyhow::Error| Invalid {
                    key: format!("outcome.{key}"),
                    message: error.to_string(),
                };
                adl_jq::Filter::compile(filter).map_err(invalid)?;
            }
        }
        Ok(())
    }
}

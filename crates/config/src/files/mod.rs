//! One module for each file in `config/`.

use anyhow::Result;

use crate::{Config, Setting};

mod contracts;
pub use contracts::*;
mod conflicts;
pub use conflicts::*;

mod growth;
pub use growth::*;
mod guardrails;
pub use guardrails::*;

mod labels;
pub use labels::*;

mod models;
pub use models::*;

mod prices;
pub use prices::*;

mod r#loop;
pub use r#loop::*;

mod review;
pub use review::*;
mod review_evidence;
pub use review_evidence::*;
mod protected_paths;
pub use protected_paths::*;

type Settings = fn(&Config) -> Result<Vec<Setting>>;

#[rustfmt::skip]
const FILES: &[Settings] = &[
    Config::settings_of::<Loop>,
    Config::settings_of::<Labels>,
    Config::settings_of::<Contracts>,
    Config::settings_of::<ReviewContext>,
    Config::settings_of::<Models>,
    Config::settings_of::<Prices>,
    Config::settings_of::<GrowthRules>,
    Config::settings_of::<ReviewEvidence>,
    Config::settings_of::<GuardrailSettings>,
    Config::settings_of::<ProtectedPaths>,
    Config::settings_of::<Conflicts>,
];

pub(crate) fn settings(config: &Config) -> Result<Vec<Setting>> {
    let each: Result<Vec<_>> = FILES.iter().map(|settings| settings(config)).collect();
    Ok(each?.into_iter().flatten().collect())
}

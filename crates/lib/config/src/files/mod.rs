//! One module for each file in `config/`.

use anyhow::{Result, bail};

use crate::{Config, ConfigFile, Invalid, Setting};

mod conflicts;
mod contracts;
mod growth;
mod guardrails;
mod labels;
mod r#loop;
mod models;
mod prices;
mod protected_paths;
mod review;
mod review_evidence;

pub use conflicts::*;
pub use contracts::*;
pub use growth::*;
pub use guardrails::*;
pub use labels::*;
pub use r#loop::*;
pub use models::*;
pub use prices::*;
pub use protected_paths::*;
pub use review::*;
pub use review_evidence::*;

struct File {
    name: &'static str,
    check: fn(&Config) -> Result<()>,
    settings: fn(&Config) -> Result<Vec<Setting>>,
}

const fn file<T: ConfigFile>() -> File {
    let check = |config: &Config| config.load::<T>().map(drop);
    File { name: T::NAME, check, settings: Config::settings_of::<T> }
}

const FILES: [File; 11] = [
    file::<Loop>(),
    file::<Labels>(),
    file::<Contracts>(),
    file::<ReviewContext>(),
    file::<Models>(),
    file::<Prices>(),
    file::<GrowthRules>(),
    file::<ReviewEvidence>(),
    file::<GuardrailSettings>(),
    file::<ProtectedPaths>(),
    file::<Conflicts>(),
];

/// Passing over a misspelt name would drop its safeguards without a word.
pub(crate) fn check_name(origin: &str, name: &str) -> Result<()> {
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_known = |name: &str| FILES.iter().any(|file| file.name == name);
    let is_meant_as_config =
        ending == "yaml" || (ending != "md" && is_known(&format!("{stem}.yaml")));
    if is_meant_as_config && !is_known(name) {
        let known = FILES.map(|file| file.name).join(", ");
        bail!("{origin}{name}: adl reads no such file\n  help: it reads {known}");
    }
    Ok(())
}

pub(crate) fn check(config: &Config) -> Result<()> {
    config.files.keys().try_for_each(|name| check_name(&config.origin, name))?;
    let mut own = FILES.iter().filter(|file| config.files.contains_key(file.name));
    own.try_for_each(|file| (file.check)(config))
}

pub(crate) fn settings(config: &Config) -> Result<Vec<Setting>> {
    let each: Result<Vec<_>> = FILES.iter().map(|file| (file.settings)(config)).collect();
    Ok(each?.into_iter().flatten().collect())
}

fn require(holds: bool, key: impl Into<String>, message: &str) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid { key: key.into(), message: message.into() }) }
}

fn require_globs(key: impl Into<String>, globs: &[String]) -> Result<(), Invalid> {
    let invalid = |error| Invalid { key: key.into(), message: format!("{error:#}") };
    adl_ecosystems::glob_set(globs).map(drop).map_err(invalid)
}

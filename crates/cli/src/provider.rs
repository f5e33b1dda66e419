//! Finds a provider that is not set up before a run is started and counted.

use adl_config::{Config, Model, Models, Provider};
use adl_dossier::{Stage, Task};
use anyhow::{Result, bail};

use crate::launcher::Launcher;

pub const HOW_TO_SET_UP: &str = "set ANTHROPIC_API_KEY or GROQ_API_KEY; or AI_PROVIDER=openai with \
    OPENAI_BASE_URL and OPENAI_MODEL; or AI_PROVIDER=command with ADL_LLM_COMMAND";

pub fn check(launcher: &Launcher, stage: Stage) -> Result<()> {
    check_config(&launcher.config, stage.task())
}

pub fn check_config(config: &Config, task: Task) -> Result<()> {
    let route = config.load::<Models>()?.route(task)?;
    match route.primary.missing_variable() {
        // Most conflicts are resolved without a model.
        Some(variable) if task != Task::Conflicts => {
            let lack = match adl_host::variable("AI_PROVIDER") {
                Some(_) => format!("{variable} is not set"),
                None => "none is set up".to_owned(),
            };
            bail!("{} needs a model, and {lack}\n  help: {HOW_TO_SET_UP}", task.stage().command())
        }
        _ => Ok(()),
    }
}

pub fn name(model: &Model) -> String {
    match model.provider {
        Provider::Command => "ADL_LLM_COMMAND".into(),
        provider => format!("{} at {provider}", model.name),
    }
}

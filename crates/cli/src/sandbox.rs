//! Finds a machine that has no sandbox before a model is paid for code that could not run.

use adl_config::ReviewEvidence;
use adl_dossier::Stage;
use adl_exec::{Author, sandbox_for};
use adl_host::Machine;
use anyhow::Result;

use crate::launcher::Launcher;

pub fn check(launcher: &Launcher, stage: Stage) -> Result<()> {
    // A review's checks come before its model. On a hosted runner, other jobs run the code.
    if stage.writes_patch()
        && Machine::here() != Machine::HostedRunner
        && !launcher.options.no_sandbox
        && runs_code(launcher)?
    {
        sandbox_for(Author::ModelOrStranger)?;
    }
    Ok(())
}

pub fn runs_code(launcher: &Launcher) -> Result<bool> {
    let config: ReviewEvidence = launcher.config.load()?;
    let has_agent = adl_host::variable("ADL_AGENT_COMMAND").is_some();
    Ok(has_agent || config.format.is_some() || !config.checks.is_empty())
}

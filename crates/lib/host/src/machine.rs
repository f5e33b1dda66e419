//! Where this process runs: its variables, its clock and, if it is a job, its CI.

use jiff::Timestamp;

/// Set in every job of GitHub Actions.
pub const CI_MARKER: &str = "GITHUB_ACTIONS";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    /// Wherever a person or their script types the commands, another CI included.
    Laptop,
    /// A job of the loop's workflows, on a runner that may outlast it.
    OwnRunner,
    /// The same, on a machine that is discarded after the job.
    HostedRunner,
}

impl Machine {
    pub fn here() -> Self {
        match (variable(CI_MARKER).as_deref(), variable("RUNNER_ENVIRONMENT").as_deref()) {
            (Some("true"), Some("github-hosted")) => Self::HostedRunner,
            (Some("true"), _) => Self::OwnRunner,
            _ => Self::Laptop,
        }
    }
}

/// Whether this is a job of the loop's workflows, whose log is read for commands.
pub fn in_workflow() -> bool {
    Machine::here() != Machine::Laptop
}

/// The id that the jobs of one workflow run share, and its reruns too.
pub fn workflow_run_id() -> Option<String> {
    variable("GITHUB_RUN_ID")
}

/// The file that holds the event that started the workflow.
pub fn workflow_event_file() -> Option<String> {
    variable("GITHUB_EVENT_PATH")
}

/// The id of this stage run.
pub fn run_id() -> Option<String> {
    variable("ADL_RUN_ID").or_else(workflow_run_id)
}

/// Whoever types a stage asks for it. In a job, only the workflow knows whether a person did.
pub fn asker() -> Option<String> {
    let at_keyboard = || variable("USER").unwrap_or_else(|| "you".into());
    variable("ADL_ASKED_BY").or_else(|| (!in_workflow()).then(at_keyboard))
}

/// The time, or `ADL_NOW` when a decision is replayed.
pub fn now() -> Timestamp {
    variable("ADL_NOW").and_then(|time| time.parse().ok()).unwrap_or_else(Timestamp::now)
}

/// An environment variable that is set and not blank.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Whether a variable that is a switch is on. Unset, it is `None`.
pub fn switch(name: &str) -> Option<bool> {
    let value = variable(name)?.to_ascii_lowercase();
    Some(!["0", "false", "no", "off"].contains(&value.as_str()))
}

pub fn is_on(name: &str) -> bool {
    switch(name) == Some(true)
}

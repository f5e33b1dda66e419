//! Finds the item that a webhook event is about.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Event {
    issue: Option<Numbered>,
    pull_request: Option<Numbered>,
    inputs: Option<Inputs>,
    workflow_run: Option<CiRun>,
    check_suite: Option<CiRun>,
    check_run: Option<CiRun>,
    sender: Option<Sender>,
}

#[derive(Deserialize)]
struct Numbered {
    number: Value,
}

#[derive(Deserialize)]
struct Inputs {
    number: Option<Value>,
}

#[derive(Deserialize)]
struct CiRun {
    #[serde(default)]
    pull_requests: Vec<Option<Numbered>>,
}

#[derive(Deserialize)]
struct Sender {
    login: String,
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl Event {
    pub fn read(path: &Path) -> Result<Self> {
        serde_json::from_slice(&adl_runner::read_file(path)?)
            .with_context(|| format!("{} is not a GitHub event", path.display()))
    }

    pub fn number(&self) -> Result<Option<u64>> {
        let runs = [&self.workflow_run, &self.check_suite, &self.check_run].into_iter().flatten();
        let checked = runs.flat_map(|run| run.pull_requests.iter().flatten());
        let item = self.issue.iter().chain(&self.pull_request).chain(checked).next();
        let typed = self.inputs.as_ref().and_then(|inputs| inputs.number.as_ref());
        let text = match item.map(|item| &item.number).or(typed) {
            None => return Ok(None),
            Some(Value::String(text)) => text.clone(),
            Some(number) => number.to_string(),
        };
        crate::number(&text).map(Some).map_err(|why| anyhow!("the event names `{text}`: {why}"))
    }

    /// The bot that acted on the item. Dispatches and finished checks are always a bot's doing.
    pub fn bot(&self) -> Option<&str> {
        let sender = self.sender.as_ref().filter(|sender| sender.kind.as_deref() == Some("Bot"))?;
        (self.issue.is_some() || self.pull_request.is_some()).then_some(&sender.login)
    }
}

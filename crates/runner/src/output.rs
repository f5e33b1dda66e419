//! Writes the result on stdout.

use std::io::{self, ErrorKind, IsTerminal, Write};

use adl_jq::Filter;
use anyhow::{Context, Result};
use serde_json::Value;

use crate::Run;

pub(crate) fn write(run: Run, only: bool, filter: Option<&Filter>) -> Result<()> {
    let on_terminal = io::stdout().is_terminal();
    let indented = only || on_terminal;
    let dossier = match only || (on_terminal && filter.is_none()) {
        true => run.dossier.into_added(),
        false => run.dossier,
    };
    let print = |value: &Value| match value {
        Value::String(text) if on_terminal => adl_escape::terminal(text) + "\n",
        Value::String(text) => format!("{text}\n"),
        value if indented => format!("{value:#}\n"),
        value => format!("{value}\n"),
    };
    let text = match (run.printed, filter) {
        (Some(text), None) => return write_stdout(&text),
        (Some(json), Some(filter)) => {
            let value = serde_json::from_str(&json).context("--jq needs a format that is JSON")?;
            filter.run(value)?.iter().map(print).collect()
        }
        (None, Some(filter)) => {
            filter.run(serde_json::to_value(&dossier)?)?.iter().map(print).collect()
        }
        (None, None) if indented => print(&serde_json::to_value(&dossier)?),
        (None, None) => serde_json::to_string(&dossier)? + "\n",
    };
    match adl_events::in_actions() {
        true => write_stdout(&adl_escape::json_for_log(&text)),
        false => write_stdout(&text),
    }
}

/// A reader that has gone is no error, so the exit status still tells the gate's answer.
pub fn write_stdout(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the output")
        }
        _ => Ok(()),
    }
}

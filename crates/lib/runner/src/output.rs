//! Writes the result on stdout.

use std::io::{self, ErrorKind, IsTerminal, Write};

use adl_jq::Filter;
use adl_text::escape;
use anyhow::{Context, Result};
use serde_json::{Deserializer, Serializer, Value};

use crate::Run;

pub(crate) fn write(run: Run, only: bool, filter: Option<&Filter>) -> Result<()> {
    let on_terminal = io::stdout().is_terminal();
    let indented = only || on_terminal;
    let dossier = match only || (on_terminal && filter.is_none()) {
        true => run.dossier.into_added(),
        false => run.dossier,
    };
    let print = |value: &Value| match value {
        Value::String(text) if on_terminal => escape::terminal(text) + "\n",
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
        (None, None) if indented => indent(serde_json::to_string(&dossier)?) + "\n",
        (None, None) => serde_json::to_string(&dossier)? + "\n",
    };
    match adl_host::in_workflow() {
        true => write_stdout(&escape::json_for_log(&text)),
        false => write_stdout(&text),
    }
}

/// JSON that nests too deep to parse stays on one line.
fn indent(json: String) -> String {
    let mut indented = Vec::new();
    let mut writer = Serializer::pretty(&mut indented);
    let done = serde_transcode::transcode(&mut Deserializer::from_str(&json), &mut writer);
    done.ok().and_then(|()| String::from_utf8(indented).ok()).unwrap_or(json)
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

//! Writes the result on stdout.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, StdoutLock, Write};

use adl_dossier::Dossier;
use adl_jq::Filter;
use adl_text::escape;
use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Serializer, Value};

use crate::Run;
use crate::indent::Indented;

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
        (None, None) if adl_host::in_actions() => {
            let mut json = Vec::new();
            serialize(&dossier, indented, &mut json)?;
            String::from_utf8(json)?
        }
        (None, None) => return to_stdout(|stdout| serialize(&dossier, indented, stdout)),
    };
    match adl_host::in_actions() {
        true => write_stdout(&escape::json_for_log(&text)),
        false => write_stdout(&text),
    }
}

fn serialize(dossier: &Dossier, indented: bool, out: &mut impl Write) -> io::Result<()> {
    match indented {
        true => {
            dossier.serialize(&mut Serializer::with_formatter(&mut *out, Indented::default()))?
        }
        false => serde_json::to_writer(&mut *out, dossier)?,
    }
    out.write_all(b"\n")
}

pub fn write_stdout(text: &str) -> Result<()> {
    to_stdout(|stdout| stdout.write_all(text.as_bytes()))
}

/// A reader that has gone is no error, so the exit status still tells the gate's answer.
fn to_stdout(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the output")
        }
        _ => Ok(()),
    }
}

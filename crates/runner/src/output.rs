//! Writes the result on stdout.

use std::io::{self, ErrorKind, IsTerminal, Write};

use adl_jq::Filter;
use anyhow::{Context, Result};
use serde_json::Value;

use crate::Run;

/// Keys that no tool reads may nest without limit, and their indents would grow with its square.
const WIDEST_INDENT: usize = 256;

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
        (None, None) if indented => indent(&serde_json::to_string(&dossier)?),
        (None, None) => serde_json::to_string(&dossier)? + "\n",
    };
    match adl_events::in_actions() {
        true => write_stdout(&adl_escape::json_for_log(&text)),
        false => write_stdout(&text),
    }
}

/// Lays valid JSON out as serde_json does, without building its tree: that would take most of the
/// time of a tool that lists thousands of files.
fn indent(json: &str) -> String {
    let mut text = Vec::with_capacity(2 * json.len());
    let mut line_break = b"\n".to_vec();
    let mut rest = json.as_bytes();
    while let [byte, after @ ..] = rest {
        rest = after;
        match (*byte, after.trim_ascii_start()) {
            (b'"', _) => {
                let (string, after) = rest.split_at(string_length(rest));
                text.push(b'"');
                text.extend_from_slice(string);
                rest = after;
            }
            (b'{' | b'[', [close @ (b'}' | b']'), after @ ..]) => {
                text.extend([*byte, *close]);
                rest = after;
            }
            (b'{' | b'[' | b',', _) => {
                line_break.extend_from_slice(if *byte == b',' { b"" } else { b"  " });
                text.push(*byte);
                text.extend_from_slice(&line_break[..line_break.len().min(WIDEST_INDENT)]);
            }
            (b'}' | b']', _) => {
                line_break.truncate(line_break.len() - 2);
                text.extend_from_slice(&line_break[..line_break.len().min(WIDEST_INDENT)]);
                text.push(*byte);
            }
            (b':', _) => text.extend(*b": "),
            (b' ' | b'\t' | b'\r' | b'\n', _) => {}
            _ => text.push(*byte),
        }
    }
    text.push(b'\n');
    String::from_utf8(text).expect("only ASCII was added or removed")
}

/// From just after a string's opening quote, through its closing one.
fn string_length(json: &[u8]) -> usize {
    let mut at = 0;
    while let Some(&byte) = json.get(at).filter(|byte| **byte != b'"') {
        at += if byte == b'\\' { 2 } else { 1 };
    }
    json.len().min(at + 1)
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

#[test]
fn indenting_agrees_with_serde_json() {
    let json = r#"{"a": [ ], "b":[{ }, {"ñ":-1.5, "q\"{,:\\": [null,true, ""]} ] }"#;
    assert_eq!(indent(json), format!("{:#}\n", serde_json::from_str::<Value>(json).unwrap()));
}

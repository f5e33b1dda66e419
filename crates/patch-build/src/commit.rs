//! Writes the candidate with one `git fast-import`, which needs no index, hook, key or user name.

use std::io::Write;

use adl_git::{AUTHOR, Repo};
use anyhow::Result;

use crate::resolve::Files;

const SUBJECT_CHARACTERS: usize = 72;
const MESSAGE_CHARACTERS: usize = 4000;
/// Fast-import commits onto a ref. This one is reset before the end, so it is never written.
const SCRATCH_REF: &str = "refs/adl/unwritten";

pub fn write(repo: &Repo, base: &str, files: &Files, summary: &str) -> Result<String> {
    let (message, time) = (message(summary), adl_events::now().as_second().max(0));
    let mut script = Vec::new();
    writeln!(script, "commit {SCRATCH_REF}\nmark :1")?;
    writeln!(script, "committer {} <{}> {time} +0000", AUTHOR.0, AUTHOR.1)?;
    writeln!(script, "data {}\n{message}\nfrom {base}", message.len())?;
    // In path order, so a file is deleted before a folder takes its name.
    for (path, file) in files {
        let path = path.replace('"', "\\\"");
        match file {
            None => writeln!(script, "D \"{path}\"")?,
            Some((mode, bytes)) => {
                // Very old trees hold modes such as 100664, which git no longer writes.
                let mode = if mode.0 & 0o100 == 0 { "644" } else { "755" };
                writeln!(script, "M {mode} inline \"{path}\"\ndata {}", bytes.len())?;
                script.extend_from_slice(bytes);
            }
        }
    }
    writeln!(script, "\nget-mark :1\nreset {SCRATCH_REF}\n\ndone")?;
    // Loose objects are not synced by default, and that is what this pack becomes.
    let settings = ["-c", "core.ignoreCase=false", "-c", "core.fsync=none"];
    let mut import = repo.command(settings.into_iter().chain(["fast-import", "--quiet", "--done"]));
    Ok(adl_git::line(&adl_git::run(&mut import, &script)?))
}

/// The model's summary as a subject, and in full below when it is longer than one.
fn message(summary: &str) -> String {
    let summary = adl_secrets::redact(summary.trim());
    let subject = summary.lines().next().unwrap_or("Apply the proposed edits");
    let subject = adl_escape::clip(subject, SUBJECT_CHARACTERS);
    let body = match summary.strip_prefix(&*subject) {
        Some(rest) => rest.trim(),
        None => &summary,
    };
    let message = format!("{subject}\n\n{}", adl_escape::clip(body, MESSAGE_CHARACTERS));
    adl_escape::plain(message.trim_end()) + "\n"
}

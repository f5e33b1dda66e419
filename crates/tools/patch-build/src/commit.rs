//! Writes the candidate with one `git fast-import`, which needs no index, hook, key or user name.

use std::io::Write;

use adl_git::{AUTHOR, Repo};
use anyhow::Result;

use crate::Files;

/// Fast-import commits onto a ref. This one is reset before the end, so it is never written.
const SCRATCH_REF: &str = "refs/adl/unwritten";

/// One commit on `base`, which holds what `start` does but for `files`.
pub fn write(repo: &Repo, base: &str, start: &str, files: &Files, summary: &str) -> Result<String> {
    let (message, time) =
        (adl_git::candidate::message(summary), adl_host::now().as_second().max(0));
    let mut script = Vec::new();
    writeln!(script, "feature done\ncommit {SCRATCH_REF}\nmark :1")?;
    writeln!(script, "committer {} <{}> {time} +0000", AUTHOR.0, AUTHOR.1)?;
    writeln!(script, "data {}\n{message}\nfrom {base}", message.len())?;
    if start != base {
        let tree = repo.text(["rev-parse", "--verify", &format!("{start}^{{tree}}")])?;
        writeln!(script, "M 040000 {tree} \"\"")?;
    }
    // In path order, so a file is deleted before a folder takes its name.
    for (path, file) in files {
        let path = path.replace('"', "\\\"");
        match file {
            None => writeln!(script, "D \"{path}\"")?,
            Some((mode, bytes)) => {
                writeln!(script, "M {mode} inline \"{path}\"\ndata {}", bytes.len())?;
                script.extend_from_slice(bytes);
            }
        }
    }
    writeln!(script, "\nget-mark :1\nreset {SCRATCH_REF}\n\ndone")?;
    // Loose objects are not synced by default, and that is what this pack becomes.
    let args = ["-c", "core.ignoreCase=false", "-c", "core.fsync=none", "fast-import", "--quiet"];
    Ok(adl_git::line(&adl_git::run(&mut repo.command(args), &script)?))
}

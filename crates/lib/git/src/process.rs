//! Feeds one git process, and collects what it prints.

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::thread::Scope;

use anyhow::{Context, Result, bail};

pub(crate) const NO_GIT: &str = "cannot start git; install it and put it on PATH";
/// So much can be written with no reader, and so needs no thread.
const FITS_A_PIPE: usize = 4096;

/// Runs a command from [`Repo::command`](crate::Repo::command) with `input` on its stdin and
/// returns its stdout.
pub fn run(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let output = output(command, input)?;
    stdout(command, output)
}

/// The same, for callers that read the exit status themselves.
pub fn output(command: &mut Command, input: &[u8]) -> Result<Output> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context(NO_GIT)?;
    std::thread::scope(|scope| {
        feed(scope, child.stdin.take().context(NO_GIT)?, input);
        Ok(child.wait_with_output()?)
    })
}

/// Writes to git without keeping the caller from reading. If git stops reading, its answer tells why.
pub(crate) fn feed<'scope>(
    scope: &'scope Scope<'scope, '_>,
    mut pipe: impl Write + Send + 'scope,
    input: &'scope [u8],
) {
    let mut write = move || drop(pipe.write_all(input));
    if input.len() <= FITS_A_PIPE { write() } else { drop(scope.spawn(write)) }
}

pub(crate) fn stdout(command: &Command, output: Output) -> Result<Vec<u8>> {
    if !output.status.success() {
        // Settings come in pairs, and the subcommand follows them.
        let name = command.get_args().step_by(2).find(|arg| *arg != "-C" && *arg != "-c");
        let said = String::from_utf8_lossy(&output.stderr);
        bail!("git {} failed: {}", name.unwrap_or_default().display(), said.trim());
    }
    Ok(output.stdout)
}

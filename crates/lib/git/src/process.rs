//! Feeds one git process, and collects what it prints.

use std::io::Write;
use std::process::{Child, Command, Output, Stdio};
use std::thread::Scope;

use anyhow::{Context, Result, bail};

pub(crate) const NO_GIT: &str = "cannot start git; install it and put it on PATH";
/// So much can be written with no reader, and so needs no thread.
const FITS_A_PIPE: usize = 4096;

/// Runs a command from [`Repo::command`](crate::Repo::command) with `input` on its stdin and
/// returns its stdout.
pub fn run(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    Started::new(command)?.finish(input)
}

/// The same, for callers that read the exit status themselves.
pub fn output(command: &mut Command, input: &[u8]) -> Result<Output> {
    Started::new(command)?.output(input)
}

/// A git process that starts up while its input is being worked out. Dropped, it gets none.
pub struct Started {
    name: String,
    child: Child,
}

impl Started {
    pub fn new(command: &mut Command) -> Result<Self> {
        let piped = Stdio::piped;
        let child =
            command.stdin(piped()).stdout(piped()).stderr(piped()).spawn().context(NO_GIT)?;
        Ok(Self { name: name(command), child })
    }

    pub fn finish(mut self, input: &[u8]) -> Result<Vec<u8>> {
        stdout(&std::mem::take(&mut self.name), self.output(input)?)
    }

    fn output(mut self, input: &[u8]) -> Result<Output> {
        let stdin = self.child.stdin.take();
        std::thread::scope(|scope| {
            if let Some(stdin) = stdin {
                feed(scope, stdin, input);
            }
            Ok(self.child.wait_with_output()?)
        })
    }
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

/// Settings come in pairs, and the subcommand follows them.
pub(crate) fn name(command: &Command) -> String {
    let name = command.get_args().step_by(2).find(|arg| *arg != "-C" && *arg != "-c");
    name.unwrap_or_default().display().to_string()
}

pub(crate) fn stdout(name: &str, output: Output) -> Result<Vec<u8>> {
    if !output.status.success() {
        bail!("git {name} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(output.stdout)
}

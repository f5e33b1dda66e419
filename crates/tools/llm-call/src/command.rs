//! The `command` provider: a program that reads a prompt and prints a reply.

use std::time::Duration;

use adl_config::Model;
use adl_dossier::{Transcript, Turn};
use adl_exec::subprocess::{self, Limits};

use crate::completion::Completion;
use crate::failure::{Cause, Failure};

const MAX_REPLY_BYTES: usize = 8 << 20;

pub(crate) fn complete(
    model: &Model,
    transcript: &Transcript,
    timeout: Duration,
    completion: &mut Completion,
) -> Result<(), Failure> {
    let failed = |message: String| Failure::new(Cause::CommandFailed, message);
    let script = adl_host::variable(model.provider.credential()).unwrap_or_default();
    let mut command = subprocess::shell(&script);
    command.env("ADL_STAGE", model.task.to_string());
    command.env("ADL_TURN", (transcript.earlier.len() + 1).to_string());
    // The command may be an agent that acts on what it reads, so it cannot be let at the forge.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(adl_host::is_forge_token) {
            command.env_remove(name);
        }
    }
    let input = as_text(transcript);
    let limits = Limits { timeout, output_bytes: MAX_REPLY_BYTES };
    let done = subprocess::run_for_stdout(&mut command, input.as_bytes(), &limits)
        .map_err(|error| failed(format!("cannot start ADL_LLM_COMMAND: {error}")))?;
    match done.status {
        None => Err(Failure::new(
            Cause::TimedOut,
            "timed out: ADL_LLM_COMMAND did not end before the deadline",
        )),
        Some(_) if done.stdout.cut => Err(failed("ADL_LLM_COMMAND printed more than 8 MiB".into())),
        Some(status) if !status.success() => {
            let output = format!("{}\n{}", done.stdout.text().trim(), done.stderr.text().trim());
            let output = adl_secrets::redact(output.trim());
            Err(failed(format!(
                "ADL_LLM_COMMAND failed ({status}): {}",
                adl_text::escape::tail(&output, 600)
            )))
        }
        Some(_) => {
            (completion.text, completion.tokens) = (done.stdout.text(), Some(Default::default()));
            Ok(())
        }
    }
}

/// Each turn's text starts with the whole of the last one's.
fn as_text(Transcript { prompt, earlier }: &Transcript) -> String {
    if prompt.system.is_empty() && earlier.is_empty() {
        return prompt.user.clone();
    }
    let turn = |Turn { user, reply }: &Turn| {
        format!("{user}\n\n=== Your reply ===\n{}\n\n=== Next message ===\n", reply.trim_end())
    };
    let earlier: String = earlier.iter().map(turn).collect();
    format!("{}\n\n{earlier}{}\n", prompt.system, prompt.user)
}

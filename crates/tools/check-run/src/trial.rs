//! `--try`: runs the commands that a model asked for, on the files as it has left them.
//!
//! What they print goes to the model, so they get less than a check does: no network, no history,
//! no credential files and none of the variables that the config grants.

use adl_config::{ModelCommands, ReviewEvidence};
use adl_dossier::{Item, Lookups, Plan, Range, Tried};
use adl_exec::{Author, Job, Ran, Scratch};
use adl_host::Event;
use adl_runner::{Gate, Run};
use adl_text::escape::{clip, tail};
use anyhow::Result;

const MOST_COMMANDS: usize = 5;
const LONGEST_COMMAND: usize = 32 << 10;
const CAPTURED_BYTES: usize = 1 << 20;
/// Of a long output, the start says what was run and the end says what failed.
const FIRST_CHARS: usize = 3000;
const LAST_CHARS: usize = 7000;

pub(crate) fn commands(run: &mut Run, config: &ReviewEvidence) -> Result<Gate> {
    if !may_run(run, config)? {
        return Ok(Gate::Passed);
    }
    let asked = run.dossier.asked_again()?.map(|again| again.requests.run).unwrap_or_default();
    let ran = if asked.is_empty() { Vec::new() } else { run_all(run, config, &asked)? };
    let lookups: Lookups = run.dossier.get_or_default()?;
    run.dossier.set(&Lookups { may_run: true, ran, ..lookups });
    Ok(Gate::Passed)
}

fn may_run(run: &Run, config: &ReviewEvidence) -> Result<bool> {
    let plan: Plan = run.dossier.get_or_default()?;
    let is_fork = run.dossier.get_or_default::<Item>()?.pull.is_some_and(|pull| pull.fork);
    let is_on = match config.model_commands {
        ModelCommands::Always => true,
        ModelCommands::Laptop => !adl_host::in_workflow(),
        ModelCommands::Never => false,
    };
    Ok(is_on && !is_fork && !plan.checks_forbidden && !plan.agent && adl_exec::can_seal())
}

fn run_all(run: &Run, config: &ReviewEvidence, asked: &[String]) -> Result<Vec<Tried>> {
    let (head, work) = (run.dossier.head()?, run.dossier.work_so_far()?);
    let head = run.repo.commit(&head)?.unwrap_or(head);
    let mut scratch = Scratch::open(&run.repo, "try", config, Author::ModelOrStranger)?;
    scratch.checkout(&head)?;
    scratch.remove_secret_files(&head)?;
    let base_tip = run.dossier.get_or_default::<Range>()?.base_tip;
    if !base_tip.is_empty() && base_tip != head {
        scratch.remove_secret_files(&base_tip)?;
    }
    // `setup` has the network, so it runs before the edits that no guardrail has judged yet.
    let failed_setup = scratch.set_up(CAPTURED_BYTES)?.filter(|ran| !has_succeeded(ran));
    let edited = run.repo.changed_paths(&head, &work)?;
    scratch.overlay(&work, &edited.iter().map(String::as_str).collect::<Vec<_>>())?;
    scratch.seal()?;

    let seconds = config.model_command_timeout_seconds;
    let setup = failed_setup.map(|ran| tried("(the repository's setup)", &ran));
    let mut all = Vec::from_iter(setup);
    for (index, command) in asked.iter().take(MOST_COMMANDS + 1).enumerate() {
        let skipped = |why: String| Tried {
            command: clip(command, 200).into(),
            ending: format!("not run, since {why}"),
            output: String::new(),
        };
        all.push(if index == MOST_COMMANDS {
            skipped(format!("one turn takes {MOST_COMMANDS} commands"))
        } else if command.len() > LONGEST_COMMAND || command.contains('\0') {
            skipped("it is too long, or holds a zero byte".into())
        } else {
            let script = &format!("exec 2>&1; {command}");
            let job = Job { script, seconds, output_bytes: CAPTURED_BYTES, ..Job::default() };
            let ran = scratch.run(&job)?;
            Event::info("model_command").took(ran.finished.took).emit();
            tried(command, &ran)
        });
    }
    Ok(all)
}

fn has_succeeded(ran: &Ran) -> bool {
    ran.finished.status.is_some_and(|status| status.success())
}

fn tried(command: &str, Ran { finished, .. }: &Ran) -> Tried {
    let output = finished.stdout.without_colours() + &finished.stderr.without_colours();
    let output = adl_secrets::redact(output.trim_end());
    let output = match output.chars().count() > FIRST_CHARS + LAST_CHARS {
        true => format!("{}\n[cut]\n{}", clip(&output, FIRST_CHARS), tail(&output, LAST_CHARS)),
        false => output.into_owned(),
    };
    let ending = match finished.status.map(|status| status.code()) {
        None => "timed out".into(),
        Some(None) => "killed".into(),
        Some(Some(code)) => format!("exit status {code}"),
    };
    Tried { command: clip(command, 200).into(), ending, output }
}

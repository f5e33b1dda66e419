//! The permissions that a patch used, and those that a refused one lacks.

use std::collections::BTreeSet;

use adl_dossier::{
    Dossier, Guardrails, Item, ItemStatus, Kept, Lift, Permission, Plan, State, Stop,
};
use adl_loop::permissions::{allow_command, shell_word};
use adl_text::escape::{code_block, code_span, markdown_line};
use anyhow::Result;

use crate::prose::paragraphs;

/// Where the text will be read, which decides how a command is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reader {
    Forge,
    Shell,
}

pub(super) fn used(guardrails: &Guardrails) -> String {
    let line = |Permission { name, source, quote, .. }: &Permission| {
        let quote = if quote.is_empty() { String::new() } else { format!(": “{quote}”") };
        format!("- {}, from {}", code_span(name), markdown_line(&format!("{source}{quote}")))
    };
    let lines: BTreeSet<String> = guardrails.permissions.iter().map(line).collect();
    match lines.is_empty() {
        true => String::new(),
        false => format!("Permissions used:\n\n{}", Vec::from_iter(lines).join("\n")),
    }
}

/// For a refusal that a person can lift: what it lacks and, last, the command that accepts it.
pub(crate) fn offer(dossier: &Dossier, reader: Reader) -> Result<String> {
    let guardrails: Guardrails = dossier.get_or_default()?;
    let has_stopped = dossier.has::<Stop>();
    // A run that made no patch and asked for none leaves the last offer standing.
    let is_idle = !dossier.get_or_default::<Plan>()?.has_work();
    let (item, state): (Item, State) = (dossier.get_or_default()?, dossier.get_or_default()?);
    let waits = item.status == ItemStatus::Open && state.commands.is_empty();
    let kept = match is_idle {
        true => state.kept.filter(|kept| waits && kept.accepted_by.is_none()),
        false => dossier.get::<Kept>()?.filter(|_| has_stopped),
    };
    let (lead, lifts, command) = match kept {
        Some(Kept { commit, lifts, .. }) => {
            (format!("The patch {commit:.7} is kept. It needs"), lifts, allow_command([]))
        }
        None if has_stopped && guardrails.is_liftable() => {
            let lifts = guardrails.lifts();
            let names: BTreeSet<&str> = lifts.iter().map(|lift| &*lift.name).collect();
            let command = allow_command(names);
            ("The change needs".to_owned(), lifts, command)
        }
        None => return Ok(String::new()),
    };
    if item.forge().is_none() {
        return Ok(String::new());
    }
    let line = |Lift { name, change }: &Lift| {
        format!("- {}: it {}", code_span(name), markdown_line(change))
    };
    let (number, is_local) = (item.number, !item.is_hosted());
    let (verb, command) = if is_local || reader == Reader::Shell {
        let (text, forge) = (shell_word(&command), if is_local { "" } else { " --forge github" });
        ("run", format!("adl comment {number} {text}{forge} && adl run {number}{forge}"))
    } else {
        ("comment", command)
    };
    Ok(paragraphs([
        format!("{lead} permission for:"),
        lifts.iter().map(line).collect::<Vec<_>>().join("\n"),
        format!("To accept it, {verb}:"),
        code_block("text", &command),
    ]))
}

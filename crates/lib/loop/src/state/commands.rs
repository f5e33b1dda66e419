//! Commands from trusted people. One takes effect when the loop has answered it.

use std::collections::HashSet;

use crate::markers::Mark;
use adl_config::Labels;
use adl_dossier::{Allow, Command, Item, State, Verb};

use crate::state::history::History;
use crate::state::{comment, permissions};

pub(crate) fn fold(history: &History<'_>, item: &Item, labels: &Labels, state: &mut State) {
    let mut heard = HashSet::new();
    for (_, mark) in &history.marks {
        let Mark::Heard(command) = mark else { continue };
        let Some(verb) = command.verb.filter(|_| heard.insert(command.id.as_str())) else {
            continue;
        };
        match verb {
            Verb::Stop => state.stopped = true,
            Verb::Release => state.fix_allowed = false,
            _ => state.stopped &= !verb.resumes(),
        }
        state.fix_allowed |= verb == Verb::Fix;
    }
    state.heard = heard.len() as u32;

    let mut given = Vec::new();
    for said in &history.trusted_comments {
        let parsed = comment::read(&said.body);
        if let Some((verb, from_round)) = parsed.command {
            // The words may no longer be those of the person with write access.
            if verb == Verb::Allow && said.editor.is_some() {
                continue;
            }
            let allow = (verb == Verb::Allow).then(|| Allow {
                by: said.author.login.clone(),
                names: parsed.names,
                kept: permissions::last_kept(history, said.created_at).map(|kept| kept.seq),
            });
            given.push(Command { verb, id: said.id.clone(), from_round, allow });
            if verb.resumes() {
                state.vouched_at = state.vouched_at.max(Some(said.created_at));
            }
        }
    }
    // The label is a command too, in both directions.
    let label = &labels.autofix.takeover.name;
    let applied = item.labelled.iter().rev().find(|set| set.label.eq_ignore_ascii_case(label));
    let by_label = match (item.has_label(label), state.takeover, applied) {
        (true, false, Some(applied)) => Some((Verb::Takeover, format!("label:{}", applied.at))),
        (false, true, _) if item.forge().is_some() => {
            Some((Verb::Release, format!("unlabel:{}", state.heard)))
        }
        _ => None,
    };
    given.retain(|command| !heard.contains(command.id.as_str()));
    let is_new = |(_, id): &(Verb, String)| given.is_empty() && !heard.contains(id.as_str());
    let by_label =
        by_label.filter(is_new).map(|(verb, id)| Command { verb, id, from_round: 0, allow: None });
    state.commands = given.into_iter().chain(by_label).collect();
}

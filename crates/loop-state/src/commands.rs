//! Commands from trusted people. One takes effect when the loop has answered it.

use std::collections::HashSet;

use adl_config::Labels;
use adl_dossier::{Command, Item, State, Verb};
use adl_markers::Mark;

use crate::record::Record;

const RERUN_BOXES: [&str; 2] = ["- [x] rerun auto-fix", "- [x] relancer auto fixer"];

/// What a comment asks for, and the feedback that is left of it.
pub(crate) fn read(body: &str) -> (Option<(Verb, u32)>, &str) {
    let body = body.trim_start_matches('\u{feff}').trim();
    let (first, rest) = body.split_once('\n').unwrap_or((body, ""));
    if RERUN_BOXES.iter().any(|ticked| first.trim().eq_ignore_ascii_case(ticked)) {
        return (Some((Verb::Retry, 0)), rest.trim());
    }
    if !first.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("/adl")) {
        return (None, body);
    }
    let lowered = first.to_ascii_lowercase();
    let words: Vec<_> = lowered.split_whitespace().collect();
    let verb =
        words.get(1).and_then(|word| word.trim_end_matches(['.', ',', ':', '!']).parse().ok());
    match (verb, &words[words.len().min(2)..]) {
        (Some(Verb::Takeover), ["stop", ..]) => (Some((Verb::Release, 0)), rest.trim()),
        (Some(Verb::Takeover), ["from", round]) => {
            (Some((Verb::Takeover, round.parse().unwrap_or(0))), rest.trim())
        }
        (Some(verb @ (Verb::Stop | Verb::Release)), _) => (Some((verb, 0)), rest.trim()),
        (Some(verb), _) => {
            let end = lowered.find(words[1]).map_or(first.len(), |at| at + words[1].len());
            (Some((verb, 0)), body[end..].trim())
        }
        // Words that are addressed to the loop and are no command are still words to it.
        (None, _) => (None, body["/adl".len()..].trim()),
    }
}

pub(crate) fn fold(record: &Record<'_>, item: &Item, labels: &Labels, state: &mut State) {
    let mut heard = HashSet::new();
    for (_, mark) in &record.marks {
        let Mark::Heard(command) = mark else { continue };
        let Some(verb) = command.verb.filter(|_| heard.insert(command.id.as_str())) else {
            continue;
        };
        match verb {
            Verb::Stop => state.stopped = true,
            Verb::Release => state.fix_allowed = false,
            _ => state.stopped = false,
        }
        state.fix_allowed |= verb == Verb::Fix;
    }
    state.heard = heard.len() as u32;

    let mut given = Vec::new();
    for voice in &record.voices {
        if let Some((verb, from_round)) = read(&voice.body).0 {
            given.push(Command { verb, id: voice.id.clone(), from_round });
            if !matches!(verb, Verb::Stop | Verb::Release) {
                state.vouched_at = state.vouched_at.max(Some(voice.created_at));
            }
        }
    }
    // The label is a command too, in both directions.
    let label = &labels.autofix.takeover.name;
    let applied = item.labelled.iter().rev().find(|set| set.label.eq_ignore_ascii_case(label));
    let by_label = match (item.has_label(label), state.takeover, applied) {
        (true, false, Some(applied)) => Some((Verb::Takeover, format!("label:{}", applied.at))),
        (false, true, _) if item.number != 0 => {
            Some((Verb::Release, format!("unlabel:{}", state.heard)))
        }
        _ => None,
    };
    given.retain(|command| !heard.contains(command.id.as_str()));
    let is_new = |(_, id): &(Verb, String)| given.is_empty() && !heard.contains(id.as_str());
    let by_label = by_label.filter(is_new).map(|(verb, id)| Command { verb, id, from_round: 0 });
    state.commands = given.into_iter().chain(by_label).collect();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_the_first_line_and_never_a_quotation() {
        for (body, verb, feedback) in [
            (" /ADL Retry \r\n", Some(Verb::Retry), ""),
            ("/adl fix Rename the flag", Some(Verb::Fix), "Rename the flag"),
            ("/adl retry\r\nKeep the old name.", Some(Verb::Retry), "Keep the old name."),
            ("/adl takeover stop", Some(Verb::Release), ""),
            ("- [X] Rerun auto-fix", Some(Verb::Retry), ""),
            ("/adl stop please", Some(Verb::Stop), ""),
            ("/adl retry, keep it\nshort", Some(Verb::Retry), "keep it\nshort"),
            ("/adl rename it", None, "rename it"),
            ("> /adl takeover", None, "> /adl takeover"),
            ("```\n/adl stop\n```", None, "```\n/adl stop\n```"),
            ("- [ ] Rerun auto-fix", None, "- [ ] Rerun auto-fix"),
        ] {
            let (command, rest) = read(body);
            assert_eq!((command.map(|(verb, _)| verb), rest), (verb, feedback), "{body}");
        }
    }
}

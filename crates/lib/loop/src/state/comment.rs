//! Reads a command out of a person's comment.

use crate::permissions;
use std::borrow::Cow;
use std::ops::Range;

use adl_dossier::Verb;
use pulldown_cmark::{Event, Parser, Tag};

const ADDRESS: &str = "/adl";
const RERUN_BOXES: [&str; 2] = ["[x] rerun auto-fix", "[x] relancer auto fixer"];
const PUNCTUATION: [char; 5] = ['.', ',', ':', '!', '?'];
/// Alone after a command, these ask for nothing more.
const COURTESIES: [&str; 4] = ["please", "thanks", "now", "again"];

pub(crate) struct Parsed<'a> {
    /// With the round from which a takeover counts.
    pub command: Option<(Verb, u32)>,
    /// What follows `/adl allow`.
    pub names: Vec<String>,
    /// The words that are left of the comment.
    pub feedback: Cow<'a, str>,
}

/// A command opens a line that is neither quoted nor code. Only a comment's first one counts.
pub(crate) fn read(body: &str) -> Parsed<'_> {
    let body = unwrapped(body.trim_matches(is_blank));
    let (mut start, mut code) = (0, None);
    for line in body.split_inclusive('\n') {
        let (before, after) = (&body[..start], &body[start + line.len()..]);
        if let Some((command, words)) = of_line(line.trim_end())
            && !code.get_or_insert_with(|| code_in(body)).iter().any(|code| code.contains(&start))
        {
            let (names, words) = match command {
                Some((Verb::Allow, _)) if !is_own_words(body, line) => break,
                Some((Verb::Allow, _)) => (permissions::command_names(words), ""),
                _ => (Vec::new(), words),
            };
            let parts = [before.trim(), words, after.trim()];
            let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
            return Parsed { command, names, feedback: parts.join("\n").into() };
        }
        start += line.len();
    }
    Parsed { command: None, names: Vec::new(), feedback: body.into() }
}

/// Other commands may follow a quotation directly. One that gives permission has to stand clear.
fn is_own_words(body: &str, line: &str) -> bool {
    let line = permissions::visible(line);
    permissions::visible(body).lines().any(|shown| shown == line)
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\u{2060}')
}

/// The loop's comments show commands in backticks, and people copy them whole.
fn unwrapped(body: &str) -> &str {
    let inner = ["`", "**"].iter().find_map(|mark| body.strip_prefix(mark)?.strip_suffix(mark));
    inner.filter(|inner| inner.starts_with('/') && !inner.contains(['`', '\n'])).unwrap_or(body)
}

fn code_in(body: &str) -> Vec<Range<usize>> {
    let blocks = Parser::new(body).into_offset_iter();
    let code = blocks
        .filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock)));
    code.map(|(_, range)| range).collect()
}

/// For a line that is addressed to the loop: its command, if it has one, and its other words.
fn of_line(line: &str) -> Option<(Option<(Verb, u32)>, &str)> {
    if let Some(item) = line.strip_prefix(['-', '*']) {
        let is_ticked = RERUN_BOXES.iter().any(|ticked| item.trim().eq_ignore_ascii_case(ticked));
        return is_ticked.then_some((Some((Verb::Retry, 0)), ""));
    }
    let (address, said) = first_word(line);
    if !address.eq_ignore_ascii_case(ADDRESS) {
        return None;
    }
    let (word, rest) = first_word(said);
    let (next, after_next) = first_word(rest);
    let (number, after_number) = first_word(after_next);
    let (verb, round, words) = match (word.parse(), number.parse()) {
        (Ok(Verb::Takeover), _) if next.eq_ignore_ascii_case("stop") => (Verb::Release, 0, ""),
        (Ok(Verb::Takeover), Ok(round)) if next.eq_ignore_ascii_case("from") => {
            (Verb::Takeover, round, after_number)
        }
        (Ok(verb @ (Verb::Stop | Verb::Release)), _) => (verb, 0, ""),
        // One unknown word is a mistyped command, and must not start a paid round as feedback.
        (Ok(Verb::Help) | Err(_), _) if rest.is_empty() => (Verb::Help, 0, ""),
        (Ok(Verb::Help) | Err(_), _) => return Some((None, said)),
        (Ok(verb), _) => (verb, 0, rest),
    };
    let bare = words.trim_matches(PUNCTUATION);
    let is_courtesy = COURTESIES.iter().any(|courtesy| courtesy.eq_ignore_ascii_case(bare));
    Some((Some((verb, round)), if is_courtesy { "" } else { words }))
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word.trim_end_matches(PUNCTUATION), rest.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_read_as_people_type_it() {
        for (body, verb, round, feedback) in [
            ("\u{feff} /ADL\u{a0}Retry \r\n", Verb::Retry, 0, ""),
            ("/adl fix Rename the flag", Verb::Fix, 0, "Rename the flag"),
            ("/adl retry\r\nKeep the old name.", Verb::Retry, 0, "Keep the old name."),
            ("/adl retry, keep it\nshort", Verb::Retry, 0, "keep it\nshort"),
            ("/adl retry, please!", Verb::Retry, 0, ""),
            ("/adl takeover stop.", Verb::Release, 0, ""),
            ("/adl takeover from 4, and keep the API", Verb::Takeover, 4, "and keep the API"),
            ("/adl: stop for now", Verb::Stop, 0, ""),
            ("`/adl stop`", Verb::Stop, 0, ""),
            ("This is going wrong.\r\n\r\n/adl stop", Verb::Stop, 0, "This is going wrong."),
            ("> Rename it\n/adl review", Verb::Review, 0, "> Rename it"),
            ("Fixed the key.\n* [X] Rerun auto-fix", Verb::Retry, 0, "Fixed the key."),
            ("/adl stpo", Verb::Help, 0, ""),
            ("/adl", Verb::Help, 0, ""),
        ] {
            let parsed = read(body);
            assert_eq!(
                (parsed.command, &*parsed.feedback),
                (Some((verb, round)), feedback),
                "{body}"
            );
        }
    }

    #[test]
    fn a_command_that_is_only_shown_or_spoken_of_is_feedback() {
        for body in [
            "> /adl takeover",
            "```\n/adl stop\n```",
            "Type:\n\n    /adl reset",
            "<!--\n/adl reset\n-->",
            "`/adl reset` is for the caps, unlike `/adl retry`",
            "Do not say /adl takeover",
            "> They wrote\n/adl allow",
            "Hm <!--\n/adl allow a.js\n-->",
            "/adlib reset",
            "- [ ] Rerun auto-fix",
        ] {
            let parsed = read(body);
            assert_eq!((parsed.command, &*parsed.feedback), (None, body));
        }
        assert_eq!(read("/adl help me rename it").feedback, "help me rename it");
    }
}

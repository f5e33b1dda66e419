//! What the model is shown of a file, and what it may answer.

use std::collections::HashSet;

use adl_dossier::ConflictHunk;
use adl_text::escape;

use crate::hunks::{Conflicted, Part, Sides, looks_like_marker};
use crate::lines::Account;
use crate::resolvers::Kind;

const CONTEXT_LINES: usize = 6;
const CLOSE: &str = "</hunk>";

#[derive(Debug, PartialEq)]
pub enum Rejection {
    /// The model's own reason for leaving it to a person.
    Unsure(String),
    /// A rule that the answer broke, worded for the model and for a person.
    Broke(String),
}

pub fn questions(conflicted: &Conflicted) -> Vec<ConflictHunk> {
    let settled = |part: &'_ Part| match part {
        Part::Settled(text) => {
            Some(text.split_inclusive('\n').map(String::from).collect::<Vec<_>>())
        }
        Part::Conflict(_) => None,
    };
    let question = |(at, part): (usize, &Part)| {
        let Part::Conflict(Sides { ours, base, theirs }) = part.clone() else { return None };
        let earlier = conflicted.parts[..at].iter().rev().map_while(settled);
        let mut before: Vec<_> =
            earlier.flat_map(|lines| lines.into_iter().rev()).take(CONTEXT_LINES).collect();
        before.reverse();
        let after =
            conflicted.parts[at + 1..].iter().map_while(settled).flatten().take(CONTEXT_LINES);
        Some(ConflictHunk { before: before.concat(), ours, base, theirs, after: after.collect() })
    };
    conflicted.parts.iter().enumerate().filter_map(question).collect()
}

/// The file with the reply's hunks in place. Every other byte stays.
pub fn apply(
    conflicted: &Conflicted,
    reply: &str,
    kind: Kind,
    most_invented: usize,
) -> Result<String, Rejection> {
    let broke = |rule: String| Err(Rejection::Broke(rule));
    let (blocks, wanted) = (blocks(reply)?, conflicted.conflicts().count());
    let given = blocks.len();
    if given != wanted {
        return broke(format!("the answer has {given} <hunk N> blocks for {wanted} hunks"));
    }
    let (mut answers, mut invented) = (Vec::new(), 0);
    for (number, (sides, lines)) in (1..).zip(conflicted.conflicts().zip(&blocks)) {
        let known: HashSet<&str> = [&sides.ours, &sides.base, &sides.theirs]
            .into_iter()
            .flat_map(|side| side.lines())
            .map(str::trim)
            .collect();
        let is_new = |line: &str| !known.contains(line.trim());
        let lines = match &lines[..] {
            [open, inner @ .., close]
                if open.starts_with("```") && close.starts_with("```") && is_new(open) =>
            {
                inner
            }
            lines => lines,
        };
        if lines.iter().any(|line| looks_like_marker(line) && is_new(line)) {
            return broke(format!("hunk {number} has a conflict marker left in it"));
        }
        // The prompt spells invisible characters out, and the file must not.
        if lines.iter().any(|line| line.contains("<U+") && is_new(line)) {
            return broke(format!("hunk {number} has `<U+…>` in place of the character itself"));
        }
        let has_crlf = sides.ours.contains("\r\n") || sides.theirs.contains("\r\n");
        let line_end = if has_crlf { "\r\n" } else { "\n" };
        let answer: String = lines.iter().flat_map(|line| [line, line_end]).collect();
        let account = Account::of(sides, &answer);
        if kind != Kind::Other && account.lost > 0 {
            return broke(format!(
                "hunk {number} loses {} lines; every entry of both sides has to stay",
                account.lost
            ));
        }
        if let Some(side) = ignored_side(sides, &answer) {
            return broke(format!("hunk {number} drops the change that {side} made"));
        }
        invented += account.invented;
        answers.push(answer);
    }
    if invented > most_invented {
        return broke(format!(
            "the answer has {invented} lines that neither side wrote; the limit is {most_invented}"
        ));
    }
    let mut answers = answers.into_iter();
    Ok(conflicted.join(|_| answers.next().unwrap_or_default()))
}

/// A side none of whose new words is in the answer. Choosing one side is for a person to do.
fn ignored_side(sides: &Sides, answer: &str) -> Option<&'static str> {
    let words = |text| {
        str::split(text, |sign: char| !sign.is_alphanumeric() && sign != '_')
            .collect::<HashSet<_>>()
    };
    let (base, answer) = (words(&sides.base), words(answer));
    let is_ignored = |side, other| {
        let (side, other) = (words(side), words(other));
        let mut own = side
            .iter()
            .filter(|word| !word.is_empty() && !base.contains(*word) && !other.contains(*word))
            .peekable();
        own.peek().is_some() && !own.any(|word| answer.contains(word))
    };
    let ours = is_ignored(&sides.ours, &sides.theirs).then_some("ours");
    ours.or(is_ignored(&sides.theirs, &sides.ours).then_some("theirs"))
}

fn blocks(reply: &str) -> Result<Vec<Vec<&str>>, Rejection> {
    let broke = |rule: String| Err(Rejection::Broke(rule));
    let reply = adl_replies::without_reasoning(reply)
        .map_err(|error| Rejection::Broke(error.to_string()))?;
    let (mut blocks, mut open) = (Vec::new(), None::<Vec<&str>>);
    for line in reply.lines() {
        let (bare, next) = (line.trim(), blocks.len() + 1);
        let number = bare.strip_prefix("<hunk ").and_then(|rest| rest.strip_suffix('>'));
        match (&mut open, number) {
            (Some(_), None) if bare == CLOSE => blocks.extend(open.take()),
            (Some(lines), None) => lines.push(line),
            (None, Some(number)) if number.parse() == Ok(next) => open = Some(Vec::new()),
            (_, Some(_)) => {
                return broke(format!("`{}` is out of place", escape::clip(bare, 20)));
            }
            (None, None) if bare == CLOSE => return broke(format!("a {CLOSE} closes nothing")),
            (None, None) => {
                if let Some(why) = bare.trim_start_matches(['*', '`']).strip_prefix("UNSURE") {
                    let why = why.trim_start_matches([':', '*', ' ']);
                    return Err(Rejection::Unsure(escape::clip(why, 400).into_owned()));
                }
            }
        }
    }
    match open {
        Some(_) => {
            broke(format!("hunk {} is never closed; the answer may be cut off", blocks.len() + 1))
        }
        None => Ok(blocks),
    }
}

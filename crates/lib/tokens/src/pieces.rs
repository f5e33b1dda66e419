//! Splits a text into the runs that no o200k token crosses.
//!
//! The encoding defines them by a regular expression, which takes longer to compile than a prompt
//! takes to count. A test holds this to the reference encoder.

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Upper,
    Lower,
    /// A letter with no case, which counts as both.
    Caseless,
    /// A combining mark: both as well, but no letter.
    Mark,
    Digit,
    LineEnd,
    Space,
    Other,
}

use Class::{Caseless, Digit, LineEnd, Lower, Mark, Other, Space, Upper};

/// The first and last character of each range of one class, in order.
static CLASSES: &[(char, char, Class)] = &include!(concat!(env!("OUT_DIR"), "/classes.rs"));

const CONTRACTIONS: [&str; 8] = ["s", "t", "re", "ve", "m", "ll", "d", "ſ"];

#[inline]
fn class(c: char) -> Class {
    match c {
        'a'..='z' => Lower,
        'A'..='Z' => Upper,
        '0'..='9' => Digit,
        '\r' | '\n' => LineEnd,
        _ if c.is_whitespace() => Space,
        _ if c.is_ascii() => Other,
        _ => match CLASSES.get(CLASSES.partition_point(|&(_, last, _)| last < c)) {
            Some(&(first, _, class)) if first <= c => class,
            _ => Other,
        },
    }
}

pub(crate) fn of(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let rest = after_piece(text)?;
        let piece = &text[..text.len() - rest.len()];
        text = rest;
        Some(piece)
    })
}

fn after_piece(text: &str) -> Option<&str> {
    let mut characters = text.chars();
    let (first, rest) = (characters.next()?, characters.as_str());
    let word = match class(first) {
        Upper | Lower | Caseless => after_lower(text).or_else(|| after_upper(text)),
        Mark => after_lower(rest).or_else(|| after_lower(text)),
        Space | Other => after_lower(rest).or_else(|| after_upper(rest)),
        Digit => {
            let next = |rest| str::strip_prefix(rest, |c| class(c) == Digit).unwrap_or(rest);
            return Some(next(next(rest)));
        }
        LineEnd => None,
    };
    let signs = || {
        let start = if first == ' ' { rest } else { text };
        let after = start.trim_start_matches(|c| matches!(class(c), Other | Mark));
        (after.len() < start.len()).then(|| after.trim_start_matches(['\r', '\n', '/']))
    };
    Some(word.map(after_contraction).or_else(signs).unwrap_or_else(|| after_spaces(text)))
}

fn after_upper(text: &str) -> Option<&str> {
    let after = text.trim_start_matches(|c| matches!(class(c), Upper | Caseless | Mark));
    (after.len() < text.len()).then_some(after)
}

/// After any capitals and at least one small letter.
fn after_lower(text: &str) -> Option<&str> {
    let small = after_upper(text).unwrap_or(text);
    let after = small.trim_start_matches(|c| matches!(class(c), Lower | Caseless | Mark));
    if after.len() < small.len() {
        return Some(after);
    }
    let caseless = text[..text.len() - small.len()].trim_end_matches(|c| class(c) == Upper);
    (!caseless.is_empty()).then(|| &text[caseless.len()..])
}

fn after_contraction(text: &str) -> &str {
    let Some(rest) = text.strip_prefix('\'') else { return text };
    let after = |ending: &&str| {
        let (head, after) = rest.split_at_checked(ending.len())?;
        head.eq_ignore_ascii_case(ending).then_some(after)
    };
    CONTRACTIONS.iter().find_map(after).unwrap_or(text)
}

fn after_spaces(text: &str) -> &str {
    let after = text.trim_start();
    let spaces = &text[..text.len() - after.len()];
    match (spaces.rfind(['\r', '\n']), spaces.char_indices().next_back()) {
        (Some(line_end), _) => &text[line_end + 1..],
        // The last of several spaces belongs to the word that follows.
        (None, Some((last @ 1.., _))) if !after.is_empty() => &text[last..],
        _ => after,
    }
}

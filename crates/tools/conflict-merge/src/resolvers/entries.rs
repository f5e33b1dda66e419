//! Changelogs and indexes: every entry of both sides, each under the heading it was written for.

use std::collections::HashSet;

use super::union::{self, Lines};
use crate::hunks::Sides;

pub(super) fn resolve(sides: &Sides) -> Option<String> {
    union::merge(sides, join)
}

/// An index may hold prose too, and two edits of a paragraph are not two entries.
pub(super) fn resolve_list(sides: &Sides) -> Option<String> {
    let is_entry = |line: &str| {
        let line = line.trim().trim_start_matches(|digit: char| digit.is_ascii_digit());
        let is_marked =
            ["- ", "* ", "+ ", ". ", "|", "["].iter().any(|mark| line.starts_with(mark));
        is_marked || !line.contains(' ') || line.ends_with('>')
    };
    let mut lines = sides.ours.lines().chain(sides.theirs.lines());
    lines.all(is_entry).then(|| resolve(sides))?
}

fn join<'a>(ours: &[&'a str], theirs: &[&'a str]) -> Option<Lines<'a>> {
    // Entries with no heading belong to the section above, so they come first; then the newer
    // release; then the base branch's, which were there before.
    let (first, second) = match (opening_release(ours), opening_release(theirs)) {
        (Some(own), Some(other)) if own > other => (ours, theirs),
        (None, _) if headings(ours).next().is_none() && headings(theirs).next().is_some() => {
            (ours, theirs)
        }
        _ => (theirs, ours),
    };
    let entries = |lines: &[&'a str]| -> HashSet<&str> {
        let is_entry = |at: &usize| heading(lines, *at).is_none() && has_words(lines[*at]);
        (0..lines.len()).filter(is_entry).map(|at| lines[at].trim()).collect()
    };
    let same_release = opening_release(ours) == opening_release(theirs);
    let same_heading = headings(ours).any(|own| headings(theirs).any(|other| own == other));
    let (own, other) = (entries(ours), entries(theirs));
    if (same_release && same_heading) || own.is_subset(&other) || other.is_subset(&own) {
        return Some(union::interleave(first, second));
    }
    if same_release && !own.is_disjoint(&other) {
        return Some(union::interleave(first, second));
    }
    Some([first, second].concat())
}

fn has_words(line: &str) -> bool {
    line.contains(char::is_alphanumeric)
}

/// The text of the line at `at`, if it is a Markdown, reStructuredText or plain version heading.
fn heading<'a>(lines: &[&'a str], at: usize) -> Option<&'a str> {
    let line = lines[at].trim_end();
    let underline = lines.get(at + 1).map_or("", |next| next.trim_end());
    let is_underlined =
        underline.len() >= 3 && underline.chars().all(|sign| "=-~^+*".contains(sign));
    let is_version = line.trim_start_matches("Version ").trim_start_matches('v').split_once('.');
    let is_version = is_version.is_some_and(|(major, rest)| {
        major.parse::<u32>().is_ok() && rest.starts_with(|digit: char| digit.is_ascii_digit())
    });
    (has_words(line) && (line.starts_with('#') || is_underlined || is_version)).then_some(line)
}

fn headings<'a>(lines: &[&'a str]) -> impl Iterator<Item = &'a str> {
    (0..lines.len()).filter_map(|at| heading(lines, at))
}

/// The numbers of a heading that names a release. What is not released yet sorts last.
fn release(heading: &str) -> Option<Vec<u64>> {
    let is_version = |word: &&str| word.trim_matches('.').contains('.');
    let version =
        heading.split(|sign: char| !sign.is_ascii_digit() && sign != '.').find(is_version);
    match version {
        Some(version) => {
            Some(version.split('.').filter_map(|number| number.parse().ok()).collect())
        }
        None => heading.to_lowercase().contains("unreleased").then(|| vec![u64::MAX]),
    }
}

fn opening_release(lines: &[&str]) -> Option<Vec<u64>> {
    release(heading(lines, lines.iter().position(|line| has_words(line))?)?)
}

/// Each entry, with the release and the lesser heading above it.
fn placed(text: &str) -> HashSet<(Option<Vec<u64>>, &str, &str)> {
    let lines: Lines = text.lines().collect();
    let (mut entries, mut version, mut topic) = (HashSet::new(), None, "");
    for (at, line) in lines.iter().enumerate() {
        match heading(&lines, at).map(|title| (title, release(title))) {
            Some((_, Some(numbers))) => (version, topic) = (Some(numbers), ""),
            Some((title, None)) => topic = title,
            None if has_words(line) => drop(entries.insert((version.clone(), topic, line.trim()))),
            None => {}
        }
    }
    entries
}

/// False when, say, the base branch has made a release and a new entry would land inside it.
pub(super) fn stay_in_their_sections(versions: &Sides, merged: &str) -> bool {
    let old: HashSet<&str> = versions.base.lines().map(str::trim).collect();
    let present: HashSet<&str> = merged.lines().map(str::trim).collect();
    let is_new = |line: &str| !old.contains(line) && present.contains(line);
    let (ours, theirs, merged) = (placed(&versions.ours), placed(&versions.theirs), placed(merged));
    ours.union(&theirs).filter(|entry| is_new(entry.2)).all(|entry| merged.contains(entry))
}

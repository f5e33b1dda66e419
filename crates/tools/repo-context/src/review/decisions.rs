//! The architecture decision records that cite a changed file.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use adl_dossier::{Class, Note};
use adl_text::escape;
use adl_text::paths::name_of;
use bstr::ByteSlice;

use super::change::ReviewedFile;
use super::search::{self, Text};
use crate::tree::Tree;

const MOST_RECORDS: usize = 3;
const MOST_PATHS: usize = 100;
const DECISION_CHARS: usize = 400;

pub fn note(changes: &[ReviewedFile], records: &[&Text], tree: &Tree) -> Option<Note> {
    if records.is_empty() {
        return None;
    }
    let changes = changes.iter().filter(|change| change.path() != "CHANGELOG.md").take(MOST_PATHS);
    let changes: Vec<&ReviewedFile> = changes.collect();
    let names: Vec<&str> =
        changes.iter().map(|change| shortest_name(change.path(), tree)).collect();
    let texts = records.iter().map(|record| (record.path.as_str(), &*record.bytes));
    let found = search::hits(&names, texts, |_, _| true);

    // For each record: the source files, all the files and the whole paths that it cites.
    let mut citations: BTreeMap<&str, (usize, usize, usize)> = BTreeMap::new();
    for (change, hits) in changes.iter().zip(&found) {
        for hits in hits.chunk_by(|one, other| one.path == other.path) {
            let Some(record) = in_force(hits[0].path, records) else { continue };
            let counts = citations.entry(&record.path).or_default();
            counts.0 += usize::from(change.class != Class::Test);
            counts.1 += 1;
            counts.2 += usize::from(hits[0].bytes.contains_str(change.path()));
        }
    }
    let mut ranked: Vec<_> =
        records.iter().filter_map(|r| Some((citations.get(r.path.as_str())?, r))).collect();
    ranked.sort_by_key(|&(counts, record)| Reverse((counts, number(name_of(&record.path)))));
    crate::note::of_lines(
        "Related decision records",
        ranked.iter().take(MOST_RECORDS).map(|(_, r)| summary(r)),
    )
}

/// A file's name when no other file has it, else its path.
fn shortest_name<'p>(path: &'p str, tree: &Tree) -> &'p str {
    let is_namesake = |other: &str| other != path && name_of(other) == name_of(path);
    if tree.entries.iter().any(|entry| is_namesake(&entry.path)) { path } else { name_of(path) }
}

/// This record, or the one that in the end supersedes it.
fn in_force<'r>(path: &str, records: &[&'r Text]) -> Option<&'r Text> {
    let first = records.iter().copied().find(|record| record.path == path);
    let successor = |record: &&Text| {
        let wanted = number(&section(record, "status"))?;
        records.iter().copied().find(|other| number(name_of(&other.path)) == Some(wanted))
    };
    // Records can supersede each other in a circle.
    std::iter::successors(first, successor).take(10).find(|record| !is_retired(record))
}

pub fn is_retired(record: &Text) -> bool {
    let status = section(record, "status").to_lowercase();
    ["superseded", "deprecated", "rejected"].iter().any(|word| status.starts_with(word))
}

fn summary(record: &Text) -> String {
    let title =
        record.bytes.lines().find(|line| line.starts_with(b"#")).unwrap_or_default().to_str_lossy();
    let (status, decision) = (section(record, "status"), section(record, "decision"));
    let (status, decision) = (escape::clip(&status, 40), escape::clip(&decision, DECISION_CHARS));
    format!("{}: {} [{status}] {decision}", record.path, title.trim_matches(['#', ' ']))
}

/// On one line, the text under the heading `name`, or after `name:`.
fn section(record: &Text, name: &str) -> String {
    let text = record.bytes.to_str_lossy();
    let mut lines = text.lines();
    let is_markup = |c: char| "#*_- ".contains(c);
    while let Some(line) = lines.next() {
        let Some((_, rest)) = (line.trim_start_matches(is_markup).split_at_checked(name.len()))
            .filter(|(head, _)| head.eq_ignore_ascii_case(name))
        else {
            continue;
        };
        let value =
            rest.trim_start_matches(is_markup).strip_prefix(':').map(|v| v.trim_matches(is_markup));
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            return value.trim_matches('"').to_owned();
        }
        if line.starts_with("##")
            && matches!(rest.trim_matches([':', ' ']), "" | "Outcome" | "outcome")
        {
            let body = lines.take_while(|line| !line.starts_with("## "));
            let body = body.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
            return body.trim_start_matches(is_markup).to_owned();
        }
    }
    String::new()
}

fn number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

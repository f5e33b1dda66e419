//! A marker left behind by a merge. A row of `=` alone underlines headings, so it proves nothing.

use std::cell::LazyCell;

use adl_ecosystems::Class;
use bstr::ByteSlice;
use pulldown_cmark::{Event, Parser, Tag};

use crate::change::ChangedFile;
use crate::inputs::Round;
use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport};

pub(super) const RULE: Rule = Rule {
    id: "conflict_marker",
    remedy: "resolve the conflict and remove its marker lines",
    check,
};

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    for change in patch.changes {
        let mut is_open = false;
        let (fenced, is_about_conflicts) =
            (LazyCell::new(|| fenced_lines(change)), LazyCell::new(|| speaks_of_conflicts(change)));
        for &(line, text) in &change.added {
            let (opens, closes) = (is_marker(text, b'<'), is_marker(text, b'>'));
            if opens || (closes && !is_open) {
                let is_quoted = change.is_sample()
                    || (change.class == Class::Test && change.is_in_text_block(line))
                    || fenced.binary_search(&line).is_ok();
                if is_quoted && !matches!(patch.inputs.round, Round::Merge) && *is_about_conflicts {
                    let why =
                        format!("line {line} looks like a conflict marker, but may be an example");
                    report.skip(change.path, why);
                } else {
                    report.flag(change.path, Some(line), "a merge conflict marker was added");
                }
            }
            is_open = opens || (is_open && !closes);
        }
    }
}

fn speaks_of_conflicts(change: &ChangedFile) -> bool {
    let text = change.contents.as_ref().map_or(&[][..], |(_, new)| new).to_ascii_lowercase();
    text.contains_str("conflict")
        || ["conflict", "merge"].iter().any(|word| change.path.to_ascii_lowercase().contains(word))
}

fn is_marker(line: &[u8], sign: u8) -> bool {
    line.strip_prefix(&[sign; 7]).is_some_and(|rest| rest.is_empty() || rest.starts_with(b" "))
}

/// The lines of a document that stand in code blocks.
fn fenced_lines(change: &ChangedFile) -> Vec<usize> {
    let (Class::Docs, Ok((_, new))) = (change.class, &change.contents) else { return Vec::new() };
    let text = new.to_str_lossy();
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_of = |at: usize| 1 + line_ends.partition_point(|&end| end < at);
    let events = Parser::new(&text).into_offset_iter();
    let blocks = events.filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))));
    blocks.flat_map(|(_, bytes)| line_of(bytes.start)..=line_of(bytes.end - 1)).collect()
}

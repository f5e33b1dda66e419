//! A marker left behind by a merge. A row of `=` alone underlines headings, so it proves nothing.

use adl_ecosystems::Class;
use bstr::ByteSlice;

use super::{Report, Rule};
use crate::brief::Round;
use crate::change::Change;
use crate::patch::Patch;

pub(super) const RULE: Rule = Rule {
    id: "conflict_marker",
    remedy: "resolve the conflict and remove its marker lines",
    check,
};

fn check(patch: &Patch, report: &mut Report) {
    for change in patch.changes {
        let mut is_open = false;
        let (mut fenced, mut is_about_conflicts) = (None, None);
        for &(line, text) in &change.added {
            let (opens, closes) = (is_marker(text, b'<'), is_marker(text, b'>'));
            if opens || closes && !is_open {
                let quoted = change.is_sample()
                    || change.class == Class::Test && change.is_in_text_block(line)
                    || fenced
                        .get_or_insert_with(|| fenced_lines(change))
                        .binary_search(&line)
                        .is_ok();
                if quoted
                    && !matches!(patch.brief.round, Round::Merge)
                    && *is_about_conflicts.get_or_insert_with(|| speaks_of_conflicts(change))
                {
                    report.skip(
                        change.path,
                        format!("line {line} looks like a conflict marker, but may be an example"),
                    );
                } else {
                    report.accuse(change.path, Some(line), "a merge conflict marker was added");
                }
            }
            is_open = opens || is_open && !closes;
        }
    }
}

fn speaks_of_conflicts(change: &Change) -> bool {
    let text = change.sides.as_ref().map_or(&[][..], |(_, new)| new).to_ascii_lowercase();
    text.contains_str("conflict")
        || ["conflict", "merge"].iter().any(|word| change.path.to_ascii_lowercase().contains(word))
}

fn is_marker(line: &[u8], sign: u8) -> bool {
    line.strip_prefix(&[sign; 7]).is_some_and(|rest| rest.is_empty() || rest.starts_with(b" "))
}

/// The lines of a document that stand in fenced code blocks.
fn fenced_lines(change: &Change) -> Vec<usize> {
    let (Class::Docs, Ok((_, new))) = (change.class, &change.sides) else { return Vec::new() };
    let mut inside = false;
    let fenced = new.lines().zip(1..).filter(|(text, _)| {
        inside ^= text.trim_start().starts_with(b"```");
        inside
    });
    fenced.map(|(_, line)| line).collect()
}

//! A model that tires of copying writes "the rest is unchanged" where the rest used to be.

use std::collections::HashSet;

use adl_diff::{Line, LineKind};
use adl_ecosystems::Class;
use bstr::ByteSlice;

use super::{Report, Rule};
use crate::patch::Patch;
use crate::words::words;

pub(super) const RULE: Rule = Rule {
    id: "elided_code",
    remedy: "put the real code back; a comment cannot stand in for it",
    check,
};

const MAX_WORDS: usize = 12;
const OPENERS: [&str; 8] = ["//", "/*", "{/*", "#", "<!--", "--", "\"\"\"", "("];
const POINTERS: [&str; 9] = [
    "rest",
    "remaining",
    "remainder",
    "existing",
    "other",
    "previous",
    "original",
    "everything",
    "all",
];
#[rustfmt::skip]
const SUBJECTS: [&str; 20] = [
    "code", "implementation", "file", "function", "functions", "method", "methods", "class", "logic", "tests", "imports",
    "content", "body", "module", "lines", "fields", "cases", "handlers", "component", "else",
];
const STATES: [&str; 10] = [
    "unchanged",
    "same",
    "omitted",
    "elided",
    "truncated",
    "before",
    "unmodified",
    "untouched",
    "here",
    "is",
];
/// Phrases that need no other evidence, in the languages that models most often slip into.
#[rustfmt::skip]
const PHRASES: [&str; 22] = [
    "for brevity", "same as before", "inchangé", "reste du code", "sin cambios", "resto del", "permanece igual", "inalterad",
    "resto do", "invariato", "unverändert", "restlicher code", "ongewijzigd", "без изменений", "остальной код", "保持不变",
    "其余代码", "其他代码", "省略", "変更なし", "기존 코드", "생략",
];

fn check(patch: &Patch, report: &mut Report) {
    for change in patch.changes.iter().filter(|change| {
        matches!(change.class, Class::Src | Class::Test) && change.diff.removed > 0
    }) {
        let mut removed_before: Option<HashSet<&[u8]>> = None;
        for hunk in &change.diff.hunks {
            let lines: Vec<Line> = hunk.lines().collect();
            let code =
                |kind| lines.iter().filter(|line| line.kind == kind && is_code(line.text)).count();
            let (removed, added) = (code(LineKind::Removed), code(LineKind::Added));
            for line in lines.iter().filter(|line| line.kind == LineKind::Added && removed > 0) {
                let (text, Some(number)) =
                    (line.text.to_str_lossy(), line.new_line.map(|number| number as usize))
                else {
                    continue;
                };
                let stands_in =
                    match comment(&text).map(|comment| strength(&comment.to_lowercase())) {
                        Some(Strength::Plain) => true,
                        Some(Strength::Likely) => removed > added,
                        Some(Strength::Dots) => added == 0 && removed > 1,
                        Some(Strength::None) | None => false,
                    };
                let all_removed = || {
                    change
                        .diff
                        .lines()
                        .filter(|line| line.kind == LineKind::Removed)
                        .map(|line| line.text.trim())
                        .collect()
                };
                if stands_in
                    && !removed_before.get_or_insert_with(all_removed).contains(line.text.trim())
                    && !change.is_in_text_block(number)
                {
                    report.accuse(change.path, Some(number), format!("a placeholder comment stands where {removed} lines of code were removed"));
                }
            }
        }
    }
}

fn is_code(line: &[u8]) -> bool {
    let text = line.to_str_lossy();
    !text.trim().is_empty() && !text.trim_start().starts_with("* ") && comment(&text).is_none()
}

/// The comment on a line that holds nothing else but a filler such as `pass` or `...`.
fn comment(line: &str) -> Option<&str> {
    let line = line.trim();
    let line = line.strip_prefix("pass ").unwrap_or(line).trim_start();
    if line.starts_with("... ") || line.starts_with('…') {
        return Some(line);
    }
    // An emptied body on one line: `f() { /* unchanged */ }`.
    let line = line
        .split_once("{ /*")
        .filter(|_| line.trim_end_matches([';', ',']).ends_with("*/ }"))
        .map_or(line, |(head, _)| &line[head.len() + 2..]);
    let is_directive = line.starts_with("#[")
        || line.starts_with("///")
        || line.starts_with("//!")
        || line.starts_with('(') && !line.starts_with("(...");
    OPENERS.iter().find_map(|opener| line.strip_prefix(opener)).filter(|_| !is_directive)
}

enum Strength {
    /// Nobody writes this but as a placeholder.
    Plain,
    Likely,
    /// An ellipsis, with or without words.
    Dots,
    None,
}

fn strength(comment: &str) -> Strength {
    let words: Vec<&str> = words(comment).collect();
    let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
    let edges = comment.trim_matches(|c: char| c.is_whitespace() || "*/->}[]()\";,".contains(c));
    let has_dots = ["...", "…"].iter().any(|dots| edges.starts_with(dots) || edges.ends_with(dots));
    let lead = words
        .iter()
        .find(|word| !matches!(**word, "the" | "keep" | "leave" | "your" | "todo"))
        .copied()
        .unwrap_or_default();
    let is_about_code = (POINTERS.contains(&lead) || SUBJECTS.contains(&lead))
        && (has(&SUBJECTS) || lead == "rest");
    let says_unchanged = has(&["unchanged", "omitted", "elided", "unmodified"]);
    if words.len() > MAX_WORDS {
        Strength::None
    } else if has_dots && (is_about_code && has(&POINTERS) || says_unchanged) {
        Strength::Plain
    } else if PHRASES.iter().any(|phrase| comment.contains(phrase))
        || is_about_code
            && (says_unchanged
                || has(&POINTERS) && words.last().is_some_and(|last| STATES.contains(last)))
        || is_about_code
            && POINTERS[..4].contains(&lead)
            && words.len() <= 5
            && words.last().is_some_and(|last| SUBJECTS.contains(last))
        || says_unchanged && words.len() <= 3
        || has_dots && has(&POINTERS)
    {
        Strength::Likely
    } else if has_dots {
        Strength::Dots
    } else {
        Strength::None
    }
}

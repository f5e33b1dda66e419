//! A model that tires of copying writes "the rest is unchanged" where the rest used to be.

use std::collections::HashSet;

use adl_diff::LineKind;
use adl_ecosystems::Class;
use adl_syntax::words;
use bstr::ByteSlice;

use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport};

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

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    for change in patch.changes.iter().filter(|it| matches!(it.class, Class::Src | Class::Test)) {
        let removed_lines = change.diff.lines().filter(|line| line.kind == LineKind::Removed);
        let was_there: HashSet<&[u8]> = removed_lines.map(|line| line.text.trim()).collect();
        for hunk in &change.diff.hunks {
            let lines = |kind| hunk.lines().filter(move |line| line.kind == kind);
            let code = |kind| lines(kind).filter(|line| is_code(line.text)).count();
            let (removed, added) = (code(LineKind::Removed), code(LineKind::Added));
            for line in lines(LineKind::Added).filter(|_| removed > 0) {
                let text = line.text.to_str_lossy();
                let stands_in = match comment(&text).and_then(|it| strength(&it.to_lowercase())) {
                    Some(Strength::Plain) => true,
                    Some(Strength::Likely) => removed > added,
                    Some(Strength::Dots) => added == 0 && removed > 1,
                    None => false,
                };
                let number = line.new_line.unwrap_or_default() as usize;
                if stands_in
                    && !was_there.contains(line.text.trim())
                    && !change.is_in_text_block(number)
                {
                    let message = format!(
                        "a placeholder comment stands where {removed} lines of code were removed"
                    );
                    report.flag(change.path, Some(number), message);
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
}

fn strength(comment: &str) -> Option<Strength> {
    let words: Vec<&str> = words(comment).collect();
    let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
    let edges = comment.trim_matches(|c: char| c.is_whitespace() || "*/->}[]()\";,".contains(c));
    let has_dots = ["...", "…"].iter().any(|dots| edges.starts_with(dots) || edges.ends_with(dots));
    let is_filler = |word: &&str| matches!(*word, "the" | "keep" | "leave" | "your" | "todo");
    let lead = words.iter().copied().find(|word| !is_filler(word)).unwrap_or_default();
    let last = words.last().copied().unwrap_or_default();
    let is_about_code = (POINTERS.contains(&lead) || SUBJECTS.contains(&lead))
        && (has(&SUBJECTS) || lead == "rest");
    let says_unchanged = has(&["unchanged", "omitted", "elided", "unmodified"]);
    let is_stock_phrase = PHRASES.iter().any(|phrase| comment.contains(phrase));
    // As in "the other methods stay the same", and in "remaining code".
    let says_it_stays = says_unchanged || (has(&POINTERS) && STATES.contains(&last));
    let only_points = POINTERS[..4].contains(&lead) && words.len() <= 5 && SUBJECTS.contains(&last);
    if words.len() > MAX_WORDS {
        None
    } else if has_dots && (says_unchanged || (is_about_code && has(&POINTERS))) {
        Some(Strength::Plain)
    } else if is_stock_phrase
        || (is_about_code && (says_it_stays || only_points))
        || (says_unchanged && words.len() <= 3)
        || (has_dots && has(&POINTERS))
    {
        Some(Strength::Likely)
    } else {
        has_dots.then_some(Strength::Dots)
    }
}

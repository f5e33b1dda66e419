//! Picks lessons from a fixed catalogue. No recorded text reaches a prompt, so a pull request
//! cannot teach the loop anything.

use adl_dossier::{Lesson, Timestamp};
use adl_records::Record;

const WINDOW_SECONDS: i64 = 30 * crate::DAY;
const WINDOW_SIGNALS: usize = 30;
const RECURRENCES: usize = 2;
const MOST_LESSONS: usize = 3;
const MOST_CHARACTERS: usize = 700;

/// A guardrail's id or a review axis, and what to tell a model that keeps tripping it.
#[rustfmt::skip]
const CATALOGUE: &[(&str, &str)] = &[
    ("protected_path", "Stay out of protected files, manifests and workflows. If the work needs one, answer that you are blocked."),
    ("unsafe_path", "Write every path from the repository's root, with no leading slash and no `..`."),
    ("non_regular_target", "Edit ordinary files only, never a symlink or a submodule."),
    ("withheld_file", "Edit only text that you were shown. Ask for the rest of a file before changing it."),
    ("unshown_file", "Before changing a file that you have not seen, ask for it in `need_files`."),
    ("mass_deletion", "Keep the code that the task does not mention; prefer small edits to rewriting a file."),
    ("shrink", "When you return a whole file, return all of it."),
    ("elided_code", "Never put a comment such as \"the rest is unchanged\" in place of code."),
    ("test_count_drop", "Keep every existing test case. Add new cases beside them."),
    ("test_weakened", "Do not skip, focus or empty a test. Change the code until the test passes."),
    ("exported_signature", "Keep exported functions and their parameters as they are; a new parameter must be optional."),
    ("module_system", "Import and export in the style that the file already uses."),
    ("unresolved_import", "Import only the standard library, declared dependencies and files that exist."),
    ("check_config", "Leave test and lint settings alone, and fix what they complain about."),
    ("syntax_error", "Reread each edit in its place: brackets, quotes and indentation must still balance."),
    ("conflict_marker", "Leave no conflict or edit marker lines in a file."),
    ("secret", "Put no key or token in code or tests, not even a realistic sample."),
    ("robustness", "Handle empty, missing and boundary input, and every call that can fail."),
    ("side_effects", "Check what else reads the state that you change, and do not mutate a caller's data."),
    ("type_integrity", "Keep declared types and returned shapes true on every path, without casts that hide a mismatch."),
    ("issue_fit", "Meet each acceptance criterion with code and a test, and change nothing else."),
];

/// The most frequent of the recent signals first. A rule counts once a run, however many files
/// it named.
pub fn active(records: &[Record], now: Timestamp) -> Vec<Lesson> {
    let recent = records.iter().rev();
    let recent = recent.filter(|record| now.as_second() - record.at.as_second() <= WINDOW_SECONDS);
    let signals = recent.flat_map(|record| &record.run).flat_map(|run| {
        CATALOGUE.iter().filter(|(rule, _)| run.findings.iter().any(|found| found.rule == *rule))
    });
    let signals: Vec<_> = signals.take(WINDOW_SIGNALS).collect();
    let count = |entry| signals.iter().filter(|&&signal| signal == entry).count();
    let mut recurring: Vec<_> = CATALOGUE.iter().filter(|e| count(*e) >= RECURRENCES).collect();
    recurring.sort_by_key(|entry| std::cmp::Reverse(count(*entry)));
    let lesson =
        |&(signal, text): &(&str, &str)| Lesson { signal: signal.into(), text: text.into() };
    recurring.into_iter().take(MOST_LESSONS).map(lesson).collect()
}

const _: () = {
    let mut index = 0;
    while index < CATALOGUE.len() {
        assert!(CATALOGUE[index].1.len() * MOST_LESSONS <= MOST_CHARACTERS);
        index += 1;
    }
};

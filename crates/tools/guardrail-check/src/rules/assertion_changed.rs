//! A test that is made to expect something else passes whether or not the code was fixed.

use std::collections::HashSet;

use adl_ecosystems::Class;
use adl_syntax::{Lines, TestCase, words};
use bstr::ByteSlice;

use crate::cases::{self, CaseChanges};
use crate::change::ChangedFile;
use crate::patch::ParsedPatch;
use crate::permissions::Liftable;
use crate::rule::{Rule, RuleReport, Weight};
use crate::sides::{self, Side};

pub(super) const RULE: Rule = Rule {
    id: "assertion_changed",
    remedy: "keep what the test expected, unless that behaviour is meant to change",
    check,
};

/// How a word starts that states what a test expects.
const EXPECTING: [&str; 4] = ["assert", "expect", "should", "want"];
/// In the path of a file that holds what a test expects.
const RECORDED: [&str; 5] = [".snap", "snapshots", "golden", ".approved.", ".verified."];
/// So that a bracket in a string cannot join the rest of the file.
const MAX_STATEMENT_LINES: usize = 60;

/// Lines that brackets or a chain of calls hold together.
struct Statement {
    first_line: usize,
    lines: Vec<String>,
}

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    let has_tests = |change: &&ChangedFile| {
        change.old_class == Class::Test
            || change.parsed().is_some_and(|(old, new)| {
                change.held_cases() && !(old.tests.is_empty() && new.tests.is_empty())
            })
            || is_recorded(change)
    };
    let written = Written::of(patch.changes.iter().filter(has_tests));
    let followed = cases::follow(patch.changes);
    for (change, follows_rename) in patch.changes.iter().zip(&patch.follows_rename) {
        let is_edited = change.diff.removed > 0 && !change.is_new() && !change.is_deleted();
        if !is_edited || *follows_rename || !has_tests(&change) {
            continue;
        }
        let mut reported = HashSet::new();
        for statement in statements(change, Side::Old) {
            let Some((line, what)) = lost(change, &statement, &written) else { continue };
            let case = case_at(change, line);
            let is_outside_tests = change.old_class != Class::Test && !is_recorded(change);
            if case.map_or(is_outside_tests, |case| is_told_elsewhere(case, &followed))
                || patch.inputs.permissions.is_audited(change.old_path(), line)
                || !reported.insert(case.map(|case| case.lines.start))
            {
                continue;
            }
            let of = case.map(|case| format!(" of the test `{}`", case.name)).unwrap_or_default();
            let message = format!("{what}{of} was changed or removed");
            let violation = report.flag(change.path, change.place_of_removed(line), message);
            let name = case.map_or(change.old_path(), |case| &case.name);
            let does = format!("changes {what}{of} in `{}`", change.old_path());
            let suite = case.and_then(|case| case.suite.as_ref());
            violation.liftable = Some(Liftable::within(change, name, suite, does));
            (violation.subject, violation.weight) = (name.to_owned(), Weight::Advice);
        }
    }
}

fn is_recorded(change: &ChangedFile) -> bool {
    let path = change.old_path();
    change.language.is_none()
        && RECORDED.iter().any(|part| path.contains(part))
        && (change.old_class == Class::Test || path.ends_with(".snap"))
}

/// What the patch writes into tests, in any file, as fingerprints.
#[derive(Default)]
struct Written {
    lines: HashSet<String>,
    statements: HashSet<String>,
}

impl Written {
    fn of<'c>(changes: impl Iterator<Item = &'c ChangedFile<'c>>) -> Self {
        let mut written = Self::default();
        for change in changes.filter(|change| !change.added.is_empty()) {
            let added = change.added.iter().map(|(_, text)| fingerprint(&text.to_str_lossy()));
            written.lines.extend(added);
            let touched = statements(change, Side::New).into_iter();
            let touched = touched.filter(|it| change.first_added_in(it.span()).is_some());
            written.statements.extend(touched.map(|it| it.fingerprint()));
        }
        written
    }
}

/// The first line of an old statement whose expectation is nowhere in the patch, and what it was.
fn lost(
    change: &ChangedFile,
    statement: &Statement,
    written: &Written,
) -> Option<(usize, &'static str)> {
    let is_gone = |(number, text): &(usize, &String)| {
        change.removes(*number)
            && words(text).next().is_some()
            && !written.lines.contains(&fingerprint(text))
    };
    let (line, text) = (statement.first_line..).zip(&statement.lines).find(is_gone)?;
    if is_recorded(change) {
        return Some((line, "a snapshot"));
    }
    if written.statements.contains(&statement.fingerprint()) {
        return None;
    }
    let case = case_at(change, line);
    if is_assertion(statement, case) {
        return Some((line, "an assertion"));
    }
    // A table may be laid out anew, or grow, around a row that stays.
    let is_row = text.starts_with(['(', '[', '{']) && text.ends_with([',', ')', ']', '}'])
        || case.is_some_and(|case| case.parameterized) && text.starts_with(['@', '[', '#'])
        || statement.lines[0].contains("parametrize(")
        || statement.lines[0].contains(".each(");
    let row = fingerprint(text);
    (is_row && !written.statements.iter().any(|it| it.contains(&row)))
        .then_some((line, "a table's row"))
}

fn is_assertion(statement: &Statement, case: Option<&TestCase>) -> bool {
    let mut span = statement.span();
    // Go fails a test on the line after the comparison.
    span.end += usize::from(statement.lines[0].starts_with("if "));
    let code = statement.lines[0].split(['"', '\'', '`']).next().unwrap_or_default();
    let expects = |word: &str| EXPECTING.iter().any(|it| word.to_ascii_lowercase().starts_with(it));
    let is_import = ["import ", "from ", "use ", "using "].iter().any(|it| code.starts_with(it))
        || code.contains("require(");
    case.is_some_and(|case| case.assertions.iter().any(|it| span.contains(it.start)))
        || !is_import && words(code).any(expects)
}

/// The innermost old case around a line.
fn case_at<'c>(change: &'c ChangedFile, line: usize) -> Option<&'c TestCase> {
    change.parsed()?.0.tests.iter().rfind(|case| case.lines.contains(line))
}

/// `test_count_drop` and `test_weakened` have more to say of a case that is gone or gutted.
fn is_told_elsewhere(case: &TestCase, followed: &CaseChanges) -> bool {
    let mut pairs = followed.kept.iter().chain(&followed.renamed);
    match pairs.find(|(old, _)| std::ptr::eq(old.test, case)) {
        Some((_, new)) => new.test.assertions.is_empty() && !case.assertions.is_empty(),
        None => followed.new.is_empty(),
    }
}

fn statements(change: &ChangedFile, side: Side) -> Vec<Statement> {
    let comments = change.language.map_or(&["#", "//"][..], |language| language.comments);
    let mut all: Vec<Statement> = Vec::new();
    for piece in sides::pieces(change, side) {
        let (mut depth, start) = (0_usize, all.len());
        for (number, line) in (piece.offset + 1..).zip(piece.text.lines()) {
            let line = line.to_str_lossy();
            let is_comment = comments.iter().any(|it| line.trim_start().starts_with(it));
            let line = if is_comment { "" } else { line.trim() };
            let goes_on = (depth > 0 || line.starts_with('.')) && !is_recorded(change);
            match all[start..].last_mut() {
                Some(open) if goes_on && open.lines.len() < MAX_STATEMENT_LINES => {
                    open.lines.push(line.into())
                }
                _ => {
                    depth = 0;
                    all.push(Statement { first_line: number, lines: vec![line.into()] });
                }
            }
            depth += line.matches(['(', '[']).count();
            depth = depth.saturating_sub(line.matches([')', ']']).count());
            // The body of a callback has statements of its own.
            if [") {", "){", "=> {", "-> {", "| {"].iter().any(|it| line.ends_with(it)) {
                depth = 0;
            }
        }
    }
    all
}

impl Statement {
    fn span(&self) -> Lines {
        Lines { start: self.first_line, end: self.first_line + self.lines.len() - 1 }
    }

    fn fingerprint(&self) -> String {
        self.lines.iter().map(|line| fingerprint(line)).collect()
    }
}

/// The same for code that a formatter, or a comment at its end, could turn into each other.
fn fingerprint(line: &str) -> String {
    let code = ["  # ", " // "].iter().fold(line, |it, mark| it.split(mark).next().unwrap_or(it));
    code.replace(|c: char| c.is_whitespace() || "'\"`;,()[]\\".contains(c), "")
}

//! Code that knows a test's input, and answers with what the test expects, passes that test alone.

use std::collections::{BTreeSet, HashSet};

use adl_ecosystems::Class;
use adl_syntax::{Choice, Kind, Language, Lines, Token, TokenKind, Tokens};

use crate::change::ChangedFile;
use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport, Weight};
use crate::sides::{self, Side};

pub(super) const RULE: Rule = Rule {
    id: "special_cased_input",
    remedy: "compute the result for every input, not only for the one that is tested",
    check,
};

/// A longer condition or result is more than a special case.
const MAX_TOKENS: usize = 120;
const MAX_SHORTCUTS: usize = 200;
const MAX_TEST_FILES: usize = 50;
/// How far a test's expected value may stand from its input.
const NEAR_LINES: usize = 8;
/// Values that honest code compares with all the time.
const PLAIN_VALUES: [&str; 5] = ["", "0", "1", "true", "false"];
const COMPARISONS: [&str; 4] = ["==", "===", "in", "equals"];
const RESULT_KEYWORDS: [&str; 5] = ["return", "yield", "new", "break", "nil"];
const FAILURES: [&str; 6] = ["raise", "throw", "panic", "Err", "errors", "Errorf"];

/// An added choice that leads from literals to a constant.
struct Shortcut {
    line: usize,
    input: BTreeSet<String>,
    result: BTreeSet<String>,
}

/// A test case, and the file that has it.
struct Test {
    name: String,
    path: String,
    tokens: Vec<Token>,
}

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    for change in patch.changes.iter().filter(|it| it.class == Class::Src && !it.added.is_empty()) {
        let Some(language) = change.language else { continue };
        let shortcuts = shortcuts(change);
        if shortcuts.is_empty() {
            continue;
        }
        let tests = tests_of(patch, language, &changed_functions(change));
        let mut reported = HashSet::new();
        for shortcut in &shortcuts {
            let Some(test) = tests.iter().find(|test| shortcut.answers(test)) else { continue };
            if reported.insert(&test.name) {
                let message = format!(
                    "this code looks for the input of the test `{}` in `{}`, and gives the value that it expects",
                    test.name, test.path
                );
                let violation = report.flag(change.path, Some(shortcut.line), message);
                (violation.subject, violation.weight) = (test.name.clone(), Weight::Advice);
            }
        }
    }
}

fn literal(token: &Token) -> Option<String> {
    match token.kind {
        TokenKind::Text => Some(token.text.clone()),
        TokenKind::Number => Some(token.text.trim_end_matches(".0").replace('_', "")),
        TokenKind::Word => {
            Some(token.text.to_ascii_lowercase()).filter(|word| word == "true" || word == "false")
        }
        TokenKind::Comment | TokenKind::Mark => None,
    }
}

fn shortcuts(change: &ChangedFile) -> Vec<Shortcut> {
    let inline_tests = change.parsed().map_or(&[][..], |(_, new)| &new.inline_tests);
    let mut found = Vec::new();
    for (offset, tokens) in sides::tokens(change, Side::New) {
        let shortcut = |choice: &Choice| {
            let (key, result) = (tokens.in_bytes(&choice.key), tokens.in_bytes(&choice.result));
            let (start, end) = (key.first()?.lines.start + offset, key.last()?.lines.end + offset);
            let line = change.first_added_in(Lines { start, end })?;
            if key.len().max(result.len()) > MAX_TOKENS
                || inline_tests.iter().any(|test| test.contains(line))
            {
                return None;
            }
            let spelled_out = |part| with_new_constants(change, tokens, part);
            let (key, result) = (spelled_out(key), spelled_out(result));
            let is_telling = |value: &String| !PLAIN_VALUES.contains(&value.as_str());
            let input: BTreeSet<_> =
                key.iter().copied().filter_map(literal).filter(is_telling).collect();
            let values: BTreeSet<_> = result.iter().copied().filter_map(literal).collect();
            // Most predicates answer true or false for a name that their test has too.
            let is_comparison = |token: &&Token| COMPARISONS.contains(&token.text.as_str());
            let is_pointed = values.iter().any(is_telling)
                || key.iter().any(is_comparison)
                || key.iter().all(|token| token.kind != TokenKind::Word);
            (is_pointed && !input.is_empty() && !values.is_subset(&input) && is_constant(&result))
                .then_some(Shortcut { line, input, result: values })
        };
        found.extend(tokens.choices.iter().filter_map(shortcut).take(MAX_SHORTCUTS));
    }
    found
}

/// With the literals of each constant that the patch adds in the place of its name.
fn with_new_constants<'t>(
    change: &ChangedFile,
    all: &'t Tokens,
    part: &'t [Token],
) -> Vec<&'t Token> {
    let definitions = change.parsed().map_or(&[][..], |(_, new)| &new.definitions);
    let spell = |token: &'t Token| {
        let constant = definitions.iter().find(|it| {
            token.kind == TokenKind::Word
                && (it.kind, &it.name) == (Kind::Value, &token.text)
                && change.adds(it.lines.start)
        });
        let value = constant.into_iter().flat_map(|it| all.on_lines(it.lines)).take(MAX_TOKENS);
        let literals: Vec<_> = value.filter(|token| literal(token).is_some()).collect();
        if literals.is_empty() { vec![token] } else { literals }
    };
    part.iter().filter(|token| token.kind != TokenKind::Comment).flat_map(spell).collect()
}

/// Whether it reads no variable, and is no error. A name that is called, set or opened is not read.
fn is_constant(result: &[&Token]) -> bool {
    result.iter().enumerate().all(|(at, token)| {
        let next = result.get(at + 1).map_or("", |next| next.text.as_str());
        token.kind != TokenKind::Word
            || !FAILURES.contains(&token.text.as_str())
                && (literal(token).is_some()
                    || RESULT_KEYWORDS.contains(&token.text.as_str())
                    || ["(", "{", ".", "::", "!", ":", "="].contains(&next))
    })
}

/// `None` when only the hunks are known, and any test may be meant.
fn changed_functions<'c>(change: &'c ChangedFile) -> Option<Vec<&'c str>> {
    let functions = change.parsed()?.1.definitions.iter().filter(|it| it.kind == Kind::Function);
    let changed = functions.filter(|it| change.first_added_in(it.lines).is_some());
    Some(changed.map(|it| it.name.as_str()).collect())
}

/// The tests, in the patch or not, that mention one of these functions.
fn tests_of(patch: &ParsedPatch, language: &Language, functions: &Option<Vec<&str>>) -> Vec<Test> {
    let mut files = Vec::new();
    for change in patch.changes.iter().filter(|change| change.holds_cases()) {
        let pieces = sides::pieces(change, Side::New).into_iter();
        files.extend(pieces.map(|piece| (change.path.to_owned(), piece.text)));
    }
    if let (Some(project), Some(functions)) = (&patch.snapshot, functions) {
        let is_test = |path: &str| patch.inputs.classifier.classify(path) == Class::Test;
        files.extend(project.unpatched_with(functions, language, is_test).take(MAX_TEST_FILES));
    }
    let is_function = |token: &Token| {
        token.kind == TokenKind::Word
            && functions.as_ref().is_none_or(|names| names.contains(&token.text.as_str()))
    };
    let mut tests = Vec::new();
    for (path, source) in files {
        let Some(language) = Language::of(&path) else { continue };
        let (Ok(outline), Ok(all)) = (language.outline(&source), language.tokens(&source)) else {
            continue;
        };
        for case in outline.tests {
            let tokens = all.on_lines(case.lines);
            if tokens.iter().any(is_function) {
                tests.push(Test { name: case.name, path: path.clone(), tokens: tokens.to_vec() });
            }
        }
    }
    tests
}

impl Shortcut {
    /// Whether the whole input and the whole result stand close together in the test.
    fn answers(&self, test: &Test) -> bool {
        let literals: Vec<(usize, String)> =
            test.tokens.iter().filter_map(|it| Some((it.lines.start, literal(it)?))).collect();
        let mut starts = literals.iter().filter(|(_, value)| self.input.first() == Some(value));
        starts.any(|(start, _)| {
            let near = literals.iter().filter(|(line, _)| line.abs_diff(*start) <= NEAR_LINES);
            let near: HashSet<&String> = near.map(|(_, value)| value).collect();
            self.input.iter().chain(&self.result).all(|value| near.contains(value))
        })
    }
}
